import dataclasses
import json
import pickle
from types import SimpleNamespace

import numpy as np
import pytest
from exact_support import SMALL_KYUURI, TINY_JANKEN, TINY_KYUURI, TWO_DEALS, Remembering, Tabular
from support import TINY

import kyuuri_agents
import kyuuri_training
from kyuuri_agents import nash_conv
from kyuuri_agents.evaluation.exact.tree import log10_histories
from kyuuri_env import authoring
from kyuuri_env.authoring import jitable
from kyuuri_env.core.contract.registry import get_game


def option_flags(options):
    return [word for name, value in options.items() for word in ("--option", f"{name}={value}")]


@pytest.mark.parametrize(
    ("name", "policy", "options", "expected"),
    [
        ("kuhn", "random", {"reward": "dense"}, 11 / 12),
        ("kuhn", "random", {}, 11 / 24),
        ("leduc", "random", {"reward": "dense"}, 4.747222),
        ("kyuuri", "random", SMALL_KYUURI, 1.109444),
        ("kyuuri", "scripted:dog", SMALL_KYUURI, 0.034286),
    ],
)
def test_known_answers(name, policy, options, expected):
    assert nash_conv(name, policy, **options) == pytest.approx(expected, abs=1e-6)


class KuhnEquilibrium(Tabular):
    def probabilities(self, observation, action_mask, information_states):
        bets = {"J": 1 / 6, "K": 1 / 2, "Q pass bet": 1 / 2, "J pass": 1 / 3, "Q bet": 1 / 3}
        chances = np.array([bets.get(each, each[0] == "K") for each in information_states], float)
        return np.stack([1 - chances, chances], axis=1)


def test_an_equilibrium_has_none_and_gives_the_games_value():
    result = nash_conv("kuhn", KuhnEquilibrium(), reward="dense")
    assert result == pytest.approx(0, abs=1e-6)
    assert result.values == pytest.approx([-1 / 18, 1 / 18], abs=1e-6)
    assert (result.histories, result.information_states) == (55, 12)
    assert vars(pickle.loads(pickle.dumps(result))) == vars(result)


def test_each_seat_may_have_its_own_policy():
    result = nash_conv("kuhn", [KuhnEquilibrium(), "random"], reward="dense")
    assert result.values[1] + result.gains[1] == pytest.approx(1 / 18, abs=1e-6)
    assert result.values[0] + result.gains[0] == pytest.approx(1 / 2)


@pytest.mark.parametrize(
    ("name", "options"), [("kyuuri", TWO_DEALS), ("black_janken", TINY_JANKEN)]
)
@pytest.mark.parametrize("kind", [Tabular, Remembering])
def test_the_values_are_what_seeded_games_give(name, options, kind):
    seats, policy = options["num_players"], kind()
    exact = [
        nash_conv(name, [policy if each == seat else "random" for each in range(seats)], **options)
        for seat in range(seats)
    ]
    assert not getattr(policy, "memories", None)
    value = np.mean([each.values[seat] for seat, each in enumerate(exact)])
    played = kyuuri_agents.evaluate(name, policy, games=3000, **options)
    margin = played.high - played.low
    assert (value * (seats - 1) + 1) / seats == pytest.approx(played.win_share, abs=margin)


def test_a_greedy_checkpoint_counts_as_what_it_plays():
    champion = kyuuri_agents.load("champion-0.1", "kyuuri")

    class Played(Tabular):
        def probabilities(self, observation, action_mask, **_):
            return np.eye(13)[champion.act(observation, action_mask, None)]

    sampling = dataclasses.replace(champion, greedy=False)
    found = [nash_conv("kyuuri", each, **SMALL_KYUURI) for each in (champion, Played(), sampling)]
    assert found[0] == found[1] != found[2]


def test_only_a_flag_makes_a_policy_greedy():
    policy = KuhnEquilibrium()
    policy.greedy = max
    assert nash_conv("kuhn", policy) == pytest.approx(0, abs=1e-6)


def test_a_policy_that_reads_views_gets_them():
    class Highest(Tabular):
        needs_views, needs_information_states = True, False

        def probabilities(self, observation, action_mask, views):
            return np.eye(13)[[max(view["legal_actions"]) for view in views]]

    assert nash_conv("kyuuri", Highest(), **SMALL_KYUURI) == pytest.approx(0.034286, abs=1e-6)


@pytest.mark.slow
def test_events_that_outgrow_the_record_are_recalled():
    """Two seats take turns to say 0 or 1, six times in all, and the record keeps two events."""
    events, observation = authoring.EventKinds(), authoring.Layout()
    said = events.add("say", "A digit is said", digit=None)
    observation.add("nothing", 1, "Always 0")

    @jitable
    def legal(state, seat, mask):
        mask[0] = mask[1] = 1

    @jitable
    def apply(state, action):
        authoring.log(state, (said, action))
        state.to_act = 1 - state.to_act
        if state.event_count == 6:
            state.shares[action] = 1
            authoring.finish(state)

    def digits(view):
        return "".join(str(event["digit"]) for event in view["events"])

    game = authoring.Game(
        name="digits",
        record=authoring.record_dtype([], events=(2, 1, "i1")),
        rules=authoring.Rules(jitable(lambda _: None), legal, apply, jitable(lambda a, b, c: None)),
        actions=["0", "1"],
        observation=observation,
        events=events,
        extensive_form=authoring.ExtensiveForm(digits, jitable(lambda _: False), None, None, None),
    )
    policy = Tabular()
    assert nash_conv(game, policy).information_states == len(set(policy.seen)) == 2**6 - 1
    assert "01101" in policy.seen


