"""`POLICY@club`: a policy together with the body that it is to play in."""

import numpy as np

from kyuuri_env.core.cpu.compiled_policies import Script, script_of
from kyuuri_env.core.parts import Body
from kyuuri_env.core.policy import Policy, name_of
from kyuuri_env.core.types import Floats, Ints, Mask


class Embodied:
    def __init__(self, policy: Policy, label: str, body: Body) -> None:
        self.policy, self.body, self._label = policy, body, label
        self.name = f"{name_of(policy)}@{label}"

    def __repr__(self) -> str:
        return f"<{self.policy!r} in the {self._label} body>"

    def act(
        self, observation: Floats, action_mask: Mask, rng: np.random.Generator, **needed: object
    ) -> Ints:
        return self.policy.act(observation, action_mask, rng, **needed)

    def _kyuuri_script(self) -> Script:
        return script_of(self.policy)

    def __getattr__(self, name: str) -> object:
        if name.startswith("_") or name == "policy":  # Unpickling asks before `policy` is set.
            raise AttributeError(name)
        return getattr(self.policy, name)
