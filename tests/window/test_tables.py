"""Whole games of Kyuuri and Black Janken, through pygame's events."""

import itertools
import shutil

import numba
import pygame
import pytest
from support import ROOT, positions, started
from window_support import Window

import kyuuri_agents
from kyuuri_agents.networks.models import factory_of
from kyuuri_env.app.local import precompiling
from kyuuri_env.app.local.coach import LocalCoach
from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.local.policies import Policies
from kyuuri_env.app.profile.analysis import analyse
from kyuuri_env.app.profile.store import Profile
from kyuuri_env.app.window.scenes import match_scene_for
from kyuuri_env.app.window.table.turn_scene import HINT_AFTER_MS
from kyuuri_env.core.contract.plugins import import_module
from kyuuri_env.core.engine.episode import Episode
from kyuuri_env.games import black_janken
from kyuuri_env.games.black_janken.rules import CARDS, unseen
from kyuuri_env.games.black_janken.view import unseen_in
from kyuuri_env.match.replay import read_replay
from kyuuri_env.render.kit.drawing import Frame
from kyuuri_env.render.kyuuri import table as drawing
from kyuuri_env.render.kyuuri.table import cards_in
from kyuuri_scripts.arguments import load_policy

HANDS = [[2, 5, 5, 9, 13, 14], [3, 4, 6, 7, 8, 10], [10, 10, 10, 11, 11, 11]]


def sit(window, game="kyuuri", policies=("frog", "catfish"), seed=1, **more):
    window.app.push(match_scene_for(window.app, game, Setup(game, policies, seed=seed, **more)))
    return window.scene


def only_replay():
    [path] = Profile().replays.iterdir()
    return read_replay(path)


def test_seating_by_drag_click_and_key(window):
    window.click("kyuuri")
    seating = window.scene
    assert "dog" not in window.spots and "Win a game with the Catfish" in window.text
    window.drag("catfish", seating._place_rect(3).center)
    assert "start" not in window.spots
    window.click("frog")
    assert "start" in window.spots and "watch" not in window.spots
    window.key(pygame.K_2)
    assert seating.seated == ["frog", "catfish", None, "catfish", None, None]
    window.drag("place 0", seating._place_rect(5).center)
    window.drag("place 1", (20, 20))
    assert seating.seated == [None, None, None, "catfish", None, "frog"]
    window.click("speed fast")
    window.click("start")
    window.next_turn()
    assert [each.name for each in window.scene.avatars] == ["You", "Catfish", "Frog"]
    assert Profile().settings()["speed"] == "fast"


def test_a_win_is_kept_and_opens_the_dog(window):
    window.click("kyuuri")
    hands = [[2, 10, 11, 12, 13, 14], [5, 5, 6, 6, 7, 7], [5, 5, 6, 6, 7, 7]]
    sit(window, fixed={"hands": hands, "scores": [0, 29, 29], "leader": 0})
    window.play_out()
    assert "You win!" in window.text and "The Dog will now play" in window.text
    assert only_replay().winners == [0]
    window.click("leave")
    assert "dog" in window.spots and "tiger" not in window.spots


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "others"), [("kyuuri", 2), ("kyuuri", 6), ("black_janken", 2), ("black_janken", 4)]
)
def test_a_whole_game_by_keyboard_and_its_review(window, game, others):
    scene = sit(window, game, ["champion"] * others)
    while window.next_turn():
        window.key(pygame.K_RETURN)
    replay = only_replay()
    assert replay.winners == scene.latest["winners"] != []
    assert analyse(Profile())["matches"][0]["share"] == (0 in replay.winners)
    window.key(pygame.K_RIGHT)
    window.key(pygame.K_RETURN)
    review = window.scene
    window.until(lambda: review.grading and review.grading.review is not None)
    window.key(pygame.K_HOME)
    window.key(pygame.K_DOWN)
    step = review.playback.step
    assert f"({review.grading.decisions[step].played.win_share:.1%} to win)" in window.text
    window.key(pygame.K_p)
    window.until(lambda: review.playback.step > step + 3)
    window.key(pygame.K_END)
    assert "Winner" in window.text


