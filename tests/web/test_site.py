"""What the server gives a browser, and what it refuses one."""

import contextlib
import gzip
import http.client
import re
import socket

import pytest
from online_support import Guest, ServerProcess
from page_support import BarePage
from support import FIXTURES, ROOT
from websockets.datastructures import Headers
from websockets.exceptions import ConnectionClosed, InvalidStatus

from kyuuri_env.app.online.listener import SPARE_SOCKETS
from kyuuri_env.app.online.protocol import MAX_MESSAGE_BYTES
from kyuuri_env.app.web.origins import Origins
from kyuuri_env.render.words import catalogue

WEB = ROOT / "kyuuri_env/app/web"


def get(server, path="/", method="GET", **headers):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request(
            method, path, headers={k.replace("_", "-"): v for k, v in headers.items()}
        )
        response = connection.getresponse()
        response.body = response.read()
        return response


def test_the_page_and_its_assets_come_under_a_strict_policy(server):
    page = get(server)
    assets = re.findall(r'(?:href|src)="(assets/[^"]+)"', page.body.decode())
    for response in (page, *(get(server, f"/any/path/{each}") for each in assets)):
        policy = response.headers["Content-Security-Policy"]
        assert response.status == 200 and response.headers["X-Content-Type-Options"] == "nosniff"
        assert policy.startswith("default-src 'none'") and "frame-ancestors 'none'" in policy
        assert {each for part in policy.split(";") for each in part.split()[1:]} == {
            "'self'",
            "'none'",
        }
    assert len(assets) == 5 and str(FIXTURES) not in page.body.decode()
    assert gzip.decompress(get(server, Accept_Encoding="gzip").body) == page.body
    assert get(server, method="HEAD").headers["Content-Length"] == f"{len(page.body)}"


@pytest.mark.parametrize(
    ("path", "accepted", "language"),
    [
        ("/", "ja-JP,en;q=0.8", "ja"),
        ("/", "de, JA", "ja"),
        ("/?lang=en", "ja", "en"),
        ("/?lang=<", "", "en"),
    ],
)
def test_the_language(server, path, accepted, language):
    assert f'<html lang="{language}">' in get(server, path, Accept_Language=accepted).body.decode()


@pytest.mark.parametrize(
    "path",
    [
        "/assets/../site.py",
        "/assets/%2e%2e/site.py",
        "/assets/types.d.ts",
        "/server.db",
        "/page.css",
    ],
)
def test_no_other_file_is_served(server, path):
    assert get(server, path).status == 404


def test_only_the_servers_own_origin_and_names(server):
    own = f"127.0.0.1:{server.port}"
    assert get(server, Host=f"localhost:{server.port + 1}").status == 200
    refused = get(server, Host=f"stranger.example:{server.port}")
    assert refused.status == 403 and b"--behind-proxy" in refused.body
    assert get(server, Origin="http://club.example").status == 403
    assert get(server, "/assets/main.js", Origin="http://club.example").status == 200
    assert get(server, method="DELETE").status == 405
    for path in ("", "/kyuuri-page"):
        for origin in ("http://stranger.example", "null", f"http://127.0.0.1:{server.port + 1}"):
            with pytest.raises(InvalidStatus, match="403"):
                Guest(server.url + path, headers={"Origin": origin})
    assert Guest(server.url, headers={"Origin": f"http://{own}"}).account
    assert server.log.read_text().count("A browser was refused") == 1


PROXIED = {"X-Forwarded-For": "192.0.2.1"}


@pytest.mark.parametrize(
    ("settings", "host", "origin", "more", "is_admitted"),
    [
        ({}, "localhost:9000", "http://localhost:9000", {}, True),
        ({}, "[::1]:80", "http://[::1]", {}, True),
        ({}, "localhost:9000", "http://localhost:9001", {}, False),
        ({}, "localhost", "http://localhost.stranger.example", {}, False),
        ({}, "stranger.example", "http://stranger.example", {}, False),
        ({}, "stranger.example", "http://stranger.example", PROXIED, False),
        ({}, "stranger.example@localhost", "http://localhost", {}, False),
        ({}, "[", "null", {}, False),
        ({"behind_proxy": True}, "stranger.example", "http://stranger.example", {}, False),
        ({"behind_proxy": True}, "club.example", "https://club.example", PROXIED, True),
        ({"behind_proxy": True}, "club.example", "https://stranger.example", PROXIED, False),
        ({"public_url": "https://lab.example/x/"}, "localhost:1", "https://lab.example", {}, True),
        ({"public_url": "https://lab.example/x/"}, "lab.example", "https://lab.example", {}, True),
        ({"public_url": "https://lab.example/x/"}, "localhost:1", "http://lab.example", {}, False),
        ({"is_loopback": False}, "desk.lan:1", "http://desk.lan:1", {}, True),
        ({"is_loopback": False}, "desk.lan:1", "http://stranger.example:1", {}, False),
        ({"is_loopback": False, "has_tls": True}, "desk.lan", "http://desk.lan", {}, False),
    ],
)
def test_origins(settings, host, origin, more, is_admitted):
    origins = Origins(**{"host": "127.0.0.1", "is_loopback": True, **settings})
    assert (
        origins.fault_in(Headers({"Host": host, "Origin": origin, **more})) is None
    ) == is_admitted


