"""The review's second tab: what the acting policy thinks, beside another policy and the coach."""

import functools
from collections.abc import Mapping, Sequence

import pygame
from pygame import FRect

from kyuuri_env.app.local.messages import Known
from kyuuri_env.app.window.app import Scene
from kyuuri_env.app.window.asking import Consultation, Question
from kyuuri_env.app.window.review.gradings import Grading
from kyuuri_env.app.window.review.playback import Playback
from kyuuri_env.app.window.review.verdict import COLUMN, draw_note
from kyuuri_env.app.window.table.board import figure_of
from kyuuri_env.app.window.ui.picker import Picker
from kyuuri_env.match.coach import Analysis
from kyuuri_env.match.grading import choices_in, with_all_events
from kyuuri_env.render.kit import fonts
from kyuuri_env.render.kit.characters import avatars_of
from kyuuri_env.render.kit.drawing import Frame
from kyuuri_env.render.kit.theme import GOLD, GREEN, INDIGO, INK, SOFT_INK, WHITE, mix
from kyuuri_env.render.verdict import name_of_move

_MOVES = FRect(COLUMN.left, COLUMN.top + 44, COLUMN.width, 470)
_COMPARE = FRect(COLUMN.left, _MOVES.bottom + 8, COLUMN.width, 46)
_DIFFERENCE = _COMPARE.move(0, 54)
_COUNT = FRect(COLUMN.left, _DIFFERENCE.bottom + 8, COLUMN.width, 102)
_MOST_ROWS, _ROW, _HEADINGS_Y = 9, 36, _MOVES.top + 118
# The left edge and the width of each column: the move, the two policies, and the coach.
_COLUMNS = [(COLUMN.left + x, width) for x, width in ((8, 118), (128, 50), (182, 50), (236, 76))]
_SQUEEZE = 1.2  # A name that is longer than this many columns gets two lines.
_BARS = (mix(WHITE, INDIGO, 0.3), mix(WHITE, GREEN, 0.4))

Chances = Mapping[int, Sequence[float]]  # of each action, by step


def _likeliest(chances: Sequence[float]) -> set[int]:
    return {action for action, chance in enumerate(chances) if chance == max(chances)}


