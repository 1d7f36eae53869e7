"""Fictitious play in Kuhn poker, with a trained best response as the oracle.

    python examples/fictitious_play.py [ROUNDS]

Each round trains a response to the mixture of all policies so far, and adds it to them. The
mixture's exact NashConv falls, and is drawn in fictitious_play.png. For PSRO, give the mixture the
weights of an equilibrium between its members.
"""

import sys
import tempfile

import kuhn_poker  # noqa: F401 (it registers the game)
from matplotlib.figure import Figure

import kyuuri_agents
import kyuuri_training

CHIPS = {"reward": "dense"}


def main(rounds):
    members, curve = [kyuuri_agents.load("random", "kuhn")], []
    for round_ in range(rounds + 1):
        mixture = kyuuri_agents.Mixture(members)
        curve.append(float(kyuuri_agents.nash_conv("kuhn", mixture, **CHIPS)))
        print(f"round {round_}: NashConv {curve[-1]:.3f} chips", flush=True)
        if round_ < rounds:
            with tempfile.TemporaryDirectory() as out:
                kyuuri_training.exploit(
                    "kuhn", mixture, options=CHIPS, out=out, steps=60_000, num_envs=512, seed=round_
                )
                members.append(kyuuri_agents.load(out))

    figure = Figure((6, 3.5), layout="constrained")
    axes = figure.subplots()
    axes.plot(curve, marker=".")
    axes.set(xlabel="best responses in the mixture", ylabel="NashConv (chips)", ylim=(0, None))
    figure.savefig("fictitious_play.png")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20)
