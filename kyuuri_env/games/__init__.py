"""Our three games. Each is a package that registers itself when it is first asked for."""

from kyuuri_env.core.registry import declare

GAMES = ("kyuuri", "black_janken", "karuta")

for _name in GAMES:
    declare(_name, f"{__name__}.{_name}")
declare("karuta-v1", f"{__name__}.karuta")