class Thoughts:
    def __init__(self, scene: Scene, playback: Playback) -> None:
        self._scene, self._playback = scene, playback
        self.picker = Picker(scene, playback.game, self._compare_with)
        self._own: Question | None = None
        self._second: Question | None = None
        self._second_name = ""
        self._consultations: dict[int, Consultation] = {}

    def _ask(self, policies: Known) -> Question:
        path = self._playback.path
        return Question(self._scene.app, {"type": "think", "path": path, "policies": policies})

    def _compare_with(self, name: str) -> None:
        self._second_name, self._second = name, self._ask([name] * len(self._playback.known))

    @staticmethod
    def _chances(question: Question | None) -> Chances:
        answer = question and question.answer
        return answer["chances"] if answer and answer["type"] == "thoughts" else {}

    @property
    def differences(self) -> list[int]:
        """The seat's choices at which the second policy's likeliest move is not the first's."""
        own, second = self._chances(self._own), self._chances(self._second)
        return [
            step
            for step, _, action in choices_in(self._playback.steps)
            if step in second
            and not _likeliest(second[step]) & (_likeliest(own[step]) if step in own else {action})
        ]

    def update(self, grading: Grading | None) -> None:
        """The coach is asked about another seat's move only while the game stands still."""
        playback, step = self._playback, self._playback.step
        self._own = self._own or self._ask(playback.known)
        is_known = step in self._consultations or (grading and step in grading.decisions)
        is_idle = all(each.answer for each in self._consultations.values())
        if not grading or is_known or not is_idle or playback.playing:
            return
        if (move := playback.move_at(step)) and choices_in([move[0][step]]):
            view = with_all_events(move[0], step)
            self._consultations[step] = Consultation(self._scene.app, view, playback.known)

    def _analysis(self, step: int, grading: Grading | None) -> Analysis | None:
        if grading and step in grading.decisions:
            return grading.decisions[step].analysis
        return self._consultations[step].analysis if step in self._consultations else None

    def draw(self, frame: Frame, grading: Grading | None) -> None:
        scene, playback, say = self._scene, self._playback, self._scene.say
        # While a move is animated, its own figures stay.
        step = max(playback.step - (not playback.at_rest), 0)
        move = playback.move_at(step)
        if move and choices_in([move[0][step]]):
            then = Frame(move[0][step][0], frame.avatars)
            self._draw_moves(then, step, move[1], self._analysis(step, grading))
        else:
            draw_note(scene.canvas, _MOVES, say("thoughts.no_choice"))
        scene.ui.button(
            "compare", _COMPARE, say("thoughts.compare"), self.picker.open, keys=[pygame.K_b]
        )
        steps = self.differences
        onward = [each for each in steps if each > playback.step] or steps
        go = functools.partial(playback.go_to, onward[0]) if onward else None
        scene.ui.button(
            "difference", _DIFFERENCE, say("thoughts.difference"), go, keys=[pygame.K_d]
        )
        draw_note(scene.canvas, _COUNT, self._comparison(frame, steps))

    def _comparison(self, frame: Frame, differences: list[int]) -> str:
        say, playback = self._scene.say, self._playback
        if self._second is None or self._second.answer is None:
            return say("common.preparing" if self._second else "thoughts.about")
        if not self._chances(self._second):
            return say("thoughts.silent", name=self._names(frame, playback.seat)[1])
        name, choices = frame.avatars[playback.seat].name, len(choices_in(playback.steps))
        counted = say("thoughts.count", name=name, count=len(differences), choices=choices)
        if playback.step not in differences:
            return counted
        return f"{counted} {say('thoughts.number', number=differences.index(playback.step) + 1)}"

    def _names(self, frame: Frame, seat: int) -> list[str]:
        """Of that seat's policy and of the second one, told apart."""
        own, say = self._playback.known[seat], self._scene.say
        both = list(dict.fromkeys([own or "", self._second_name]))
        names = [each.name for each in avatars_of(both, range(len(both)), say)]
        return [names[0] if own else frame.avatars[seat].name, names[-1]]

    def _draw_moves(self, then: Frame, step: int, played: int, analysis: Analysis | None) -> None:
        canvas, say, seat = self._scene.canvas, self._scene.say, then.view["seat"]
        canvas.box(_MOVES, WHITE, 12, SOFT_INK, 1.5)
        title, room = say("thoughts.title", name=then.avatars[seat].name), _MOVES.width - 20
        canvas.text(title, (_MOVES.centerx, _MOVES.top + 24), 21, INDIGO, serif=True, width=room)
        columns = [self._chances(each).get(step) for each in (self._own, self._second)]
        for index, (letter, name) in enumerate(zip("AB", self._names(then, seat), strict=True)):
            if columns[index]:
                at = _MOVES.left + 10, _MOVES.top + 56 + 25 * index
                canvas.text(f"{letter}: {name}", at, 17, align="left", width=room)
        headings = say("thoughts.move"), "A" if columns[0] else "", "B" if columns[1] else ""
        self._draw_row([*headings, say("thoughts.to_win") if analysis else ""], _HEADINGS_Y, 15)
        by_interest = sorted(
            then.view["legal_actions"],
            key=lambda action: (
                -max(action == played, *(each[action] if each else 0 for each in columns))
            ),
        )
        for row, action in enumerate(sorted(by_interest[:_MOST_ROWS]), 1):
            y = _HEADINGS_Y + _ROW * row
            if action == played:
                canvas.box(
                    FRect(_MOVES.left + 3, y - 17, _MOVES.width - 6, 34), mix(WHITE, GOLD, 0.4), 6
                )
            for chances, (left, width), colour in zip(columns, _COLUMNS[1:], _BARS, strict=False):
                if chances and chances[action] * width >= 1:
                    canvas.box(FRect(left, y - 13, chances[action] * width, 26), colour, 0)
            name = name_of_move(self._playback.drawing, then, action, say)
            cells = [
                f"✓ {name}" if action == played else name,
                *(f"{each[action]:.0%}" if each else "" for each in columns),
                figure_of(analysis, action, say) if analysis else "",
            ]
            self._draw_row(cells, y, 17)

    def _draw_row(self, cells: Sequence[str], y: float, size: float) -> None:
        for index, (text, (left, width)) in enumerate(zip(cells, _COLUMNS, strict=True)):
            at, align = ((left + width, y), "right") if index else ((left, y), "left")
            if index or fonts.font(round(size)).size(fonts.printable(text))[0] < _SQUEEZE * width:
                self._scene.canvas.text(text, at, size, INK, align=align, width=width)
            else:
                self._scene.canvas.paragraph(text, FRect(left, y - _ROW / 2, width, _ROW), size)
