"""A view of Kyuuri as text."""

from kyuuri_env.games.kyuuri.rules import RANK_NAMES
from kyuuri_env.games.kyuuri.view import KyuuriEvent, KyuuriView, tricks_of


def text(view: KyuuriView) -> str:
    heading = f"Kyuuri, deal {view['deal'] + 1}, trick {view['trick'] + 1} of {tricks_of(view)}"
    if view["to_match"] and view["to_act"] is not None:
        heading += f", to match: {RANK_NAMES[view['to_match']]}"
    lines = [heading]
    for seat, score in enumerate(view["scores"]):
        marker = ">" if seat == view["to_act"] else " "
        played = "".join(f"{RANK_NAMES[rank]:>3}" for who, rank in view["plays"] if who == seat)
        status = "out" if view["out"][seat] else ""
        lines.append(f"{marker} player_{seat} {score:>2} points {status:<3} |{played}")
    if view["hand"]:
        hand = " ".join(RANK_NAMES[rank] for rank in view["hand"])
        lines.append(f"player_{view['seat']} holds {hand}")
    return "\n".join(lines)


def notes(view: KyuuriView) -> list[str]:
    leader = f"player_{view['leader']} leads this trick." if view["to_act"] is not None else ""
    return [
        f"Each row shows a player's cards in this deal, a column for each trick. {leader}".strip()
    ]


def narrate(event: KyuuriEvent) -> str:
    if event["type"] == "deal":
        return f"Deal {event['deal'] + 1} begins, and player_{event['leader']} leads"
    player = f"player_{event['seat']}"
    if event["type"] == "play":
        return f"{player} plays {RANK_NAMES[event['rank']]}"
    if event["type"] == "penalty":
        return f"{player} gets {event['points']} penalty points, and has {event['score']}"
    return f"{player} takes the trick" if event["type"] == "trick" else f"{player} is out"
