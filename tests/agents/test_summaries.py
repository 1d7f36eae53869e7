"""A summary holds only what its seat has seen, and is the same wherever the game is played."""

import numpy as np
import pytest

import kyuuri_agents
import kyuuri_env
from kyuuri_agents import Mixture, evaluate
from kyuuri_agents.loading import load_lineup
from kyuuri_env.app.terminal import TerminalMatch
from kyuuri_env.core.contract.chance import game_seeds
from kyuuri_env.core.engine.episode import Episode
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.seats.lineup import Lineup
from kyuuri_env.games.black_janken import GAME, forecast
from kyuuri_env.games.black_janken.rules import CARDS
from kyuuri_env.games.black_janken.summary import LAYOUT, TALLY
from kyuuri_env.match import factory
from kyuuri_env.match.runner import MatchRunner
from kyuuri_env.match.turns import remark_on


class Reader:
    """Plays its lowest legal action, and keeps the summaries that it is given."""

    needs_summary = True

    def __init__(self):
        self.given = []

    def act(self, observation, action_mask, rng, summary):
        self.given += list(summary)
        return action_mask.argmax(axis=1)


class Highest:
    def act(self, observation, action_mask, rng):
        return action_mask.shape[1] - 1 - action_mask[:, ::-1].argmax(axis=1)


class LovesRock:
    def act(self, observation, action_mask, rng):
        likes = rng.random(action_mask.shape) + ["rock" in name for name in GAME.actions]
        return (action_mask * (1 + likes)).argmax(axis=1)


def seated(*policies):
    rng = np.random.default_rng(0)
    return {seat: factory.new_player(GAME, each, rng) for seat, each in enumerate(policies)}


def play(players, seed, **options):
    options = GAME.options.parse({"num_players": len(players), **options})
    MatchRunner(factory.new_match(GAME, options, seed), players).play_out()


def test_a_batch_and_a_match_give_the_same_summaries_through_a_series():
    in_batch, in_match, others = Reader(), Reader(), [Highest()] * 3
    lineup = Lineup.of(GAME, {"max_turns": 30}, [in_batch, *others])
    playout = lineup.playout(np.array([5], np.uint64), np.random.default_rng(0), series=3)
    seeds = dict.fromkeys(int(playout.batch.seeds[0]) for _ in playout.turns())
    players = seated(in_match, *others)
    for seed in seeds:
        play(players, seed, max_turns=30)
    assert len(seeds) == 3 and np.abs(in_batch.given[-1]).max() > 0.3
    assert np.allclose(in_batch.given, in_match.given, atol=1e-5)


def test_it_is_blank_as_a_series_begins_and_stays_small():
    reader = Reader()
    env = kyuuri_env.gym_env("black_janken", opponents=Mixture([reader]), series=2, num_players=5)
    firsts = []
    for episode in range(4):
        reader.given.clear()
        env.reset(seed=1 if episode == 0 else None)
        while not any(env.step(int(env.unwrapped.action_masks().argmax()))[2:4]):
            assert all(abs(each[: LAYOUT["table_ways"].start]).max() <= 1 for each in reader.given)
            if len(firsts) == episode and reader.given:
                firsts.append(reader.given[0][LAYOUT["ways"]][::10].max())
    assert max(firsts[0], firsts[2]) < 0.15 < min(firsts[1], firsts[3])


def summary_of_the_target(hands, sealed):
    """After one duel in the open, seat 0 names seat 1 again and seals a card."""
    reader = Reader()
    [player] = seated(reader).values()
    options = GAME.options.parse({"num_players": 2})
    match = factory.new_match(GAME, options, 0, {"hands": hands, "turn": 1})
    runner = MatchRunner(match, {1: player})
    player.see(match.view(1), 0)
    for seat, action in ((1, 9), (1, 3), (0, 3), (0, 9), (0, CARDS.index(sealed))):
        runner.play(seat, {"type": "action", "action": action}, 0)
    runner.advance(0)
    return reader.given[-1]


def test_neither_a_sealed_card_nor_a_hidden_hand_reaches_it():
    own = ["white rock", "yellow rock"]
    found = [
        summary_of_the_target([["white rock", yellow, black], own], sealed)
        for yellow, black in (("yellow paper", "black rock"), ("yellow scissors", "black paper"))
        for sealed in ("white rock", yellow, black)
    ]
    assert found[0].any() and all(np.array_equal(found[0], each) for each in found)


