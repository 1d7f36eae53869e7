"""Our three games. Each is a package that registers itself when it is first asked for."""

from kyuuri_env.core.contract.registry import declare

GAMES = ("kyuuri", "black_janken", "karuta")

declare("kyuuri-v0", f"{__name__}.kyuuri")
declare("black_janken-v0", f"{__name__}.black_janken")
declare("karuta-v0", f"{__name__}.karuta")
declare("karuta-v1", f"{__name__}.karuta")
