"""Measures the page at a server that it starts itself on loopback: `python benchmarks/page.py`.

It ends by itself after about six minutes. The clients share the machine with the server.
"""

import asyncio
import contextlib
import gc
import gzip
import json
import multiprocessing
import re
import secrets
import sys
import urllib.request

import numpy as np
import psutil
from online import cancel, server
from websockets.asyncio.client import connect
from websockets.asyncio.server import serve

from kyuuri_env.app.online.protocol import now_ms

TABLES, RAMP_SECONDS, SECONDS = 200, 15, 150
# Between a player's moves. The animations alone take about as long, so people are slower.
PAUSE_SECONDS, RESULT_SECONDS = (2, 4), 15
GAMES = ("kyuuri", "black_janken")
rng = np.random.default_rng(0)


def first_page(url):
    """Its bytes as they are sent, and unpacked."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    waiting, sizes = [""], {}
    while waiting:
        if (path := waiting.pop()) not in sizes:
            request = urllib.request.Request(f"{url}/{path}", headers={"Accept-Encoding": "gzip"})
            text = gzip.decompress(sent := opener.open(request).read())
            sizes[path] = len(sent), len(text)
            linked = re.findall(
                r'(?:"assets/|^import .* "\./)([\w.]+)"', text.decode(), re.MULTILINE
            )
            waiting += [f"assets/{each}" for each in linked]
    sent, unpacked = np.sum(list(sizes.values()), axis=0) / 1000
    print(f"The first page: {len(sizes)} files, {sent:.0f} KB as sent, {unpacked:.0f} KB unpacked")


class Page:
    """A browser against three champions, as far as the server can tell."""

    PATH = "/kyuuri-page"

    def __init__(self, socket):
        self._socket, self.games, self.reviews = socket, 0, 0

    async def send(self, kind, **values):
        await self._socket.send(json.dumps({"type": kind, **values}))

    async def receive(self):
        message = json.loads(await self._socket.recv())
        assert message["type"] not in ("notice", "error"), message
        return message

    async def start(self, game):
        await self.send("hello", protocol=1, name=secrets.token_hex(8), token=secrets.token_hex(24))
        await self.send("play", game=game, policies=["elephant"])

    async def next_turn(self):
        """The legal actions, or none at the end."""
        while True:
            last = "".join(each["html"] for each in (await self.receive())["screens"][-1:])
            legal = re.findall(r'action&#34;:([0-9]+)[^"]*" data-move', last)
            if legal or "You are a cucumber" in last or 'data-screen="result"' in last:
                self._last = last
                return list(map(int, legal))

    async def move(self, action):
        await self.send("action", action=action)

    async def read_review(self):
        while "Accuracy" not in self._last:
            self._last = "".join(each["html"] for each in (await self.receive())["screens"])
        self.reviews += 1

    async def again(self):
        """It stays at the result for a while, as a person would."""
        reading = asyncio.create_task(self.read_review())
        try:
            await asyncio.sleep(RESULT_SECONDS)
        finally:
            await cancel([reading])
        await self.send("rematch")
        while not (legal := await self.next_turn()):
            pass
        return legal


class Echo(Page):
    """The library alone, which answers each move with as many bytes as a page gets."""

    BYTES = 25_000

    async def start(self, game):
        await self.move(0)

    async def next_turn(self):
        await self.receive()
        return [0]


def echo(ports):
    async def answer(socket):
        with contextlib.suppress(Exception):
            async for _ in socket:
                await socket.send(json.dumps({"type": "echo", "text": "x" * Echo.BYTES}))

    async def run():
        async with serve(answer, "127.0.0.1", 0) as listener:
            ports.put(listener.sockets[0].getsockname()[1])
            await asyncio.sleep(RAMP_SECONDS + SECONDS + 30)

    asyncio.run(run())


async def table(kind, url, game, after, waits, clients):
    await asyncio.sleep(after)
    async with connect(url + kind.PATH, proxy=None, max_size=None) as socket:
        clients.append(client := kind(socket))
        await client.start(game)
        legal = await client.next_turn()
        while True:
            while legal:
                await asyncio.sleep(rng.uniform(*PAUSE_SECONDS))
                sent = now_ms()
                await client.move(int(rng.choice(legal)))
                legal = await client.next_turn()
                waits.append(now_ms() - sent)
            client.games += 1
            legal = await client.again()


async def warm_up(url):
    for game in GAMES:
        async with connect(url + Page.PATH, proxy=None, max_size=None) as socket:
            await (client := Page(socket)).start(game)
            while legal := await client.next_turn():
                await client.move(legal[0])
                await asyncio.sleep(0.02)
            await client.read_review()


async def load(title, kind, url, pid):
    waits, clients, process = [], [], psutil.Process(pid)
    gc.freeze()
    tables = [
        asyncio.create_task(
            table(kind, url, GAMES[n % 2], RAMP_SECONDS * n / TABLES, waits, clients)
        )
        for n in range(TABLES)
    ]
    await asyncio.sleep(RAMP_SECONDS + 2)
    waits.clear(), process.cpu_percent()
    ended, _ = await asyncio.wait(tables, timeout=SECONDS)
    middle, high, most = np.percentile(waits, [50, 99, 100])
    games, reviews = (sum(getattr(each, key) for each in clients) for key in ("games", "reviews"))
    print(f"{title}: median {middle:.1f} ms, 99% {high:.1f}, longest {most:.1f}, of {len(waits):,}")
    print(
        f"  {games} games, {reviews} reviews within {RESULT_SECONDS} s, {len(ended)} tables failed"
    )
    print(f"  {process.cpu_percent():.0f}% of a core, {process.memory_info().rss / 1e6:.0f} MB")
    await cancel(tables)


async def main():
    with server() as (process, url):
        first_page(f"http{url.removeprefix('ws')}")
        await warm_up(url)
        await load("From a move to the next own turn", Page, url, process.pid)
    context = multiprocessing.get_context("spawn")
    peer = context.Process(target=echo, args=(ports := context.Queue(),), daemon=True)
    peer.start()
    await load("A bare echo by websockets", Echo, f"ws://127.0.0.1:{ports.get()}", peer.pid)


if __name__ == "__main__":
    if sys.argv[1:]:
        sys.exit(__doc__)
    asyncio.run(main())