@pytest.mark.parametrize(
    "policy",
    [str(FIXTURES / "release_0.1/runs/kyuuri"), "os:getcwd", "owl+search", "search", "..", 1, {}],
)
def test_a_visitor_can_name_only_offered_policies(server, policy):
    asked = {"game": "kyuuri", "policies": [policy]}
    for kind in ("play", "invite"):
        assert (
            "must be one of mine," in BarePage(server.url, first={"type": kind, **asked}).notice()
        )
    guest = Guest(server.url)
    guest.send("play", **asked)
    assert "must be one of mine," in guest.expect("error")["message"]


@pytest.mark.parametrize(
    ("asked", "told"),
    [
        ({"type": "play", "game": "karuta"}, "played in the window"),
        ({"type": "join", "game": "karuta", "password": "x"}, "played in the window"),
        ({"type": "ranked"}, "cannot ask for 'ranked'"),
        ({"type": "play", "game": ["kyuuri"]}, "game must be one of"),
        ({"type": "play", "game": "kyuuri", "players": 8}, "players must be"),
        ({"type": "play", "game": "kyuuri", "policies": ["owl"] * 7}, "no room for so many"),
        ({"type": "join", "game": "kyuuri", "password": " "}, "A password has"),
        ({"type": "rematch", "id": []}, "The rematch is off"),
        ({"type": "fill", "policies": []}, "Only the host"),
    ],
)
def test_a_request_that_makes_no_sense_leads_back_to_the_lobby(server, asked, told):
    page = BarePage(server.url, first=asked)
    assert told in page.notice()
    assert page.until('data-screen="lobby"')["place"] is None


def test_the_limits_on_size_and_rate_cover_the_page(server):
    page = BarePage(server.url)
    page.socket.send("x" * (MAX_MESSAGE_BYTES + 1))
    with pytest.raises(ConnectionClosed, match="message too big"):
        page.until("never")
    page = BarePage(server.url)
    with pytest.raises(ConnectionClosed):
        for _ in range(100_000):
            page.send("beat")
    assert "Too many messages" in page.notice()
    assert any(get(server, "/x", X_Forwarded_For="192.0.2.5").status == 429 for _ in range(20_000))
    assert get(server).status == 200


@pytest.mark.slow
def test_a_full_house(tmp_path):
    flags = ("--max-tables", 1, "--max-connections", 3, "--grace-seconds", 0)
    play = {"type": "play", "game": "kyuuri"}
    with ServerProcess(tmp_path / "server.db", *flags) as server:
        first = BarePage(server.url, first=play)
        first.until("data-move")
        second, guest = BarePage(server.url, first=play), Guest(server.url)
        assert "Every table is taken" in second.notice()
        guest.send("private", game="kyuuri", password="x")
        assert guest.expect("error")["reason"] == "tables"
        assert "server is full" in BarePage(server.url).notice()

        first.socket.close()
        while guest.send("fill", policies=["owl"]) or guest.next()["code"] == "full":
            pass
        first = first.again()
        first.until("data-move")  # A request that came to nothing has not cost it the table.
        first.socket.close()
        while (
            guest.send("play", game="kyuuri", policies=["owl"]) or guest.next()["type"] == "error"
        ):
            pass
        guest.until(bool)
        first.again().until("You resigned")

        idle = [
            socket.create_connection(("127.0.0.1", server.port)) for _ in range(SPARE_SOCKETS + 3)
        ]
        with pytest.raises(OSError):
            get(server)
        for each in idle:
            each.close()


@pytest.mark.slow
def test_a_page_is_told_when_a_restart_has_lost_its_match(server):
    page = BarePage(server.url, first={"type": "return", "was_playing": True})
    assert "lost the match" in page.notice()


def test_every_text_that_a_template_names_is_there():
    sections = "|".join({key.partition(".")[0] for key in catalogue()})
    text = "".join(path.read_text() for path in (WEB / "templates").iterdir())
    named = {each for each in re.findall(rf'"((?:{sections})\.\w+)"', text) if ".html" not in each}
    assert len(named) > 50 and not named - catalogue().keys()
