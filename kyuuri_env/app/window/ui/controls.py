"""What can be clicked, dragged, typed into or reached by keys. Each frame declares it anew."""

import contextlib
import math
from collections.abc import Callable
from dataclasses import dataclass

import pygame
from pygame import FRect

from kyuuri_env.render.kit.theme import Point

Action = Callable[[], object]

_DRAG_BEGINS = 8
_DOUBLE_CLICK_MS, _DOUBLE_CLICK_DISTANCE = 400, 4
_ARROWS = {
    pygame.K_LEFT: (-1, 0),
    pygame.K_RIGHT: (1, 0),
    pygame.K_UP: (0, -1),
    pygame.K_DOWN: (0, 1),
}
_ENTER = (pygame.K_RETURN, pygame.K_KP_ENTER)


@dataclass(frozen=True)
class Spot:
    name: str
    rect: FRect
    action: Action
    keys: tuple[int, ...] = ()
    # Where the keyboard starts, and what Enter does before it has been moved.
    default: bool = False
    # Makes it draggable, and is told where it was let go.
    drop: Callable[[Point], object] | None = None
    # Makes it a text field, and is given the change to apply to its text.
    edit: Callable[[Callable[[str], str]], object] | None = None
    # False where the scene reads the mouse itself, to time it.
    clickable: bool = True


class Controls:
    def __init__(self) -> None:
        self.spots: dict[str, Spot] = {}
        self.pointer: Point = (-1, -1)
        self.by_keyboard = False
        self.dragged: str | None = None
        # Text that an input method has not committed yet.
        self.composing = ""
        self._focus: str | None = None
        self._pressed: str | None = None
        self.pressed_at: Point = (0, 0)
        self._clicked = "", -math.inf

    def begin_layer(self) -> None:
        """What was declared before lies under a dialog, out of reach."""
        self.spots = {}

    def reset(self) -> None:
        self.spots, self.dragged, self._focus, self._pressed = {}, None, None, None

    def add(self, spot: Spot) -> None:
        self.spots[spot.name] = spot

    def end_frame(self) -> None:
        if self.by_keyboard and self._focus not in self.spots:
            self._focus = next((name for name, each in self.spots.items() if each.default), None)

    def focus(self, name: str) -> None:
        self._focus = name

    @property
    def focused(self) -> Spot | None:
        return self.spots.get(self._focus or "")

    def has_focus(self, name: str) -> bool:
        return name == self._focus

    def is_hot(self, name: str, rect: FRect) -> bool:
        return self.has_focus(name) if self.by_keyboard else rect.collidepoint(self.pointer)

    def _under_pointer(self) -> Spot | None:
        spots = reversed(self.spots.values())
        return next((s for s in spots if s.clickable and s.rect.collidepoint(self.pointer)), None)

    def handle(self, event: pygame.Event, point: Point | None, now: float) -> bool:
        """True if the event did something. `point` is where on the page a mouse event was."""
        if point is not None:
            self.pointer = point
            return self._mouse(event, now)
        if event.type == pygame.KEYDOWN:
            return self._typed(event) or self._key(event)
        if event.type == pygame.TEXTEDITING:
            self.composing = event.text
        if event.type == pygame.TEXTINPUT and self.focused and self.focused.edit:
            self.composing = ""
            self.focused.edit(lambda text: text + event.text)
            return True
        return False

    def _mouse(self, event: pygame.Event, now: float) -> bool:
        self.by_keyboard, under = False, self._under_pointer()
        pressed = self.spots.get(self._pressed or "")
        if event.type == pygame.MOUSEMOTION:
            moved = math.dist(self.pressed_at, self.pointer) > _DRAG_BEGINS
            if pressed and pressed.drop and moved:
                self.dragged = pressed.name
            return False
        if event.button != pygame.BUTTON_LEFT:
            return False
        if event.type == pygame.MOUSEBUTTONDOWN:
            if under and self._is_second_half(under, now):
                return True
            self._clicked = under.name if under else "", now
            self._pressed = self._focus = under.name if under else None
            self.pressed_at = self.pointer
            return under is not None
        dragged, self.dragged, self._pressed = self.dragged, None, None
        if pressed and pressed.drop and dragged:
            pressed.drop(self.pointer)
        elif pressed and pressed is under and not pressed.edit:
            pressed.action()
        return pressed is not None

    def _is_second_half(self, spot: Spot, now: float) -> bool:
        """Of a double click, on something that its first half has brought up."""
        name, at = self._clicked
        is_near = math.dist(self.pressed_at, self.pointer) < _DOUBLE_CLICK_DISTANCE
        return is_near and now < at + _DOUBLE_CLICK_MS and spot.name != name

    def _typed(self, event: pygame.Event) -> bool:
        """In a text field, letters are text and no shortcuts."""
        field = self.focused
        if field is None or field.edit is None:
            return False
        if self.composing:
            return True
        control = event.mod & (pygame.KMOD_CTRL | pygame.KMOD_GUI)
        if event.key == pygame.K_BACKSPACE:
            field.edit(lambda text: "" if control else text[:-1])
        elif event.key == pygame.K_v and control:
            with contextlib.suppress(pygame.error):
                field.edit(lambda text: text + pygame.scrap.get_text().strip())
        return event.key not in (*_ENTER, *_ARROWS, pygame.K_TAB, pygame.K_ESCAPE)

    def _key(self, event: pygame.Event) -> bool:
        spots = list(self.spots.values())
        if shortcut := next((each for each in spots if event.key in each.keys), None):
            shortcut.action()
            return True
        if not spots or event.key not in (*_ENTER, *_ARROWS, pygame.K_SPACE, pygame.K_TAB):
            return False
        default = next((each for each in spots if each.default), None)
        current = self.focused
        if current and not (self.by_keyboard or current.edit):
            current = None  # A click leaves no visible focus, so the keys start afresh.
        self.by_keyboard = True
        if event.key in (*_ENTER, pygame.K_SPACE):
            if chosen := current or default:
                self._focus = chosen.name
                chosen.action()
        elif current is None:
            self._focus = (default or spots[0]).name
        elif event.key == pygame.K_TAB:
            step = -1 if event.mod & pygame.KMOD_SHIFT else 1
            self._focus = spots[(spots.index(current) + step) % len(spots)].name
        else:
            # In a race, one arrow too many must not land on a button. Tab still reaches those.
            near = [each for each in spots if current.clickable or not each.clickable]
            self._focus = _nearest(current, near, _ARROWS[event.key]).name
        return True


def _nearest(start: Spot, spots: list[Spot], way: tuple[int, int]) -> Spot:
    def distance(spot: Spot) -> float:
        x, y = spot.rect.centerx - start.rect.centerx, spot.rect.centery - start.rect.centery
        ahead, aside = x * way[0] + y * way[1], abs(x * way[1] + y * way[0])
        return ahead + 3 * aside if ahead > 4 else math.inf

    best = min(spots, key=distance)
    return best if distance(best) < math.inf else start
