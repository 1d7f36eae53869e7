"""`--import`, which every command takes."""

import click

_KEY = "kyuuri.imports"


def _import_all(context: click.Context, _: click.Parameter, modules: tuple[str, ...]) -> None:
    if not modules or context.resilient_parsing:
        return
    from kyuuri_env.core.errors import InputError
    from kyuuri_env.core.plugins import import_module

    for module in modules:
        try:
            import_module(module)
        except InputError as error:
            raise click.BadParameter(str(error)) from error
        context.meta.setdefault(_KEY, []).append(module)


import_option = click.option(
    "--import",
    multiple=True,
    metavar="MODULE",
    callback=_import_all,
    expose_value=False,
    help="First import this module or .py file, to register a game or a model. May be repeated.",
)


def imports_as_typed() -> list[str]:
    """The flags that a follow-up command needs too."""
    modules = click.get_current_context().meta.get(_KEY, [])
    return [word for each in modules for word in ("--import", each)]
