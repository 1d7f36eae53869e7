"""A view of Black Janken as text."""

from kyuuri_env.games.black_janken.view import JankenView


def text(view: JankenView) -> str:
    lines = [f"Black Janken, {_situation(view)}"]
    for seat, hand in enumerate(view["hands"]):
        marker = ">" if seat == view["to_act"] else " "
        lines.append(f"{marker} player_{seat} holds {', '.join(hand) or 'nothing'}")
        lines += [
            f"{'':<11}{key:<6}{', '.join(view[key][seat])}"
            for key in ("known", "laid")
            if view[key][seat]
        ]
    if view["sealed"]:
        lines.append(f"player_{view['seat']} has chosen {view['sealed']}")
    return "\n".join(lines)


def _situation(view: JankenView) -> str:
    if view["to_act"] is None:
        return "the end"
    turn = f"turn {view['turns'] + 1}"
    if view["phase"] == "black":
        return f"{turn}: player_{view['to_act']} may push {view['black_card']}"
    deed = "names an opponent" if view["phase"] == "name" else f"duels player_{view['target']}"
    return f"{turn}: player_{view['turn']} {deed}{', and wins a tie' if view['tie_wins'] else ''}"
