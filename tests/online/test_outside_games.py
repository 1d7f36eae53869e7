"""A server that has imported two versions of Kuhn poker."""

import json
import shutil

import pygame
import pytest
from match_support import register_kuhn
from online_support import Guest, ServerProcess, meet
from support import KUHN_FILE

from kyuuri_env.app.window.screens.online import Online
from kyuuri_env.match.replay import Replay

BOTH_VERSIONS = """
import dataclasses
import kyuuri_env
from kuhn_poker import KUHN

kyuuri_env.register(dataclasses.replace(KUHN, version=1))
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    shutil.copy(KUHN_FILE, folder)
    (folder / "both.py").write_text(BOTH_VERSIONS)
    with ServerProcess(folder / "server.db", "--import", folder / "both.py") as running:
        yield running


@pytest.mark.slow
@pytest.mark.parametrize(("asked", "played"), [("kuhn", "kuhn-v1"), ("kuhn-v1", "kuhn-v1")])
def test_a_policy_joins_and_fills_the_room(server, kyuuri, asked, played):
    register_kuhn(), register_kuhn(version=1)
    flags = ["--password", "x", "--as", "random", "--fill", "random", "--json"]
    view = json.loads(kyuuri("join", server.url, asked, *flags).stdout)
    assert view["game"] == played and len(view["winners"]) == 1


def test_a_client_that_names_no_version_meets_the_newest(server):
    register_kuhn(), register_kuhn(version=1)
    bare, spelled_out = Guest(server.url), Guest(server.url)
    bare.send("private", game="kuhn", password="same")
    room = bare.expect("room")
    assert (room["game"], room["players"]) == ("kuhn-v1", [bare.name])
    spelled_out.send("private", game="kuhn-v1", password="same")
    about = bare.expect("match")
    assert (about["game"], about["players"]) == ("kuhn-v1", [bare.name, spelled_out.name])

    for guest in (bare, spelled_out):
        guest.until(lambda view: view["legal_actions"])
        assert "seed" not in json.dumps(guest.heard)
        guest.move("action", action=1)
    replay = Replay.parse(bare.expect("end")["replay"])
    assert replay.views(0)[-1][0] == bare.view


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"game": "kuhn-v2"}, "one of kuhn-v0, kuhn-v1"),
        ({"game": "kuhn-v0"}, "kuhn-v0 can no longer be played, since kuhn-v1"),
        ({"game": ["kuhn"]}, "game must be a name"),
        ({"game": "black_janken", "options": {"max_turns": 2001}}, "max_turns is at most 2000"),
    ],
)
def test_a_room_that_cannot_be_had_is_refused(server, asked, cause):
    guest = Guest(server.url)
    guest.send("private", password="x", **asked)
    assert cause in guest.expect("error")["message"]


@pytest.mark.slow
def test_the_window_plays_the_newest_version(server, window):
    register_kuhn(), register_kuhn(version=1)
    window.app.push(Online(window.app, server.url, "Hana"))
    window.press("game +")
    window.type("password", "window")
    window.press("enter")
    window.until(lambda: "Waiting for players: Kuhn" in window.text)
    window.press("fill")
    window.until(lambda: getattr(window.scene, "has_begun", False))
    window.play_out()
    assert window.scene.latest["game"] == "kuhn-v1" and "review" in window.spots


def test_a_window_without_the_game_of_its_match_says_what_to_import(server, window):
    guest, _ = meet(server.url, "kuhn", 2)
    window.app.profile.keep_token(f"ws://localhost:{server.port}", guest.name, guest.token)
    window.app.push(Online(window.app, server.url, guest.name))
    window.until(lambda: window.app.notices)
    assert "--import MODULE" in window.app.notices[0]


@pytest.mark.slow
def test_a_rematch_waits_for_the_same_people(server, window):
    register_kuhn(), register_kuhn(version=1)
    request = {"type": "private", "game": "kuhn", "password": "again", "options": {}}
    guest = Guest(server.url, "Ren")

    def play():
        guest.send("private", game="kuhn", password="again")
        window.until(lambda: getattr(window.scene, "has_begun", False))
        guest.expect("match")
        guest.send("move", move={"type": "resign"})
        guest.expect("end")
        window.until(lambda: "Ren resigned" in window.text)

    window.app.push(Online(window.app, server.url, "Sora", request))
    window.until(lambda: "(empty seat)" in window.text)
    play()
    window.click("again")
    window.until(lambda: "Waiting for Ren" in window.text)
    play()
    assert len(list(window.app.profile.replays.iterdir())) == 2


@pytest.mark.slow
def test_online_there_is_a_review_but_no_hint_and_a_rematch_seats_the_same_policies(server, window):
    options = {"num_players": 3, "deals": 1}
    request = {"type": "private", "game": "kyuuri", "password": "x", "options": options}
    window.app.push(Online(window.app, server.url, "Aoi", request))
    window.press("policy +", "fill")
    window.until(lambda: getattr(window.scene, "has_begun", False))
    first = window.scene
    window.next_turn()
    window.key(pygame.K_c)
    window.wait(300)
    assert "common.coach" not in window.spots and "%" not in window.text
    window.play_out()
    window.until(lambda: first._grading and first._grading.review is not None)
    assert first._grading.decisions
    window.click("again")
    window.until(lambda: window.scene is not first and getattr(window.scene, "has_begun", False))
    assert sorted(window.scene.about["players"]) == sorted(first.about["players"])
