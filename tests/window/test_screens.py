"""Every screen in both languages, the words and the fonts, render modes, and the commands."""

import ast
import os
import string
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pygame
import pytest
from match_support import replay_of
from support import ROOT
from window_support import Window

import kyuuri_env
from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.profile.store import Profile
from kyuuri_env.app.window.app import App
from kyuuri_env.app.window.karuta.tutorial import LESSONS, Tutorial
from kyuuri_env.app.window.scenes import match_scene_for
from kyuuri_env.app.window.settings import Settings
from kyuuri_env.games import karuta
from kyuuri_env.games.karuta.poems import POEMS
from kyuuri_env.render import words
from kyuuri_env.render.kit import fonts


def tour(window):
    """Stops on every screen."""

    def visit(*names):
        for name in names:
            window.until(lambda name=name: name in window.spots)
            window.click(name)
            window.wait(50)
            yield name

    def back(times=1):
        for _ in range(times):
            window.key(pygame.K_ESCAPE)

    yield "home"
    yield from visit("common.settings", "close", "online.title", "common.back")
    for game in ("kyuuri", "black_janken"):
        yield from visit(game, "common.rules", "close", "checkpoint", "cancel")
        for name in [each for each in window.spots if each in ("frog", "catfish", "search")] * 3:
            yield from visit(name)
        back()
    for game, others in (("kyuuri", 2), ("kyuuri", 6), ("black_janken", 2), ("black_janken", 4)):
        window.app.push(
            match_scene_for(window.app, game, Setup(game, ["champion"] * others, seed=2))
        )
        yield "waiting"
        window.wait(50)
        window.key(pygame.K_c)
        for _ in range(60):
            window.wait(700, 350)
            yield game
            if actions := window.actions():
                window.click(actions[0])
        window.play_out()
        yield from visit("review", "review.hands")
        window.until(lambda: window.scene.grading.review is not None)
        window.key(pygame.K_HOME)
        for _ in range(8):
            yield from visit("later")
        yield from visit("thoughts", "compare", "cancel", "later", "earlier", "grades")
        yield from visit("earlier", "review.retry")
        yield from visit(window.actions()[0], "done", "common.back", "leave")
    yield from visit("puzzle.title")
    yield from visit(window.until(window.actions)[0], "common.back")
    yield from visit("karuta-v1", "common.rules", "close", "flash", "check", "knew", "common.back")
    yield from visit("branching", "listen", "next", "common.back")
    for romaji in (True, False):
        window.app.settings["romaji"] = romaji
        yield from visit("browser", "page +1", "page +1", "poem 31", "common.back")
        yield from visit("flash", "check", "common.back", "run", "start", "choice 0", "common.back")
    yield from visit("own reader", "cancel", *["deck +"] * 11)
    window.app.settings["cards_per_side"] = 1
    yield from visit("layout", "karuta.usual", "karuta.ready", "karuta.start_now", "leave")
    yield from visit("single", "karuta.usual", "karuta.ready", "karuta.start_now", "leave")
    window.app.settings["cards_per_side"] = 4  # So that the first poem cannot end the match.
    yield from visit("own level", "karuta.usual", "karuta.ready", "karuta.start_now")
    window.until(lambda: window.scene.latest["verdict"], 200)
    yield from visit("karuta.pause", "common.resign", "resign", "leave")
    for number in range(len(LESSONS)):
        window.app.push(Tutorial(window.app, karuta.GAME, number))
        window.stage("memorize")
        yield from visit("listen")
        window.until(lambda: window.scene.verdict, 500)
        yield "lesson"
        back()
    window.app.settings["cards_per_side"] = 25
    yield from visit("hard", "karuta.usual", "karuta.ready", "karuta.start_now")
    window.until(lambda: window.scene.latest["verdict"], 200)
    yield from visit("karuta.pause", "common.resign", "resign", "leave", "analysis")
    yield from visit("tab history", "tab trend", "tab where", "tab cards", "page +1")
    # Tabs, or a stepper if other tests have registered more games.
    yield from visit(next(each for each in window.spots if each.startswith("game ")), "tab trend")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "size"),
    [("en", (1280, 800)), ("ja", (1280, 800)), ("en", (640, 480)), ("ja", (700, 400))],
)
def test_no_text_overlaps_or_is_cut_off(language, size):
    Profile().record(replay_of("karuta", ["normal", "easy"], cards_per_side=8))
    window = Window(size)
    window.app.settings["language"] = language
    for screen in tour(window):
        assert not window.layout_faults(), screen
    window.close()


def test_the_window_is_drawn_at_its_own_resolution(window):
    window.app.window.size = (2560, 1400)
    window.click("black_janken")
    assert window.app.canvas.scale == 1.75 and "Choose your opponents" in window.text


def test_on_a_dense_display_the_mouse_is_told_in_points(window):
    real = window.app.window
    window.app.window = SimpleNamespace(get_surface=real.get_surface, size=(640, 400))
    x, y = window.spots["black_janken"].rect.center
    window.click((x / 2, y / 2))
    window.app.window = real
    assert window.scene.game.name == "black_janken"


def test_every_text_that_is_named_is_there_in_both_languages():
    paths = [path for part in ("app", "render") for path in ROOT.glob(f"kyuuri_env/{part}/**/*.py")]
    trees = [ast.parse(path.read_text(encoding="utf-8")) for path in paths]
    constants = {n.value for tree in trees for n in ast.walk(tree) if isinstance(n, ast.Constant)}
    sections = {key.partition(".")[0] for key in words.catalogue()}
    named = {
        each for each in constants if isinstance(each, str) and each.partition(".")[0] in sections
    }
    for key in (each for each in named if "." in each and each[-1] not in "._"):
        assert key in words.catalogue() or key.endswith((".py", ".toml", ".html")), key
    for key, texts in words.catalogue().items():
        english, japanese = (
            {each[1] for each in string.Formatter().parse(text)} - {None} for text in texts
        )
        assert english == japanese, key


