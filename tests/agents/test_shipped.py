"""A quick check that the shipped policies load and still beat their baselines."""

import hashlib
import itertools

import pytest

import kyuuri_agents
from kyuuri_agents.evaluation.style import measure_styles
from kyuuri_agents.shipped import FOLDER as SHIPPED
from kyuuri_env.core.contract.game import checkpoints_of
from kyuuri_env.core.contract.registry import get_game
from kyuuri_training.recipes import RECIPES
from kyuuri_training.run.migration import upgraded_config
from kyuuri_training.settings import make_config

ANIMALS = ["frog", "catfish", "dog", "tiger", "owl", "elephant"]
FILES = sorted(SHIPPED.glob("*/*.safetensors"))


def test_each_was_trained_by_its_recipe_and_together_they_are_small():
    shipped = {f"{path.parent.name}/{path.stem}": kyuuri_agents.load(path) for path in FILES}
    shipped = {name: policy for name, policy in shipped.items() if "champion-0.1" not in name}
    assert set(shipped) == {name for name in RECIPES if "/_" not in name}
    assert sum(path.stat().st_size for path in FILES) < 25e6
    for name, policy in shipped.items():
        recipe = {**RECIPES[name], "hidden": policy.architecture.hidden, "threads": 1}
        recipe |= {"model": "mlp", "greedy": policy.greedy} if "start_from" in recipe else {}
        recipe |= {"summary": policy.needs_summary}
        config = policy.training["config"]
        version = 3 if "summary" in config else 2 if "muon" in config else 1
        stored = upgraded_config({"format_version": version, **config})
        del stored["aliases"]
        game = stored.pop("game")
        for each in (recipe, stored):  # Only its folder's name has changed.
            each["start_from"] = each.get("start_from", "").replace("karuta-v0/", "karuta/")
        assert make_config(game, stored.pop("options"), stored) == make_config(
            game, recipe.pop("options", {}), recipe
        )
        assert policy.training["steps"] >= stored["steps"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "policy", "against", "at_least"),
    [
        ("kyuuri", "champion", "champion-0.1", 0.25),
        ("kyuuri", "champion", "scripted:dog", 0.48),
        *(
            (game, one, before, 0.25)
            for game in ("kyuuri", "black_janken")
            for before, one in itertools.pairwise(ANIMALS)
        ),
        *(("kyuuri", name, f"scripted:{name}", 0.25) for name in ANIMALS),
    ],
)
def test_the_card_players(game, policy, against, at_least):
    games = 3000 if game == "kyuuri" else 12_000  # Its games are short, and its leads small.
    assert kyuuri_agents.evaluate(game, policy, against, games=games).low > at_least


@pytest.mark.slow
@pytest.mark.parametrize(
    ("against", "games", "at_least"),
    [
        ("champion-0.1", 16_000, 0.28),
        ("scripted:bluffer", 3000, 0.3),
        ("scripted:counter", 4000, 0.28),
        ("scripted:hunter", 4000, 0.28),
        ("strangers", 6000, 0.505),
    ],
)
def test_the_black_janken_champion(against, games, at_least):
    assert kyuuri_agents.evaluate("black_janken", "champion", against, games=games).low > at_least


@pytest.mark.parametrize(
    ("policy", "against"),
    [
        ("normal", "easy"),
        ("hard", "normal"),
        ("easy", "scripted:safe@novice"),
        ("champion", "scripted:attacker"),
    ],
)
def test_the_karuta_players(policy, against):
    assert kyuuri_agents.evaluate("karuta", policy, against, games=120, cards_per_side=8).low > 0.55


@pytest.mark.parametrize(
    ("name", "traits"),
    [
        ("kyuuri", ("entropy", "hoards", "clings", "attacks", "clears")),
        ("black_janken", ("rock", "white", "odds", "pounces", "surprises")),
    ],
)
def test_each_animal_stands_out_in_its_own_trait(name, traits):
    game = get_game(name)
    animals = [kyuuri_agents.load(each, game) for each in ANIMALS]
    styles = measure_styles(game, game.options(), animals, 0)
    for animal, trait in zip(ANIMALS, traits, strict=False):
        assert ANIMALS[max(range(6), key=lambda index: styles[index][trait])] == animal


def test_the_first_champions_never_change():
    frozen = [path for path in FILES if path.stem == "champion-0.1"]
    found = {
        path.parent.name: hashlib.sha256(path.read_bytes()).hexdigest()[:16] for path in frozen
    }
    assert found == {
        "kyuuri": "10d951cd97941cc3",
        "black_janken": "6ca7574112216402",
        "karuta-v0": "20f3ac50ba38fab1",
    }


def test_the_second_champions_never_change():
    expected = {
        "kyuuri": "4461b01cdd26db03",
        "black_janken": "b50b7f054b4eea7b",
        "karuta-v0": "20f3ac50ba38fab1",
        "karuta-v1": "df40fae27aa0807c",
    }
    for game, digest in expected.items():
        path = checkpoints_of(get_game(game))["champion-0.2"]
        assert hashlib.sha256(path.read_bytes()).hexdigest()[:16] == digest
