"""What is said at Kyuuri's table: by the lessons, by the coach and by the animals."""

from kyuuri_env.games.kyuuri.rules import LIMIT, RANK_NAMES, TWO
from kyuuri_env.games.kyuuri.view import KyuuriEvent, KyuuriView, tricks_of
from kyuuri_env.match.coach import MoveEstimate
from kyuuri_env.render.kit.characters import Mood
from kyuuri_env.render.kit.drawing import Frame
from kyuuri_env.render.words import Words, catalogue

KyuuriFrame = Frame[KyuuriView, KyuuriEvent]

NEARLY_OUT = LIMIT - 8
_PLAIN_DIFFERENCE = 0.02


def lessons(frame: KyuuriFrame, say: Words) -> dict[str, str]:
    view = frame.view
    is_due = {
        "goal": True,
        "follow": bool(view["to_match"]),
        "lead": not view["to_match"],
        "grey": any(rank - TWO not in view["legal_actions"] for rank in view["hand"]),
        "keep": len(view["hand"]) == 2,
        "penalty": view["deal"] > 0,
        "out": max(view["scores"]) >= NEARLY_OUT,
    }
    return {name: say(f"kyuuri_lesson.{name}") for name, due in is_due.items() if due}


def where(view: KyuuriView, say: Words) -> str:
    return say(
        "kyuuri.where", deal=view["deal"] + 1, trick=view["trick"] + 1, tricks=tricks_of(view)
    )


def prompt(frame: KyuuriFrame, say: Words) -> str:
    rank = RANK_NAMES.get(frame.view["to_match"] or 0)
    return say("kyuuri.match", rank=rank) if rank else say("kyuuri.lead")


def why_not(view: KyuuriView, rank: int, say: Words) -> str:
    """Empty for a card that may be played, and while the seat is not asked."""
    if not view["legal_actions"] or rank - TWO in view["legal_actions"]:
        return ""
    return say("kyuuri.below", rank=RANK_NAMES[view["to_match"] or TWO])


def is_on_turn(frame: KyuuriFrame, seat: int) -> bool:
    return frame.view["to_act"] == seat or bool(frame.during("play", seat))


def label_of(frame: KyuuriFrame, seat: int, say: Words) -> str:
    """Of the card that the seat has played to this trick."""
    view = frame.view
    if frame.during("trick", seat):
        return say("kyuuri.takes")
    equal = [who for who, rank in view["plays"] if rank == view["to_match"]]
    return say("kyuuri.to_match") if view["to_act"] is not None and equal[-1:] == [seat] else ""


def is_last_trick(view: KyuuriView) -> bool:
    return view["trick"] == tricks_of(view) - 1 and not view["winners"]


def told(frame: KyuuriFrame, event: KyuuriEvent, say: Words) -> str:
    if event["type"] == "deal":
        return say("kyuuri_news.deal", deal=event["deal"] + 1)
    values = {
        "name": frame.avatars[event["seat"]].name,
        "rank": RANK_NAMES.get(event.get("rank", 0)),
    }
    key = f"kyuuri_news.{event['type']}"
    return say(key, **{**event, **values}) if key in catalogue() else ""


def move_name(frame: KyuuriFrame, action: int, say: Words) -> str:
    return RANK_NAMES[action + TWO]


def reason(frame: KyuuriFrame, played: MoveEstimate, better: MoveEstimate, say: Words) -> str:
    names = {
        "played": move_name(frame, played.action, say),
        "better": move_name(frame, better.action, say),
    }
    risks = {"played_risk": played.loss_chance, "better_risk": better.loss_chance}
    is_safer = better.loss_chance < played.loss_chance - _PLAIN_DIFFERENCE
    return say("kyuuri.safer" if is_safer else "kyuuri.better_scores", **names, **risks)


def mood_of(frame: KyuuriFrame, seat: int) -> Mood | None:
    view = frame.view
    if frame.during("out", seat):
        return "out"
    if frame.during("penalty", seat):
        return "scared" if view["scores"][seat] >= NEARLY_OUT else "hurt"
    if penalty := frame.during("penalty"):
        last_trick = view["plays"][-len(view["plays"]) // tricks_of(view) :]
        escaped = [(rank, who) for who, rank in last_trick if rank < penalty["points"]]
        return "pleased" if escaped and max(escaped)[1] == seat else None
    return None


def last_penalties(view: KyuuriView) -> dict[int, int]:
    """By seat, until the first trick of the next deal is over."""
    found = {}
    for event in reversed(view["events"]):
        if event["type"] == "trick":
            break
        if event["type"] == "penalty":
            found[event["seat"]] = event["points"]
    return found


def standings(view: KyuuriView, say: Words) -> list[str]:
    return [say("kyuuri.points", count=score) for score in view["scores"]]


def out_notice(view: KyuuriView, say: Words) -> str:
    return say("kyuuri.you_are_out") if view["out"][view["seat"]] else ""
