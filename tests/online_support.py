"""A real server in a process of its own, and a bare client that follows docs/online.md."""

import json
import secrets
import subprocess
import sys

from websockets.sync.client import connect

from kyuuri_env.games import karuta
from kyuuri_env.match import stream

KYUURI = [sys.executable, "-m", "kyuuri_scripts"]
PATIENCE = 240  # seconds, since the first match of a game may have to compile it


class ServerProcess:
    def __init__(self, database, *flags, port=0, log=None):
        self.database = database
        command = [*KYUURI, "serve", "--port", port, "--db", database, *flags]
        self.process = subprocess.Popen(
            map(str, command), stdout=subprocess.PIPE, stderr=log, text=True
        )
        self.url = self.process.stdout.readline().split()[1]
        self.port = int(self.url.rpartition(":")[2])
        self.page = f"http{self.url.removeprefix('ws')}/"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def kill(self):
        self.process.kill()
        self.process.communicate()


class Guest:
    def __init__(self, url, name=None, token=None, greet=True, ssl=None, headers=None, **hello):
        self.name, self.token = name or secrets.token_hex(6), token or secrets.token_urlsafe(32)
        self._connection = connect(
            url, proxy=None, ssl=ssl, additional_headers=headers, max_queue=None, close_timeout=1
        )
        self.socket = self._connection.__enter__()
        self.heard, self.view, self.seat = [], {}, None
        if greet is not None:
            self.send("hello", **{"protocol": 1, "name": self.name, "token": self.token, **hello})
        if greet:
            self.account = self.expect("welcome")["account"]

    def send(self, kind, **values):
        self.socket.send(json.dumps({"type": kind, **values}))

    def move(self, kind, **values):
        self.send("move", move={"type": kind, **values})

    def next(self):
        message = json.loads(self.socket.recv(PATIENCE))
        self.heard.append(message)
        if message["type"] == "match":
            self.view, self.seat = {}, message["seat"]
        elif message["type"] == "view":
            self.view = stream.merged(self.view, message["changes"])
        return message

    def expect(self, kind):
        while (message := self.next())["type"] != kind:
            assert message["type"] != "error", message
        return message

    def refusal(self):
        return self.expect("error")["code"]

    def until(self, condition):
        while not (self.view and condition(self.view)):
            self.expect("view")

    def drop(self):
        self.socket.close()

    def again(self, url, **more):
        return Guest(url, self.name, self.token, **more)


def meet(url, game, count, **options):
    password, guests = secrets.token_hex(4), [Guest(url) for _ in range(count)]
    for guest in guests:
        guest.send(
            "private", game=game, password=password, options={"num_players": count, **options}
        )
        guest.next()
    for guest in guests:
        guest.until(bool)
    return guests


def ranked(*guests, **asked):
    for guest in guests:
        guest.view = {}
        guest.send("ranked", **asked)
    for guest in guests:
        guest.expect("match")
        guest.until(bool)


def begin_reading(*guests):
    for stage in ("layout", "memorize"):
        for guest in guests:
            guest.until(lambda view, stage=stage: view["stage"] == stage)
            guest.move("ready")


def card_read(view):
    """The card whose poem begins as has been heard."""
    cards, heard = (card for side in view["territories"] for card in side), view["heard"]
    return next(c for c in cards if karuta.POEMS[c["poem"]].morae[: len(heard)] == heard)
