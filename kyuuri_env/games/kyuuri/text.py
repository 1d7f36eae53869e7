"""A view of Kyuuri as text."""

from kyuuri_env.games.kyuuri.rules import RANK_NAMES
from kyuuri_env.games.kyuuri.view import KyuuriView, tricks_of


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
