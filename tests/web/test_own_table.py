"""`kyuuri play --web`."""

import pytest
from page_support import BarePage, Relay, own_table
from support import FIXTURES, KUHN_FILE

from kyuuri_env.app.profile.analysis import analyse
from kyuuri_env.app.profile.store import Profile
from kyuuri_env.app.profile.unfinished import unfinished
from kyuuri_env.match.replay import read_replay

MINE = str(FIXTURES / "release_0.1/runs/kyuuri")


def socket_of(link):
    return f"ws{link.removeprefix('http')}".rstrip("/")


@pytest.mark.slow
def test_a_game_through_a_forwarded_port_counts_in_the_profile(visit):
    with own_table("kyuuri", "--against", f"{MINE},owl", "--seed", 3) as link:
        with Relay(int(link.strip("/").rpartition(":")[2])) as tunnel:
            person = visit(f"http://localhost:{tunnel.port}/")
            person.play(4)
            assert "Owl" in person.text and "Time left" not in person.text
            person.page.reload()
            person.play()
            person.sees("Accuracy")
            person.press("Rematch")
            person.at("table")
            assert person.next_turn() and not person.faults()
        [match] = analyse(Profile())["matches"]
    assert (match["mode"], match["opponents"]) == ("local", [MINE, "owl"])
    assert 0 <= match["accuracy"] <= 1
    [path] = Profile().replays.iterdir()
    assert read_replay(path).players == ["", MINE, "owl"]


@pytest.mark.slow
def test_a_game_that_is_left_goes_on_after_a_restart(visit):
    with own_table("black_janken") as link:
        person = visit(link)
        assert person.page.locator(".tile strong").all_inner_texts() == ["Frog", "Catfish"]
        person.press("Play")
        person.play(2)
        person.next_turn()
        hand = person.page.locator(".hand").aria_snapshot()
        person.page.close()
    assert len(unfinished(Profile())) == 1
    with own_table("black_janken", "--against", "frog,catfish,frog") as link:
        person = visit(link)
        person.press("Go on")
        person.next_turn()
        assert person.page.locator(".hand").aria_snapshot() == hand
        person.play()
        person.page.close()
    assert not unfinished(Profile()) and len(analyse(Profile())["matches"]) == 1


@pytest.mark.slow
def test_the_page_can_seat_only_what_its_lobby_offers():
    with own_table("--import", KUHN_FILE) as link:
        for policy in ("elephant", MINE, "os:getcwd"):
            asked = {"type": "play", "game": "kyuuri", "policies": [policy], "players": 3}
            assert "one of frog, catfish" in BarePage(socket_of(link), first=asked).notice()
        page = BarePage(socket_of(link), first={"type": "play", "game": "kuhn", "players": 2})
        page.play_out()
    assert len(list(Profile().replays.iterdir())) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("karuta --web", "needs the window"),
        ("kyuuri --web --watch owl", "--watch needs the window"),
        ("kyuuri --web --terminal", "not both"),
        ("kyuuri --port 1", "need --web"),
        ("kyuuri --web --against nobody", "no policy 'nobody'"),
        ("kyuuri --web --players 9", "num_players"),
        ("kyuuri --web --public-url club.example", "such as https://"),
    ],
)
def test_a_mistake_is_told_before_any_link(kyuuri, arguments, cause):
    said = kyuuri("play", *arguments.split(), status=2)
    assert cause in said.stderr and not said.stdout
