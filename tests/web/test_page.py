"""Whole games in Chromium, at a server."""

import json
import shutil
import subprocess

import pytest
from online_support import KYUURI, PATIENCE, Guest, ServerProcess
from page_support import DESKTOP, PHONE, Relay
from support import FIXTURES

pytestmark = pytest.mark.slow
devices = pytest.mark.parametrize("device", [PHONE, DESKTOP], ids=["phone", "desktop"])


def position(person):
    person.next_turn()
    return [person.page.locator(each).aria_snapshot() for each in (".board", ".hand")]


def spoken(person):
    return person.page.get_by_role("log").text_content()


@devices
@pytest.mark.parametrize("game", ["kyuuri", "black_janken"])
def test_a_whole_game_with_a_reload_a_review_and_a_rematch(server, visit, game, device):
    person = visit(f"{server.page}?game={game}", device)
    assert "your games are kept" in person.text and not person.faults()
    person.name(f"{game} {device is PHONE}")
    person.pick("owl")
    person.press("Play")
    person.play(2)
    before = position(person)
    assert "Owl 3" in person.text and "Your turn" in spoken(person) and not person.faults()
    person.sees("Time left")
    person.page.reload()
    assert position(person) == before
    assert person.moves.last.evaluate(
        "(move) => move.getBoundingClientRect().bottom <= innerHeight"
    )
    person.play()
    person.page.wait_for_selector(".review :text-matches('Accuracy|no choice')")
    result = person.text
    count = int(result.partition("Mistakes: ")[2].split("\n")[0] or 0)
    assert person.page.locator(".mistake").count() == min(count, 3) and not person.faults()
    person.page.reload()
    person.page.wait_for_selector(".review :text-matches('Accuracy|no choice')")
    assert person.text == result
    person.press("Rematch")
    person.at("table")
    assert person.next_turn() and "Owl 3" in person.text
    assert all(
        url.partition("://")[2].startswith(f"127.0.0.1:{server.port}/") for url in person.urls
    )


@devices
def test_a_game_of_ones_own_gets_a_plain_table(server, visit, device):
    person = visit(server.page, device)
    person.press(person.page.get_by_role("link", name="Kuhn"))
    person.sees("Each of two players")
    person.press("Play")
    person.next_turn()
    assert "You hold" in person.text and person.moves.all_inner_texts() == ["pass", "bet"]
    assert not person.faults()
    person.play()
    assert "Winner" in person.text and not person.page.locator(".review").count()
    person.press("Leave")
    person.sees("Choose your opponents")


def test_karuta_is_played_in_the_window(server, visit):
    person = visit(f"{server.page}?game=karuta")
    assert "played in the window" in person.text and not person.page.locator("form").count()


def test_a_card_that_cannot_be_played_says_why(server, visit):
    person = visit(server.page)
    person.page.select_option("select", "7")
    person.press("Play")
    while person.next_turn() and not person.page.locator(".hand .barred").count():
        person.move(lambda: person.press(person.moves.last))
    before, card = position(person), person.page.locator(".hand .barred").first
    assert "Below" in card.inner_text() and not person.faults()
    person.press(card)
    assert "or your lowest" in person.page.get_by_role("alert").inner_text()
    assert position(person) == before


@pytest.mark.parametrize("game", ["kyuuri", "black_janken"])
def test_the_keyboard_alone_plays_a_game(server, visit, game):
    person = visit(f"{server.page}?game={game}", DESKTOP)
    keys = person.page.keyboard
    while person.page.evaluate("document.activeElement.value") != "play":
        keys.press("Tab")
    keys.press("Enter")
    person.play(1, lambda: keys.press(person.moves.last.get_attribute("aria-keyshortcuts")))
    person.play(2, lambda: (keys.press("ArrowRight"), keys.press("Space")))
    person.play(how=lambda: keys.press("Enter"))
    assert person.page.evaluate("document.activeElement.tagName") == "H2"
    assert person.page.locator("h2").first.inner_text() in spoken(person)


def test_japanese_the_rules_and_resigning(server, visit):
    person = visit(server.page, locale="ja-JP")
    person.press("対戦する")
    before = person.next_turn() and person.page.locator(".hand").text_content().split()[0]
    person.press("ルール")
    assert "手札は6枚" in person.page.get_by_role("dialog").inner_text() and not person.faults()
    person.press("閉じる")
    assert "あなたの番" in person.text and "mine 3" in person.text
    person.press(person.page.get_by_role("link", name="English"))
    person.sees("Your turn")
    assert person.page.locator(".hand").text_content().split()[0] == before
    person.press("Resign")
    person.press(person.page.get_by_role("dialog").get_by_role("button", name="Resign"))
    person.sees("You resigned")


