"""The table of a game that has no drawing: its text in pages, and a button for each legal move."""

import difflib
import functools
import re
from typing import NamedTuple

import pygame
from pygame import FRect

from kyuuri_env.core.contract.registry import game_of
from kyuuri_env.core.types import Event, View
from kyuuri_env.render.kit import decor, fonts
from kyuuri_env.render.kit.canvas import Canvas, rect_at
from kyuuri_env.render.kit.drawing import Animation, Choice, Drawing, Frame, Pager, changed
from kyuuri_env.render.kit.labels import tag, top_bar
from kyuuri_env.render.kit.theme import GOLD, INDIGO, INK, MIDDLE, PAPER, RED, SOFT_INK, mix, spread
from kyuuri_env.render.words import Words, title_of

_SIZES = (26, 23, 20, 18, 16)
LINE_SPACING = 1.3
_WORD = re.compile(r"[^\W\d_]{3}")


class Line(NamedTuple):
    text: str
    source: int  # the number of the line that it is a part of
    fixed: bool  # in pitch


class Pages(NamedTuple):
    size: int
    pages: list[list[Line]]


@functools.lru_cache(maxsize=16)
def paginated(text: str, width: float, height: float) -> Pages:
    """In the largest size that fits one page and breaks no row of a board, or the smallest."""
    sources = [fonts.printable(each.expandtabs().rstrip()) for each in text.splitlines()]
    for size in _SIZES:
        lines = [
            Line(part, number, is_tabular(source))
            for number, source in enumerate(sources)
            for part in _wrapped(source, size, width)
        ]
        room = int(height / size / LINE_SPACING)
        if len(lines) <= room and sum(each.fixed for each in lines) == sum(
            map(is_tabular, sources)
        ):
            break
    return Pages(size, [lines[first : first + room] for first in range(0, len(lines) or 1, room)])


def is_tabular(line: str) -> bool:
    """A row of a board or of a table, whose columns would not line up in the usual font."""
    return "  " in line or not _WORD.search(line)


def _wrapped(line: str, size: int, width: float) -> list[str]:
    if not is_tabular(line):
        return fonts.wrapped(line, fonts.font(size), width)
    parts, used = [""], 0.0
    for character in line:
        step = size * fonts.pitch(character)
        if used + step > width:
            parts, used = [*parts, ""], 0
        parts[-1], used = parts[-1] + character, used + step
    return parts


# Long enough to read what another's move has changed. The result covers the last one.
RIVALS_MOVE_MS, OWN_MOVE_MS, LAST_MOVE_MS = 1100, 600, 2500

_TEXT_PANEL, _MOVES_PANEL = FRect(24, 172, 700, 612), FRect(740, 172, 516, 612)
_TEXT = FRect(46, 188, 656, 534)
_MOVES, _ROW, _GAP = FRect(756, 226, 484, 376), 47, 6
_LABEL_SIZE, _ROOM_FOR_ADVICE, _MOST_COLUMNS = 15, 68, 4
_EVENTS_SHOWN = 6


class Moved(Event, total=False):
    """The pause after a move. It does not say which, since a move may be sealed."""

    seat: int
    lines: list[int]  # of the text, that the move has changed


PlainFrame = Frame[View, Moved]


def text_with_events(view: View) -> str:
    text, events = game_of(view).text_of(view), view["events"][-_EVENTS_SHOWN:]
    return "\n".join([text, "", *map(_event_line, events)]) if events else text


def _event_line(event: Event) -> str:
    values = [f"{key} {value}" for key, value in event.items() if key not in ("number", "type")]
    return f"{event['number'] + 1}. {event['type']}{': ' if values else ''}{', '.join(values)}"


def animations(before: View | None, after: View) -> list[Animation[View, Moved]]:
    if before is None or (mover := before["to_act"]) is None:
        return []
    old, new = text_with_events(before).splitlines(), text_with_events(after).splitlines()
    blocks = difflib.SequenceMatcher(None, old, new).get_matching_blocks()
    kept = {block.b + step for block in blocks for step in range(block.size)}
    lines = [number for number, line in enumerate(new) if line and number not in kept]
    event = Moved(number=0, type="moved", seat=mover, lines=lines)
    ms = OWN_MOVE_MS if mover == after["seat"] else RIVALS_MOVE_MS
    ms = LAST_MOVE_MS if after["to_act"] is None else ms
    return [Animation(changed(after, legal_actions=[]), event, ms, [(0.0, "card")])]


def _text_pages(frame: PlainFrame) -> tuple[Pages, Pager]:
    text = paginated(text_with_events(frame.view), *_TEXT.size)
    page = min(frame.pages.get("text", 0), len(text.pages) - 1)
    rect = rect_at((_TEXT_PANEL.centerx, 752), (244, 40))
    return text, Pager("text", rect, page, len(text.pages), (pygame.K_COMMA, pygame.K_PERIOD))


