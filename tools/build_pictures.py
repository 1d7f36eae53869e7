"""Takes the pictures in docs/images, by playing seeded matches: `make pictures`."""

import os
import tempfile
from pathlib import Path

import pygame
from window_support import Window

from kyuuri_env.app.local.messages import Setup
from kyuuri_env.app.window.scenes import match_scene_for
from kyuuri_env.core.contract.registry import get_game

IMAGES = Path(__file__).parents[1] / "docs" / "images"
LARGE, SMALL, GAP = (960, 600), (475, 297), 6


def sit(window, game, policies, **more):
    window.app.push(match_scene_for(window.app, game, Setup(game, policies, **more)))
    window.until(lambda: window.scene.has_begun)


def seats(window):
    window.press("kyuuri", "frog", "catfish", "catfish")


def kyuuri(window):
    sit(
        window,
        "kyuuri",
        get_game("kyuuri").ladder,
        seed=18,
        fixed={"scores": [7, 24, 12, 0, 18, 9, 4]},
    )
    window.key(pygame.K_c)
    for _ in range(2):
        window.next_turn()
        window.click(window.actions()[-1])
    window.next_turn()
    window.wait(300)


def review(window):
    sit(window, "kyuuri", ["dog", "tiger", "owl"], seed=5)
    window.play_out(lambda actions: actions[len(actions) // 2])
    window.press("review")
    window.until(lambda: window.scene.grading and window.scene.grading.review is not None)
    window.wait(100)


def policies(window):
    setup = Setup("kyuuri", ["tiger", "dog", "owl", "elephant"], watching=True, seed=3)
    window.app.push(match_scene_for(window.app, "kyuuri", setup))
    window.until(lambda: getattr(window.scene, "grading", None) and window.scene.grading.review)
    window.key(pygame.K_HOME)
    window.key(pygame.K_b)
    window.type("path", "champion")
    window.press("use", "difference")
    window.wait(100)


def black_janken(window):
    sit(window, "black_janken", ["elephant", "owl", "tiger"], seed=2)
    while window.next_turn():
        view = window.scene.latest
        window.click(window.actions()[0])
        if view["phase"] == "show" and view["turn"] == 0 and any(view["laid"]):
            window.until(lambda: "PON" in window.text)
            window.wait(500)
            return


def karuta(window):
    sit(window, "karuta-v1", ["easy"], seed=4)
    window.press("karuta.usual", "karuta.ready", "karuta.start_now")
    window.hear(900)
    own = [window.card_centre(each["poem"]) for each in window.scene.latest["territories"][0]]
    x, y = min((each for each in own if each[0] > 640), key=lambda each: each[::-1])
    window.drag((x, y), (x + 60, y), ms=40)
    window.wait(135)


def picture(play, home):
    os.environ["KYUURI_HOME"] = f"{home}/{play.__name__}"
    window = Window(LARGE)
    window.app.settings["language"] = "en"
    window.app.settings["learned"] = ["kyuuri", "black_janken"]
    play(window)
    window.mouse(pygame.MOUSEMOTION, (0, 0))
    window.app.draw()
    taken = window.app.canvas.surface.copy()
    window.close()
    return taken


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
        scenes = (seats, kyuuri, black_janken, karuta, review, policies)
        pictures = {each.__name__: picture(each, home) for each in scenes}
    tables = pygame.Surface((LARGE[0] + GAP + SMALL[0], LARGE[1]))
    tables.fill("white")
    tables.blit(pictures["kyuuri"])
    for row, name in enumerate(("black_janken", "karuta")):
        small = pygame.transform.smoothscale(pictures[name], SMALL)
        tables.blit(small, (LARGE[0] + GAP, row * (SMALL[1] + GAP)))
    pygame.image.save(tables, IMAGES / "tables.png")
    for name in ("seats", "karuta", "review", "policies"):
        pygame.image.save(pictures[name], IMAGES / f"{name}.png")
