"""A view of Black Janken as text."""

from kyuuri_env.games.black_janken.view import JankenEvent, JankenView, unseen_in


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


def notes(view: JankenView) -> list[str]:
    players, unseen = len(view["hands"]), unseen_in(view)
    counts = ", ".join(f"{count} {card}" for card, count in unseen.items() if count)
    lines = [
        "Known cards were shown in a duel, and are among those that their player holds.",
        f"Cards that you have not seen: {counts or 'none'}.",
    ]
    if view["phase"] == "name" and view["legal_actions"]:
        seats = (f"{on} on is player_{(view['seat'] + on) % players}" for on in range(1, players))
        lines.append(f"From you, {', '.join(seats)}.")
    return lines


def narrate(event: JankenEvent) -> str:
    player = f"player_{event['seat']}"
    if event["type"] == "turn":
        return f"It is {player}'s turn{', who wins a tie' if event['tie_wins'] else ''}"
    if event["type"] == "name":
        return f"{player} names player_{event['target']}"
    if event["type"] == "duel":
        result = "a tie" if event["winner"] is None else f"player_{event['winner']} wins"
        other = f"player_{event['target']} shows {event['target_card']}"
        return f"{player} shows {event['card']}, and {other}: {result}"
    if event["type"] == "push":
        return f"{player} pushes {event['card']} to player_{event['to']}"
    return f"{player} lays {event['card']} down"
