"""The API reference and the command reference, which the site builds from the code."""

import ast
import importlib
import inspect
import re
import textwrap

import click

from kyuuri_env.adapters.pettingzoo_envs import TurnEnv
from kyuuri_scripts.main import main
from kyuuri_training.exploiter.attempts import Exploit
from kyuuri_training.run.progress import Progress

MODULES = (
    *("kyuuri_env", "kyuuri_agents", "kyuuri_training", "kyuuri_env.authoring"),
    *("kyuuri_env.testing", "kyuuri_env.openspiel"),
    *("kyuuri_env.games.kyuuri", "kyuuri_env.games.karuta"),
)
RETURNED = TurnEnv, Progress, Exploit


def _signature(function):
    """As the source has it, and so the same with every version of Python and NumPy."""
    [node] = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    named = function.__globals__
    for defaults in (node.args.defaults, node.args.kw_defaults):
        for index, each in enumerate(defaults):
            if isinstance(each, ast.Name) and isinstance(named.get(each.id), int | float | str):
                defaults[index] = ast.Constant(named[each.id])
    return f"{node.name}({re.sub('^(self|cls)(, )?', '', ast.unparse(node.args))})"


def _described(item):
    """A docstring's `Args:` and the like become lists."""
    text = re.sub(r"\n {8}", " ", inspect.cleandoc(item.__doc__ or ""))
    text = re.sub(r"(?m)^(Args|Attributes|Raises):$", r"\1:\n", text)
    return re.sub(r"(?m)^ {4}([*\w]+):", r"- `\1`:", text)


def _entry(name, item):
    function = inspect.unwrap(getattr(item, "py_func", item)) if callable(item) else item
    if inspect.isfunction(function):
        yield f"### `{name}`\n\n```text\n{_signature(function)}\n```\n\n{_described(function)}"
    elif inspect.isclass(item) and item.__module__.startswith("kyuuri"):
        yield f"### `{name}`\n\n{_described(item)}"
        bases = [each for each in item.__mro__ if each.__module__.startswith("kyuuri")]
        for method in {k: v for each in bases[::-1] for k, v in vars(each).items()}.values():
            # The public methods are those that describe their arguments.
            if inspect.isfunction(method) and "Args:" in (method.__doc__ or ""):
                yield f"**`{name}.{_signature(method)}`**\n\n{_described(method)}"


def api():
    parts = ["# API reference\n\nThese names are public, and stay in later releases."]
    for module in map(importlib.import_module, MODULES):
        entries = {name: [*_entry(name, getattr(module, name))] for name in module.__all__}
        parts += [f"## `{module.__name__}`", _described(module)]
        if others := [f"`{name}`" for name, entry in entries.items() if not entry]:
            parts.append(f"It also has {', '.join(others)}.")
        parts += [part for entry in entries.values() for part in entry]
    parts.append("## What they return\n\nThese classes are not meant to be imported.")
    for item in RETURNED:
        parts += _entry(item.__name__, item)
    return "\n\n".join(part.strip() for part in parts) + "\n"


def commands():
    parts = ["# Commands\n\n`kyuuri COMMAND --help` prints the same."]
    index = (
        f"- [`{n}`](#kyuuri-{n}): {c.get_short_help_str(90)}" for n, c in main.commands.items()
    )
    parts.append("\n".join(index))
    for name, command in main.commands.items():
        context = click.Context(
            command, info_name=f"kyuuri {name}", terminal_width=100, **main.context_settings
        )
        parts.append(f"## `kyuuri {name}`\n\n```text\n{command.get_help(context)}\n```")
    return "\n\n".join(parts) + "\n"
