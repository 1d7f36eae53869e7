"""Two deals that differ only in what a browser may not know must send it the very same things."""

import json

import pytest
from match_support import register_kuhn
from online_support import Guest, ServerProcess
from page_support import BarePage
from support import KUHN_FILE

from kyuuri_env.match import factory

pytestmark = pytest.mark.slow

RIGGED = """
import json, pathlib
from kyuuri_env.match.format import MatchFormat

honest = MatchFormat.new_match

def rigged(self, game, options, seed=None, fixed=None):
    if seed is None:
        seed, fixed = json.loads(pathlib.Path(__file__).with_name("deal.json").read_text())
    return honest(self, game, options, seed, fixed)

MatchFormat.new_match = rigged
"""


@pytest.fixture(scope="module")
def rigged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rigged")
    (folder / "rigged.py").write_text(RIGGED)
    flags = ["--import", folder / "rigged.py", "--import", KUHN_FILE]
    with ServerProcess(folder / "server.db", *flags) as running:
        running.deal = folder / "deal.json"
        yield running


def all_that_is_sent(server, game, players, deal, actions):
    """To the page in seat 0: during those moves, after a reload, and at and after the result."""
    server.deal.write_text(json.dumps(deal))
    room = {"game": game, "password": "tea"}
    pages = [BarePage(server.url, "Hana", "h" * 32, {"type": "join", "players": players, **room})]
    pages[0].until('data-screen="room"')
    others = [Guest(server.url, name, name * 16) for name in ("Ren", "Aoi")[: players - 1]]
    for guest in others:
        guest.send("private", **room)
        guest.next()
    pages[0].until('data-screen="table"')
    for guest in others:
        guest.until(bool)
    for action in actions:
        if to_act := others[0].view["to_act"]:
            others[to_act - 1].move("action", action=action)
        else:
            pages[0].send("action", action=action)
        for guest in others:
            guest.expect("view")
        pages[0].until('data-screen="table"')
    pages.append(pages[-1].again())
    pages[-1].until('data-screen="table"')
    pages[-1].send("resign")
    ends = ("Accuracy", "no choice") if game != "kuhn" else ('data-screen="result"',)
    pages[-1].until(*ends)
    pages.append(pages[-1].again())
    pages[-1].until(*ends)
    pages[-1].send("leave")
    pages[-1].until('data-screen="lobby"')
    # How screens fall into messages depends on timing, and so do the clock and a wait's screen.
    return {
        json.dumps(part, sort_keys=True)
        for page in pages
        for frame in page.frames
        for key, value in frame.items()
        for part in (value if key == "screens" else value.items() if key == "pictures" else [value])
        if key != "seconds" and 'data-screen="preparing"' not in str(part)
    }


def test_kyuuri(rigged):
    def sent(seed, *hands):
        deal = seed, {"hands": hands, "leader": 0}
        return all_that_is_sent(rigged, "kyuuri", 3, deal, [9, 10, 11, 7])

    own, second, third = [2, 5, 8, 11, 14, 14], [3, 3, 4, 4, 6, 12], [6, 7, 7, 9, 10, 13]
    usual = sent(1, own, second, third)
    assert sent(2, own, [2, 8, 10, 10, 12, 13], [2, 3, 5, 9, 13, 14]) == usual
    assert sent(1, [3, *own[1:]], second, third) != usual


def test_black_janken_with_a_sealed_card(rigged):
    def sent(seed, sealed, *hands):
        deal = seed, {"hands": [each.split(",") for each in hands], "turn": 1}
        return all_that_is_sent(rigged, "black_janken", 3, deal, [10, sealed])

    own = "yellow rock,white paper"
    usual = sent(1, 0, own, "yellow rock,black paper", "yellow paper,white rock")
    assert sent(2, 7, own, "yellow paper,black scissors", "yellow scissors,white rock") == usual
    assert sent(1, 0, own, "yellow rock,black paper", "yellow paper,white paper") != usual


def test_a_game_whose_replay_holds_its_seed(rigged):
    game = register_kuhn()

    def cards(seed):
        match = factory.new_match(game, game.options(), seed)
        return tuple(game.text_of(match.view(seat)).split()[2] for seat in (0, 1))

    seeds = {cards(seed): seed for seed in range(987_654_000, 987_654_050)}
    one, other, third = (
        all_that_is_sent(rigged, "kuhn", 2, (seeds[dealt], None), [0])
        for dealt in (("Q.", "J."), ("Q.", "K."), ("J.", "K."))
    )
    assert one == other != third


@pytest.mark.parametrize("game", ["kyuuri", "black_janken", "kuhn"])
def test_a_whole_game_sends_only_screens(server, game):
    page = BarePage(server.url, first={"type": "play", "game": game})
    page.play_out()
    for frame in page.frames:
        assert frame.keys() == {"type", "screens", "pictures", "place", "seconds", "pauses"}
        assert all(each.keys() <= {"html", "ms", "spoken"} for each in frame["screens"])
    assert not {"seed", "hands", "replay"} & set(json.dumps(page.frames).replace('"', " ").split())
