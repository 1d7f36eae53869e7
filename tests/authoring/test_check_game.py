"""`check_game` passes sound games, and names the cause of each fault that is planted in one."""

import pytest

import kyuuri_env
from kyuuri_env.testing import check_game

SHUFFLE = "    shuffle(state.seed, state.cards, 3)\n"
OWN_CARD = "    out[OWN_CARD + state.cards[seat]] = 1\n"
LEGAL = "    mask[PASS] = mask[BET] = 1\n"
REDRAW = "    state.cards[1 - seat], state.cards[2] = rivals, 3 - own - rivals\n"
STAKES = '"stakes": (1 + state.bets).tolist()'

FAULTS = {
    "a hand leaks into the observation": (
        (OWN_CARD, OWN_CARD + "    out[MOVES + 3] = state.cards[1 - seat] / 2\n"),
        "`observe` leaks hidden information.*the feature `moves`.*redraws `cards`",
    ),
    "a hand leaks into the mask": (
        (LEGAL, "    mask[PASS] = 1\n    mask[BET] = state.cards[1 - seat] > 0\n"),
        "`legal` leaks hidden information",
    ),
    "a hand leaks into the view": (
        (STAKES, STAKES + ', "spare": int(state.cards[2])'),
        "`describe` leaks hidden information.*`spare`",
    ),
    "an empty mask": (
        (LEGAL, "    mask[PASS] = mask[BET] = state.moves < 2\n"),
        r"(?s)the mask is empty: `legal` gives seat 0 no action.*after the actions \[0, 1\]",
    ),
    "an index out of range": (
        ("out[MOVES + state.moves]", "out[MOVES + state.moves + 1]"),
        r"(?s)an index is out of range in `observe` .*line 77.*state.moves \+ 1",
    ),
    "a seat out of range": (("state.to_act = rival", "state.to_act += 1"), "state.to_act is 2"),
    "shares that are not zero-sum": (
        ("state.shares[1 - winner] = (2 - chips) / 4", "pass"),
        "rewards are not zero-sum",
    ),
    "rewards that are not zero-sum": (
        ("pay_progress(state, winner, chips)", "state.earned[winner] += chips"),
        "rewards .* are not zero-sum",
    ),
    "a share below zero": (("(2 - chips) / 4", "-chips / 4"), "each must lie between 0 and 1"),
    "an ignored seed": ((SHUFFLE, SHUFFLE.replace("state.seed", "7")), "the seed is ignored"),
    "chance from elsewhere": (
        (SHUFFLE, SHUFFLE.replace("state.seed", "np.random.randint(1000)")),
        "the same seed gives different games",
    ),
    "a resample that changes what the seat sees": (
        (REDRAW, SHUFFLE),
        "`resample` changes what seat . sees: the observation's `own_card` and the view's `card`",
    ),
    "a resample that draws nothing": ((REDRAW, "    pass\n"), "`resample` never changes"),
    "a feature out of bounds": (
        ("out[BETS] = state.bets[seat]", "out[BETS] = 2 * state.bets[seat]"),
        "`observe` writes 2 into `bets`",
    ),
    "an information state that leaves out the card": (
        ('[view["card"], *view["betting"]]', 'view["betting"]'),
        "`information_state` gives .* in two positions whose observations or masks differ",
    ),
    "chance with the wrong probabilities": (
        ("pack = [1, 1, 1]", "pack = [1, 1, 9]"),
        "`chance` gives the outcome . the probability 0.*, but the rules drew it",
    ),
    "chance that deals to the wrong seats": (
        ("= first, second, 3", "= second, first, 3"),
        "with `is_chance` and `chance` those lead to another position",
    ),
    "chance at the wrong time": (
        ("return state.moves == 0", "return state.moves < 2"),
        "`history` gives the steps",
    ),
    "a limit that is too low": (("steps=5", "steps=4"), "`limits` gives steps=4, and here it is 5"),
    "a public move that is not observed": (
        ("    out[BETS + 1] = state.bets[1 - seat]\n", ""),
        "`observe` leaves out something public.*`betting`",
    ),
    "a view that is not plain": (
        (STAKES, '"stakes": list(1 + state.bets)'),
        "the view's 'stakes' .* does not survive JSON",
    ),
    "a rule that does not compile": (
        (LEGAL, "    mask[:] = np.ones(2)\n"),
        "Numba cannot compile `legal`",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_named(fault, edited_kuhn):
    edit, cause = FAULTS[fault]
    with pytest.raises(AssertionError, match=cause):
        check_game(edited_kuhn(edit), decisions=200)


@pytest.mark.slow
def test_a_feature_that_is_never_written_is_warned_of(edited_kuhn):
    unused = 'POT = OBSERVATION.add("pot", 1, "The pot")\nSECRETS = '
    with pytest.warns(UserWarning, match="the feature `pot` was 0 in all"):
        check_game(edited_kuhn(("SECRETS = ", unused)), decisions=100)


@pytest.mark.slow
def test_events_that_are_lost_between_two_decisions_are_named(edited_kuhn):
    move = "    state.moves += 1\n"
    chatty = f"{move}    for _ in range(17):\n        authoring.log(state, (0, 0))\n"
    with pytest.raises(AssertionError, match="seat 1 has missed events"):
        check_game(edited_kuhn((move, chatty)), decisions=100)


@pytest.mark.slow
@pytest.mark.parametrize("game", kyuuri_env.GAMES)
def test_our_games_pass(game):
    check_game(game, decisions=300, **({"cards_per_side": 2} if game == "karuta" else {}))


@pytest.mark.slow
def test_the_example_passes(kuhn):
    check_game(kuhn.name)


@pytest.mark.slow
def test_it_needs_no_test_runner_and_works_without_assert_statements(python, tmp_path):
    source = tmp_path / "my_game.py"
    source.write_text(source.read_text().replace(LEGAL, "    pass\n"))
    program = (
        "import sys, my_game; from kyuuri_env.testing import check_game;"
        "print('pytest' in sys.modules); check_game('kuhn')"
    )
    done = python("-O", "-c", program, status=1)
    assert done.stdout == "False\n"
    assert "AssertionError: kuhn: the mask is empty" in done.stderr
