"""Suggests what a misspelt keyword was meant to be."""

import difflib
import functools
import inspect
from collections.abc import Callable, Iterable
from typing import ParamSpec, TypeVar

from kyuuri_env.core.errors import InputError, shown

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def nearest(name: object, known: Iterable[str]) -> str | None:
    return next(iter(difflib.get_close_matches(str(name).lower(), list(known), 1, 0.7)), None)


class UnknownKeyword(InputError):
    def __init__(self, kind: str, name: object, known: list[str], others: tuple[str, ...] = ()):
        super().__init__(kind, name, known, others)

    def __str__(self) -> str:
        kind, name, known, others = self.args
        near = nearest(name, [*known, *others])
        hint = f" (did you mean {near!r}?)" if near else ""
        owner = "this game has" if kind == "option" else "there are"
        return f"unknown {kind} {shown(name)}{hint}; {owner} {', '.join(known)}"


def suggesting_arguments(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a function whose `**options` also catch its own arguments, when they are misspelt."""

    @functools.wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return function(*args, **kwargs)
        except UnknownKeyword as error:
            if error.args[1] in kwargs:
                parameters = inspect.signature(function).parameters.values()
                named = tuple(each.name for each in parameters if each.kind is not each.VAR_KEYWORD)
                error.args = (*error.args[:3], named)
            raise

    return call
