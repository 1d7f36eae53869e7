"""The screen after a match: who won, and the coach's view of the person's costliest mistakes."""

from typing import NamedTuple

from markupsafe import Markup

from kyuuri_env.app.online.messages import End
from kyuuri_env.app.web.markup import render
from kyuuri_env.app.web.messages import Screen
from kyuuri_env.app.web.reviews import Reviewed
from kyuuri_env.app.web.seat import avatars_for, table_of
from kyuuri_env.core.contract.registry import game_of
from kyuuri_env.core.types import View
from kyuuri_env.match.grading import Decision
from kyuuri_env.render.kit.characters import Avatar
from kyuuri_env.render.kit.drawing import Frame
from kyuuri_env.render.outcome import headline, last_word, review_line
from kyuuri_env.render.verdict import CoachVerdict, verdict_on
from kyuuri_env.render.words import Words


class Mistake(NamedTuple):
    grade: str
    where: str
    verdict: CoachVerdict
    position: Markup


class Result:
    def __init__(self, ending: End, last: View, say: Words, unlocked: Avatar | None) -> None:
        """`last` is the person's view of the end."""
        self._ending, self._last, self._say, self._unlocked = ending, last, say, unlocked
        replay, self._table = ending["replay"], table_of(game_of(last))
        self._avatars = avatars_for(last["seat"], replay["players"], replay["programs"], say)
        self._headline = headline(say, self._avatars, replay, last["seat"])

    def screen(self, coach_says: str = "") -> Screen:
        """Without a review."""
        return Screen(html=self._html(coach_says, []), spoken=self._headline)

    def reviewed(self, found: Reviewed) -> Screen:
        review, say = found.review, self._say
        line = review_line(say, review) or say("page.no_choices")
        mistakes = list(map(self._mistake, review.costliest, found.views))
        return Screen(
            html=self._html(line, mistakes),
            spoken=say("page.reviewed", headline=self._headline, line=line),
        )

    def _mistake(self, decision: Decision, view: View) -> Mistake:
        frame = Frame(view, self._avatars, past=True)
        verdict = verdict_on(decision, self._table.drawing, frame, self._say)
        where = self._table.where(view, self._say)
        return Mistake(decision.grade, where, verdict, self._position(view))

    def _position(self, view: View) -> Markup:
        frame = Frame(view, self._avatars, past=True)
        return Markup(self._table.html("position.html", frame, self._say))

    def _html(self, coach_says: str, mistakes: list[Mistake]) -> str:
        replay, say = self._ending["replay"], self._say
        return render(
            "result.html",
            say,
            game=game_of(self._last),
            headline=self._headline,
            avatars=self._avatars,
            winners=replay["winners"],
            standings=self._table.drawing.standings(self._last, say),
            quote=last_word(say, self._avatars, replay, self._ending.get("remark")),
            unlocked=self._unlocked,
            position=self._position(self._last),
            coach_says=coach_says,
            mistakes=mistakes,
        )
