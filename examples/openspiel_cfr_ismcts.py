"""OpenSpiel's algorithms on Kyuuri: CFR solves a small game, and IS-MCTS plays the full one.

python examples/openspiel_cfr_ismcts.py [GAMES] [SIMULATIONS]
"""

import sys

import numpy as np
import pyspiel
from open_spiel.python.algorithms import ismcts, mcts

import kyuuri_agents
from kyuuri_env.openspiel import from_openspiel

SMALL = {"num_players": 2, "hand_size": 3, "ranks": 4, "suits": 2}


def solve_a_small_game():
    game = pyspiel.load_game("python_kyuuri", SMALL)
    # With the tree cached in C++, an iteration never calls back into Python.
    solver = pyspiel.CFRPlusSolver(pyspiel.load_game(f"cached_tree(game={game})"))
    for iteration in range(1, 101):
        solver.evaluate_and_update_policy()
        if iteration in (1, 10, 100):
            policy = from_openspiel(game, solver.average_policy(), "CFR+")
            exploitability = kyuuri_agents.nash_conv("kyuuri", policy, **SMALL)
            print(f"Iteration {iteration}: NashConv {exploitability:.4f}", flush=True)
    print(kyuuri_agents.evaluate("kyuuri", policy, "scripted:dog", games=2000, **SMALL))


def search_in_the_full_game(games=20, simulations=30):
    game, rng = pyspiel.load_game("python_kyuuri"), np.random.RandomState(0)
    rollouts = mcts.RandomRolloutEvaluator(random_state=rng)
    bot = ismcts.ISMCTSBot(game, rollouts, 2.0, simulations, random_state=rng)
    policy = from_openspiel(game, bot, "IS-MCTS")
    print(kyuuri_agents.evaluate("kyuuri", policy, "champion", games=games))


if __name__ == "__main__":
    solve_a_small_game()
    search_in_the_full_game(*map(int, sys.argv[1:]))
