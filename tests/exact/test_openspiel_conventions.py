"""OpenSpiel's tools find the parameters, types and observers that they expect."""

import copy
import dataclasses
import pickle

import numpy as np
import pyspiel
import pytest
from exact_support import TINY_JANKEN, TINY_KYUURI
from open_spiel.python import observation, rl_environment
from open_spiel.python.algorithms import (
    cfr,
    exploitability,
    generate_playthrough,
    mcts,
    mcts_agent,
    minimax,
)
from open_spiel.python.algorithms.tabular_qlearner import QLearner
from tiny_games import DOORS, tiny_game

import kyuuri_agents
import kyuuri_env
from kyuuri_env import authoring
from kyuuri_env.openspiel import from_openspiel, openspiel_bot, openspiel_policy
from kyuuri_env.testing import check_game


@authoring.jitable
def redraw_the_first(state, seat):
    if seat == 1 and state.moves == 1:
        state.picks[0] = authoring.below(state.seed, 0, 2)


GAMES = {
    "open": tiny_game("tiny_open"),
    "coin": tiny_game("tiny_coin", coin=True),
    "blind": tiny_game("tiny_blind", coin=True, hides=["coin"]),
    "pennies": tiny_game(
        "tiny_pennies", hides=["picks"], resample=redraw_the_first, simultaneous=True
    ),
    "doors": DOORS,
}


def load(name, **parameters):
    return pyspiel.load_game(f"python_{kyuuri_env.register(GAMES[name]).name}", parameters)


@pytest.mark.parametrize("given", [{"players": 5}, {"num_players": 5}, {}])
def test_either_name_sets_the_table_size(given):
    game = pyspiel.load_game("python_kyuuri", given)
    count, parameters = 5 if given else 4, game.get_parameters()
    assert game.num_players() == parameters["players"] == count
    assert given.items() <= parameters.items()
    for twin in (pyspiel.load_game(str(game)), pickle.loads(pickle.dumps(game))):
        assert (str(twin), twin.num_players()) == (str(game), count)


def test_two_table_sizes_are_refused():
    with pytest.raises(ValueError, match="players=3 and num_players=4 disagree"):
        pyspiel.load_game("python_kyuuri", {"players": 3, "num_players": 4})


def test_an_option_that_follows_from_the_table_size_does_so_here():
    @dataclasses.dataclass(frozen=True)
    class Derived(DOORS.options):
        cards: int = authoring.option(0, "By default, two for each player")

        def __post_init__(self):
            super().__post_init__()
            self._set("cards", self.cards or 2 * self.num_players)

    kyuuri_env.register(dataclasses.replace(DOORS, name="tiny_derived", options=Derived))
    assert pyspiel.load_game("python_tiny_derived(players=3)").root.options.cards == 6


def test_a_bare_name_is_the_newest_version():
    def register(version, **changes):
        game = dataclasses.replace(GAMES["open"], name="tiny_grown", version=version, **changes)
        return kyuuri_env.register(game)

    first = register(0)
    saved = pickle.dumps(pyspiel.load_game("python_tiny_grown"))
    second = register(1)
    assert pyspiel.load_game("python_tiny_grown").ours is second
    assert pyspiel.load_game(str(pyspiel.load_game("python_tiny_grown-v0"))).ours is first
    assert pickle.loads(saved).ours is first
    register(2, extensive_form=None)
    with pytest.raises(ValueError, match="tiny_grown-v2 has no information states"):
        pyspiel.load_game("python_tiny_grown")


