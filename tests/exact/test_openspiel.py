import pickle
import subprocess
import sys

import numpy as np
import pyspiel
import pytest
from exact_support import (
    SMALL_JANKEN,
    SMALL_KYUURI,
    TINY_JANKEN,
    TINY_KYUURI,
    TWO_DEALS,
    Remembering,
    Tabular,
)
from open_spiel.python import policy as spiel_policies
from open_spiel.python.algorithms import cfr, evaluate_bots, exploitability, get_all_states, mcts
from open_spiel.python.algorithms.expected_game_score import policy_value
from support import ROOT

import kyuuri_agents
import kyuuri_env
from kyuuri_agents import nash_conv
from kyuuri_env.openspiel import from_openspiel, openspiel_bot, openspiel_policy

TINY = [("kuhn", {}), ("kyuuri", TINY_KYUURI), ("black_janken", TINY_JANKEN)]
EVERY = [
    ("kuhn", {"reward": "dense"}),
    ("leduc", {}),
    ("kyuuri", SMALL_KYUURI),
    ("kyuuri", {}),
    ("kyuuri", {"num_players": 3, "reward": "dense", "follow": "previous"}),
    ("black_janken", SMALL_JANKEN),
    ("black_janken", {}),
    ("black_janken", {"num_players": 3, "reward": "dense"}),
]


def load(name, options):
    return pyspiel.load_game(f"python_{name}", options)


@pytest.mark.parametrize(("name", "options"), EVERY)
def test_openspiels_own_conformance_test(name, options):
    pyspiel.random_sim_test(load(name, options), num_sims=1, serialize=True, verbose=False)


@pytest.mark.parametrize(("name", "options"), EVERY)
def test_a_resampled_state_looks_the_same_and_has_a_history_of_its_own(name, options):
    game, rng, changed = load(name, options), np.random.default_rng(0), False
    state = game.new_initial_state()
    while not state.is_terminal():
        if not state.is_chance_node() and (len(state.history()) < 30 or rng.random() < 0.1):
            for seat in (state.current_player(), int(rng.integers(game.num_players()))):
                other = state.resample_from_infostate(seat, rng.random)
                assert other.information_state_string(seat) == state.information_state_string(seat)
                assert other.information_state_tensor(seat) == state.information_state_tensor(seat)
                changed |= other.history() != state.history()
        state.apply_action(rng.choice(state.legal_actions()))
    assert changed
    assert str(pickle.loads(pickle.dumps(state))) == str(state)
    assert str(pickle.loads(pickle.dumps(game)).new_initial_state().get_game()) == str(game)


@pytest.mark.parametrize(("name", "options"), [*TINY, ("leduc", {})])
def test_strings_and_tensors_tell_the_same_states_apart(name, options):
    states = get_all_states.get_all_states(load(name, options), include_terminals=False).values()
    pairs = {(s.information_state_string(), tuple(s.information_state_tensor())) for s in states}
    assert len(pairs) == len({text for text, _ in pairs}) == len({each for _, each in pairs})


@pytest.mark.parametrize(
    ("name", "options"),
    [*TINY, ("kyuuri", {**TWO_DEALS, "deals": 1, "reward": "dense"})],
)
@pytest.mark.parametrize("kind", [Tabular, Remembering])
def test_our_solver_agrees_with_openspiels(name, options, kind):
    game, ours = load(name, options), nash_conv(name, kind(), **options)
    policy = openspiel_policy(game, kind()).to_tabular()
    theirs = exploitability.nash_conv(game, policy, return_only_nash_conv=False)
    assert ours.gains == pytest.approx(theirs.player_improvements, abs=1e-6)
    values = policy_value(game.new_initial_state(), [policy] * game.num_players())
    assert ours.values == pytest.approx(values, abs=1e-6)


