"""The coach's models of the other seats, its lines and its principles."""

import hashlib
import json

import numpy as np
import pytest
from match_support import replay_of
from support import FIXTURES, positions, started

import kyuuri_agents
from kyuuri_agents.coach import analyst_of
from kyuuri_agents.loading import load_lineup
from kyuuri_agents.networks.tensor_file import read_tensors
from kyuuri_agents.search import table_critic
from kyuuri_agents.search.beliefs import seen_moves
from kyuuri_agents.search.imagining import ByProbabilities
from kyuuri_env.core.contract.chance import game_seeds
from kyuuri_env.core.contract.game import checkpoints_of
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.engine.worlds import Worlds
from kyuuri_env.core.errors import InputError
from kyuuri_env.games.kyuuri import typed_view
from kyuuri_env.match import turns
from kyuuri_env.match.grading import broken_principle, choices_in, with_all_events
from kyuuri_env.match.replay import write_replay
from kyuuri_env.render.words import Words, principle_line

GAMES = ("kyuuri", "black_janken")


def choices(name, others, games, part):
    """Some of the champion's: its view, its action, and the share that it went on to win."""
    rng, found = np.random.default_rng(0), []
    playout = load_lineup(get_game(name), {}, ["champion", *others]).playout(
        game_seeds(0, games), rng
    )
    for rows, step, actions in playout.turns():
        chooses = (step.seat == 0) & (step.action_mask.sum(axis=1) > 1)
        own = np.flatnonzero(chooses & (rng.random(len(rows)) < part))
        found += zip(playout.batch.views(rows[own]), actions[own], rows[own], strict=True)
    return [(view, action, playout.shares[row, 0, 0]) for view, action, row in found]


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("others", [["frog", "catfish", "frog"], ["champion-0.1", "owl", "dog"]])
def test_it_calls_what_is_won_at_the_table(game, others):
    views, actions, won = zip(*choices(game, others, 1200, 0.04), strict=True)
    known = [[kyuuri_agents.load(each, game) for each in others]] * len(views)
    found = kyuuri_agents.load("champion+search", game).searched(
        views, known, 3, np.random.default_rng(0)
    )
    called = [values.win_shares[actions[index]] for index, values in found]
    assert np.mean(called) == pytest.approx(np.mean(won), abs=0.06)


@pytest.mark.parametrize("game", GAMES)
def test_weaker_opponents_raise_the_chance_and_unknown_ones_lie_between(game):
    env = started(game)
    view = env.view(env.agent_selection)
    weak, unknown, unsaid, strong, named = (
        kyuuri_agents.analyze(view, samples=60, **given).moves[0].win_share
        for given in (
            {"opponents": ["frog"] * 3},
            {"opponents": [None] * 3},
            {},
            {"opponents": ["champion"] * 3},
            {"opponents": "champion"},
        )
    )
    assert weak > unknown == unsaid > strong + 0.1 and strong == named


@pytest.mark.parametrize("game", GAMES)
def test_the_earlier_moves_are_those_of_the_game_in_their_own_positions(game):
    replay, rules = replay_of(game, ["dog", "frog", "owl", "random"]), get_game(game)
    past = []
    for episode, _, action in turns.positions(rules, rules.options(), replay.log, 0):
        if action is not None and episode.mask(episode.to_act).sum() > 1:
            past.append((episode.to_act, action, episode.observe(episode.to_act)))
    steps = replay.views(0)
    view = with_all_events(steps, choices_in(steps)[-1][0])
    guesses = Worlds.of(rules, rules.guesses([view], rules.options()))
    rows = rules.events.rows_of(view["events"], rules.record["events"].shape[1])
    seen = seen_moves(guesses, [rows], np.random.default_rng(0))
    # A guess differs from the truth only in cards that have never been shown.
    public = slice(None) if game == "kyuuri" else rules.observation["public"]
    truths = {(seat, action, each[public].tobytes()) for seat, action, each in past}
    everywhere = np.arange(len(seen.worlds))
    found = zip(seen.worlds.to_act, seen.actions, seen.worlds.observations(everywhere), strict=True)
    guessed = [(seat, action, each[public].tobytes()) in truths for seat, action, each in found]
    assert len(set(seen.numbers)) > len(past) / 2
    assert np.mean(guessed) > (0.999 if game == "kyuuri" else 0.9)


@pytest.mark.parametrize("game", GAMES)
def test_a_mixture_is_weighted_by_the_moves_that_were_seen(game):
    rules, rng = get_game(game), np.random.default_rng(0)
    pool = kyuuri_agents.Mixture(["frog", "owl"], game=game)
    views = [each for each, *_ in choices(game, ["frog", "owl", "frog"], 30, 0.3)]
    late = [each for each in views if each["events"][-1]["number"] > 40]
    models = ByProbabilities.of(pool.members[1], rules, late, [[pool] * 3] * len(late), rng).models
    owls = models.beliefs[:, 1:, -1].mean(axis=0)
    assert owls[0] < 0.25 and owls[1] > 0.7 and owls[2] < 0.25


