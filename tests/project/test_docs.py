"""The docs' tables come from the code, and their examples run."""

import ast
import dataclasses
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import KUHN_FILE, ROOT, assert_recorded

from kyuuri_env.core.contract.game import habits_of
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.games import GAMES
from kyuuri_env.games.karuta import traits
from kyuuri_env.match.karuta.reading import VOICES
from kyuuri_scripts.serve import serve
from kyuuri_training.config import LISTED
from kyuuri_training.settings import SETTINGS

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs" / "add_a_game.md"
BLOCK = re.compile(r"(<!-- generated: (\w+) ?([\w-]*) -->\n).*?(<!-- end -->)", re.DOTALL)


def layout_rows(layout):
    yield "Index", "Name", "Meaning"
    for each in layout.features:
        last = f"–{each.start + each.size - 1}" if each.size > 1 else ""
        yield f"{each.start}{last}", f"`{each.name}`", each.meaning


def option_rows(game):
    yield "Option", "Default", "Meaning"
    for each in dataclasses.fields(game.options):
        yield f"`{each.name}`", f"`{each.default!r}`", each.metadata["meaning"]


def event_rows(game):
    yield "`type`", "Other keys", "Meaning"
    for kind, values in game.events.kinds.items():
        yield f"`{kind}`", ", ".join(f"`{key}`" for key in values), game.events.meanings[kind]


def setting_rows():
    def typed(value):
        return ",".join(map(str, value)) if isinstance(value, tuple) else str(value).lower()

    yield "Flag", "Default", "Meaning"
    for name, each in SETTINGS.items():
        special = [
            f"{game}: {typed(preset[name])}" for game, preset in LISTED.items() if name in preset
        ]
        default = "; ".join(filter(None, [typed(each.default), *special]))
        yield f"`--{name.replace('_', '-')}`", default, each.metadata["meaning"]


def habit_rows():
    yield "Game", "Habit", "Meaning"
    for game in GAMES:
        for name, habit in habits_of(get_game(game)).items():
            yield game, f"`{name}`", habit.meaning


def body_rows():
    yield "Trait", *traits.PRESETS, "Meaning"
    for each in dataclasses.fields(traits.Traits):
        values = (f"{getattr(body, each.name):g}" for body in traits.PRESETS.values())
        yield f"`{each.name}`", *values, each.metadata["meaning"]


def reader_rows():
    yield "Reader", "Pitch, Hz", "A mora, ms", "Resonances", "Brightness, dB an octave", "Breath"
    for name, voice in VOICES.items():
        timbre = f"× {voice.throat:.2f}", f"{voice.brightness:+g}", f"{voice.breath:.0%}"
        yield name.title(), f"{voice.pitch_hz}", f"{voice.mora_ms}", *timbre


def server_rows():
    yield "Flag", "Meaning, and [default]"
    for each in serve.params:
        yield f"`{each.opts[0]}`", each.help


def fact_rows(game):
    players, size = game.options.PLAYERS, game.observation.size
    yield "", ""
    yield "Make it", f'`kyuuri_env.env("{game.id}")`'
    yield "Registered as", f"`kyuuri/{game.name}-v{game.version}`"
    yield "Moves", "At the same time" if game.simultaneous else "In turns"
    yield (
        "Agents",
        f"`player_N`: {players[0]} to {players[-1]}, by default {game.options().num_players}",
    )
    yield "Actions", f"`Discrete({len(game.actions)})`, with an `action_mask`"
    yield "Observation", f"`Box(0, 1, ({size},), float32)`"
    yield "State", f"`Box(0, 1, ({game.state_size},), float32)`"


TABLES = {
    "facts": lambda game: fact_rows(get_game(game)),
    "readers": lambda _: reader_rows(),
    "server": lambda _: server_rows(),
    "habits": lambda _: habit_rows(),
    "bodies": lambda _: body_rows(),
    "observation": lambda game: layout_rows(get_game(game).observation),
    "secrets": lambda game: layout_rows(get_game(game).secrets),
    "summary": lambda game: layout_rows(get_game(game).summary.layout),
    "options": lambda game: option_rows(get_game(game)),
    "events": lambda game: event_rows(get_game(game)),
    "settings": lambda _: setting_rows(),
}


def regenerate(block):
    heading, *rows = TABLES[block[2]](block[3])
    lines = [f"| {' | '.join(row)} |\n" for row in (heading, ["---"] * len(heading), *rows)]
    return block[1] + "".join(lines) + block[4]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_generated_tables_are_current(page):
    assert_recorded(page, BLOCK.sub(regenerate, page.read_text(encoding="utf-8")))


@pytest.mark.slow
def test_the_site_builds_with_no_broken_link_or_anchor(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "-d", tmp_path / "site"]
    built = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    assert "Adam" in (tmp_path / "site/source/examples/selfplay_ppo.py.html").read_text("utf-8")
    assert "luck_adjusted" in (tmp_path / "site/api.html").read_text("utf-8")
    assert "--luck-adjusted" in (tmp_path / "site/commands.html").read_text("utf-8")


def test_every_game_documents_its_observation():
    for game in GAMES:
        page = (ROOT / "docs" / f"{game}.md").read_text(encoding="utf-8")
        assert f"<!-- generated: observation {game} -->" in page


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    text = page.read_text(encoding="utf-8")
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / target).exists(), target


def blocks_of(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [each for each in PAGES if blocks_of(each, "python")], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path):
    (tmp_path / "page.py").write_text("\n".join(blocks_of(page, "python")), encoding="utf-8")
    subprocess.run([sys.executable, "page.py"], cwd=tmp_path, check=True)


def test_the_tutorial_builds_the_example():
    example = ast.parse(KUHN_FILE.read_text())
    del example.body[0]  # Its docstring.
    assert ast.dump(ast.parse("\n".join(blocks_of(TUTORIAL, "python")))) == ast.dump(example)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("steps", "at_least"),
    [(300_000, 0.5), pytest.param(3_000_000, 0.52, marks=pytest.mark.statistical)],
)
def test_the_tutorials_commands_train_a_policy_that_beats_random(tmp_path, steps, at_least):
    (tmp_path / "kuhn_poker.py").write_text("\n".join(blocks_of(TUTORIAL, "python")))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    # A budget in steps, so that a busy machine learns as much as an idle one.
    commands = "".join(blocks_of(TUTORIAL, "sh")).replace("--minutes 0.2", f"--steps {steps}")
    check, train, evaluate, tournament, _ = commands.splitlines()
    [by_hand] = blocks_of(TUTORIAL, "pycon")
    (tmp_path / "hand.txt").write_text(by_hand)
    for command in (check, "python -m doctest hand.txt", train, tournament, f"{evaluate} --json"):
        printed = subprocess.check_output(
            command, shell=True, cwd=tmp_path, env={**os.environ, "PATH": path}
        )
    assert json.loads(printed)["results"][0]["win_share"] > at_least