def test_cfr_on_our_kuhn_goes_as_on_openspiels_own():
    found = []
    for game in (pyspiel.load_game("kuhn_poker"), load("kuhn", {"reward": "dense"})):
        solver = cfr.CFRSolver(game)
        for _ in range(20):
            solver.evaluate_and_update_policy()
        found.append(exploitability.nash_conv(game, solver.average_policy()))
    policy = from_openspiel(game, solver.average_policy())
    assert [found[1], nash_conv("kuhn", policy, reward="dense")] == pytest.approx(
        found[:1] * 2, abs=1e-6
    )
    assert kyuuri_agents.evaluate("kuhn", policy, games=2000).low > 0.5


def test_a_bot_of_theirs_cannot_see_the_hidden_cards():
    class Peeking(pyspiel.Bot):
        def step(self, state):
            guesses.append(state.history()[1 - state.current_player()])
            return 0

    guesses = []
    env = kyuuri_env.gym_env("kuhn", opponents=from_openspiel(load("kuhn", {}), Peeking()))
    cards = [env.reset(seed=seed, options={"seat": 1})[0][:3].argmax() for seed in range(200)]
    assert np.mean(np.equal(cards, guesses)) == pytest.approx(0.5, abs=0.15)


def test_their_search_plays_in_our_evaluation():
    game, rng = load("kyuuri", SMALL_KYUURI), np.random.RandomState(0)
    bot = mcts.MCTSBot(game, 2, 12, mcts.RandomRolloutEvaluator(1, rng), random_state=rng)
    assert (
        kyuuri_agents.evaluate("kyuuri", from_openspiel(game, bot), games=120, **SMALL_KYUURI).low
        > 0.5
    )


def test_bots_for_single_seats_play_the_full_games():
    for name in ("kyuuri", "black_janken"):
        bots = [pyspiel.make_uniform_random_bot(seat, 0) for seat in range(4)]
        assert (
            kyuuri_agents.evaluate(name, from_openspiel(load(name, {}), bots), games=4).games == 4
        )


@pytest.mark.parametrize("policy", ["champion", "search:5", Remembering(), Tabular()])
def test_our_policies_play_as_bots(policy):
    game, rng = load("kyuuri", {"deals": 2}), np.random.RandomState(0)
    bots = [openspiel_bot(game, policy, seed=0)] * 4
    for _ in range(2):
        assert max(evaluate_bots.evaluate_bots(game.new_initial_state(), bots, rng)) > 0
    assert len(getattr(policy, "memories", ())) <= 4


def test_mistakes_are_named():
    game = load("kyuuri", TINY_KYUURI)
    uniform = spiel_policies.UniformRandomPolicy(game)
    with pytest.raises(ValueError, match="from_openspiel"):
        kyuuri_agents.evaluate("kyuuri", uniform)
    with pytest.raises(
        ValueError, match=r"UniformRandomPolicy plays python_kyuuri.*not with num_players=4"
    ):
        kyuuri_agents.evaluate("kyuuri", from_openspiel(game, uniform))
    with pytest.raises(ValueError, match="one for each seat"):
        from_openspiel(game, pyspiel.make_uniform_random_bot(0, 0))
    same = kyuuri_env.gym_env("kyuuri", from_openspiel(game, uniform), deals=1, **TINY_KYUURI)
    start = {"seat": 0, "leader": 1, "hands": [[2, 3, 4]] * 2}
    same.reset(seed=0, options=start)
    with pytest.raises(ValueError, match="a start that no deal gives"):
        same.reset(seed=0, options={**start, "scores": [9, 0]})
    with pytest.raises(ValueError, match="give one of our games"):
        openspiel_policy(pyspiel.load_game("kuhn_poker"), "random")
    with pytest.raises(ValueError, match="too small"):
        load("kyuuri", {"ranks": 2})
    assert "python_karuta" not in pyspiel.registered_names()


@pytest.mark.slow
def test_the_example():
    command = [sys.executable, ROOT / "examples" / "openspiel_cfr_ismcts.py", "4", "4"]
    printed = subprocess.check_output(command, text=True)
    *_, solved, _, searched = printed.splitlines()
    assert float(solved.split()[-1]) < 0.005
    assert "against champion in 4 games" in searched
