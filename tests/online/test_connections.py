"""What the server refuses, and that it then serves the next client as before."""

import json
import shutil
import ssl
import subprocess
import time

import pytest
from online_support import Guest, ServerProcess, meet
from websockets.exceptions import ConnectionClosed, InvalidStatus

from kyuuri_env.app.online import protocol
from kyuuri_env.app.online.config import ServerConfig
from kyuuri_scripts.serve import serve


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hello", "code"),
    [
        ({"protocol": 2}, "version"),
        ({"protocol": True}, "version"),
        ({"name": "a" * 33}, "malformed"),
        ({"name": "a\u202eb"}, "malformed"),
        ({"name": "\ud800"}, "malformed"),
        ({"name": "\u200d "}, "malformed"),
        ({"name": ["a"]}, "malformed"),
        ({"token": "short"}, "malformed"),
        ({"program": "yes"}, "malformed"),
    ],
    ids=ascii,
)
def test_a_bad_hello(server, hello, code):
    guest = Guest(server.url, greet=None)
    guest.send("hello", **{"protocol": 1, "name": "a", "token": guest.token, **hello})
    assert guest.refusal() == code
    with pytest.raises(ConnectionClosed, match=code):
        guest.next()


def test_names_are_text_and_compare_equal_after_normalization(server):
    for name, twin in [
        ("José Ａ", "jose\u0301  a"),
        ("ガ👩‍👩‍👧", "ｶﾞ👩‍👩‍👧"),
        ("x'); DROP TABLE accounts;--", "X'); drop table accounts;--"),
    ]:
        owner = Guest(server.url, name)
        assert Guest(server.url, twin, greet=False).refusal() == "name_taken"
        assert Guest(server.url, twin, owner.token).account["name"] == name


def test_malformed_messages_disturb_no_match(server):
    players, vandal = meet(server.url, "kyuuri", 3), Guest(server.url)
    private = {"type": "private", "game": "kyuuri", "password": "x"}
    changes = [
        {"game": {}},
        {"password": 5},
        {"password": "x" * 129},
        {"options": []},
        {"options": {"num_players": 1e99}},
        {"game": "karuta", "options": {"solo": True}},
        {"game": "karuta", "options": {"bodies": {"aim": []}}},
        {"game": "karuta", "options": {"memorize_seconds": float("nan")}},
    ]
    frames = [
        "",
        "{",
        "[]",
        "[" * 4000,
        '{"type": 1}',
        '{"type": "dance"}',
        b"\x00",
        '{"type": "received"}',
        "9" * 5000,
    ]
    for frame in [*frames, *(json.dumps(private | each) for each in changes)]:
        vandal.socket.send(frame)
        assert vandal.refusal() == "malformed", frame
    vandal.move("resign")
    assert vandal.refusal() == "no_match"
    vandal.socket.send("x" * (protocol.MAX_MESSAGE_BYTES + 1))
    with pytest.raises(ConnectionClosed, match="message too big"):
        vandal.next()
    mover = players[players[0].view["to_act"]]
    mover.move("action", action=mover.view["legal_actions"][0])
    players[0].until(lambda view: view["plays"])


def test_the_flags_state_the_true_defaults():
    helps = {each.name: each.help for each in serve.params}
    for name, default in vars(ServerConfig()).items():
        if name not in ("behind_proxy", "ranked"):
            assert helps[name].endswith(f"[{default}]".replace(".0]", "]"))


def test_a_flood_is_cut_off(server):
    flooder = Guest(server.url)
    with pytest.raises(ConnectionClosed):
        for _ in range(100_000):
            flooder.send("leave")
    assert flooder.refusal() == "too_fast"


def test_another_sites_page_cannot_connect(server):
    with pytest.raises(InvalidStatus):
        Guest(server.url, headers={"Origin": "http://localhost"})


@pytest.mark.slow
def test_guessing_idling_and_a_full_house(tmp_path):
    flags = ("--tries", 4, "--behind-proxy", "--idle-seconds", 0.3, "--max-connections", 3)
    with ServerProcess(tmp_path / "server.db", *flags) as server:
        guesser = Guest(server.url, headers={"X-Forwarded-For": "192.0.2.1"})
        for guess in "abcd":
            guesser.send("private", game="kyuuri", password=guess)
        assert guesser.refusal() == "too_many_tries"
        disguised = Guest(
            server.url, greet=False, headers={"X-Forwarded-For": "192.0.2.9, 192.0.2.1"}
        )
        assert disguised.refusal() == "too_many_tries"
        with pytest.raises(ConnectionClosed):
            disguised.next()

        idle, ready = meet(server.url, "karuta", 2)
        ready.move("ready")
        assert Guest(server.url, greet=False).refusal() == "full"
        assert idle.expect("end")["replay"]["winners"] == [ready.seat]
        assert idle.again(server.url).account


