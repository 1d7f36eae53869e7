"""Turns any function from text to text, such as a call to a language model, into a policy.

python examples/text_policy.py

An answer counts if its last line that names a legal move names only one. Otherwise the function is
told so and asked once more. After that a random legal move is played, and counted in `fallbacks`.
Report that count with any result: many fallbacks measure the random player, and not the function.
"""

import re

import numpy as np

import kyuuri_agents
import kyuuri_env

INSTRUCTION = "End your answer with one of the legal moves, exactly as it is written."


class TextPolicy:
    needs_views = True

    def __init__(self, answer, rules="", tries=2):
        self.answer, self.rules, self.tries = answer, rules, tries
        self.decisions = self.fallbacks = 0

    def act(self, observation, action_mask, rng, views):
        return np.array([self.choose(view, rng) for view in views])

    def choose(self, view, rng):
        names = kyuuri_env.action_names(view["game"])
        legal = {names[action]: action for action in view["legal_actions"]}
        if len(legal) == 1:
            return view["legal_actions"][0]
        self.decisions += 1
        prompt = f"{self.rules}\n\n{kyuuri_env.text(view)}\n\n{INSTRUCTION}".lstrip()
        for _ in range(self.tries):
            reply = self.answer(prompt)
            if name := move_in(reply, legal):
                return legal[name]
            prompt += f"\n\nYou answered {reply!r}, which is not one legal move. {INSTRUCTION}"
        self.fallbacks += 1
        return rng.choice(view["legal_actions"])


def move_in(reply, names):
    for line in reversed(reply.splitlines()):
        named = [name for name in names if re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", line)]
        # Where one name is part of another, as "raise" is of "raise twice", the longer is meant.
        if named := [one for one in named if not any(one != two and one in two for two in named)]:
            return named[0] if len(named) == 1 else None
    return None


def highest_card(prompt):
    """Stands in for a model. Kyuuri lists its moves from the lowest card to the highest."""
    moves = re.search("Legal moves: (.*)", prompt)[1].split(", ")
    return f"High cards are dangerous in the last trick.\nI {moves[-1]}."


if __name__ == "__main__":
    policy = TextPolicy(highest_card, "Avoid taking the last trick of each deal.")
    print(kyuuri_agents.evaluate("kyuuri", policy, "random", games=200))
    print(f"{policy.fallbacks} of {policy.decisions} decisions fell back on a random move.")
