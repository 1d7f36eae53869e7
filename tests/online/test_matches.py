"""Matches on a real server, with real clients."""

import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pygame
import pytest
from online_support import KYUURI, PATIENCE, Guest, ServerProcess, begin_reading, card_read, meet

from kyuuri_env.app.profile.analysis import analyse
from kyuuri_env.app.profile.store import Profile
from kyuuri_env.app.window.screens.online import Online
from kyuuri_env.app.window.table.turn_scene import TurnScene
from kyuuri_env.games.karuta import position
from kyuuri_env.match.replay import Replay


def join(server, game, *flags):
    command = [*KYUURI, "join", server.url, game, "--json", *flags]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def final_views(*processes):
    return [json.loads(each.communicate(timeout=PATIENCE)[0]) for each in processes]


@pytest.mark.slow
def test_policies_meet_by_password_in_all_three_games(server):
    one_card = ["--option", "cards_per_side=1", "--option", "dead_cards=0"]
    cards = [
        join(server, "kyuuri", "--password", word, "--as", name, "--players", "3")
        for word, name in [("ガＡ", "owl"), ("カ\u3099A", "search:20"), (" ｶﾞA", "scripted:dog")]
    ]
    janken = join(
        server,
        "black_janken",
        "--password",
        "がA",
        "--as",
        "champion",
        "--fill",
        "random,scripted:hunter",
    )
    karuta = [
        join(server, "karuta", "--password", "がA", "--as", name, *one_card)
        for name in ("hard", "scripted:safe@club")
    ]
    for table in (final_views(*cards), final_views(janken), final_views(*karuta)):
        assert sorted(view["seat"] for view in table) == list(range(len(table)))
        assert all(
            view["to_act"] is None and view["winners"] == table[0]["winners"] for view in table
        )
    assert (
        len(list(Profile().replays.glob("programs/*"))) == 3 and not analyse(Profile())["matches"]
    )


def test_a_client_is_told_only_its_own_view(server):
    guests = meet(server.url, "black_janken", 3, max_turns=6)
    turn = 0
    while (to_act := guests[0].view["to_act"]) is not None:
        guests[to_act].move("action", action=guests[to_act].view["legal_actions"][-1])
        turn += 1
        for guest in guests:
            guest.expect("view")
    for guest in guests:
        replay = Replay.parse(guest.expect("end")["replay"])
        assert replay.seat == guest.seat and replay.views(guest.seat)[-1][0] == guest.view
        told = [each["changes"] for each in guest.heard if each["type"] == "view"]
        assert len(told) == turn + 1 and "seed" not in json.dumps(guest.heard)
        others = [
            h for each in told for s, h in enumerate(each.get("hands", [])) if s != guest.seat
        ]
        assert all(card.endswith("?") or "white" in card for hand in others for card in hand)
        views = [view for view, _ in replay.views(guest.seat)]
        assert all(view["sealed"] is None for view in views if view["turn"] != guest.seat)


@pytest.mark.slow
def test_a_poem_arrives_mora_by_mora_and_a_backdated_touch_is_moved(server):
    one, other = meet(server.url, "karuta", 2, cards_per_side=2, dead_cards=0)
    begin_reading(one, other)
    one.until(lambda view: len(view["heard"]) >= 6)
    told = [each["changes"] for each in one.heard if "heard" in each.get("changes", {})]
    assert all(each["onsets"][-1] - each["ms"] <= 121 for each in told if each["heard"])
    assert one.view["cue"] is None and one.view["verdict"] is None
    sixth, (x, y) = one.view["onsets"][5], position(card_read(one.view)["place"])
    one.move("touch", index=0, ms=1, x=x, y=y)
    other.until(lambda view: view["verdict"])
    assert other.view["verdict"]["taker"] == 0 and other.view["verdict"]["ms"] >= sixth - 600


def test_bad_moves_are_refused_and_the_match_goes_on(server):
    guests = meet(server.url, "kyuuri", 3)
    mover, waiter = (guests[(guests[0].view["to_act"] + step) % 3] for step in (0, 1))
    waiter.move("action", action=0)
    assert waiter.expect("error")["message"] == "it is not your turn"
    illegal = min(set(range(13)) - set(mover.view["legal_actions"]))
    for move in [
        {"type": "action", "action": each} for each in (illegal, -1, 0.5, "1", None, [1], True)
    ] + [7, {}]:
        mover.send("move", move=move)
        assert mover.refusal() in ("illegal", "malformed")
    mover.send("private", game="kyuuri", password="x")
    assert mover.refusal() == "busy"
    mover.move("action", action=mover.view["legal_actions"][0])
    waiter.until(lambda view: view["legal_actions"])


@pytest.mark.slow
def test_a_dropped_player_comes_back_or_forfeits(server):
    guests = meet(server.url, "kyuuri", 3)
    seat = guests[0].view["to_act"]
    gone, witness = guests[seat], guests[seat - 1]
    gone.drop()
    assert witness.expect("absent")["seats"] == [seat]
    back = gone.again(server.url)
    back.until(bool)
    assert back.view == gone.view and witness.expect("absent")["seats"] == []
    back.drop()
    assert witness.expect("end")["replay"]["winners"] == sorted({0, 1, 2} - {seat})
    late = gone.again(server.url)
    assert late.heard[0]["replay"]["log"][-1] == {"type": "resign", "seat": seat}
    late.send("received", id=late.heard[0]["replay"]["id"])
    late.send("leaderboard")
    late.expect("leaderboard")
    assert [each["type"] for each in gone.again(server.url).heard] == ["welcome"]
    assert late.refusal() == "replaced"