def test_the_chances_of_what_a_rival_holds_are_those_of_resampled_hands():
    episode = Episode(GAME, GAME.options())
    episode.reset(3)
    seen, blank = episode.observe(0), np.zeros(TALLY.size, np.float32)
    hands = np.array([episode.resample(0, seed).record.hands for seed in range(2000)])
    for rival in (1, 2, 3):
        holds = hands[:, rival].reshape(-1, 3, 3).any(axis=1)
        choice = forecast.choice_of(blank, seen, rival, 0)
        chances = [forecast.chance_of(choice, forecast.INDIFFERENT, sign) for sign in range(3)]
        assert chances == pytest.approx((holds / holds.sum(axis=1)[:, None]).mean(axis=0), abs=0.02)


def test_a_habit_is_named_with_its_true_count_and_chance_is_not():
    random = kyuuri_agents.load("random")
    players = seated(kyuuri_agents.load("champion", GAME), LovesRock(), random)
    rocks = duels = 0
    for seed in range(8):
        match = factory.new_match(GAME, GAME.options.parse({"num_players": 3}), seed)
        events = {}
        runner = MatchRunner(
            match,
            players,
            lambda _, told, events=events: events.update(
                {each["number"]: each for each in told["changes"].get("events", [])}
            ),
        )
        runner.follow(0)
        runner.play_out()
        for each in (each for each in events.values() if each["type"] == "duel"):
            card = {each["seat"]: each["card"], each["target"]: each["target_card"]}.get(1, "")
            rocks, duels = rocks + ("rock" in card), duels + bool(card)
    assert remark_on(1, players) == {"seat": 0, "habit": "rock", "times": rocks, "occasions": duels}
    assert remark_on(2, players) is None


def test_the_terminal_passes_the_remark_on():
    shown = []

    def ask(_):
        moves = shown[-1].rpartition("Your moves: ")[2].split(", ")
        return next((each for each in moves if "rock" in each), moves[0]).partition(") ")[2]

    options = GAME.options.parse({"num_players": 3})
    opponents = [kyuuri_agents.load("champion", GAME)] * 2
    assert len([*TerminalMatch(ask, shown.append).play(GAME, options, opponents, 1, 6)]) == 6
    assert any(line.startswith("player_1 (champion) says: You showed rock in ") for line in shown)


def test_exact_values_count_the_summary_as_play_does():
    class Sways:
        """What it has seen of the rival decides between its first and its last action."""

        needs_summary = True

        def probabilities(self, observation, action_mask, summary):
            sways = summary[:, LAYOUT["forecasts"]][:, 0] > 0
            return np.eye(15)[
                np.where(sways, Highest().act(None, action_mask, None), action_mask.argmax(1))
            ]

        def act(self, observation, action_mask, rng, summary):
            seen.append(summary.any())
            return self.probabilities(observation, action_mask, summary).argmax(axis=1)

    class Blind(Sways):
        needs_summary = False

        def probabilities(self, observation, action_mask):
            return np.eye(15)[action_mask.argmax(axis=1)]

    seen, options = [], dict(GAME.form.small)
    exact, blind = (
        sum(kyuuri_agents.nash_conv(GAME, [each, "scripted:counter"], **options).values[:1]) / 2
        + 0.5
        for each in (Sways(), Blind())
    )
    played = evaluate(GAME, Sways(), "scripted:counter", games=40_000, **options)
    assert any(seen) and played.win_share == pytest.approx(exact, abs=0.004)
    assert abs(blind - exact) > 0.006


def test_the_champion_plays_alike_without_a_summary_and_with_a_blank_one():
    champion, step = kyuuri_agents.load("champion", GAME), kyuuri_env.batch(GAME, 8, seed=0).reset()
    inputs, blank = (step.observation, step.action_mask), np.zeros((8, LAYOUT.size))
    plain = champion.probabilities(*inputs)
    assert np.array_equal(plain, champion.probabilities(*inputs, summary=blank))
    assert not np.allclose(plain, champion.probabilities(*inputs, summary=blank + 0.5))
    with pytest.raises(InputError, match=r"summary must hold finite numbers, as \[8, 94\]"):
        champion.probabilities(*inputs, summary=blank[:, 1:])


def test_a_game_without_a_summary_says_so():
    with pytest.raises(InputError, match="kyuuri has no summary"):
        evaluate("kyuuri", Reader(), "random", games=4)


def test_a_sound_player_comes_to_look_sound_and_a_casual_one_does_not():
    found = {}
    for name in ("champion-0.2", "crowd"):
        lineup = load_lineup(GAME, {}, ["champion", name, name, name])
        playout = lineup.playout(game_seeds(0, 60), np.random.default_rng(0), series=3)
        found[name] = []
        for rows, step, _ in playout.turns():
            own = np.flatnonzero((step.seat == 0) & (playout.seated.played[rows] == 2))
            seen = rows[own], step.seat[own], step.observation[own]
            found[name] += [*playout.batch.tallies.summaries(*seen)[:, LAYOUT["table_ways"]][:, -1]]
    assert np.mean(found["champion-0.2"]) > 1 and np.mean(found["crowd"]) < -1