@pytest.mark.parametrize(
    ("name", "players", "information", "chance", "utility"),
    [
        ("open", 2, "PERFECT", "DETERMINISTIC", "ZERO"),
        ("coin", 2, "PERFECT", "EXPLICIT_STOCHASTIC", "ZERO"),
        ("blind", 2, "IMPERFECT", "EXPLICIT_STOCHASTIC", "ZERO"),
        ("pennies", 2, "IMPERFECT", "DETERMINISTIC", "ZERO"),
        ("doors", 1, "PERFECT", "DETERMINISTIC", "GENERAL"),
        ("doors", 3, "PERFECT", "DETERMINISTIC", "ZERO"),
    ],
)
def test_the_type_is_true(name, players, information, chance, utility):
    game = load(name, players=players)
    kind = game.get_type()
    assert kind.information.name == f"{information}_INFORMATION"
    assert (kind.chance_mode.name, kind.utility.name) == (chance, f"{utility}_SUM")
    assert (game.max_chance_outcomes() == 0) == (chance == "DETERMINISTIC")
    pyspiel.random_sim_test(game, num_sims=10, serialize=True, verbose=False)
    assert generate_playthrough.playthrough(str(game), None, seed=0)


def test_check_game_names_what_would_make_the_type_false():
    with pytest.raises(AssertionError, match="draws something that the next seat's view does not"):
        check_game(GAMES["blind"], decisions=40)
    with pytest.raises(AssertionError, match="has_chance=False, but other seeds"):
        check_game(dataclasses.replace(GAMES["coin"], has_chance=False), decisions=40)


def test_search_solves_games_that_hide_nothing():
    assert minimax.alpha_beta_search(load("open"))[0] == -1
    assert minimax.expectiminimax(load("coin").new_initial_state(), 5, None, 1)[0] == 1
    game, rng = load("doors"), np.random.RandomState(0)
    assert game.state_after([0, 0]).returns() == [game.min_utility()] == [-1]
    bot = mcts.MCTSBot(game, 2, 10, mcts.RandomRolloutEvaluator(1, rng), random_state=rng)
    assert bot.step(game.state_after([0])) == 1


def test_cfr_mixes_in_a_simultaneous_game():
    game = load("pennies")
    solver = cfr.CFRSolver(game)
    solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    assert policy.action_probability_array.tolist() == [[0.5, 0.5]] * 2
    assert exploitability.nash_conv(game, policy) == 0


def test_returns_that_are_not_zero_sum_are_refused():
    nobody_wins = authoring.jitable(lambda state, action: authoring.finish(state))
    kyuuri_env.register(tiny_game("tiny_unfair", nobody_wins))
    with pytest.raises(ValueError, match=r"pays \[-1.0, -1.0\], which is not zero-sum"):
        pyspiel.load_game("python_tiny_unfair").state_after([0]).returns()


@pytest.mark.parametrize(
    ("name", "options"), [("kyuuri", TINY_KYUURI), ("black_janken", TINY_JANKEN)]
)
def test_a_playthrough(name, options):
    game = pyspiel.load_game(f"python_{name}", options)
    assert "IsTerminal() = True" in generate_playthrough.playthrough(str(game), None, seed=0)


@pytest.mark.parametrize("public", [False, True])
@pytest.mark.parametrize("recall", [False, True])
@pytest.mark.parametrize("private", pyspiel.PrivateInfoType.__members__.values())
def test_an_observer_that_is_lacking_is_none(public, recall, private):
    kind = pyspiel.IIGObservationType(public, recall, private)
    observer = observation.make_observation(pyspiel.load_game("python_kuhn"), kind)
    assert (observer is not None) == (public and private == private.SINGLE_PLAYER)


def test_our_policies_read_a_cached_tree():
    game = pyspiel.load_game("python_kuhn", {"reward": "dense"})
    cached = pyspiel.load_game(f"cached_tree(game={game})")
    policy = openspiel_policy(game, "random")
    assert exploitability.nash_conv(cached, policy) == pytest.approx(11 / 12)
    with pytest.raises(ValueError, match="a state of its own game"):
        openspiel_bot(game, "random").step(load("open").new_initial_state())


def trained(game, agents, episodes, **settings):
    np.random.seed(0)
    env = rl_environment.Environment(game, **settings)
    env.seed(0)
    for _ in range(episodes):
        step = env.reset()
        while not step.last():
            step = env.step([agents[step.current_player()].step(step).action])
        for agent in agents:
            agent.step(step)
    return agents


