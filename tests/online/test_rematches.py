"""A rematch seats the accounts and the policies of its match, and nobody else."""

import secrets
import subprocess
import time

import pytest
from online_support import KYUURI, PATIENCE, Guest, ranked

from kyuuri_env.app.window.screens.online import Online


class Party:
    """Guests who have just finished a private match."""

    def __init__(self, url, count, fill=(), game="kyuuri", **options):
        self.url, self.guests = url, [Guest(url, program=seat == 1) for seat in range(count)]
        options = {"num_players": count + len(fill), **options}
        self.request = {"game": game, "password": secrets.token_hex(4), "options": options}
        for guest in self.guests:
            guest.send("private", **self.request)
            guest.next()
        if fill:
            self.guests[0].send("fill", policies=fill)
        self.last = self.play()

    def play(self):
        """Gives the replay of the match that is starting."""
        for guest in self.guests:
            guest.expect("match")
        self.guests[0].move("resign")
        replay, *_ = (each["replay"] for each in [guest.expect("end") for guest in self.guests])
        return replay

    def ask(self, guest):
        guest.send("rematch", id=self.last["id"])

    def assert_plays_again(self):
        before, self.last = self.last, self.play()
        for key in ("players", "programs", "options", "game", "game_version"):
            assert self.last[key] == before[key]
        assert self.last["mode"] == "private"

    def stranger(self, **options):
        guest = Guest(self.url)
        guest.send("private", **self.request | ({"options": options} if options else {}))
        assert guest.expect("room")["players"] == [guest.name]
        return guest


def test_a_rematch_and_its_rematch_keep_the_seats_the_policies_and_the_options(server):
    party = Party(server.url, 3, ["scripted:dog", "random"], deals=1)
    party.stranger(num_players=2, follow="previous")
    for _ in range(2):
        for guest in reversed(party.guests):
            party.ask(guest)
            guest.next()
        party.assert_plays_again()


@pytest.mark.slow
def test_a_handicap_stays_with_its_player(server):
    party = Party(server.url, 2, game="karuta", cards_per_side=[3, 1])
    for guest in reversed(party.guests):
        party.ask(guest)
        guest.next()
    party.assert_plays_again()
    assert party.last["options"]["cards_per_side"] == [3, 1]


def test_nobody_else_can_enter_or_be_filled_in(server):
    party = Party(server.url, 2, ["random"])
    first, second = party.guests
    party.ask(first)
    room = first.expect("room")
    seats = {"id": party.last["id"], "awaited": [second.name], "offline": []}
    assert room["rematch"] == seats | {"policies": ["random"]} and not room["host"]
    first.send("fill", policies=["random"])
    assert first.refusal() == "not_host"
    stranger = party.stranger()
    for match in (party.last["id"], None, ["x"]):
        stranger.send("rematch", id=match)
        assert stranger.refusal() == "no_rematch"
        stranger.send("decline", id=match)
    party.ask(second)
    party.assert_plays_again()


@pytest.mark.parametrize("comes_first", [False, True])
def test_the_old_password_leads_a_player_to_the_rematch_and_a_stranger_elsewhere(
    server, comes_first
):
    party = Party(server.url, 2, ["random"], deals=1)
    first, second = party.guests
    stranger = party.stranger(num_players=4)
    steps = [
        lambda: (party.ask(first), first.next()),
        lambda: (second.send("private", **party.request), second.next()),
    ]
    for step in reversed(steps) if comes_first else steps:
        step()
    party.assert_plays_again()
    stranger.send("fill", policies=["random"])
    assert stranger.expect("match")["players"] == [stranger.name, *["random"] * 3]


def test_a_player_who_hosts_another_table_under_the_old_password_keeps_it(server):
    party = Party(server.url, 2)
    first, second = party.guests
    second.send("private", **party.request | {"options": {"num_players": 3}})
    second.expect("room")
    party.ask(first)
    assert first.expect("room")["rematch"]["awaited"] == [second.name]
    second.send("fill", policies=["random"])
    assert second.expect("match")["players"] == [second.name, "random", "random"]
    assert first.refusal() == "no_rematch"


def test_two_tables_under_one_password_do_not_mix(server):
    guests = [Guest(server.url) for _ in range(4)]
    tables, matches = (guests[:2], guests[2:]), []
    for table in tables:
        for guest in table:
            guest.send("private", game="kyuuri", password="both", options={"num_players": 2})
            guest.next()
        matches += [guest.expect("match") for guest in table]
        table[0].move("resign")
        for guest in table:
            guest.expect("end")
    for seat in (0, 2, 3, 1):
        guests[seat].send("rematch", id=matches[seat]["id"])
        guests[seat].next()
    assert [each.expect("match")["players"] for each in guests] == [m["players"] for m in matches]


def test_it_waits_for_an_account_that_is_offline_or_has_stepped_out(server):
    party = Party(server.url, 3)
    first, second, third = party.guests
    party.ask(first)
    first.expect("room")
    party.ask(second)
    second.send("leave")
    awaited = [first.expect("room")["rematch"]["awaited"] for _ in range(2)]
    assert awaited == [[third.name], [second.name, third.name]]
    third.drop()
    assert first.expect("room")["rematch"]["offline"] == [third.name]
    party.guests[2] = Guest(server.url, third.name.upper(), third.token)
    assert first.expect("room")["rematch"]["offline"] == []
    for guest in party.guests[1:]:
        party.ask(guest)
    party.assert_plays_again()


