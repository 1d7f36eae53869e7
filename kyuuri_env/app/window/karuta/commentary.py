"""What the screen says in the course of a Karuta match."""

import math
from collections.abc import Sequence
from statistics import fmean

from kyuuri_env.app.profile.store import RunScore
from kyuuri_env.app.window.karuta.arranging import holds_cards
from kyuuri_env.games.karuta.romaji import romaji
from kyuuri_env.match.karuta.reading import READ_ALOUD, SILENCE_MS, Sound
from kyuuri_env.match.karuta.scoring import fouls_of
from kyuuri_env.match.karuta.types import LiveVerdict, LiveView, delay_ms
from kyuuri_env.render.karuta.lines import caption, spelt
from kyuuri_env.render.words import Words


def lines(
    say: Words,
    view: LiveView,
    ms: float,
    lead_in: Sequence[Sound],
    captioned: bool,
    in_letters: bool,
) -> list[str]:
    """`ms` counts from the start of the upper verse, or from the end of memorizing."""
    if view["stage"] == "layout":
        return [say("karuta.lay_out"), say("karuta.lay_out_note")]
    if view["stage"] == "memorize":
        minutes, seconds = divmod(max(math.ceil(-ms / 1000), 0), 60)
        countdown = say("karuta.memorize", minutes=minutes, seconds=seconds)
        return [countdown, say("karuta.memorize_note")]
    if view["stage"] != "reading":
        return []
    if ms >= 0:
        return [caption(view, ms, in_letters) if captioned else say("karuta.listen")]
    if ms > -SILENCE_MS:
        return [say("karuta.get_ready")]
    previous = view["read"][-1] if view["read"] else 0
    sung = spelt((each.mora for each in lead_in if each.ms <= ms), in_letters)
    about = say("karuta.last_poem" if previous else "karuta.opening_poem")
    verse = romaji(READ_ALOUD[previous].lower_reading) if in_letters else READ_ALOUD[previous].lower
    return [about, sung if captioned and sung else verse]


def prompt(say: Words, view: LiveView, may_rearrange: bool) -> str:
    """What the match is waiting for, between poems."""
    seat, is_between = view["seat"], view["stage"] == "between"
    if view["sender"] is not None:
        key = "karuta.send" if view["sender"] == seat else "karuta.rival_sends"
        return say(key, count=view["sends_left"])
    if is_between and holds_cards(view):
        return say("karuta.place")
    if seat in view["unready"]:
        return say("karuta.rearranging") if is_between and may_rearrange else ""
    return say("karuta.waiting") if view["unready"] else ""


def summary(say: Words, seat: int, verdicts: Sequence[LiveVerdict]) -> str:
    own = (delay_ms(each) for each in verdicts if each["taker"] == seat)
    delays = [each for each in own if each is not None]
    fouls = sum(fouls_of(each, seat) for each in verdicts)
    mean = f"{fmean(delays):.0f} ms" if delays else "–"
    return say("karuta.summary", takes=len(delays), ms=mean, fouls=fouls)


def beside_the_best(say: Words, run: RunScore, best: RunScore | None) -> str:
    """`best` is the best before this run."""
    if best is None:
        return say("run.first")
    key = "run.best_with_misses" if best.misses else "run.best"
    before = say(key, seconds=best.ms / 1000, misses=best.misses)
    return say("run.beaten" if run < best else "run.unbeaten", best=before)