def test_the_fonts_have_every_character():
    poems = "".join(each.poet + each.upper + each.lower + each.card for each in POEMS.values())
    said = "".join(text for texts in words.catalogue().values() for text in texts)
    characters = "".join(set(poems + said) - {"\n"})
    for serif in (False, True):
        face = fonts.font(20, serif)
        missing = pygame.image.tobytes(face.render("\u0e01", True, "black"), "RGBA")
        drawn = {
            each: pygame.image.tobytes(face.render(each, True, "black"), "RGBA")
            for each in characters
        }
        assert not [each for each in characters if drawn[each] == missing]


@pytest.mark.parametrize(
    ("locale", "title"), [("ja_JP.UTF-8", "さあ、一勝負"), ("de_DE", "Pull up a cushion")]
)
def test_the_language_follows_the_locale_until_it_is_switched(monkeypatch, locale, title):
    monkeypatch.delenv("LANGUAGE")
    monkeypatch.setenv("LC_ALL", locale)
    window = Window()
    assert title in window.text
    window.key(pygame.K_F2)
    window.close()
    window = Window()
    assert title not in window.text
    window.close()


def test_stored_settings_that_make_no_sense_read_as_the_defaults():
    stored = {
        "speed": "warp",
        "volume": True,
        "layout": {"87": 99},
        "name": 3,
        "cards_per_side": 25,
    }
    settings = Settings(stored, print)
    assert [settings[name] for name in stored] == ["mid", 80, {}, "", 25]


def test_a_damaged_profile_is_explained(home):
    home.mkdir()
    (home / "profile.sqlite3").write_text("junk" * 99)
    window = Window()
    window.pump()
    assert "Your profile was damaged" in window.text and not window.layout_faults()
    window.close()


@pytest.mark.parametrize("game", kyuuri_env.GAMES)
def test_a_rendering_shows_only_the_view_of_the_seat_to_act(game):
    env = kyuuri_env.env(game, render_mode="rgb_array")
    env.reset(seed=0)
    first, rng = env.render(), np.random.default_rng(0)
    for _ in range(61 if game == "karuta" else 5):
        env.step(rng.choice(env.view(env.agent_selection)["legal_actions"]))
    frame = env.render()
    assert frame.shape == (600, 960, 3) and frame.dtype == np.uint8 and (frame != first).any()
    assert np.array_equal(frame, env.resample(env.agent_selection, seed=5).render())
    env.render_mode = "human"
    env.close()
    env.render()
    assert np.array_equal(
        pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1), frame
    )
    env.close()


def without_a_display(*arguments):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "XDG_RUNTIME_DIR")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, *arguments]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=240)
    return done.returncode, done.stdout, done.stderr


@pytest.mark.slow
def test_with_no_display_it_says_so_in_one_line():
    said = (
        "Error: there is no display to open a window on; `kyuuri play GAME --terminal` needs none\n"
    )
    assert without_a_display("-m", "kyuuri_scripts", "play") == (2, "", said)


@pytest.mark.slow
def test_with_no_display_a_human_rendering_warns_once():
    code = "import kyuuri_env as k; e = k.env('kyuuri', render_mode='human'); e.reset(); e.render()"
    status, _, said = without_a_display("-c", code)
    assert status == 0 and said.count("no display to open a window on") == 1


@pytest.fixture
def quit_once(monkeypatch):
    """Closes the real window, with its real second process, once `condition(scene)` holds."""

    def arm(condition):
        pump, seen = App.pump, []

        def pump_and_look(app):
            pump(app)
            if app.scenes and condition(app.scene):
                seen.append(app.scene)
                pygame.event.post(pygame.Event(pygame.QUIT))

        monkeypatch.setattr(App, "pump", pump_and_look)
        return seen

    return arm


@pytest.mark.slow
def test_against_goes_straight_to_the_table_and_ignores_the_locks(kyuuri, quit_once):
    seen = quit_once(lambda scene: scene.has_begun)
    kyuuri(
        "play",
        "kyuuri",
        "--against",
        f"{ROOT}/tests/fixtures/run_v1,owl,owl",
        "--option",
        "follow=previous",
    )
    assert [each.name for each in seen[0].avatars] == ["You", "run_v1", "Owl 1", "Owl 2"]
    assert seen[0].latest["options"]["follow"] == "previous"


@pytest.mark.slow
def test_the_replay_command(kyuuri, quit_once):
    seen = quit_once(lambda scene: scene._is_ready)
    kyuuri("replay", ROOT / "tests/fixtures/replays_v1/black_janken.json")
    assert seen[0].playback.steps[-1][0]["winners"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("chess", "must be one of"),
        ("--against owl", "name a GAME"),
        ("kyuuri --against owl,owl --players 5", "a table of 5 needs a lineup of 4 opponents"),
        ("black_janken --against random,random,random,random,random", "from 2 to 5"),
        ("karuta --option cards_per_side=99", "cards_per_side"),
        ("kyuuri --against owl,wol", "no policy 'wol'"),
    ],
)
def test_mistakes_on_the_command_line(kyuuri, arguments, message):
    assert message in kyuuri("play", *arguments.split(), status=2).stderr
