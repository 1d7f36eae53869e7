"""Users' code under names, which files can store without ever causing an import."""

import pickle
import re
from collections.abc import Callable
from typing import Generic, TypeVar

from kyuuri_env.core.contract.plugins import inherited, load_plugins
from kyuuri_env.core.errors import InputError, short_repr

Code = TypeVar("Code", bound=Callable[..., object])


class NamedCode(Generic[Code]):
    """`kind` is a word such as "model", and `ours` the name of the one that is built in."""

    def __init__(self, kind: str, ours: str) -> None:
        self.kind, self._ours = kind, ours
        self.entries: dict[str, Code] = {}

    def check_name(self, name: object) -> None:
        if (
            not isinstance(name, str)
            or not re.fullmatch(r"[\w.-]{1,64}", name)
            or name == self._ours
        ):
            raise InputError(
                f'write @register_{self.kind}("NAME"), with a name of up to 64 letters, digits, _,'
                f" . and - that is not {self._ours}; {short_repr(name)} is none"
            )

    def add(self, name: str, code: Code) -> None:
        """A module may replace its own, as when a notebook's cell runs again."""
        earlier = self.entries.get(name)
        if earlier and _module_of(earlier) != _module_of(code):
            raise InputError(
                f"the {self.kind} {name} is already registered, by {_module_of(earlier)}"
            )
        self.entries[name] = code

    def __getitem__(self, name: str) -> Code:
        if name not in self.entries:
            load_plugins()
        if name not in self.entries and name in inherited[self.kind]:
            self.entries.setdefault(name, pickle.loads(inherited[self.kind][name]))
        if name not in self.entries:
            known = ", ".join([self._ours, *self.entries])
            raise InputError(
                f"there is no {self.kind} {short_repr(name)}, only {known}: first import the module"
                " that registers it (--import MODULE)"
            )
        return self.entries[name]


def _module_of(code: object) -> str:
    return getattr(code, "__module__", "")
