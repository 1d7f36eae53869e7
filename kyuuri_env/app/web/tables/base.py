"""What a game gives the page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic

from kyuuri_env.app.web.markup import render
from kyuuri_env.core.contract.registry import game_of
from kyuuri_env.render.kit.drawing import Drawing, Frame, GameEvent, GameView
from kyuuri_env.render.words import Words


@dataclass(frozen=True, kw_only=True)
class PageTable(Generic[GameView, GameEvent]):
    """A game's registration gives one as `page=`.

    Attributes:
        template: It fills the blocks `board` and `moves` of the layout that it is given.
        drawing: The window's, for its animations, its standings and what its coach says.
        values: `(frame, say)` gives what the template needs besides the frame.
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
            **{"absent": (), **self.values(frame, say), **more},
        )
