"""What a player of Black Janken would keep in mind: the last duel, and the cards not yet seen."""

from pygame import FRect

from kyuuri_env.games.black_janken.rules import SIGNS
from kyuuri_env.games.black_janken.view import unseen_in
from kyuuri_env.render import janken_cards
from kyuuri_env.render.canvas import Canvas, rect_at
from kyuuri_env.render.janken_lines import JankenFrame
from kyuuri_env.render.theme import GOLD, PAPER

_LAST_DUEL, _UNSEEN = FRect(30, 332, 200, 196), FRect(1050, 332, 200, 166)


def _panel(canvas: Canvas, rect: FRect, title: str) -> None:
    canvas.box(rect, (0, 0, 0, 60), 12)
    canvas.text(canvas.say(title), (rect.centerx, rect.top + 18), 17, GOLD, width=rect.width - 12)


def draw_last_duel(canvas: Canvas, frame: JankenFrame) -> None:
    events, say, (x, top) = frame.view["events"], canvas.say, _LAST_DUEL.midtop
    duels = [index for index, each in enumerate(events) if each["type"] == "duel"]
    if not duels:
        return
    duel, *after = events[duels[-1] :]
    _panel(canvas, _LAST_DUEL, "janken.last_duel")
    canvas.text("▶", (x, top + 76), 17, PAPER)
    sides = ((duel["seat"], duel["card"], x - 49), (duel["target"], duel["target_card"], x + 49))
    for seat, card, side in sides:
        if seat == duel["winner"]:
            canvas.box(rect_at((side, top + 76), (62, 84)), GOLD, 8)
        canvas.picture(janken_cards.card(card, say, labelled=False), (side, top + 76), 54)
        canvas.text(frame.avatars[seat].name, (side, top + 130), 15, PAPER, width=94)
    if fate := "tie" if duel["winner"] is None else after[0]["type"] if after else "":
        place = FRect(_LAST_DUEL.left + 8, top + 144, _LAST_DUEL.width - 16, 48)
        canvas.paragraph(say.get(f"janken.after_{fate}"), place, 15, PAPER, align="center")


def draw_unseen(canvas: Canvas, frame: JankenFrame) -> None:
    _panel(canvas, _UNSEEN, "janken.unseen")
    for index, (name, count) in enumerate(unseen_in(frame.view).items()):
        row, column = divmod(index, SIGNS)
        x, y = _UNSEEN.left + 28 + 63 * column, _UNSEEN.top + 66 + 62 * row
        picture = janken_cards.card(name, canvas.say, labelled=False)
        canvas.picture(picture, (x, y), 38, opacity=1 if count else 0.3)
        canvas.text(f"{count}", (x + 29, y), 20, PAPER)
