"""Only a game's newest version is played. What is stored of an older one still opens."""

import shutil
import subprocess

import pygame
import pytest
from online_support import KYUURI, Guest, ServerProcess
from support import ROOT

from kyuuri_env.app.window import launch
from kyuuri_env.app.window.scenes import review_of
from kyuuri_env.app.window.screens.online import Online

REFUSED = "karuta-v0 can no longer be played, since karuta-v1 has superseded it"


@pytest.mark.parametrize(
    "command",
    [
        "play karuta-v0",
        "play karuta-v0 --against easy",
        "play karuta-v0 --watch easy,hard",
        "join {url} karuta-v0",
        "join {url} karuta-v0 --ranked --as easy",
        "join {url} karuta-v0 --password x",
    ],
)
def test_the_commands_refuse_a_superseded_version(server, kyuuri, command):
    assert REFUSED in kyuuri(*command.format(url=server.url).split(), status=2).stderr


@pytest.mark.parametrize("kind", ["private", "ranked"])
def test_the_server_refuses_it_too(server, kind):
    guest = Guest(server.url)
    guest.send(kind, game="karuta-v0", password="x")
    error = guest.expect("error")
    assert error["code"] == "malformed" and REFUSED in error["message"]


@pytest.mark.parametrize("asked", ["kyuuri", "kyuuri-v0"])
def test_the_server_calls_a_game_with_one_version_by_its_bare_name(server, asked):
    guest = Guest(server.url)
    guest.send("private", game=asked, password=asked)
    assert guest.expect("room")["game"] == "kyuuri"


@pytest.mark.slow
def test_a_program_that_names_bare_karuta_meets_a_window(server, window):
    window.app.push(Online(window.app, server.url, "Hana"))
    window.until(lambda: "password" in window.spots)
    window.type("password", "tea")
    window.click("enter")
    flags = ["--password", "tea", "--as", "easy", "--name", "Robo"]
    with subprocess.Popen([*KYUURI, "join", server.url, "karuta", *flags]) as program:
        try:
            window.until(lambda: getattr(window.scene, "has_begun", False))
        finally:
            program.kill()
    about = window.scene.about
    assert (about["game"], about["players"]) == ("karuta-v1", ["Hana", "Robo"])


def test_join_without_a_password_offers_the_game_that_it_names(server, window, kyuuri, monkeypatch):
    def join(load, url, name, request, game, players):
        window.app.push(Online(window.app, url, name, request, game.name, players))

    monkeypatch.setattr(launch, "join", join)
    kyuuri("join", server.url, "black_janken", "--players", 3, "--name", "Aoi")
    window.until(lambda: "password" in window.spots)
    window.type("password", "named")
    window.click("enter")
    window.until(lambda: "Waiting for players: Black Janken" in window.text)
    assert window.text.count("(empty seat)") == 2
    dropped = kyuuri("join", server.url, "kyuuri", "--option", "deals=1", status=2)
    assert "--option needs --password" in dropped.stderr


@pytest.mark.slow
def test_a_replay_of_version_0_that_a_server_owes_arrives_and_plays_back(window, tmp_path):
    with ServerProcess(shutil.copy(ROOT / "tests/fixtures/server_v1.sqlite3", tmp_path)) as server:
        window.app.profile.keep_token(f"ws://localhost:{server.port}", "a", "a" * 40)
        window.app.push(Online(window.app, server.url, "a"))
        window.until(lambda: "Rating 1605" in window.text)
        [path] = window.until(lambda: list(window.app.profile.replays.glob("*.json")))
    window.app.push(review := review_of(window.app, path))
    window.until(lambda: "next" in window.spots)
    window.key(pygame.K_END)
    playback = review.playback
    assert playback.replay.game_id == "karuta-v0" and not window.app.notices
    assert playback.steps[playback.step][0]["winners"] == playback.replay.winners != []
