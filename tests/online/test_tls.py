"""Plain ws:// goes beyond loopback only on request."""

import asyncio
import socket

import pytest
from online_support import Guest, ServerProcess

from kyuuri_env.app.online.config import ServerConfig
from kyuuri_env.app.online.offers import Offers
from kyuuri_env.app.web.hosting import serving
from kyuuri_env.core.errors import InputError


def url_of(host, database):
    async def run():
        async with serving(host, 0, database, ServerConfig(), Offers(list, None)) as url:
            return url

    return asyncio.run(run())


@pytest.mark.parametrize("host", ["0.0.0.0", "", "0", "::", "0:0::0", "192.0.2.1"])
@pytest.mark.parametrize("flags", [(), ("--behind-proxy",)])
def test_a_host_that_others_can_reach_needs_tls(kyuuri, tmp_path, host, flags):
    told = kyuuri("serve", "--host", host, "--port", 0, "--db", tmp_path / "db", *flags, status=2)
    assert "--cert" in told.stderr and "--no-tls" in told.stderr
    assert not list(tmp_path.iterdir())


def test_a_name_is_judged_by_all_of_its_addresses(tmp_path, monkeypatch):
    found = [
        (socket.AF_INET, socket.SOCK_STREAM, 6, "", (at, 0)) for at in ("127.0.0.1", "0.0.0.0")
    ]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: found)
    with pytest.raises(InputError, match="--no-tls"):
        url_of("localhost", tmp_path / "db")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_loopback_needs_neither(tmp_path, host):
    assert url_of(host, tmp_path / "db").startswith(f"ws://{host}:")


@pytest.mark.slow
def test_no_tls_serves_other_machines(tmp_path, kyuuri):
    with ServerProcess(tmp_path / "db", "--host", "0.0.0.0", "--no-tls") as server:
        assert Guest(f"ws://127.0.0.1:{server.port}").account["rating"] == 1500
        link = server.process.stdout.readline().removeprefix("Play at ")
        assert link.endswith(f":{server.port}/\n") and "0.0.0.0" not in link
    assert "not both" in kyuuri("serve", "--no-tls", "--cert", __file__, status=2).stderr
