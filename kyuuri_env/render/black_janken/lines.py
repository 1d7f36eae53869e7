"""What is said at Black Janken's table: by the lessons, by the coach and by the opponents."""

from kyuuri_env.games.black_janken.rules import CARDS, LAY, NAME_FIRST, PUSH
from kyuuri_env.games.black_janken.view import JankenEvent, JankenView
from kyuuri_env.match.coach import MoveEstimate
from kyuuri_env.render.kit.characters import Mood
from kyuuri_env.render.kit.drawing import Frame
from kyuuri_env.render.words import Words

JankenFrame = Frame[JankenView, JankenEvent]

# Where in a duel each word of the call falls, and then its result. The cards turn on the last word.
CALLS, DECIDED = (0.0, 0.14, 0.28), 0.46
_PLAIN_DIFFERENCE = 0.02


def lessons(frame: JankenFrame, say: Words) -> dict[str, str]:
    view = frame.view
    is_due = {
        "black": view["phase"] == "black",
        "goal": True,
        "name": view["phase"] == "name",
        "show": view["phase"] == "show",
        "tie": view["tie_wins"],
        "colours": True,
        "known": any(view["known"]),
        "unseen": True,
    }
    return {name: say(f"janken_lesson.{name}") for name, due in is_due.items() if due}


def move_name(frame: JankenFrame, action: int, say: Words) -> str:
    if action in (PUSH, LAY):
        return say("janken.pushing" if action == PUSH else "janken.laying")
    if action >= NAME_FIRST:
        return say("janken.naming", name=frame.avatars[frame.rivals[action - NAME_FIRST]].name)
    return card_name(CARDS[action], say)


def card_name(card: str, say: Words) -> str:
    """`card` is as in a view."""
    colour, sign = (say.get(f"janken.{each}") for each in card.split())
    return say("janken.card" if sign else "janken.hidden", colour=colour, sign=sign)


def where(view: JankenView, say: Words) -> str:
    return say("janken.turn", turn=view["turns"] + 1)


def prompt(frame: JankenFrame, say: Words) -> str:
    return say(f"janken.ask_{frame.view['phase']}")


def role_of(view: JankenView, seat: int, say: Words) -> str:
    """Empty for a seat that has no part in this turn."""
    if view["winners"] or seat not in (view["turn"], view["target"]):
        return ""
    return say("janken.on_turn" if seat == view["turn"] else "janken.named")


def reason(frame: JankenFrame, played: MoveEstimate, better: MoveEstimate, say: Words) -> str:
    if frame.view["phase"] == "black":
        return ""
    wins, losses = better.gain_chance - played.gain_chance, played.loss_chance - better.loss_chance
    if wins > max(losses, _PLAIN_DIFFERENCE):
        return say("janken.likelier", played=played.gain_chance, better=better.gain_chance)
    if losses > _PLAIN_DIFFERENCE:
        return say("janken.safer", played=played.loss_chance, better=better.loss_chance)
    return say("janken.better_later")


def caption(frame: JankenFrame, say: Words) -> str:
    """Tells the event that is being animated."""
    if frame.during("duel") and frame.progress < DECIDED:
        return say(f"janken.call_{sum(frame.progress >= each for each in CALLS)}")
    return told(frame, frame.event, say) if frame.event else ""


def told(frame: JankenFrame, event: JankenEvent, say: Words) -> str:
    names, kind = [each.name for each in frame.avatars], event["type"]
    if kind == "name":
        return say("janken.names", name=names[event["seat"]], target=names[event["target"]])
    if kind == "lay":
        return say("janken.lays", name=names[event["seat"]])
    if kind == "push":
        return say("janken.pushed", name=names[event["to"]])
    if kind != "duel":
        return ""
    if event["winner"] is None:
        return say("janken.tie")
    tied = event["card"].split()[1] == event["target_card"].split()[1]
    return say("janken.won_tie" if tied else "janken.won", name=names[event["winner"]])


def mood_of(frame: JankenFrame, seat: int) -> Mood | None:
    if (push := frame.during("push")) and push["to"] == seat:
        return "scared"
    duel = frame.during("duel")
    if not duel or frame.progress < DECIDED or duel["winner"] is None:
        return None
    if seat == duel["winner"]:
        return "pleased"
    return "hurt" if seat in (duel["seat"], duel["target"]) else None


def standings(view: JankenView, say: Words) -> list[str]:
    return [say("janken.left", count=len(hand)) for hand in view["hands"]]