@pytest.mark.slow
def test_coming_back_again_and_again_does_not_stall_a_match(tmp_path):
    with ServerProcess(tmp_path / "server.db", "--idle-seconds", 1, "--grace-seconds", 1) as server:
        guests = meet(server.url, "kyuuri", 3)
        staller = guests[guests[0].view["to_act"]]
        for _ in range(1000):
            staller.drop()
            staller = staller.again(server.url)
            if staller.heard[0]["type"] == "end":
                break
            staller.drop()
            time.sleep(0.05)
        assert staller.heard[0]["replay"]["log"][-1]["type"] == "resign"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_tls(kyuuri, tmp_path, monkeypatch):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=club"
    request += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [*request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True
    )
    with ServerProcess(tmp_path / "server.db", "--cert", certificate, "--key", key) as server:
        assert server.url.startswith("wss://")
        assert Guest(server.url, ssl=ssl.create_default_context(cafile=certificate)).account
        joining = (
            "join",
            server.url,
            "black_janken",
            "--password",
            "x",
            "--as",
            "random",
            "--fill",
            "random",
        )
        assert "no trusted certificate" in kyuuri(*joining, status=2).stderr
        monkeypatch.setenv("SSL_CERT_FILE", "nowhere.pem")
        assert "names nowhere.pem, which is not a file" in kyuuri(*joining, status=2).stderr
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert "Won by" in kyuuri(*joining).stdout
        plain = ("join", server.url.replace("wss:", "ws:"), *joining[2:])
        assert "begins with wss://" in kyuuri(*plain, status=2).stderr
    assert "not a PEM certificate" in kyuuri("serve", "--cert", key, status=2).stderr
    assert "a separate key as --key" in kyuuri("serve", "--cert", certificate, status=2).stderr
    assert "not a PEM" in kyuuri("serve", "--cert", key, "--key", key, status=2).stderr


def test_an_account_follows_its_server_to_a_new_url(kyuuri, server):
    def join(url, *more, name="Mover", status=0):
        match = ["black_janken", "--password", name, "--as", "random", "--fill", "random"]
        return kyuuri(
            "join", url, *match, "--option=max_turns=2", "--name", name, *more, status=status
        ).stderr

    old, new, third = (f"{server.url}/{path}" for path in ("old", "new", "third"))
    join(old)
    assert "--moved-from OLD_URL" in join(new, status=2)
    assert "no token of Mover" in join(new, "--moved-from", third, status=2)
    # The refused try has left a token for the new URL. It must not displace the right one.
    assert "someone else" in join(old, "--moved-from", new, status=2)
    join(new, "--moved-from", old)
    for url in (old, new):
        join(url, name="MOVER")


def test_mistakes_on_the_command_line(kyuuri, server, tmp_path):
    (tmp_path / "notes.txt").write_text("my notes" * 99)
    join = ("join", server.url, "karuta")
    for arguments, message in [
        (("serve", "--port", server.port), "cannot listen"),
        (("serve", "--port", 0, "--db", server.database), "another server is using"),
        (("serve", "--port", 0, "--db", tmp_path / "notes.txt"), "not a sound server database"),
        (("serve", "--time-zone", "Mars/Olympus"), "no time zone"),
        (("serve", "--match-cost", -1), "match_cost"),
        (("serve", "--ranked-option", "cards_per_side=2,3"), "same number of cards"),
        (("join", "localhost:80", "kyuuri"), "ws:// or wss://"),
        (("join", server.url, "kyuuri", "--ranked"), "is for karuta"),
        ((*join, "--as", "easy"), "needs --password or --ranked"),
        ((*join, "--ranked", "--json"), "need --as"),
        ((*join, "--ranked", "--as", "owl"), "no policy 'owl'"),
        (("join", "ws://127.0.0.1:87650", "kyuuri"), "no valid host and port"),
        (
            ("join", server.url.replace("ws:", "wss:"), "karuta", "--ranked", "--as", "easy"),
            "begins with ws://",
        ),
        ((*join, "--password", "x", "--as", "easy", "--wait", 2), "--wait needs --fill"),
        ((*join, "--password", "x", "--as", "easy", "--option", "solo=true"), "played solo"),
        ((*join, "--moved-from", server.url), "needs --name"),
        ((*join, "--password", ""), "a password is 1 to 128"),
    ]:
        assert message in kyuuri(*arguments, status=2).stderr
    assert (tmp_path / "notes.txt").read_text() == "my notes" * 99
