"""An author's mistake gets a message that points to it."""

import dataclasses
import re

import pytest

import kyuuri_env
from kyuuri_env import authoring

MOVE = "    state.moves += 1\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("state.moves += [1, 2][action]", "cannot create an array, a list"),
        ("seen = state.cards.copy()", "cannot create an array, a list"),
        ("state.cards[:] = range(3)", "Loop over the elements"),
        ("state.moves += state.cards[[0, 1]][0]", "Loop over the elements"),
        ("state.pot += 1", "no field `pot`"),
        ("state.moves += len(open(ABOUT).read())", "cannot use `open`"),
        ("describe(state, 0)", "Mark `describe` with @jitable"),
        ("settle(state, 0)", "arguments do not fit"),
        ("state.moves += CARDS", "iadd"),
        ("import math", "IMPORT_NAME"),
    ],
)
def test_a_rule_that_cannot_be_compiled_is_shown_with_its_line(line, reason, edited_kuhn):
    env = kyuuri_env.env(edited_kuhn((MOVE, f"{MOVE}    {line}\n")))
    env.reset()
    with pytest.raises(ValueError, match=reason) as refusal:
        env.step(0)
    place, source, _ = str(refusal.value).splitlines()
    assert re.fullmatch(r'Numba cannot compile `apply` \(".*edited_\d+.py", line 45\):', place)
    assert source.strip() == line


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (
            ("@jitable\ndef legal", "def legal"),
            r"`legal` \(.*line 34\) must be marked with @jitable",
        ),
        (("def legal(state, seat, mask)", "def legal(state, mask)"), r"take \(state, seat, mask\)"),
        (("    secrets=SECRETS,\n", ""), "must be given together"),
        (("secrets, resample)", "secrets)"), "needs the rule `resample`"),
        (('("pass", "bet")', '("pass", "pass")'), "a different name for each action"),
        (('("moves", "i1")', '("round", "i1")'), "attribute 'round'; give the field another name"),
        (('("moves", "i1")', '("seed", "i1")'), "already has a field 'seed'"),
        (('("bets", "i1", 2)', '("bets", "?", 2)'), "for an array of flags, use 'i1'"),
        (("    ]\n)", "    ],\n    seats=4,\n)"), r"PLAYERS = range\(2, 5\)"),
    ],
)
def test_a_faulty_declaration_is_refused(edit, message, edited_kuhn):
    with pytest.raises(ValueError, match=message):
        edited_kuhn(edit)


def test_options_that_are_no_dataclass_are_refused(kuhn):
    class Plain(authoring.Options):
        ante: int = authoring.option(1, "Chips")

    with pytest.raises(ValueError, match=r"Plain needs the decorator @dataclass\(frozen=True\)"):
        kyuuri_env.register(dataclasses.replace(kuhn, name="plain", options=Plain))


@pytest.mark.parametrize("name", ["", "two words", "../up", "9lives", "x" * 65])
def test_a_name_must_be_safe_in_paths_and_ids(name, kuhn):
    with pytest.raises(ValueError, match="a game's name is"):
        kyuuri_env.register(dataclasses.replace(kuhn, name=name))
