"""The lines under Karuta's field: captions, and the verdict on a poem."""

import functools
from collections.abc import Iterable

from kyuuri_env.games.karuta.poems import POEMS, kimariji, split_morae
from kyuuri_env.games.karuta.romaji import romaji
from kyuuri_env.games.karuta.view import KarutaEvent
from kyuuri_env.match.karuta.scoring import PENALTY_MS, earned_ms, has_guessed
from kyuuri_env.match.karuta.types import LiveVerdict, LiveView, delay_ms
from kyuuri_env.render.kit.drawing import Frame
from kyuuri_env.render.words import Words

KarutaFrame = Frame[LiveView, KarutaEvent]


@functools.lru_cache(maxsize=512)
def kimariji_now(poem: int, read: tuple[int, ...], in_letters: bool = False) -> tuple[str, ...]:
    """Its morae."""
    morae = split_morae(kimariji(poem, set(POEMS).difference(read), written=not in_letters))
    return tuple(map(romaji, morae) if in_letters else morae)


def kimariji_text(poem: int, in_letters: bool, read: tuple[int, ...] = ()) -> str:
    """In kana, and on request in letters too."""
    kana, letters = ("".join(kimariji_now(poem, read, each)) for each in (False, True))
    return f"{kana} {letters}" if in_letters else kana


def spelt(morae: Iterable[str], in_letters: bool) -> str:
    return " ".join(map(romaji, morae)) if in_letters else "".join(morae)


def lines_for(say: Words, frame: KarutaFrame, ms: float, in_letters: bool) -> list[str]:
    view = frame.view
    if verdict := view.get("verdict"):
        return _verdict_lines(say, frame, verdict, in_letters)
    if view["phase"] == "reading":
        return [caption(view, ms, in_letters)]
    if view["winners"]:
        return [say("common.won_by", names=frame.avatars[view["winners"][0]].name)]
    return [say("karuta.poems_read", count=len(view["read"]))]


def caption(view: LiveView, ms: float, in_letters: bool) -> str:
    heard = zip(view["heard"], view["onsets"], strict=True)
    return spelt((mora for mora, onset in heard if onset <= ms), in_letters)


def _verdict_lines(
    say: Words, frame: KarutaFrame, verdict: LiveVerdict, in_letters: bool
) -> list[str]:
    """Who took the card and how quickly, and who sends; then each foul with its reason."""
    view, delay = frame.view, delay_ms(verdict)
    poem, taker = verdict["poem"], verdict["taker"]
    opening = kimariji_text(poem, in_letters, tuple(view["read"][:-1]))
    if taker is None:
        outcome = say("karuta.dead")
    elif delay is None:
        outcome = say("karuta.missed" if view["options"]["solo"] else "karuta.untaken")
    else:
        when = say("karuta.after" if delay >= 0 else "karuta.before", ms=abs(delay))
        outcome = say(f"karuta.by_{verdict['way']}", name=frame.avatars[taker].name, when=when)
        if verdict["margin_ms"] is not None:
            outcome += say("karuta.margin", ms=verdict["margin_ms"])
    if (sender := verdict["sender"]) is not None:
        to = frame.avatars[1 - sender].name
        outcome += say("karuta.sends", count=verdict["sends"], name=to)
    fouls = []
    for seat in sorted({seat for seat, _ in verdict["fouls"]}):
        sides = [side for who, side in verdict["fouls"] if who == seat]
        reason = "double" if len(sides) > 1 else "dead" if taker is None else "side"
        fouls.append(say(f"karuta.foul_{reason}", name=frame.avatars[seat].name))
    if view["options"]["solo"] and delay is not None and earned_ms(verdict, 0) is None:
        lapse = "karuta.guessed" if has_guessed(verdict, 0) else "karuta.second_try"
        fouls.append(say(lapse, seconds=PENALTY_MS // 1000))
    verse = f"{POEMS[poem].upper}　{POEMS[poem].lower}"
    if in_letters:
        verse = romaji(f"{POEMS[poem].upper_reading} {POEMS[poem].lower_reading}")
    return [f"「{opening}」 {outcome}", "　".join(fouls) or verse]