def test_grey_cards_cannot_be_picked_and_a_card_keeps_its_suit(window):
    scene = sit(window, fixed={"hands": HANDS, "leader": 2})
    window.next_turn()
    assert window.actions() == ["action 0 card 0", "action 11 card 4", "action 12 card 5"]
    window.click(drawing._hand_centres(scene.latest)[3])
    window.key(pygame.K_4)
    assert scene.on_turn
    window.click("action 12 card 5")
    window.next_turn()
    before = cards_in(scene._animator.frame([])).hands[0]
    window.click("action 3 card 2")
    window.next_turn()
    hands, played = cards_in(scene._animator.frame([]))
    assert (hands[0][1], played[0][-1]) == (before[1], before[2])


def test_no_card_is_shown_twice_in_a_deal():
    for env in positions(started("kyuuri", num_players=7), limit=90):
        view, *others = map(env.view, env.possible_agents)
        hands, played = cards_in(Frame(view, [], revealed=dict(enumerate(others, 1))))
        assert len(set(itertools.chain(*hands.values(), *played))) == 42


def test_the_table_says_whose_turn_it_is_what_to_match_and_who_was_penalized(window):
    hands = [[2, 5, 5, 9, 13, 14], [2, 2, 2, 3, 3, 3], [10, 10, 10, 11, 11, 11]]
    sit(window, policies=["dog", "tiger"], fixed={"hands": hands, "leader": 2})
    window.next_turn()
    assert {"Your turn", "To match"} <= set(window.text.split("\n"))
    assert window.text.count("Below ") == 3
    for _ in range(6):
        window.next_turn()
        window.click(window.actions()[-1])
    window.until(lambda: "Grrr! Once more!" in window.text, 100)
    window.next_turn()
    assert "Tiger took the last trick: +1" in window.text


@pytest.mark.parametrize("options", [{"num_players": 3}, {"num_players": 5}, {"yellows": 2}])
def test_the_count_of_unseen_cards_is_that_of_the_rules(options):
    for env in positions(started("black_janken", **options), limit=120):
        view = env.view("player_1")
        state = Episode.from_view(black_janken.GAME, view, 0).record
        counted = unseen_in(view)
        assert counted == {name: unseen(state, 1, CARDS.index(name)) for name in counted}


def test_a_duel_is_told_step_by_step(window):
    hands = [["white rock", "white paper"], ["yellow scissors"] * 2, ["white paper"] * 2]
    sit(window, "black_janken", ["scripted:hunter", "random"], fixed={"hands": hands, "turn": 0})
    window.next_turn()
    window.click("action 9")
    window.until(lambda: "You named Hunter" in window.text, 100)
    window.next_turn()
    window.click("action 3 card 0")
    for told in ("PON!", "You won the duel", "You slipped away.", "You laid the", "was laid down"):
        window.until(lambda told=told: told in window.text.replace("\n", " "), 100)


def test_a_first_game_teaches_each_rule_once_and_can_be_skipped(window):
    sit(window, fixed={"hands": HANDS, "leader": 2})
    window.next_turn()
    assert "Only a deal" in window.text
    window.key(pygame.K_g)
    assert "Play a card at least" in window.text and window.actions()
    window.app.pop()
    sit(window, fixed={"hands": HANDS, "leader": 2})
    window.next_turn()
    assert "Play a card at least" in window.text
    window.click("lesson.skip")
    assert "lesson.skip" not in window.spots
    window.app.pop()
    sit(window, "black_janken", ["random"] * 2)
    window.next_turn()
    assert "lesson.skip" in window.spots


def test_the_idle_hint_leads_to_the_rules(window):
    sit(window)
    window.next_turn()
    window.key(pygame.K_x)
    window.wait(HINT_AFTER_MS - 1000, 500)
    assert "hint" not in window.spots
    window.wait(1500, 500)
    window.click("hint")
    assert "Nobody wants the last trick" in window.text and not window.actions()
    window.key(pygame.K_ESCAPE)
    assert window.actions()


@pytest.mark.parametrize("game", ["kyuuri", "black_janken"])
def test_the_coach_shows_the_figures_of_analyze(window, game):
    scene = sit(window, game, ["random"] * 3)
    while window.next_turn() and len(scene.latest["legal_actions"]) == 1:
        window.click(window.actions()[0])
    window.key(pygame.K_c)
    window.wait(50)
    moves = kyuuri_agents.analyze(scene.latest, opponents=["random"] * 3).moves
    assert f"★ {moves[0].win_share:.1%}" in window.text
    assert all(f"{each.win_share:.1%}" in window.text for each in moves)
    assert "with the champion's play in this seat" in window.text.replace("\n", " ")