@pytest.mark.parametrize("how", ["declined", "abandoned"])
def test_whoever_came_by_the_password_gets_that_room_if_the_rematch_falls_through(server, how):
    party = Party(server.url, 3)
    first, second, third = party.guests
    party.ask(first)
    first.expect("room")
    second.send("private", **party.request)
    assert "rematch" in second.expect("room")
    if how == "declined":
        third.send("decline", id=party.last["id"])
        assert first.refusal() == "no_rematch"
        party.ask(first)
        assert first.refusal() == "no_rematch"
    else:
        first.drop()
    room = second.expect("room")
    assert "rematch" not in room and room["host"] and room["players"] == [second.name]


def at_table(window, but=None):
    scene = window.scene
    return scene is not but and getattr(scene, "has_begun", False) and scene


def win_by_resignation(window, guest, but=None):
    table = window.until(lambda: at_table(window, but))
    guest.expect("match")
    guest.move("resign")
    guest.expect("end")
    window.until(lambda: table.is_over)
    return table


@pytest.mark.slow
def test_the_window_waits_for_a_ranked_program_and_the_rematch_is_free(server, window):
    robo = Guest(server.url, "Robo", program=True)
    robo.send("ranked")
    window.app.push(Online(window.app, server.url, "Sora", {"type": "ranked"}))
    first = win_by_resignation(window, robo)
    robo.drop()
    window.click("again")
    window.until(lambda: "Waiting for Robo, who is offline" in window.text)
    assert "fill" not in window.spots and not window.layout_faults()
    robo = robo.again(server.url)
    robo.send("rematch", id=first.about["id"])
    second = win_by_resignation(window, robo, first)
    assert (second.about["players"], second.about["mode"]) == (first.about["players"], "private")
    assert second.latest["options"] == first.latest["options"]
    assert (robo.heard[-1]["paid"], robo.heard[-1]["rating_change"]) == (0, 0)

    robo.send("rematch", id=second.about["id"])
    robo.expect("room")
    window.click("leave")
    assert robo.refusal() == "no_rematch"


@pytest.mark.slow
def test_a_window_that_came_back_in_mid_match_or_while_waiting_gets_its_rematch(server, window):
    one, other = Guest(server.url), Guest(server.url)
    ranked(one, other)
    window.app.profile.keep_token(f"ws://localhost:{server.port}", one.name, one.token)
    window.app.push(Online(window.app, server.url, one.name))
    table = window.until(lambda: at_table(window))
    other.move("resign")
    window.press("again")
    window.until(lambda: f"Waiting for {other.name}" in window.text)
    table.channel.send({"type": "leave", "padding": "x" * 9000})  # The server hangs up on this.
    window.press("connect")
    window.until(lambda: f"Waiting for {other.name}" in window.text)
    other.send("decline", id=table.about["id"])
    window.until(lambda: "The rematch is off" in window.text)
    assert "cancel" not in window.spots


@pytest.mark.slow
def test_a_program_joins_the_rematch_by_running_its_command_again(server, window):
    options = {"num_players": 3, "deals": 1}
    request = {"type": "private", "game": "kyuuri", "password": "robot", "options": options}
    flags = ["--password", "robot", "--as", "random", "--name", "owl", "--fill", "frog"]
    window.app.push(Online(window.app, server.url, "Mika", request))
    window.until(lambda: "fill" in window.spots)
    tables = [None]
    for _ in range(2):
        with subprocess.Popen([*KYUURI, "join", server.url, "kyuuri", *flags]) as program:
            try:
                if tables[-1] is None:
                    window.until(lambda: "\nowl\n" in window.text)
                    window.click("fill")
                tables.append(window.until(lambda: at_table(window, tables[-1])))
                tables[-1].move({"type": "resign"})
                window.press("again")
                assert program.wait(PATIENCE) == 0
            finally:
                program.kill()
        window.until(lambda: "Waiting for owl, who is offline" in window.text)
    assert [each.about["players"] for each in tables[1:]] == [["Mika", "owl", "champion"]] * 2


@pytest.mark.slow
def test_the_champion_goes_on_with_its_series_and_says_what_it_has_found(server):
    party = Party(server.url, 1, ["champion"], game="black_janken", max_turns=6)
    [guest], remark = party.guests, None
    while not remark:
        assert len(guest.heard) < 5000
        party.ask(guest)
        guest.expect("match")
        while (message := guest.next())["type"] != "end":
            if legal := message["type"] == "view" and guest.view["legal_actions"]:
                time.sleep(0.02)  # The server limits how fast anyone may send.
                guest.move("action", action=next((n for n in legal if n in (0, 3, 6)), legal[0]))
        party.last, remark = message["replay"], message.get("remark")
    assert remark["seat"] == 1 and remark["occasions"] > 6  # More than one game has.