def test_a_link_seats_browsers_other_clients_and_programs_at_one_table(server, visit):
    names = "<img src=x onerror=alert(1)>", '"><script>alert(1)</script>'
    host = visit(f"{server.page}?game=black_janken", DESKTOP)
    host.name(names[0])
    host.page.select_option("select", "5")
    host.pick("dog")
    host.press("Invite friends")
    host.at("room")
    link, password = (
        host.page.locator("#link").input_value(),
        host.page.locator("code").inner_text(),
    )
    host.page.reload()
    host.at("room")
    assert host.page.locator("#link").input_value() == link and not host.faults()
    friend = visit(link)
    friend.name(names[1])
    friend.page.keyboard.press("Enter")
    host.sees(names[1])
    other = Guest(server.url, "Ren")
    other.send("private", game="black_janken", password=password)
    host.sees("Ren")
    joining = ["join", server.url, "black_janken", "--password", password, "--as", "frog", "--json"]
    with subprocess.Popen([*KYUURI, *joining, "--name", "Robo"], stdout=subprocess.PIPE) as program:
        host.sees("Robo")
        host.press("Fill and start")
        other.until(bool)
        friend.at("table")
        friend.page.goto("about:blank")
        friend.page.goto(link)
        friend.at("table")
        assert all(each in friend.text for each in (names[0], "Ren", "Robo", "Dog"))
        while (to_act := other.view["to_act"]) is not None:
            if to_act == other.seat:
                other.move("action", action=other.view["legal_actions"][-1])
            elif to_act < other.seat:
                (host, friend)[to_act].play(1)
            other.expect("view")
        winners = json.loads(program.communicate(timeout=PATIENCE)[0])["winners"]
    for person in (host, friend):
        person.at("result")
        assert person.page.locator(".standings .tag").count() == len(winners)
        assert not person.page.locator("#screen :is(img, script)").count()
    token = host.page.evaluate("Object.entries(localStorage).find(([key]) => /token/.test(key))[1]")
    seen = [link, *host.urls, server.log.read_text(), json.dumps(host.received + friend.received)]
    assert len(token) > 32 and token not in "".join(seen)
    assert password not in "".join(
        [server.log.read_text(), *(url.partition("#")[0] for url in friend.urls)]
    )
    late = visit(link)
    late.press("Enter the room")
    late.sees("may have begun without you")
    host.press("Rematch")
    host.sees("Waiting for Ren")
    friend.sees("would like a rematch")
    friend.press("Leave")
    host.sees("The rematch is off")


def test_a_name_belongs_to_the_browser_that_used_it(server, visit):
    Guest(server.url, "Sora")
    person = visit(server.page)
    person.name("SORA")
    person.press("Play")
    person.sees("is taken on this server")
    person.name("Sora 2")
    person.press("Play")
    assert person.next_turn()


def test_the_seat_moves_to_a_second_tab_and_back(server, visit):
    person = visit(server.page)
    person.press("Play")
    before = position(person)
    second = person.context.new_page()
    second.goto(server.page)
    second.wait_for_selector("[data-move]")
    person.sees("opened in another tab")
    person.press("Go on here")
    second.get_by_text("opened in another tab").wait_for()
    assert position(person) == before
    person.play(2)


def test_under_a_path_behind_a_proxy_a_silent_drop_and_a_locked_phone_keep_the_seat(server, visit):
    def lock(is_locked):
        hide = "(value) => Object.defineProperty(document, 'hidden', { value, configurable: true })"
        person.page.evaluate(f"(value) => {{ ({hide})(value) }}", is_locked)
        person.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    with Relay(server.port, "/club/cards") as proxy:
        person = visit(f"http://club.example:{proxy.port}/club/cards/")
        person.press("Play")
        before = position(person)
        with person.page.expect_websocket() as second:
            proxy.fall_silent()
        second.value.wait_for_event("framereceived")
        assert position(person) == before
        with second.value.expect_event("close"):
            lock(True)
        with person.page.expect_websocket() as third:
            lock(False)
        third.value.wait_for_event("framereceived")
        assert position(person) == before
        person.play(3)
    assert all(head.startswith("GET /club/cards/") for head in proxy.heads)


def test_a_browser_keeps_the_account_that_a_release_gave_it(visit, tmp_path):
    release = FIXTURES / "release_0.3"
    kept = json.loads((release / "browser.json").read_text())
    with ServerProcess(shutil.copy(release / "server.sqlite3", tmp_path)) as server:
        storage = [{"name": name, "value": value} for name, value in kept["storage"].items()]
        origin = {"origin": server.page.rstrip("/"), "localStorage": storage}
        person = visit(server.page, storage_state={"origins": [origin]})
        person.sees(kept["headline"])


def test_a_page_that_is_hidden_before_its_match_begins_pauses_it(server, visit):
    person = visit(server.page)
    person.page.evaluate("void Object.defineProperty(document, 'hidden', { value: true })")
    with person.page.expect_websocket() as opened:
        person.press("Play")
    person.at("table")
    if not opened.value.is_closed():
        opened.value.wait_for_event("close")
    assert person.received[-1]["pauses"]


def test_the_question_about_resigning_goes_when_the_match_does(server, visit):
    person, other = visit(f"{server.page}?game=kuhn#password=late"), Guest(server.url)
    person.press("Enter the room")
    other.send("private", game="kuhn", password="late")
    person.press("Resign")
    other.expect("match")
    other.move("resign")
    person.at("result")
    person.press("Leave")
    person.sees("Choose your opponents")


def test_a_double_tap_does_not_leave_the_room_that_it_opened(server, visit):
    person = visit(server.page)
    person.press("Invite friends")
    is_deaf = """async () => {
        const main = document.querySelector("[data-screen=room]");
        main.style.animation = "none";
        main.offsetWidth;
        main.style.animation = "";
        return getComputedStyle(main.querySelector("[data-send]")).pointerEvents === "none";
    }"""
    person.at("room")
    assert person.page.evaluate(is_deaf)
    person.press("Leave")
    person.sees("Choose your opponents")


@pytest.mark.parametrize("game", ["kyuuri", "black_janken"])
def test_on_a_phone_held_sideways_the_hand_covers_nothing(server, visit, game):
    person = visit(
        f"{server.page}?game={game}", PHONE | {"viewport": {"width": 740, "height": 360}}
    )
    person.press("Play")
    person.next_turn()
    board, dock = (person.page.locator(each).bounding_box() for each in (".board", ".dock"))
    assert board["x"] + board["width"] <= dock["x"] and not person.faults()
