"""Races our trainer against OpenSpiel's neural methods in Leduc poker, for docs/results.md.

python benchmarks/race.py FOLDER [CONTENDER ...]

Every run has one thread, and two go side by side. Results that FOLDER already has are kept.
OpenSpiel's methods play its own Leduc in C++, and measuring NashConv is off their clock.
"""

import functools
import json
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyspiel
import torch
from matplotlib.figure import Figure
from open_spiel.python import policy, rl_environment
from open_spiel.python.pytorch import deep_cfr, nfsp, policy_gradient

import kyuuri_training
from kyuuri_agents import nash_conv
from kyuuri_env.core.contract.plugins import import_module

ROOT = Path(__file__).parent.parent
import_module(str(ROOT / "examples" / "leduc_poker.py"))
LEDUC = pyspiel.load_game("leduc_poker")
INPUTS, ACTIONS = LEDUC.information_state_tensor_size(), LEDUC.num_distinct_actions()
THEIR_SECONDS, OUR_SECONDS, SEEDS = 600, 120, (1, 2, 3)

# From nfsp_leduc_pytorch.py, catch_pytorch_policy_gradient.py and deep_cfr_pytorch.py, among the
# examples of OpenSpiel 2.0.2. The larger Deep CFR is what deep_cfr_jax.py recommends.
NFSP = {
    "hidden_layers_sizes": [128],
    "replay_buffer_capacity": 200_000,
    "reservoir_buffer_capacity": 2_000_000,
    "min_buffer_size_to_learn": 1000,
    "anticipatory_param": 0.1,
    "batch_size": 128,
    "learn_every": 64,
    "rl_learning_rate": 0.01,
    "sl_learning_rate": 0.01,
    "optimizer_str": "sgd",
    "loss_str": "mse",
    "update_target_network_every": 19_200,
    "discount_factor": 1.0,
    "epsilon_decay_duration": 20_000_000,
    "epsilon_start": 0.06,
    "epsilon_end": 0.001,
}
POLICY_GRADIENT = {
    "hidden_layers_sizes": [128, 128],
    "batch_size": 128,
    "entropy_cost": 0.01,
    "critic_learning_rate": 0.1,
    "pi_learning_rate": 0.1,
    "num_critic_before_pi": 3,
}
DEEP_CFR = {
    "policy_network_layers": (64,),
    "advantage_network_layers": (64,),
    "num_traversals": 375,
    "learning_rate": 1e-3,
    "batch_size_advantage": 256,
    "batch_size_strategy": 256,
    "memory_capacity": 100_000,
    "policy_network_train_steps": 2500,
    "advantage_network_train_steps": 375,
}
LARGER_DEEP_CFR = DEEP_CFR | {
    "policy_network_layers": (64, 64, 64),
    "advantage_network_layers": (64, 64, 64),
    "num_traversals": 1500,
    "batch_size_advantage": 2048,
    "batch_size_strategy": 2048,
    "memory_capacity": 1_000_000,
    "policy_network_train_steps": 5000,
    "advantage_network_train_steps": 750,
}


class Agents:
    """One for each seat, which learn from the episodes that they play together."""

    def __init__(self, kind, **settings):
        self.agents = [kind(seat, INPUTS, ACTIONS, **settings) for seat in range(2)]
        self.env = rl_environment.Environment(LEDUC)
        self.env.seed(1)

    def advance(self):
        step = self.env.reset()
        while not step.last():
            step = self.env.step([self.agents[step.current_player()].step(step).action])
        for agent in self.agents:
            agent.step(step)

    def strategy(self):
        return self._chances

    def _chances(self, state):
        self.env.set_state(state)
        step = self.env.get_time_step()
        return self.agents[state.current_player()].step(step, is_evaluation=True).probs


class FictitiousAgents(Agents):
    def _chances(self, state):
        with self.agents[state.current_player()].temp_mode_as(nfsp.MODE.AVERAGE_POLICY):
            return super()._chances(state)


class DeepCFR(deep_cfr.DeepCFRSolver):
    """Fits its average strategy only to be measured, and so off the clock too."""

    def __init__(self, **settings):
        super().__init__(LEDUC, num_iterations=1, **settings)

    def advance(self):
        self.solve()

    def _learn_strategy_network(self):
        return None

    def strategy(self):
        self._reinitialize_policy_network()
        super()._learn_strategy_network()
        return self.action_probabilities


