"""Measures a server that it starts itself on loopback: `python benchmarks/online.py load|fairness`.

Both end by themselves. The clients share the machine with the server.
"""

import asyncio
import contextlib
import gc
import re
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

import kyuuri_agents
from kyuuri_env.app.online.bot_client import BotClient
from kyuuri_env.app.online.client import Login
from kyuuri_env.app.online.protocol import now_ms
from kyuuri_env.games import karuta
from kyuuri_env.match import factory
from kyuuri_env.match.base import NEVER
from kyuuri_env.match.karuta.player import Bystander, VerseClock
from kyuuri_env.match.karuta.verse import AHEAD_MS

LOAD_MATCHES, RAMP_SECONDS, LOAD_SECONDS = 200, 15, 90
FAIR_MATCHES, CONTESTED_CARDS, MOST_FAIR_SECONDS, DELAYS_MS = 80, 4000, 900, (20, 150)
rng = np.random.default_rng(0)


@contextlib.contextmanager
def server():
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--port", "0", "--db", f"{folder}/server.db", "--tries", "10000"]
        command = [sys.executable, "-m", "kyuuri_scripts", "serve", *flags]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as process:
            try:
                yield process, process.stdout.readline().split()[1]
            finally:
                process.terminate()


async def seat(url, password, options, new_player, program, after=0.0, on_message=lambda _: None):
    await asyncio.sleep(after)
    login = Login(url, secrets.token_hex(8), secrets.token_urlsafe(32), program)
    request = {"type": "private", "game": "karuta", "password": password, "options": options}
    await BotClient(login, request, new_player, lambda replay: None, None, on_message).play()


async def warm_up(url):
    options = {"cards_per_side": 1, "dead_cards": 0}
    await asyncio.gather(*(seat(url, "warm", options, Bystander, True) for _ in range(2)))


class Reacher(Bystander):
    """Sends what a person's window would, at little cost: a moving hand, then a touch."""

    def __init__(self, late_morae, echoes):
        super().__init__()
        self._late_morae, self._echoes, self._clock = late_morae, echoes, VerseClock()
        self._plan, self._heard, self._touched_at = [], 0, None

    @property
    def wake_at(self):
        return min(
            super().wake_at, self._clock.start + self._plan[0]["ms"] if self._plan else NEVER
        )

    def see(self, view, now):
        super().see(view, now)
        self._clock.see(view, now)
        heard, self._heard = self._heard, len(view["heard"])
        if self._heard > heard:
            self._late_morae.append(view["ms"] - (view["onsets"][heard] - AHEAD_MS))
        if self._touched_at and any(each["seat"] == view["seat"] for each in view["touches"]):
            self._echoes.append(now - self._touched_at)
            self._touched_at = None
        if view["stage"] != "reading":
            self._plan, self._touched_at = [], None
        elif heard < 3 <= self._heard:
            self._reach(view)

    def _reach(self, view):
        opening = "".join(view["heard"])
        cards = [card for side in view["territories"] for card in side]
        for card in [c for c in cards if karuta.POEMS[c["poem"]].upper_reading.startswith(opening)][
            :1
        ]:
            point, ms = (
                dict(zip("xy", karuta.position(card["place"]), strict=True)),
                int(rng.integers(900, 1300)),
            )
            move = {"type": "hand", "index": len(view["read"]), **point}
            self._plan = [move | {"ms": ms - 50 * step, "x": step} for step in range(8, 0, -1)]
            self._plan.append(move | {"type": "touch", "ms": ms})

    def moves(self, now):
        due = [each for each in self._plan if self._clock.start + each["ms"] <= now]
        self._plan = self._plan[len(due) :]
        if due and due[-1]["type"] == "touch":
            self._touched_at = now_ms()
        return due + super().moves(now)


