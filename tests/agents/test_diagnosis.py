import html
import re

import numpy as np
import pytest

from kyuuri_agents import diagnose, load


class Flawed:
    """The champion, except that it throws its lowest card in one trick. It acts from views."""

    needs_views = True

    def __init__(self, trick):
        self._champion, self._trick = load("champion", "kyuuri"), trick

    def act(self, observation, action_mask, rng, views):
        is_flawed = [view["trick"] == self._trick for view in views]
        sound = self._champion.act(observation, action_mask, rng)
        return np.where(is_flawed, action_mask.argmax(axis=1), sound)


@pytest.mark.slow
@pytest.mark.parametrize("trick", [0, 3])
def test_it_finds_the_trick_with_the_flaw(trick):
    result = diagnose("kyuuri", Flawed(trick), by=lambda view: view["trick"], games=24)
    worst, *others = result
    assert worst["group"] == trick and worst["low"] > max(each["high"] for each in others)
    assert sum(row["cost"] for row in result) == pytest.approx(result.total["cost"])
    assert len(result.examples) == 5
    for each in result.examples:
        assert each["view"]["trick"] == trick and each["move"] != each["better"]


@pytest.mark.slow
def test_the_groups_are_the_games_phases_and_threads_change_nothing():
    one, other = (diagnose("black_janken", "random", games=44, threads=n) for n in (1, 2))
    assert one == other and one.total["low"] > 0
    assert {row["group"] for row in one} == {
        "naming",
        "attacking",
        "defending",
        "pushing or laying",
    }


@pytest.mark.parametrize(
    ("game", "by", "cause"),
    [
        ("karuta", None, "cannot be diagnosed"),
        ("kyuuri", "trick", "by must be a function"),
        ("kyuuri", lambda view: view["hand"], "by must give a number, a word or a tuple"),
    ],
)
def test_refusals(game, by, cause):
    with pytest.raises(ValueError, match=cause):
        diagnose(game, "random", by=by, games=4)


@pytest.mark.slow
def test_the_report_card(kyuuri, tmp_path):
    command = "evaluate", "kyuuri", "scripted:frog", "--games", 8, "--report", tmp_path
    printed = kyuuri(*command).stdout
    page = (tmp_path / "report.html").read_text("utf-8")
    names = [html.unescape(each) for each in re.findall("<th scope=row>(.*?)</th>", page)]
    assert {"scripted:owl", "owl", "champion", "crowd", "strangers"} <= set(names)
    assert "elephant" not in names and "strangers" in printed
    assert page.count("<small>champion ") == 5 * (len(names) - 2)
    assert page.count("<img") == 5 and "Over a series" in page and "hoards" in page
    assert "--overwrite" in kyuuri(*command, status=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "options"), [("kuhn", []), ("karuta", ["--option", "cards_per_side=2"])]
)
def test_a_game_without_search_gets_the_rest_of_the_card(kyuuri, kuhn, tmp_path, game, options):
    kyuuri("evaluate", game, "random", "--games", 2, "--series", 2, "--report", tmp_path, *options)
    assert "Search cannot price" in (tmp_path / "report.html").read_text("utf-8")