@pytest.mark.parametrize("game", GAMES)
def test_it_sees_nothing_hidden(game):
    for env in positions(started(game), limit=60):
        agent = env.agent_selection
        if env.view(agent)["events"][-1]["number"] % 9 == 0:
            views = env.view(agent), env.resample(agent, seed=1).view(agent)
            one, other = (kyuuri_agents.analyze(each, samples=4) for each in views)
            assert one == other


def test_a_review_takes_the_opponents_from_the_replay_but_opens_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    replay = replay_of("kyuuri", ["dog", "frog", "catfish", "owl"])
    (tmp_path / "trap").write_text("no checkpoint")
    replay.players[3] = "trap"
    write_replay(path := tmp_path / "replay.json", replay)
    taken = kyuuri_agents.review(path, 2, samples=4)
    assert taken == kyuuri_agents.review(path, 2, samples=4, opponents=[None, None, "frog"])
    assert taken != kyuuri_agents.review(path, 2, samples=4, opponents=[None, "frog", None])


def test_a_policy_that_cannot_be_imagined_counts_as_unknown():
    class OnlyActs:
        def act(self, observation, action_mask, rng):
            return action_mask.argmax(axis=1)

    view = typed_view("2 5 9 Q K A", played="J")
    given = ([OnlyActs(), "owl+search", "crowd"], [None, "owl", "crowd"])
    with pytest.warns(UserWarning, match=r"OnlyActs .* counts as unknown"):
        one, other = (kyuuri_agents.analyze(view, samples=8, opponents=each) for each in given)
    assert one == other
    with pytest.raises(InputError, match="has 3 opponents, not 1"):
        kyuuri_agents.analyze(view, opponents=["owl"])


def test_the_command_takes_opponents(kyuuri):
    def chance(*flags):
        told = kyuuri(
            "analyze", "kyuuri", "--hand", "2,5,9,Q,K,A", "--samples", 30, "--json", *flags
        )
        return json.loads(told.stdout)["moves"][0]["win_share"]

    assert chance("--opponents", "frog") > chance("--opponents", "?,owl,champion") + 0.2


def test_an_ace_kept_at_26_points_is_a_blunder_that_breaks_a_principle():
    path = FIXTURES / "lost_from_behind.json"
    last = kyuuri_agents.review(path).decisions[-1]
    assert last.best.win_share < 0.03 and last.grade == "blunder"
    view = typed_view("J A", "26 0 0 0", "5 6 7 8  9 9 10 J  3 4 4 5  6 6 7 8  9")
    assert broken_principle(view, last.action, last.best.action).name == "keep_lowest"
    assert broken_principle(view, last.best.action, last.action) is None


def test_it_draws_more_only_where_the_grade_is_unsure():
    analyst = analyst_of("champion", get_game("kyuuri"))
    plain = typed_view("2 A", "20 20 20 20", "5 6 7 8  9 9 10 J  3 4 4 5  6 6 7 8 Q")
    drawn = {
        analyst.analyze(view, None, action).samples
        for view, action, _ in choices("kyuuri", ["owl"] * 3, 2, 0.2)
    }
    assert max(drawn) > 2 * min(drawn) and analyst.analyze(plain, None).samples == 333


@pytest.mark.parametrize("game", GAMES)
def test_both_lines_begin_with_the_same_cards_and_end_at_the_horizon(game):
    analyst = analyst_of("champion", get_game(game))
    for view, *_ in choices(game, ["owl"] * 3, 1, 0.3):
        moves = analyst.analyze(view, None, view["legal_actions"][0]).moves
        found = analyst.lines(view, None, moves[-1].action, moves[0].action)
        played, better = found.lines
        assert played[0] == better[0] and played[1] != better[1]
        hands = "hand" if game == "kyuuri" else "hands"
        assert played[0][0][hands] == view[hands] and 0 <= found.ahead + found.behind <= 1 + 1e-9
        for *_, last in found.lines:
            assert last[0]["to_act"] is None or last[0]["events"][-1]["type"] in ("deal", "turn")


@pytest.mark.parametrize("game", GAMES)
def test_the_champion_keeps_each_principle_far_more_often_than_chance(game):
    met = choices(game, ["dog", "tiger", "owl"], 1000 if game == "black_janken" else 200, 0.6)
    for principle in get_game(game).search.principles:
        kept, by_chance = np.transpose(
            [
                (action in keeping, len(keeping) / len(view["legal_actions"]))
                for view, action, _ in met
                if 0 < len(keeping := principle.kept_by(view)) < len(view["legal_actions"])
            ]
        )
        assert 1 - kept.mean() < 0.7 * (1 - by_chance.mean()), principle.name
        assert principle_line(get_game(game), principle, Words("en")) == principle.meaning
        assert principle_line(get_game(game), principle, Words("ja")) != principle.meaning


@pytest.mark.parametrize("game", [*map(get_game, GAMES)])
def test_the_table_critic_was_trained_for_todays_champion(game):
    header, _ = read_tensors(
        table_critic.path_of(game), table_critic.KIND, table_critic.FORMAT_VERSION
    )
    digest = hashlib.sha256(checkpoints_of(game)["champion"].read_bytes()).hexdigest()
    assert header["champion"] == digest, "run tools/build_table_critics.py"
