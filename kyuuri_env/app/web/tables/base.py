"""What a game gives the page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple

from kyuuri_env.app.web.markup import render
from kyuuri_env.core.contract.registry import game_of
from kyuuri_env.render.kit.canvas import Picture
from kyuuri_env.render.kit.characters import Avatar
from kyuuri_env.render.kit.drawing import Drawing, Frame, GameEvent, GameView
from kyuuri_env.render.words import Words


class Card(NamedTuple):
    name: str  # as a screen reader says it
    face: Picture


class Control(NamedTuple):
    """What a card or a button does when it is pressed."""

    action: int | None = None
    key: int = 0
    card: int | None = None  # its place in the hand
    # Without an action it says this. With neither, it belongs to the past.
    why_not: str = ""


def control_for(
    frame: Frame[GameView, GameEvent],
    action: int,
    key: int,
    prompt: str,
    say: Words,
    card: int | None = None,
) -> Control:
    if frame.asks and action in frame.view["legal_actions"]:
        return Control(action, key, card)
    return Control(why_not="" if frame.past else prompt or say("page.not_your_turn"))


class Plaque(NamedTuple):
    avatar: Avatar
    role: str  # in this turn, if it has any
    has_won: bool
    is_away: bool
    line: str = ""  # that it says


def plaque_of(frame: Frame[GameView, GameEvent], seat: int, role: str, line: str = "") -> Plaque:
    return Plaque(
        frame.avatars[seat], role, seat in frame.view["winners"], seat in frame.absent, line
    )


@dataclass(frozen=True, kw_only=True)
class PageTable(Generic[GameView, GameEvent]):
    """A game's registration gives one as `page=`.

    Attributes:
        template: It fills the blocks `board` and `moves` of the layout that it is given.
        drawing: The window's, for its animations, its standings and what its coach says.
        values: `(frame, say)` gives what the template needs besides the frame. A `part` of it is
            drawn once for equal values, so those are tuples that hold all that it shows.
        prompt: `(frame, say)` tells the person what may be played.
        told: `(frame, event, say)` gives an event as a line of news, or nothing.
        where: `(view, say)` says how far the game has come.
        stills: For an event that takes several screens, the progress that each of them shows.
    """

    template: str
    drawing: Drawing[GameView, GameEvent]
    values: Callable[[Frame[GameView, GameEvent], Words], Mapping[str, object]]
    prompt: Callable[[Frame[GameView, GameEvent], Words], str]
    told: Callable[[Frame[GameView, GameEvent], GameEvent, Words], str]
    where: Callable[[GameView, Words], str] = lambda view, say: ""
    stills: Mapping[str, Sequence[float]] = field(default_factory=dict)

    def html(
        self, layout: str, frame: Frame[GameView, GameEvent], say: Words, **more: object
    ) -> str:
        view = frame.view
        return render(
            self.template,
            say,
            layout=layout,
            frame=frame,
            game=game_of(view),
            where=self.where(view, say),
            prompt=self.prompt(frame, say) if view["legal_actions"] else "",
            **self.values(frame, say),
            **more,
        )