def test_q_learners_play_what_they_learned_and_learn_no_more():
    game = load("coin")
    agents = trained(game, [QLearner(seat, 2) for seat in range(2)], 300)
    policy = from_openspiel(game, agents)
    assert kyuuri_agents.nash_conv("tiny_coin", ["random", policy]).values == [-1, 1]
    fresh = [QLearner(seat, 2) for seat in range(2)]
    before = copy.deepcopy([each._q_values for each in agents])
    for each in (policy, from_openspiel(game, fresh)):
        results = [kyuuri_agents.evaluate("tiny_coin", each, games=40, seed=0) for _ in range(2)]
        assert results[0].win_share == results[1].win_share
    assert [each._q_values for each in agents + fresh] == [*before, {}, {}]


@pytest.mark.parametrize("kind", rl_environment.ObservationType)
def test_an_agent_is_given_the_tensor_that_it_was_trained_on(kind):
    game = pyspiel.load_game("python_kyuuri", TINY_KYUURI)
    agents = [QLearner(seat, game.num_distinct_actions()) for seat in range(2)]
    trained(game, agents, 300, observation_type=kind)
    found = [
        kyuuri_agents.nash_conv("kyuuri", each, **TINY_KYUURI)
        for each in (from_openspiel(game, agents), "random")
    ]
    assert abs(found[0] - found[1]) > 1e-3
    with pytest.raises(ValueError, match=r"QLearner agent reads [\d,]+ numbers.*another game"):
        from_openspiel(load("open"), agents)


def test_an_agent_cannot_see_the_hidden_move():
    game, rng = load("pennies"), np.random.RandomState(0)
    bot = mcts.MCTSBot(game, 2, 10, mcts.RandomRolloutEvaluator(1, rng), random_state=rng)
    policy = from_openspiel(game, [mcts_agent.MCTSAgent(seat, 2, bot) for seat in range(2)])
    result = kyuuri_agents.evaluate("tiny_pennies", policy, games=400, seed=0)
    assert result.win_share == pytest.approx(0.5, abs=0.1)  # It would be 0.75.


def torch_agent(kind, seat, size):
    module = pytest.importorskip(f"open_spiel.python.pytorch.{kind}")
    if kind == "dqn":
        return module.DQN(seat, size, 2, [8])
    if kind == "nfsp":  # It begins with a best response.
        return module.NFSP(seat, size, 2, [8], 100, anticipatory_param=1.0)
    return module.PolicyGradient(seat, size, 2, hidden_layers_sizes=[8])


@pytest.mark.parametrize("kind", ["dqn", "nfsp", "policy_gradient"])
def test_torch_agents_play_with_their_own_probabilities(kind):
    game = load("doors")
    [agent] = trained(game, [torch_agent(kind, 0, game.information_state_tensor_size())], 2)
    value = kyuuri_agents.nash_conv("tiny_doors", from_openspiel(game, agent)).values[0]
    if kind == "nfsp":
        assert agent.mode.name == "BEST_RESPONSE"
        agent._mode = agent.mode.AVERAGE_POLICY
    env = rl_environment.Environment(game)
    misses = [agent.step(each, True).probs[0] for each in (env.reset(), env.step([0]))]
    assert value == pytest.approx(-np.prod(misses), abs=1e-6)


@pytest.mark.parametrize(
    ("agents", "cause"),
    [
        (QLearner(0, 2), "plays seat 0, not seat 1"),
        ([QLearner(1, 2), QLearner(0, 2)], "plays seat 1, not seat 0"),
        ([QLearner(seat, 2, centralized=True) for seat in range(2)], "what every seat knows"),
    ],
)
def test_agents_that_cannot_play_are_refused(agents, cause):
    with pytest.raises(ValueError, match=cause):
        from_openspiel(load("open"), agents)