async def load():
    late_morae, echoes = [], []
    with server() as (process, url):
        await warm_up(url)
        gc.freeze()
        seats = [
            asyncio.create_task(
                seat(
                    url,
                    f"{match}",
                    {},
                    lambda: Reacher(late_morae, echoes),
                    False,
                    RAMP_SECONDS * match / LOAD_MATCHES,
                )
            )
            for match in range(LOAD_MATCHES)
            for _ in range(2)
        ]
        await asyncio.sleep(RAMP_SECONDS + 2)
        late_morae.clear(), echoes.clear()
        ended, _ = await asyncio.wait(seats, timeout=LOAD_SECONDS)
        status = Path(f"/proc/{process.pid}/status").read_text()
        print(f"{LOAD_MATCHES} matches for {LOAD_SECONDS} s; {len(ended)} clients ended early")
        for title, values in (
            ("A mora leaves late by", late_morae),
            ("A touch is echoed in", echoes),
        ):
            middle, high, most = np.percentile(values, [50, 99, 100])
            print(f"{title}: median {middle:.1f} ms, 99% {high:.1f},", end=" ")
            print(f"longest {most:.1f}, of {len(values):,}")
        print(f"Peak memory: {int(re.search(r'VmHWM:[^0-9]*([0-9]+)', status)[1]) / 1024:.0f} MB")
        await cancel(seats)


async def cancel(tasks):
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


async def delaying_proxy(url, delay_ms):
    """Holds all bytes back for `delay_ms`, in each direction."""

    async def relay(reader, writer):
        loop = asyncio.get_running_loop()
        with contextlib.suppress(OSError):
            while data := await reader.read(2**16):
                loop.call_later(
                    delay_ms / 1000, lambda data=data: writer.is_closing() or writer.write(data)
                )
        loop.call_later(delay_ms / 1000, writer.close)

    async def connect(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", url.rpartition(":")[2])
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.gather(relay(reader, far_writer), relay(far_reader, writer))

    proxy = await asyncio.start_server(connect, "127.0.0.1", 0)
    return f"ws://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"


async def fairness():
    policy, quick_won, enough = kyuuri_agents.load("normal", "karuta"), [], asyncio.Event()
    factory.warm_up(karuta.GAME, policy)

    def counter():
        own = []

        def count(message):
            own.extend([message["seat"]] if message["type"] == "match" else [])
            verdict = message.get("changes", {}).get("verdict")
            if verdict and verdict["margin_ms"] is not None:  # Both reached the card.
                quick_won.append(verdict["taker"] == own[0])
            if len(quick_won) >= CONTESTED_CARDS:
                enough.set()

        return count

    async def table(number, urls):
        for match in range(100):
            players = [
                seat(
                    url,
                    f"{number} {match}",
                    {"dead_cards": 0},
                    lambda: factory.new_player(karuta.GAME, policy, rng),
                    True,
                    # Each comes first, and so has seat 0, at half of the tables.
                    number / 10 * (match == 0) + 2 * (line == number % 2),
                    (lambda _: None) if line else counter(),
                )
                for line, url in enumerate(urls)
            ]
            await asyncio.gather(*players)

    with server() as (_, url):
        await warm_up(url)
        gc.freeze()
        urls = [await delaying_proxy(url, delay) for delay in DELAYS_MS]
        tables = [asyncio.create_task(table(number, urls)) for number in range(FAIR_MATCHES)]
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(enough.wait(), MOST_FAIR_SECONDS)
        failed = sum(each.done() for each in tables)
        await cancel(tables)
    low, high = binomtest(sum(quick_won), len(quick_won)).proportion_ci()
    print(
        f"With {DELAYS_MS[0]} ms against {DELAYS_MS[1]} ms each way, the quicker line took", end=" "
    )
    print(
        f"{np.mean(quick_won):.3f} ({low:.3f} to {high:.3f}) of {len(quick_won):,} contested cards"
    )
    print(f"{failed} tables failed")


if __name__ == "__main__":
    if sys.argv[1:] not in (["load"], ["fairness"]):
        sys.exit(__doc__)
    asyncio.run(globals()[sys.argv[1]]())