def test_the_estimate_of_the_size_is_close():
    game = get_game("kyuuri")
    estimate = 10 ** log10_histories(game, game.options.parse(SMALL_KYUURI))[0]
    assert estimate == pytest.approx(nash_conv(game, "random", **SMALL_KYUURI).histories, rel=0.15)


@pytest.mark.parametrize(
    ("name", "policy", "options", "cause"),
    [
        ("kyuuri", "random", {}, r"about 10\^\d+ histories.*hand_size=3, ranks=5"),
        ("black_janken", "random", {}, r"(about|over) 10\^\d+ histories.*max_turns="),
        ("black_janken", "random", {**TINY_JANKEN, "blacks": 2, "max_turns": 200}, "too large"),
        ("kuhn", "random", {"options": {}}, "unknown option 'options'; this game"),
        ("kyuuri", "random", {**SMALL_KYUURI, "max_histories": 1000}, "about [45].,000 histories"),
        ("kyuuri", "random", {**SMALL_KYUURI, "max_histories": 51_000}, "over 51,000 histories"),
        ("kyuuri", SimpleNamespace(name="mine", act=len), SMALL_KYUURI, "mine has no method prob"),
        ("karuta", "random", {}, "karuta-v1 has no information states"),
        ("kuhn", ["random"], {}, "num_players must be a whole number from 2 to 2, not 1"),
    ],
)
def test_refusals(name, policy, options, cause):
    with pytest.raises(ValueError, match=cause):
        nash_conv(name, policy, **options)


def test_an_information_state_that_forgets_is_refused(poker):
    def with_states(function):
        form = dataclasses.replace(poker[0].form, information_state=function)
        return dataclasses.replace(poker[0], extensive_form=form)

    with pytest.raises(ValueError, match="forgets one of its seat's earlier decisions"):
        nash_conv(with_states(lambda view: f"{view['card']}{view['seat'] and view}"), "random")
    with pytest.raises(ValueError, match="leaves out something that its observation"):
        nash_conv(with_states(lambda view: f"{view['betting']}"), "random")


def test_the_command(kyuuri):
    command = "exploit", "kyuuri", "scripted:dog", "--exact", *option_flags(SMALL_KYUURI)
    printed = json.loads(kyuuri(*command, "--json").stdout)
    assert printed["nash_conv"] == pytest.approx(0.034286, abs=1e-6) == sum(printed["gains"])
    assert "NashConv: 0.034286" in kyuuri(*command).stdout
    assert "--minutes belongs to" in kyuuri(*command, "--minutes", 1, status=2).stderr
    assert "too large" in kyuuri(*command[:4], status=2).stderr


@pytest.mark.slow
def test_a_run_logs_it_and_keeps_the_least_exploitable_checkpoint(tmp_path):
    settings = {**TINY, "nash_conv": True, "greedy": False, "averaging": 3, "magnet": 0.1}
    options = {**TINY_KYUURI, "reward": "win"}
    kyuuri_training.train("kyuuri", tmp_path, options=options, steps=4000, **settings)
    curve = [each["nash_conv"] for each in kyuuri_training.resume(tmp_path, steps=8000).history]
    assert nash_conv("kyuuri", tmp_path, **options) == pytest.approx(min(curve))
    assert nash_conv("kyuuri", tmp_path / "latest.safetensors", **options) == pytest.approx(
        curve[-1]
    )
    assert curve[-1] < curve[0]
    assert "eval/nash_conv" in (tmp_path / "metrics.csv").read_text()


def test_a_run_on_a_large_game_is_refused_before_it_starts(tmp_path):
    with pytest.raises(ValueError, match="too large to solve"):
        kyuuri_training.train("kyuuri", tmp_path / "run", nash_conv=True)
    assert not (tmp_path / "run").exists()


class OnePerEpisode:
    """Plays its highest card in most episodes, and its lowest in the others."""

    needs_episodes = True

    def __init__(self, is_low):
        self._is_low, self._drawn = is_low, {}

    def probabilities(self, observation, action_mask, episodes):
        low = [self._drawn.setdefault(each, self._is_low(each)) for each in episodes.tolist()]
        order = np.where(low, -1, 1)[:, None] * np.arange(action_mask.shape[1])
        return np.eye(action_mask.shape[1])[np.where(action_mask, order, -99).argmax(axis=1)]


class Noisy:
    _rng = np.random.default_rng(0)

    def probabilities(self, observation, action_mask):
        weights = action_mask * self._rng.random(action_mask.shape)
        return weights / weights.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("kind", ["rare", "by parity", "noisy"])
def test_a_policy_that_answers_differently_each_time_is_refused(kind):
    rng = np.random.default_rng(0)
    policy = {
        "rare": OnePerEpisode(lambda episode: rng.random() < 0.02),
        "by parity": OnePerEpisode(lambda episode: episode % 2),
        "noisy": Noisy(),
    }[kind]
    policy.act = lambda *given, **more: None
    with pytest.raises(ValueError, match="asked twice about one line of play"):
        kyuuri_agents.nash_conv("kyuuri", policy, num_players=2, hand_size=2, ranks=3, suits=2)


def test_a_nash_conv_names_its_unit_and_stays_a_number():
    found = kyuuri_agents.nash_conv("kyuuri", "random", **{**SMALL_KYUURI, "reward": "dense"})
    assert found.unit == "reward=dense" and "reward=dense" in repr(found)
    assert float(str(found)) == found