def theirs(kind, *arguments, **settings):
    np.random.seed(1)
    torch.manual_seed(1)
    torch.set_num_threads(1)
    method, points, spent = kind(*arguments, **settings), [], 0.0
    for until in np.geomspace(THEIR_SECONDS / 200, THEIR_SECONDS, 9):
        if spent >= until:
            continue
        started = time.perf_counter() - spent
        try:
            while (spent := time.perf_counter() - started) < until:
                method.advance()
        except ValueError as error:  # Its network has diverged, and its curve ends.
            print(f"{kind.__name__} {settings.get('loss_str')} stops at {spent:.0f} s: {error}")
            break
        points.append([spent, their_nash_conv(method.strategy())])
    return points


def their_nash_conv(chances_in):
    table = policy.TabularPolicy(LEDUC)
    for row, state in zip(table.action_probability_array, table.states, strict=True):
        chances, legal = chances_in(state), state.legal_actions()
        row[legal] = [chances[action] + 1e-12 for action in legal]
        row /= row.sum()  # Deep CFR's network leaves a little on illegal actions.
    return pyspiel.nash_conv(LEDUC, policy.python_policy_to_pyspiel_policy(table))


def ours(seed):
    """Its clock includes its own evaluations. It learns from wins, which are chips rescaled."""
    settings = {"minutes": OUR_SECONDS / 60, "threads": 1, "eval_every": 100, "eval_games": 100}
    with tempfile.TemporaryDirectory() as run:
        history = kyuuri_training.train("leduc", run, seed=seed, **settings).history
    chips = nash_conv("leduc", "random", reward="dense") / nash_conv("leduc", "random")
    return [[point["seconds"], chips * point["nash_conv"]] for point in history[1:]]


THEIRS = {
    "Deep CFR, larger": functools.partial(theirs, DeepCFR, **LARGER_DEEP_CFR),
    "Deep CFR": functools.partial(theirs, DeepCFR, **DEEP_CFR),
    "NFSP": functools.partial(theirs, FictitiousAgents, nfsp.NFSP, **NFSP),
    **{
        loss.upper(): functools.partial(
            theirs, Agents, policy_gradient.PolicyGradient, loss_str=loss, **POLICY_GRADIENT
        )
        for loss in ("rpg", "qpg", "rm")
    },
}
OURS = {f"seed {seed}": functools.partial(ours, seed) for seed in SEEDS}


def kept(folder, name):
    path = folder / f"{name}.json"
    if not path.exists():
        path.write_text(json.dumps((THEIRS | OURS)[name]()))
    return np.array(json.loads(path.read_text()))


def report(curves):
    figure = Figure((7.5, 4.5), layout="constrained")
    axes = figure.subplots()
    for name in THEIRS:
        axes.loglog(*curves[name].T, marker=".", label=name)
        print(f"{name}: {curves[name][-1, 1]:.3f} after {curves[name][-1, 0]:.0f} s")
    level = min(curves[name][-1, 1] for name in THEIRS)
    for index, name in enumerate(OURS):
        seconds, values = curves[name].T
        axes.loglog(seconds, values, "black", label=None if index else "our trainer, three seeds")
        # From then on, so that a lucky dip does not count.
        below = seconds[np.maximum.accumulate(values[::-1])[::-1] <= level]
        reached = f"from {below[0]:.1f} s on" if len(below) else "never"
        print(f"Ours, {name}: {values[-1]:.3f} at the end, and below {level:.3f} {reached}")
    axes.axhline(level, color="grey", linestyle="--", linewidth=1)
    axes.set(xlabel="seconds on one core", ylabel="NashConv in chips", title="Leduc poker")
    figure.legend(loc="outside right upper")
    figure.savefig(ROOT / "docs" / "images" / "race.png", dpi=100)


def main(folder, names):
    folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(2) as pool:
        chosen = names or [*THEIRS, *OURS]
        curves = dict(zip(chosen, pool.map(functools.partial(kept, folder), chosen), strict=True))
    if not names:
        report(curves)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
