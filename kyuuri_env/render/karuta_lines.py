"""The lines under Karuta's field: captions, and the verdict on a poem."""

import functools

from kyuuri_env.games.karuta.poems import POEMS, kimariji
from kyuuri_env.games.karuta.view import KarutaEvent
from kyuuri_env.match.karuta.types import LiveVerdict, LiveView, delay_ms
from kyuuri_env.render.drawing import Frame
from kyuuri_env.render.words import Words

KarutaFrame = Frame[LiveView, KarutaEvent]


@functools.lru_cache(maxsize=256)
def kimariji_now(poem: int, read: tuple[int, ...]) -> str:
    return kimariji(poem, set(POEMS).difference(read), written=True)


def lines_for(say: Words, frame: KarutaFrame, ms: float) -> list[str]:
    view = frame.view
    if verdict := view.get("verdict"):
        return _verdict_lines(say, frame, verdict)
    if view["phase"] == "reading":
        return [caption(view, ms)]
    if view["winners"]:
        return [say("common.won_by", names=frame.avatars[view["winners"][0]].name)]
    return [say("karuta.poems_read", count=len(view["read"]))]


def caption(view: LiveView, ms: float) -> str:
    heard = zip(view["heard"], view["onsets"], strict=True)
    return "".join(mora for mora, onset in heard if onset <= ms)


def _verdict_lines(say: Words, frame: KarutaFrame, verdict: LiveVerdict) -> list[str]:
    """Who took the card and how quickly, then each foul with its reason."""
    view, delay = frame.view, delay_ms(verdict)
    poem, taker = verdict["poem"], verdict["taker"]
    opening = kimariji_now(poem, tuple(view["read"][:-1]))
    if taker is None:
        outcome = say("karuta.dead")
    elif delay is None:
        outcome = say("karuta.missed" if view["options"]["solo"] else "karuta.untaken")
    else:
        when = say("karuta.after" if delay >= 0 else "karuta.before", ms=abs(delay))
        outcome = say(f"karuta.by_{verdict['way']}", name=frame.avatars[taker].name, when=when)
        if verdict["margin_ms"] is not None:
            outcome += say("karuta.margin", ms=verdict["margin_ms"])
    fouls = []
    for seat in sorted({seat for seat, _ in verdict["fouls"]}):
        sides = [side for who, side in verdict["fouls"] if who == seat]
        reason = "double" if len(sides) > 1 else "dead" if taker is None else "side"
        fouls.append(say(f"karuta.foul_{reason}", name=frame.avatars[seat].name))
    verse = f"{POEMS[poem].upper}　{POEMS[poem].lower}"
    return [f"「{opening}」 {outcome}", "　".join(fouls) or verse]
