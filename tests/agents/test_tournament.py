import json
import shutil

import numpy as np
import pytest
from support import FIXTURES

import kyuuri_agents
from kyuuri_agents.evaluation.tournament import _rate, tournament


@pytest.mark.parametrize("players", [2, 4])
def test_ratings_recover_the_strengths_behind_the_shares(players):
    strengths = 10 ** (np.array([200, 0, -50, -150]) / 400)
    shares = strengths[:, None] / (strengths[:, None] + (players - 1) * strengths)
    assert _rate(np.repeat(shares[:, :, None], 5000, axis=2), players) == pytest.approx(
        [200, 0, -50, -150], abs=1
    )


def test_it_ranks_the_animals_and_agrees_with_evaluate():
    result = tournament(
        "kyuuri", ["random", "scripted:elephant", "scripted:dog"], games=1000, seed=3
    )
    best, middle, worst = result.ratings
    assert [each.policy for each in result.ratings] == [
        "scripted:elephant",
        "scripted:dog",
        "random",
    ]
    assert best.high > best.rating > best.low > middle.high > middle.low > worst.high
    alone = kyuuri_agents.evaluate(
        "kyuuri", "scripted:elephant", "scripted:dog", games=1000, seed=3
    )
    [paired] = [
        each
        for each in result.results
        if (each.policy, each.against) == (best.policy, middle.policy)
    ]
    assert (paired.win_share, paired.low) == pytest.approx((alone.win_share, alone.low))
    assert (worst.style["entropy"], middle.style["entropy"]) == pytest.approx((1, 0))
    assert (middle.style["hoards"], middle.style["attacks"]) == (0, 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "other"), [("black_janken", "search:4"), ("karuta", "scripted:safe@expert")]
)
def test_every_game_has_a_tournament(kyuuri, game, other):
    printed = json.loads(kyuuri("tournament", game, "random", other, "--games", 8, "--json").stdout)
    assert {each["policy"] for each in printed["ratings"]} == {"random", other}
    assert len(printed["results"]) == 2


def test_the_report_stands_alone_and_names_stay_text(kyuuri, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "<b>$梟_$[red]&"
    shutil.copy(FIXTURES / "run_v1/best.safetensors", name)
    printed = kyuuri("tournament", "kyuuri", name, "random", "--games", 40, "--report", "out")
    assert name in printed.stdout
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "<b>" not in page
    assert page.count("&lt;b&gt;$梟_$[red]&amp;") >= 4
    assert "<svg" in page
    assert not any(outside in page for outside in ("<script", "<link", "<img", 'href="http'))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("kyuuri random", "a list of 2 to 64"),
        ("kyuuri random random", "random is entered twice"),
        ("karuta random scripted:safe --option solo=true", "with opponents"),
    ],
)
def test_mistakes(kyuuri, arguments, message):
    assert message in kyuuri("tournament", *arguments.split(), status=2).stderr
