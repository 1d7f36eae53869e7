"""A game from outside in the window: its tile, its menu, its plain table and its review."""

import dataclasses
import subprocess
import sys

import numpy as np
import pygame
import pytest
from match_support import forget_other_games, register_kuhn, replay_of
from support import KUHN_FILE, TINY, flags
from window_support import Window

import kyuuri_env
from kyuuri_agents.coach import analyst_of
from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.profile.store import Profile
from kyuuri_env.app.window.presentation import Presentation
from kyuuri_env.app.window.scenes import match_scene_for
from kyuuri_env.app.window.screens.home import Home
from kyuuri_env.core.contract.registry import get_game, register
from kyuuri_env.render import plain
from kyuuri_env.render.kit.characters import Avatar
from kyuuri_env.render.kit.drawing import Drawing, Frame
from kyuuri_env.render.kit.faces import PERSON


class Always:
    def __init__(self, name, action):
        self.name, self._action = name, action

    def act(self, observation, action_mask, rng):
        return np.full(len(observation), self._action)


def sit(window, game_id="kuhn", policies=("random",), **more):
    window.app.push(match_scene_for(window.app, game_id, Setup(game_id, policies, seed=1, **more)))
    window.until(lambda: window.scene.has_begun)
    return window.scene


def ask_for_any_action(scene):
    """Kuhn's rules allow two moves, so the scene is shown a view that allows all."""
    scene.see(scene.latest | {"legal_actions": [*range(len(scene.game.actions))]}, 0, True)


@pytest.mark.parametrize("language", ["en", "ja"])
def test_from_the_tile_to_the_review(language):
    register_kuhn(baselines=[Always("scripted:caller", 1)])
    window = Window()
    window.app.settings["language"] = language

    def press(*names):
        for name in names:
            window.press(name)
            assert not window.layout_faults(), name

    assert "Kuhn" in window.text and not window.layout_faults()
    press("kuhn", "common.rules")
    assert "Passing after a bet folds" in window.text.replace("\n", " ")
    press("close")
    assert {"random", "scripted:caller"} <= set(window.spots) and "start" not in window.spots
    press("scripted:caller", "start")
    window.next_turn()
    assert "You have put in 1, and your rival 1." in window.text
    assert window.actions() == ["action 0", "action 1"] and "common.coach" not in window.spots
    window.key(pygame.K_2)
    assert not window.next_turn()
    press("review")
    assert "✓ bet" in window.text
    window.key(pygame.K_END)
    assert "You have put in 2, and your rival 2." in window.text
    press("common.back", "leave", "common.back", "analysis.title", "match 0")
    window.close()


PRESSING_ENTER = """
import sys, pygame
from kyuuri_env.app.window.app import App
from kyuuri_scripts.main import main

def pump_and_press(app, pump=App.pump):
    pump(app)
    if app.scenes:
        done = app.scene.dialog or getattr(app.scene, "_is_ready", False)
        key = pygame.Event(pygame.KEYDOWN, key=pygame.K_RETURN, mod=0)
        pygame.event.post(pygame.Event(pygame.QUIT) if done else key)

App.pump = pump_and_press
main(sys.argv[1:])
"""


@pytest.mark.slow
def test_the_commands_bring_an_imported_game_to_the_windows_second_process(home):
    def run(*arguments):
        command = [sys.executable, "-c", PRESSING_ENTER, *arguments, "--import", KUHN_FILE]
        subprocess.run(command, check=True, timeout=240)

    run("play", "kuhn", "--against", "random", "--seed", "5")
    [path] = (home / "replays").iterdir()
    assert '{"type":"deal","seed":5}' in path.read_text()
    run("replay", path)


@pytest.mark.slow
def test_a_recurrent_model_reaches_the_windows_second_process(home, tmp_path):
    imports = ("--import", KUHN_FILE, "--import", KUHN_FILE.with_name("gru_model.py"))
    train = ("train", "kuhn", "--model", "gru", "--steps", "1", *flags(TINY), "--out", tmp_path)
    for program, arguments in [
        (("-m", "kyuuri_scripts"), train),
        (("-c", PRESSING_ENTER), ("play", "kuhn", "--against", tmp_path)),
    ]:
        subprocess.run([sys.executable, *program, *arguments, *imports], check=True, timeout=240)
    [path] = (home / "replays").iterdir()
    assert '"type":"action","seat":1' in path.read_text()


def test_an_opponent_can_be_watched_at_a_game_for_two(window):
    register_kuhn()
    window.app.replace(Home(window.app))
    window.press("kuhn", "random", "watch")
    window.until(lambda: "A: Random" in window.text)
    assert "50%" in window.text and not window.layout_faults()
    window.until(lambda: "review.another" in window.spots, 400)
    assert "Random 2" in window.text


def test_each_move_of_the_others_is_shown_for_a_while_but_not_named(window):
    register_kuhn(baselines=[Always("raiser", 1)])
    scene = sit(window, policies=["raiser"])
    window.press("action 0")
    window.until(lambda: "raiser moved" in window.text)
    window.wait(plain.RIVALS_MOVE_MS - 100)
    assert "your rival 2" in window.text and "bet" not in window.text and not scene.on_turn
    window.wait(200)
    assert scene.on_turn


