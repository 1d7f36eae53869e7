import asyncio
import contextlib
import os
import socket
import subprocess
import sys
import time

import pytest
from websockets.asyncio.server import serve

from kyuuri_env.app.online.client import Client, Login
from kyuuri_env.app.online.protocol import Refusal, encode, now_ms

# The proxies here pass everything to the test's own server, so this name is never looked up.
HOST = "club.invalid"


def test_the_clock_is_fine_where_the_monotonic_one_is_coarse(monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: 0.0156)
    before = now_ms()
    time.sleep(0.002)
    assert now_ms() - before >= 1


@pytest.mark.slow
def test_the_clock_is_the_same_in_another_process():
    program = "from kyuuri_env.app.online.protocol import now_ms; print(now_ms())"
    assert now_ms() < float(subprocess.check_output([sys.executable, "-c", program])) < now_ms()


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [each for each in os.environ if each.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


async def http_proxy(reader, writer):
    request = await reader.readuntil(b"\r\n\r\n")
    writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
    return request


async def socks_proxy(reader, writer):
    await reader.read(99)
    writer.write(b"\5\0")
    request = await reader.read(99)
    writer.write(b"\5\0\0\1" + bytes(6))
    return request


async def copy(reader, writer):
    with contextlib.closing(writer), contextlib.suppress(ConnectionError):
        while data := await reader.read(4096):
            writer.write(data)


async def welcome(connection):
    await connection.recv()
    await connection.send(encode({"type": "welcome", "match": None}))


async def first_message(url):
    async with contextlib.aclosing(Client(Login(url, "Hana", "a" * 32)).messages()) as messages:
        return await anext(messages)


def port_of(server):
    return next(iter(server.sockets)).getsockname()[1]


@pytest.mark.parametrize(
    ("variable", "scheme", "handshake"),
    [("http_proxy", "http", http_proxy), ("https_proxy", "socks5h", socks_proxy)],
)
def test_a_proxy_is_used_but_not_for_this_machine(monkeypatch, variable, scheme, handshake):
    requests = []

    async def run():
        async def relay(reader, writer):
            requests.append(await handshake(reader, writer))
            answers, onward = await asyncio.open_connection("127.0.0.1", port_of(server))
            await asyncio.gather(copy(reader, onward), copy(answers, writer))

        async with (
            serve(welcome, "127.0.0.1", 0) as server,
            await asyncio.start_server(relay, "127.0.0.1", 0) as proxy,
        ):
            monkeypatch.setenv(variable, f"{scheme}://127.0.0.1:{port_of(proxy)}")
            for host in (HOST, "127.0.0.1"):
                assert (await first_message(f"ws://{host}:{port_of(server)}"))["type"] == "welcome"

    asyncio.run(run())
    assert [HOST.encode() in each for each in requests] == [True]


@pytest.mark.parametrize(
    "proxy",
    [
        "http://me:secret@127.0.0.1:{}",
        "socks5h://me:secret@127.0.0.1:{}",
        "socks://me:secret@127.0.0.1:{}",
        "127.0.0.1:{}",
        "http://127.0.0.1:secret",
    ],
)
def test_a_proxy_that_does_not_work_is_blamed_without_its_password(monkeypatch, proxy):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("https_proxy", proxy.format(deaf.getsockname()[1]))
        with pytest.raises(Refusal, match="no_proxy") as raised:
            asyncio.run(first_message(f"ws://{HOST}"))
    assert raised.value.code == "proxy" and "secret" not in str(raised.value)
