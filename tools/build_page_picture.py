"""Takes docs/images/page.png in Chromium, at a phone's size: `make pictures`."""

import io
import os
import tempfile
from pathlib import Path

import pygame
from online_support import ServerProcess
from page_support import PHONE, Person, chromium, own_table

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "page.png"
GAP = 8


def screenshot(person):
    person.page.wait_for_timeout(400)
    return pygame.image.load(io.BytesIO(person.page.screenshot()))


def screenshots(browser, home):
    with ServerProcess(f"{home}/server.db", "--offer", "mine=champion-0.1") as server:
        person = Person(browser, server.page)
        person.name("Hana")
        person.pick("frog")
        yield screenshot(person)
    with own_table("kyuuri", "--against", "frog,tiger,elephant", "--seed", 5) as link:
        person = Person(browser, link)
        person.play(8, lambda: person.press(person.moves.last))
        person.next_turn()
        yield screenshot(person)
        person.play()
        person.sees("Accuracy")
        last = screenshot(person)
    with own_table("black_janken", "--against", "dog,owl,catfish", "--seed", 2) as link:
        person = Person(browser, link)
        person.play(4)
        person.next_turn()
        yield screenshot(person)
    yield last


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, chromium() as browser:
        os.environ["KYUURI_HOME"] = home
        taken, (width, height) = list(screenshots(browser, home)), PHONE["viewport"].values()
    sheet = pygame.Surface((len(taken) * (width + GAP) - GAP, height))
    sheet.fill("white")
    sheet.blits([(each, (index * (width + GAP), 0)) for index, each in enumerate(taken)])
    pygame.image.save(sheet, PICTURE)
