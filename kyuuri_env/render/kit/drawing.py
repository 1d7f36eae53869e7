"""How a game is drawn: its `Drawing`, and what that is given and gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, cast

from pygame import FRect
from typing_extensions import TypeVar

from kyuuri_env.core.types import Event, View
from kyuuri_env.match.coach import MoveEstimate
from kyuuri_env.render.kit.canvas import Canvas
from kyuuri_env.render.kit.characters import Avatar
from kyuuri_env.render.kit.theme import Point
from kyuuri_env.render.words import Words

GameView = TypeVar("GameView", bound=View, default=View)
GameEvent = TypeVar("GameEvent", bound=Event, default=Event)


@dataclass(frozen=True)
class Animation(Generic[GameView, GameEvent]):
    """One event, as it is shown.

    Attributes:
        view: What to draw while it plays.
        event: What it shows.
        ms: How long it takes at the usual speed.
        sounds: The names of effects, each after the part of the animation at which it sounds.
    """

    view: GameView
    event: GameEvent
    ms: float
    sounds: Sequence[tuple[float, str]] = ()


@dataclass
class Frame(Generic[GameView, GameEvent]):
    """All that goes into one picture of a game.

    Attributes:
        view: What one seat may know.
        avatars: The name and face of each seat.
        event: The one that is being animated, if any.
        progress: Of that animation, from 0 to 1.
        ms: A clock, for what never stops moving.
        raised: The index of the card in the hand that the person points at.
        carried: How far the person has dragged that card.
        past: It is a step of a replay, so nobody is being asked.
        beginner: The person has asked for the help that a beginner needs.
        romaji: The person has asked for Japanese in Latin letters.
        notable: An action that should be in sight, if not all can be.
        revealed: The other seats' views, by seat, when a review is to show all hands.
        pages: The page that the person has turned to, by the name of a `Pager`.
        notes: Whatever the drawing itself keeps from one frame to the next.
        absent: The seats whose connection is down.
    """

    view: GameView
    avatars: Sequence[Avatar]
    event: GameEvent | None = None
    progress: float = 1.0
    ms: float = 0.0
    raised: int | None = None
    past: bool = False
    beginner: bool = False
    notable: int | None = None
    revealed: Mapping[int, GameView] = field(default_factory=dict)
    pages: dict[str, int] = field(default_factory=dict)
    notes: dict[str, Any] = field(default_factory=dict)
    carried: Point = (0, 0)
    romaji: bool = False
    absent: Sequence[int] = ()

    def place_of(self, card: int, centre: Point) -> Point:
        """Where to draw a card of the hand that belongs at `centre`."""
        (x, y), (right, down) = centre, self.carried
        return (x + right, y + down - 14) if card == self.raised else centre

    def during(self, kind: str, seat: int | None = None) -> GameEvent | None:
        """The event being animated, if it is of that kind and, where one is given, that seat's."""
        event = self.event
        fits = event and event["type"] == kind and seat in (None, event.get("seat"))
        return event if fits else None

    @property
    def asks(self) -> bool:
        """Whether someone is to choose now."""
        return bool(self.view["legal_actions"]) and not self.past

    @property
    def rivals(self) -> list[int]:
        """The other seats, in the order of play."""
        seats = len(self.avatars)
        return [(self.view["seat"] + steps) % seats for steps in range(1, seats)]


class Choice(NamedTuple):
    """Where on the table an action is clicked."""

    action: int
    rect: FRect
    # The card in the hand, or else the text of a button; with neither, it is a player.
    card: int | None = None
    label: str = ""


class Pager(NamedTuple):
    """Buttons that turn the pages of something too long to show at once."""

    name: str
    rect: FRect
    page: int
    pages: int
    keys: tuple[int, int]  # back and forth


@dataclass(frozen=True)
class Drawing(Generic[GameView, GameEvent]):
    """How the window and `render_mode` show a game. Its registration gives one as `drawing=`.

    Attributes:
        draw: `(canvas, frame)` draws the table, apart from the buttons of `choices`.
        animations: `(before, after)` leads from one view to the next. The first comes after None.
        standings: `(view, say)` gives what the result says of each seat.
        choices: `(frame, say)` gives the places at which the legal actions are clicked.
        note_choice: `(frame, card)` is told the card clicked, where several stand for one action.
        out_notice: `(view, say)` gives a line for a seat that is out while the others play on.
        pagers: `(frame)` gives the buttons that turn its pages.
        lessons: `(frame, say)` gives the rules that a newcomer needs now, as short texts by name.
        move_name: `(frame, action, say)` names a move for the coach. By default the game does.
        reason: `(frame, played, better, say)` says in a line why the coach prefers a move.
        reveals: Whether `draw` shows the hands in `Frame.revealed`.
    """

    draw: Callable[[Canvas, Frame[GameView, GameEvent]], None]
    animations: Callable[[GameView | None, GameView], Sequence[Animation[GameView, GameEvent]]] = (
        lambda before, after: ()
    )
    standings: Callable[[GameView, Words], Sequence[str]] = lambda view, say: ()
    choices: Callable[[Frame[GameView, GameEvent], Words], Sequence[Choice]] = lambda frame, say: ()
    note_choice: Callable[[Frame[GameView, GameEvent], int], None] = lambda frame, card: None
    out_notice: Callable[[GameView, Words], str] = lambda view, say: ""
    pagers: Callable[[Frame[GameView, GameEvent]], Sequence[Pager]] = lambda frame: ()
    lessons: Callable[[Frame[GameView, GameEvent], Words], Mapping[str, str]] = lambda *_: {}
    move_name: Callable[[Frame[GameView, GameEvent], int, Words], str] = lambda *_: ""
    reason: Callable[[Frame[GameView, GameEvent], MoveEstimate, MoveEstimate, Words], str] = (
        lambda *_: ""
    )
    reveals: bool = False


def changed(view: GameView, **values: object) -> GameView:
    """A copy of a view with other values, to draw a moment that no view holds."""
    return cast(GameView, {**view, **values})


def unasked(view: GameView) -> GameView:
    """The view with nobody to act, as it is drawn while something moves."""
    return changed(view, legal_actions=[], to_act=None)
