"""One seat at a match: it turns that seat's views into screens."""

from collections import deque
from collections.abc import Iterator, Sequence

from kyuuri_env.app.online.messages import MatchMessage
from kyuuri_env.app.web.messages import Screen
from kyuuri_env.app.web.tables import plain
from kyuuri_env.app.web.tables.base import PageTable
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.parts import resolved
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.contract.versions import stored_id
from kyuuri_env.core.errors import InputError, short_repr
from kyuuri_env.core.types import View
from kyuuri_env.match import stream
from kyuuri_env.match.types import Changes
from kyuuri_env.render.kit.characters import Avatar, avatars_of
from kyuuri_env.render.kit.drawing import Animation, Frame
from kyuuri_env.render.words import Words

_NEWS_SHOWN, _HIGHLIGHT_MS = 5, 1000


def table_of(game: Game) -> PageTable:
    found = resolved(game.page) or plain.TABLE
    if not isinstance(found, PageTable):
        raise InputError(f"the page of {game.id} must be a PageTable, not {short_repr(found)}")
    return found


def avatars_for(
    seat: int, names: Sequence[str], programs: Sequence[int], say: Words
) -> list[Avatar]:
    """That seat is called "You"."""
    shown = ["" if each == seat else name for each, name in enumerate(names)]
    return avatars_of(shown, [each for each in programs if each != seat], say)


class Seat:
    def __init__(self, about: MatchMessage, say: Words) -> None:
        self.about, self._say = about, say
        self._table = table_of(get_game(stored_id(about["game"])))
        self._avatars = avatars_for(about["seat"], about["players"], about["programs"], say)
        self.view: View | None = None
        self.absent: Sequence[int] = ()
        self._news: deque[str] = deque(maxlen=_NEWS_SHOWN)  # the latest first
        self._notes: dict[str, object] = {}

    @property
    def awaits_a_program(self) -> bool:
        return bool(self.view and self.view["to_act"] in self.about["programs"])

    def follow(self, changes: Changes) -> Iterator[Screen]:
        """The screens that lead up to the next view."""
        before, self.view = self.view, stream.merged(self.view, changes)
        if before is None:
            frame = self._frame(self.view)
            told = (self._table.told(frame, each, self._say) for each in self.view["events"])
            self._news.extendleft(filter(None, told))
            return
        # Policies finish a game at once, and a person who is out would not sit through every card.
        is_alone = len(self.about["players"]) == len({*self.about["programs"], self.about["seat"]})
        is_hurried = is_alone and self._table.drawing.out_notice(before, self._say)
        for animation in self._table.drawing.animations(before, self.view):
            if animation.ms >= _HIGHLIGHT_MS or not is_hurried:
                yield from self._animated(animation)

    def _animated(self, animation: Animation) -> Iterator[Screen]:
        frame = self._frame(animation.view)
        frame.event = animation.event
        *leading, last = self._table.stills.get(animation.event["type"], [0.0])
        for frame.progress, until in zip(leading, [*leading, last][1:], strict=True):
            yield Screen(
                html=self._html(frame, ""), ms=round(animation.ms * (until - frame.progress))
            )
        frame.progress, line = last, self._table.told(frame, animation.event, self._say)
        yield Screen(html=self._html(frame, line), ms=round(animation.ms * (1 - last)), spoken=line)
        self._news.extendleft(filter(None, [line]))

    def at_rest(self) -> Screen:
        assert self.view, "there is nothing to show before the first view"
        frame, say, to_act = self._frame(self.view), self._say, self.view["to_act"]
        if frame.asks:
            status = say("page.your_turn")
            spoken = say("page.asked", prompt=self._table.prompt(frame, say))
            return Screen(html=self._html(frame, status), spoken=spoken)
        if to_act is None:
            return Screen(html=self._html(frame, say("plain.over")))
        status = say("plain.turn", name=self._avatars[to_act].name)
        is_person = to_act not in self.about["programs"]
        return Screen(html=self._html(frame, status), spoken=status if is_person else "")

    def note_card(self, card: object) -> None:
        """Which card of the hand was chosen, where several stand for one action."""
        if self.view and type(card) is int:
            drawing, frame = self._table.drawing, self._frame(self.view)
            if any(each.card == card for each in drawing.choices(frame, self._say)):
                drawing.note_choice(frame, card)

    def _frame(self, view: View) -> Frame:
        return Frame(view, self._avatars, notes=self._notes, absent=self.absent)

    def _html(self, frame: Frame, status: str) -> str:
        out = self._table.drawing.out_notice(frame.view, self._say)
        return self._table.html(
            "table.html", frame, self._say, status=status, news=self._news, out=out
        )