def _move_pages(frame: PlainFrame) -> tuple[int, Pager]:
    """The number of columns: no more than the moves need, or than their names allow."""
    legal, names = frame.view["legal_actions"], game_of(frame.view).actions
    longest = max((names[action] for action in legal), key=len, default="")
    width = fonts.font(_LABEL_SIZE).size(fonts.printable(longest))[0] + _ROOM_FOR_ADVICE
    rows = int(_MOVES.height // _ROW)
    columns = max(min(-(-len(legal) // rows), int(_MOVES.width // width), _MOST_COLUMNS), 1)
    pages = max(-(-len(legal) // (rows * columns)), 1)
    usual = legal.index(frame.notable) // (rows * columns) if frame.notable in legal else 0
    page, keys = frame.pages.get("moves", usual), (pygame.K_PAGEUP, pygame.K_PAGEDOWN)
    rect = FRect(_MOVES.left, 732, 244, 40)
    return columns, Pager("moves", rect, min(page, pages - 1), pages, keys)


def choices(frame: PlainFrame, say: Words) -> list[Choice]:
    (columns, pager), names = _move_pages(frame), game_of(frame.view).actions
    count, width = int(_MOVES.height // _ROW) * columns, (_MOVES.width + _GAP) / columns
    found = []
    for index, action in enumerate(frame.view["legal_actions"][pager.page * count :][:count]):
        corner = _MOVES.left + index % columns * width, _MOVES.top + index // columns * _ROW
        rect = FRect(corner, (width - _GAP, _ROW - _GAP))
        found.append(Choice(action, rect, label=names[action] or f"{action}"))
    return found


def pagers(frame: PlainFrame) -> list[Pager]:
    return [each for each in (_text_pages(frame)[1], _move_pages(frame)[1]) if each.pages > 1]


def _room(canvas: Canvas) -> None:
    decor.tatami(canvas)
    for panel in (_TEXT_PANEL, _MOVES_PANEL):
        canvas.box(panel, PAPER, 14, SOFT_INK, 1.5)


def draw(canvas: Canvas, frame: PlainFrame) -> None:
    canvas.background(_room)
    top_bar(canvas, title_of(game_of(frame.view), canvas.say))
    _draw_players(canvas, frame)
    _draw_text(canvas, frame)
    at, heading = (_MOVES.centerx, 200), _heading(frame, canvas.say)
    canvas.text(heading, at, 22, INDIGO, serif=True, width=_MOVES.width)


def _heading(frame: PlainFrame, say: Words) -> str:
    to_act = frame.view["to_act"]
    if moved := frame.during("moved"):
        return say("plain.moved", name=frame.avatars[moved["seat"]].name)
    if to_act is None:
        return say("plain.over")
    return say("plain.choose") if frame.asks else say("plain.turn", name=frame.avatars[to_act].name)


def _draw_players(canvas: Canvas, frame: PlainFrame) -> None:
    view, count = frame.view, len(frame.avatars)
    width = min(1240 / count - 8, 270)
    active = frame.event["seat"] if frame.event else view["to_act"]
    for seat, x in enumerate(spread(count, MIDDLE, 286, 1240)):
        rect, avatar = rect_at((x, 112), (width, 84)), frame.avatars[seat]
        canvas.box(rect, PAPER, 14, *((RED, 4.5) if seat == active else (SOFT_INK, 1.5)))
        has_face = width > 170
        if has_face:
            canvas.picture(avatar.face, (rect.left + 44, 112), 66)
        left = rect.left + (84 if has_face else 6)
        middle, room = (left + rect.right - 6) / 2, rect.right - 6 - left
        canvas.text(avatar.name, (middle, 96), 21, width=room)
        if avatar.name != f"player_{seat}":  # As the game's text calls it.
            canvas.text(f"player_{seat}", (middle, 123), 16, SOFT_INK, width=room)
        if seat in view["winners"]:
            tag(canvas, canvas.say("common.winner"), (x, rect.bottom), min(width, 110))


def _draw_text(canvas: Canvas, frame: PlainFrame) -> None:
    (size, pages), pager = _text_pages(frame)
    for row, line in enumerate(pages[pager.page]):
        at = (_TEXT.left, _TEXT.top + (row + 0.5) * size * LINE_SPACING)
        if frame.event and line.source in frame.event["lines"]:
            stripe = rect_at((_TEXT.centerx, at[1]), (_TEXT.width + 16, size * LINE_SPACING))
            canvas.box(stripe, mix(PAPER, GOLD, 0.45), 4)
        if line.fixed:
            canvas.fixed_text(line.text, at, size)
        else:
            canvas.text(line.text, at, size, INK, align="left", width=_TEXT.width + 12)


DRAWING = Drawing(draw, animations, choices=choices, pagers=pagers)