@pytest.mark.parametrize("game", ["kyuuri", "black_janken"])
def test_a_card_is_played_by_dragging_it_to_the_table(window, game):
    scene = sit(window, game, ["random"] * 3, seed=1)
    while window.next_turn() and "card" not in window.actions()[0]:
        window.click(window.actions()[0])
    card, before = window.actions()[0], scene.latest
    window.drag(card, window.spots[card].rect.move(200, 0).center)
    window.wait(50)
    assert scene.latest is before
    window.drag(card, (640, 450))
    window.wait(50)
    assert scene.latest is not before


def test_a_newcomer_is_told_the_aim_before_the_first_duel(window):
    scene = sit(window, "black_janken", ["frog"] * 3, fixed={"turn": 1})
    window.wait(5000, 100)
    assert "Be the first with no cards" in window.text.replace("\n", " ")
    assert scene._animator.view["events"][-1]["number"] == 0
    window.key(pygame.K_g)
    window.wait(1000, 100)
    assert scene._animator.view["events"][-1]["number"] > 0


@pytest.mark.parametrize("language", ["en", "ja"])
def test_an_animal_that_is_unlocked_is_offered_at_once(window, language):
    window.app.settings["language"] = language
    hands = [[2] * 4 + [3] * 2, [14] * 4 + [12] * 2, [13] * 4 + [12] * 2]
    sit(window, "kyuuri", ["frog", "catfish"], fixed={"hands": hands, "scores": [0, 29, 29]})
    window.play_out()
    assert not window.layout_faults()
    window.press("meet")
    assert window.scene.setup.policies == ["frog", "dog"]


def test_whoever_is_out_may_skip_to_the_result(window):
    hands = [[14] * 4 + [13] * 2, [2, 3, 4, 5, 6, 7], [2, 3, 4, 5, 6, 7], [2, 3, 4, 5, 6, 7]]
    scene = sit(window, policies=["owl"] * 3, fixed={"hands": hands, "scores": [29, 0, 0, 0]})
    for _ in range(6):
        window.next_turn()
        window.click(window.actions()[0])
    window.until(lambda: "skip" in window.spots, 500)
    assert "You are a cucumber" in window.text and not scene.dialog
    window.click("skip")
    window.wait(500, 5)
    assert "Won by Owl" in window.text


def test_a_tie_is_signed_and_a_black_card_can_be_pushed(window):
    hands = [["black rock", "white paper", "white paper"], ["white scissors"] * 2, ["white paper"]]
    scene = sit(window, "black_janken", ["random"] * 2, fixed={"hands": hands, "turn": 0})
    for choice in ("action 9", "action 6 card 2"):
        window.next_turn()
        window.click(choice)
    window.until(lambda: "Jan, ken, PON!" in window.text, 100)
    window.next_turn()
    window.click("action 13")
    window.wait(50)
    assert "black rock" in scene.latest["known"][1]
    window.app.pop()
    sit(window, "black_janken", ["random"] * 2, fixed={"hands": hands, "turn": 0})
    for choice in ("action 10", "action 5 card 0"):
        window.next_turn()
        assert "A TIE WINS" not in window.text
        window.click(choice)
    window.until(lambda: "A TIE WINS" in window.text, 200)


def test_resigning_asks_first_and_counts_as_a_loss(window):
    sit(window)
    window.next_turn()
    window.key(pygame.K_ESCAPE)
    window.click("common.resign")
    window.click("resign")
    assert not window.next_turn() and "You resigned" in window.text
    assert only_replay().views(0)[-1][0]["winners"] == [1, 2]


def test_watched_policies_are_saved_but_are_no_part_of_the_history(window):
    setup = Setup("kyuuri", ["owl", "dog", "frog"], watching=True)
    window.app.push(match_scene_for(window.app, "kyuuri", setup))
    window.until(lambda: "Watching" in window.text)
    assert not window.actions()
    assert only_replay().players == ["owl", "dog", "frog"] and not analyse(Profile())["matches"]


def test_a_checkpoint_is_seated_from_the_opponent_screen(window, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "tests/fixtures/run_v1", tmp_path / "runs/mine")
    monkeypatch.chdir(tmp_path)
    window.click("kyuuri")
    window.click("checkpoint")
    window.type("path", "runs/nowhere")
    window.key(pygame.K_RETURN)
    window.wait(50)
    assert "There is no file" in window.text
    window.click("found 0")
    window.post(pygame.DROPFILE, file=str(tmp_path / "runs/mine/best.safetensors"))
    window.wait(50)
    assert window.scene.seated[0] == str(tmp_path / "runs/mine")
    window.click("start")
    window.until(lambda: window.app.notices)
    assert "never on num_players=3" in window.text.replace("\n", " ")
    window.click("ok")
    assert window.next_turn() and "mine" in window.text