def test_only_the_host_fills_a_room_and_only_with_the_servers_policies(server):
    host, guest = Guest(server.url), Guest(server.url)
    for each, players in ((host, 5), (guest, 3)):
        each.send(
            "private", game="kyuuri", password="'; DROP TABLE--", options={"num_players": players}
        )
        room = each.expect("room")
    assert (room["host"], room["options"]["num_players"]) == (False, 5)
    guest.send("fill", policies=["owl"])
    assert guest.refusal() == "not_host"
    for name in (str(server.database), "os:getcwd", "search"):
        host.send("fill", policies=[name])
        assert "must be one of" in host.expect("error")["message"]
    host.send("leave")
    assert guest.expect("room")["host"]
    guest.send("fill", policies=["owl", "frog"])
    match = guest.expect("match")
    assert (match["players"][1:], match["programs"]) == (["owl", "frog"] * 2, [1, 2, 3, 4])


def sign_in(window, url, name):
    window.click("online.title")
    window.type("url", url)
    window.type("name", name)
    window.key(pygame.K_RETURN)


def test_a_person_plays_a_private_game_from_the_window(server, window):
    sign_in(window, server.url, "花子 <b>")
    window.until(lambda: "ranked" in window.spots)
    assert not window.layout_faults()
    window.click("game black_janken")
    window.type("password", "ひみつ")
    window.click("enter")
    window.until(lambda: "fill" in window.spots)
    assert "花子 <b>" in window.text and not window.layout_faults()
    window.click("fill")
    window.until(lambda: isinstance(window.scene, TurnScene))
    table = window.scene
    while not table.is_over:
        table._animator.jump()
        time.sleep(0.02)
        window.click(window.actions()[0]) if window.actions() else window.wait(1)
    assert "common.coach" not in window.spots
    assert [(each["game"], each["mode"]) for each in analyse(Profile())["matches"]] == [
        ("black_janken", "private")
    ]
    window.click("leave")
    assert "ranked" in window.spots


@pytest.mark.slow
def test_a_person_wins_a_ranked_match_from_the_window(server, window):
    rival = Guest(server.url, "Robo", program=True)
    rival.send("ranked", game="karuta-v1")
    sign_in(window, server.url, "Hana")
    for name in ("ranked", "karuta.usual", "karuta.ready"):
        window.until(lambda name=name: name in window.spots)
        window.click(name)
    table = window.scene
    begin_reading(rival)
    window.until(lambda: "karuta.start_now" in window.spots)
    window.click("karuta.start_now")
    window.until(lambda: len(table.latest["heard"]) > 5)
    window.click(window.card_centre(card_read(table.latest)["poem"]))
    if window.until(lambda: table.latest["verdict"])["sender"] is not None:
        window.click(window.until(lambda: [s for s in window.spots if s.startswith("send")])[0])
    window.until(lambda: table.is_over)
    assert "You win!" in window.text and "Earned: 15 points" in window.text
    takes = {row["game"]: row["takes"] for row in analyse(Profile())["summary"]}
    assert {game: count for game, count in takes.items() if count} == {"karuta-v1": 1}
    window.click("leave")
    window.until(lambda: "Robo" in window.text)
    assert "45 points" in window.text and "program" in window.text and not window.layout_faults()


def test_the_window_comes_back_to_a_match_with_its_menu_open(server, window):
    others = [Guest(server.url) for _ in range(2)]
    for guest in others:
        guest.send("private", game="kyuuri", password="back", options={"num_players": 3})
        guest.expect("room")
    request = {"type": "private", "game": "kyuuri", "password": "back"}
    window.app.push(Online(window.app, server.url, "Returner", request))
    table = window.until(lambda: getattr(window.scene, "has_begun", False) and window.scene)
    window.key(pygame.K_ESCAPE)
    view, channel = table.latest, table.channel
    channel.send({"type": "leave", "padding": "x" * 9000})  # The server hangs up on this.
    window.until(lambda: window.text and table.latest is not view)
    assert table.latest == view and window.scene is table
    assert [others[0].expect("absent")["seats"] for _ in range(2)] == [[2], []]


@pytest.mark.slow
def test_a_match_can_be_left_while_its_server_is_down(window, tmp_path):
    with ServerProcess(tmp_path / "gone.db") as gone:
        request = {"type": "private", "game": "kyuuri", "password": "alone"}
        window.app.push(Online(window.app, gone.url, "Hana", request))
        window.until(lambda: "fill" in window.spots)
        window.click("fill")
        window.until(lambda: getattr(window.scene, "has_begun", False))
    window.until(lambda: "Trying again" in window.text)
    window.key(pygame.K_ESCAPE)
    window.click("common.leave")
    window.until(lambda: "The connection was lost" in window.text)


@pytest.mark.slow
def test_the_window_explains_a_server_that_has_gone_and_stays_responsive(window, tmp_path):
    with ServerProcess(tmp_path / "gone.db") as gone:
        pass
    sign_in(window, gone.url, "Hana")
    window.until(lambda: "cannot be reached" in window.text)
    window.type("url", "http://example")
    window.click("connect")
    window.until(lambda: "is not a ws:// or wss:// URL" in window.text)
    window.key(pygame.K_ESCAPE)
    assert "karuta-v1" in window.spots


def test_a_guest_is_told_that_the_hosts_options_held(kyuuri, server):
    host = Guest(server.url)
    host.send("private", game="karuta", password="held", options={"cards_per_side": 2})
    host.expect("room")
    with ThreadPoolExecutor() as pool:
        pool.submit(lambda: (host.until(bool), host.move("resign")))
        asked = ("--option", "cards_per_side=3", "--players", 2)
        told = kyuuri("join", server.url, "karuta", "--password", "held", "--as", "easy", *asked)
    assert told.stderr.endswith("The host's options held: cards_per_side=[2, 2]\n")