def test_every_one_of_many_moves_can_be_reached_by_keyboard(window):
    register_kuhn(actions=[f"raise to {chips}" for chips in range(130)])
    scene, offered, sent = sit(window), [], []
    ask_for_any_action(scene)
    for _ in range(130):
        offered += window.actions()
        assert not window.layout_faults()
        if "moves +1" not in window.spots:
            break
        window.key(pygame.K_PAGEDOWN)
    assert offered == [f"action {each}" for each in range(130)]
    scene.move, second = sent.append, window.actions()[1]
    for key in (pygame.K_RIGHT, pygame.K_RIGHT, pygame.K_RETURN):
        window.key(key)
    assert [f"action {each['action']}" for each in sent] == [second]


def test_a_review_turns_to_the_page_of_the_move_that_was_made():
    register_kuhn(actions=[f"raise to {chips}" for chips in range(130)])
    env = kyuuri_env.env("kuhn")
    env.reset(seed=0)
    view = env.view("player_0") | {"legal_actions": [*range(130)]}
    frame = Frame(view, [Avatar("", PERSON)] * 2, notable=117)
    assert 117 in [each.action for each in plain.choices(frame, None)]


def test_all_of_a_long_text_can_be_read(window):
    lines = [f"Line {number} " + "goes on " * (number % 30) for number in range(60)]
    lines += ["x" * 300, "| . " * 60]
    register_kuhn(text=lambda view: "\n".join(lines))
    sit(window)
    read = ""
    for _ in lines:
        assert not window.layout_faults()
        read += "".join(text for text, rect in window.app.canvas.texts if is_in_text(rect))
        if "text +1" not in window.spots:
            break
        window.key(pygame.K_PERIOD)
    assert read.replace(" ", "") == "".join(lines).replace(" ", "")


def is_in_text(rect):
    return plain._TEXT.collidepoint(rect.center)


def test_the_coach_advises_where_there_is_a_champion(window):
    ours = get_game("kyuuri")
    register(dataclasses.replace(ours, name="bare", drawing=None, window=None))
    coach = analyst_of("champion", ours)

    def analyze(view, known):
        return coach.analyze(view | {"game": "kyuuri"}, None)

    window.app.local_process.service._coach.analyze = analyze
    scene = sit(window, "bare", ["random"] * 2)
    window.next_turn()
    window.key(pygame.K_c)
    window.wait(50)
    best = analyze(scene.latest, None).moves[0]
    assert f"★ {best.win_share:.1%}  {best.name}" in window.text
    assert "1. deal: deal 0" in window.text and not window.layout_faults()


def test_the_home_screen_pages_through_the_newest_version_of_each_game():
    names = ["online", "title", "a_rather_long_name", "d", "e"]
    for name in ("kuhn", *names):
        register_kuhn(name=name)
    register_kuhn(version=2), register_kuhn(version=10)
    window, tiles = Window(), []
    for _ in range(3):
        tiles += [name for name in window.spots if "." not in name and " " not in name]
        assert not window.layout_faults()
        window.key(pygame.K_PAGEDOWN)
    assert tiles == ["kyuuri", "black_janken", "karuta-v1", *names, "kuhn-v10"]
    window.close()


def test_a_long_roster_has_pages(window):
    register_kuhn(baselines=[Always(f"rule {number}", 0) for number in range(8)])
    window.app.replace(Home(window.app))
    window.press("kuhn", "page +1", "rule 7")
    assert window.scene.seated == ["rule 7"] and not window.layout_faults()


def test_a_game_may_bring_its_own_drawing_and_presentation(window):
    drawing = Drawing(lambda canvas, frame: canvas.text(f"Card {frame.view['card']}", (99, 99), 20))
    own = Presentation(roster=["only"], cover=lambda canvas, at: canvas.text("Art", at.center, 20))
    register_kuhn(title="Poker", drawing=drawing, window=own, baselines=[Always("only", 0)])
    window.app.replace(Home(window.app))
    assert {"Art", "Poker"} <= set(window.text.splitlines())
    window.press("kuhn", "only")
    assert "random" not in window.spots
    window.press("start")
    window.next_turn()
    assert f"Card {window.scene.latest['card']}" in window.text


def test_the_history_of_a_game_that_is_not_registered_says_what_to_import(window, monkeypatch):
    register_kuhn()
    Profile().record(replay_of("kuhn", ["random", "random"]))
    forget_other_games(monkeypatch)
    window.press("analysis.title")
    assert "Kuhn" in window.text and not window.layout_faults()
    window.press("match 0")
    assert "--import MODULE" in window.app.notices[0]


def test_a_rendering_shows_only_the_view_of_the_seat_to_act():
    register_kuhn()
    env = kyuuri_env.env("kuhn", render_mode="rgb_array")
    env.reset(seed=0)
    first = env.render()
    env.step(1)
    frame = env.render()
    assert frame.shape == (600, 960, 3) and (frame != first).any()
    for seed in range(4):
        assert np.array_equal(frame, env.resample("player_1", seed=seed).render())
    env.render_mode = "human"
    env.close()
    env.render()
    shown = pygame.surfarray.array3d(pygame.display.get_surface())
    assert np.array_equal(shown.swapaxes(0, 1), frame)
    env.close()