def test_a_match_that_could_not_be_saved_can_be_saved_again(window, home):
    sit(window, "black_janken", ["random"] * 2)
    (home / "replays").rmdir()
    (home / "replays").write_text("in the way")
    while window.until(lambda: window.app.notices or window.scene.on_turn, 400) is True:
        window.click(window.actions()[0])
    window.click("ok")
    assert not window.next_turn()
    (home / "replays").unlink()
    window.click("save")
    assert "review" in window.spots and only_replay().winners


class Faulty:
    def act(self, observation, action_mask, rng):
        raise RuntimeError("out of cheese")


def test_a_policy_that_fails_ends_the_match_with_a_message(window, monkeypatch):
    monkeypatch.setattr(
        window.app.local_process.service._policies, "_load", lambda name, game: Faulty()
    )
    sit(window, fixed={"leader": 1})
    window.wait(100)
    assert "RuntimeError: out of cheese" in window.text
    window.click("ok")
    assert "kyuuri" in window.spots


def test_without_a_sound_device_it_plays_on_in_silence(monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "no such driver")
    window = Window()
    assert not window.app.speaker.works
    sit(window, "black_janken", ["random"] * 2)
    window.play_out()
    assert only_replay().winners
    window.close()


def test_a_table_that_waits_for_the_local_process_says_so(window):
    window.app.push(
        match_scene_for(window.app, "kyuuri-v0", Setup("kyuuri-v0", ["random"] * 3, seed=0))
    )
    window.until(lambda: window.scene.has_begun)
    window.app.local_process._busy_since.value = window.now
    window.wait(1000)
    assert "Working" not in window.text
    window.wait(1000)
    assert "Working" in window.text
    assert not window.layout_faults()


@pytest.mark.slow
def test_precompiling_leaves_the_coach_nothing_to_compile():
    precompiling.compile_game(load_policy, "black_janken")
    view = started("black_janken", num_players=5).view("player_0")
    view = started("black_janken", num_players=5).view(f"player_{view['to_act']}")
    with numba.core.event.install_recorder("numba:compile") as compiled:
        LocalCoach(Policies(load_policy)).analyze(view, [None, "frog", "owl", "dog", "champion"])
    assert not compiled.buffer


@pytest.mark.slow
def test_a_network_from_anyones_loop_takes_a_seat(window, tmp_path):
    import_module(str(ROOT / "examples/gru_model.py"))
    module, path = (
        factory_of("gru")(kyuuri_agents.ModelSpec.of("kyuuri")),
        tmp_path / "a.safetensors",
    )
    kyuuri_agents.save_model(module, path, "kyuuri", model="gru")
    sit(window, policies=[str(path)] * 2, options={"deals": 1})
    window.play_out()
    assert only_replay().players == ["", str(path), str(path)]


@pytest.mark.slow
def test_the_champion_finds_out_a_habit_within_a_few_games_and_a_new_table_forgets(window):
    def rock_first(actions):
        rocks = [f"action {card}" for card, name in enumerate(CARDS) if "rock" in name]
        return next((each for each in actions if " ".join(each.split()[:2]) in rocks), actions[-1])

    def tallies():
        [player, *_] = window.app.local_process.service._table[1]
        return player._policy.tallies

    sit(window, "black_janken", ["elephant"] * 2)
    window.play_out(rock_first)
    first = tallies()
    for _ in range(5):
        if "Elephant 1: “You showed rock in " in window.text:
            break
        window.click("again")
        window.play_out(rock_first)
        assert tallies() is first
    assert "Elephant 1: “You showed rock in " in window.text and not window.layout_faults()
    window.click("leave")
    sit(window, "black_janken", ["elephant"] * 2)
    window.next_turn()
    assert tallies().notice(0) is None


def test_each_game_has_a_ladder_of_its_own(window):
    Profile().use(lambda database: database.execute("INSERT INTO unlocked VALUES ('dog')"))
    assert Profile().open_opponents(black_janken.GAME) == ["frog", "catfish"]
    window.click("black_janken")
    assert "Loves rock" in window.text and "Win a game with the Catfish" in window.text
    assert "dog" not in window.spots
