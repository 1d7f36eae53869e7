"""A client that follows docs/protocol.md. It imports nothing from the package."""

import json

from websockets.sync.client import connect

NAME, TOKEN = "released", "t" * 32
ROOMS = {
    "kyuuri": ({"num_players": 3}, "scripted:dog"),
    "black_janken": ({"num_players": 3}, "scripted:counter"),
    "karuta": ({"cards_per_side": 2, "dead_cards": 0, "memorize_seconds": 0}, "scripted:safe"),
}
_PATIENCE = 240  # seconds, since the server may have to compile the game


def merged(view, changes):
    return {**view, **changes, "events": view.get("events", []) + changes.get("events", [])}


def views_in(messages):
    view = {}
    return [view := merged(view, each["changes"]) for each in messages if each["type"] == "view"]


def hello(socket):
    greeting = {"type": "hello", "protocol": 1, "name": NAME, "token": TOKEN, "program": True}
    socket.send(json.dumps(greeting))


def play_match(url, game):
    """Plays against the server's policies, and returns every message up to the match's `end`."""
    (options, policy), messages, view, answered = ROOMS[game], [], {}, None
    with connect(url, proxy=None, max_queue=None) as socket:

        def send(kind, **values):
            socket.send(json.dumps({"type": kind, **values}))

        hello(socket)
        while True:
            message = json.loads(socket.recv(_PATIENCE))
            if not messages and message["type"] == "end":
                continue  # It is still owed from an earlier match.
            messages.append(message)
            assert message["type"] != "error", message
            if message["type"] == "welcome":
                send("private", game=game, password="released", options=options)
            elif message["type"] == "room":
                send("fill", policies=[policy])
            elif message["type"] == "end":
                return messages
            elif message["type"] == "view":
                view = merged(view, message["changes"])
                question, move = _answer(view)
                if move and question != answered:
                    answered = question
                    send("move", move=move)


def _answer(view):
    """What the view asks, and the move that answers it."""
    if view["to_act"] is None:
        return None, None
    if view["legal_actions"]:
        question = json.dumps(view)
        return question, {"type": "action", "action": view["legal_actions"][-1]}
    if "stage" not in view:
        return None, None
    own, question = view["territories"][view["seat"]], (view["stage"], len(view["read"]))
    if view["sender"] == view["seat"]:
        return (*question, view["sends_left"]), {"type": "send", "poem": own[0]["poem"]}
    holds = view["sender"] is None and any(card["place"] is None for card in own)
    if holds or view["seat"] in view["unready"]:
        return question, {"type": "ready"}
    if view["stage"] == "reading" and view["heard"]:
        return question, {"type": "touch", "index": len(view["read"]), "ms": 50, "x": 0, "y": 0}
    return None, None
