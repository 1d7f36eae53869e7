import collections
import shutil

import numpy as np
import pytest
from support import FIXTURES, TINY

import kyuuri_agents
import kyuuri_env
import kyuuri_training
from kyuuri_agents import Mixture, evaluate, load

SMALL = {"num_players": 2, "hand_size": 2, "ranks": 3, "suits": 2}


class Marker:
    """Notes the series that it plays, and whatever else it is given."""

    needs_series = True

    def __init__(self, name="marker", **needs):
        self.name, self.series, self.given, self.forgotten = name, set(), set(), set()
        self.episodes = set()
        vars(self).update(needs)

    def act(self, observation, action_mask, rng, series, **given):
        assert all(len(each) == len(series) for each in given.values())
        self.series |= set(series.tolist())
        self.given |= given.keys()
        self.episodes |= set(np.asarray(given.get("episodes", [])).tolist())
        return action_mask.argmax(axis=1)

    def forget(self, episodes):
        self.forgotten |= set(episodes.tolist())


def test_each_seat_draws_a_member_for_each_series_by_the_weights():
    members = Marker(), Marker(), Marker()
    evaluate("kyuuri", "random", Mixture(members, [3, 1, 0]), games=4000, series=2, deals=1)
    often, seldom, never = (len(each.series) for each in members)
    assert (often + seldom, never) == (3 * 2000, 0)
    assert often / 6000 == pytest.approx(0.75, abs=0.03)


def test_an_inner_mixture_draws_on_its_own():
    inner = Marker(), Marker()
    evaluate(
        "kyuuri", "random", Mixture([Mixture(inner), "random"], game="kyuuri"), games=2000, deals=1
    )
    assert [len(each.series) / 6000 for each in inner] == pytest.approx([0.25, 0.25], abs=0.04)


def test_a_member_gets_what_it_needs_and_nothing_else():
    needs = {"needs_views": True, "needs_episodes": True, "needs_information_states": True}
    plain, needy = Marker(), Marker(**needs)
    evaluate("kyuuri", Mixture([plain, needy]), games=40, **SMALL)
    assert (plain.given, needy.given) == (set(), {"views", "episodes", "information_states"})
    assert needy.forgotten == needy.episodes and not plain.forgotten


def test_it_wins_the_weighted_mean_of_its_members():
    members = ["scripted:dog", "random"]
    shares = [evaluate("kyuuri", each, games=4000).win_share for each in members]
    mixed = evaluate("kyuuri", Mixture(members, [1, 3], "kyuuri"), games=4000)
    assert mixed.win_share == pytest.approx(np.dot(shares, [0.25, 0.75]), abs=0.035)


def test_it_can_be_called_without_a_series():
    step = kyuuri_env.batch("kyuuri", 2000, 0).reset()
    seen, members = (step.observation, step.action_mask), ["scripted:dog", "random"]
    dog, uniform = (load(each, "kyuuri").probabilities(*seen) for each in members)
    mixture = Mixture(members, game="kyuuri")
    assert mixture.probabilities(*seen) == pytest.approx((dog + uniform) / 2)
    as_dog = dog[np.arange(2000), mixture.act(*seen, np.random.default_rng(0))].mean()
    assert as_dog == pytest.approx(0.5 + 0.5 * (dog * uniform).sum(axis=1).mean(), abs=0.04)


def test_nash_conv_agrees_with_openspiels_aggregator():
    pyspiel = pytest.importorskip("pyspiel")
    from open_spiel.python.algorithms import exploitability, policy_aggregator

    from kyuuri_env.openspiel import openspiel_policy

    options = {
        "num_players": 2,
        "yellows": 1,
        "whites": 0,
        "blacks": 1,
        "hand_size": 2,
        "max_turns": 2,
    }
    game, weights = pyspiel.load_game("python_black_janken", options), [0.5, 0.3, 0.2]
    names = ["scripted:hunter", "random", "scripted:bluffer"]
    policies = [openspiel_policy(game, each) for each in names]
    aggregator = policy_aggregator.PolicyAggregator(game, epsilon=1e-12)
    theirs = exploitability.nash_conv(
        game, aggregator.aggregate([0, 1], [policies] * 2, [weights] * 2)
    )
    nested = Mixture([names[0], Mixture(names[1:], [3, 2], "black_janken")], game="black_janken")
    for mixture in (Mixture(names, weights, "black_janken"), nested):
        ours = kyuuri_agents.nash_conv("black_janken", mixture, **options)
        assert ours == pytest.approx(theirs, abs=1e-6)
    with pytest.raises(ValueError, match="PolicyAggregator"):
        openspiel_policy(game, nested)


def test_random_traits_have_no_exact_nash_conv():
    with pytest.raises(ValueError, match="no exact NashConv"):
        kyuuri_agents.nash_conv("kyuuri", "crowd", **SMALL)


def test_its_file_moves_with_its_members(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(FIXTURES / "release_0.2/runs/search", "work/runs/ä b")
    members = [load("owl", "kyuuri"), "scripted:dog", "work/runs/ä b+sample", "crowd"]
    mixture = Mixture(members, [2, 1, 1, 1], "kyuuri")
    mixture.save("work/pools/pool.toml")
    before = evaluate("kyuuri", mixture, games=100, num_players=3)
    with pytest.raises(ValueError, match="exists already"):
        mixture.save("work/pools/pool.toml")
    Mixture(["work/pools/pool.toml"]).save("work/outer.toml")
    shutil.move("work", "moved")
    assert evaluate("kyuuri", "moved/pools/pool.toml", games=100, num_players=3) == before
    assert load("moved/outer.toml").members[0].weights.tolist() == [0.4, 0.2, 0.2, 0.2]


def test_format_1_opens():
    mixture = load(FIXTURES / "mixture_1.toml")
    assert mixture.weights.tolist() == [0.5, 0.25, 0.25]
    assert [each.name for each in mixture.members[:2]] == ["scripted:dog", "crowd"]
    assert not mixture.members[2].greedy


def test_a_typed_file_needs_only_its_policies(tmp_path):
    (path := tmp_path / "POOL.TOML").write_bytes(
        b'\xef\xbb\xbf\r\nPolicies = [" Owl", "random",]\r\n'
    )
    assert [each.name for each in load(path, "kyuuri").members] == ["owl", "random"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("policies = [owl]", "put each name in quotes"),
        ('policies = ["pool.toml"]', "holds itself"),
        ('policies = ["os:system"]', "is neither a policy of kyuuri nor a path"),
        ('policies = ["owl"]\nweights = [1, 2]', "weights must be a list of 1"),
        ('policies = ["owl"]\nweights = [nan]', "a weight must be a number"),
        ('policies = ["owl"]\nweights = [0]', "a weight above 0"),
        ('policies = ["owl"]\nweight = [1]', "'weight', and not"),
        ('policies = ["random"]\ngame = "karuta"', "it plays karuta-v1, not kyuuri"),
        ("format_version = 2", "upgrade kyuuri"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, text, cause):
    (tmp_path / "pool.toml").write_text(text)
    with pytest.raises(ValueError, match=f"pool.toml.*{cause}"):
        load(tmp_path / "pool.toml", "kyuuri")


def test_a_member_that_no_name_gives_is_not_saved(tmp_path):
    with pytest.raises(ValueError, match="no name or file gives owl"):
        Mixture([Marker("owl")], game="kyuuri").save(tmp_path / "pool.toml")
    assert not list(tmp_path.iterdir())


def test_members_share_a_body():
    with pytest.raises(ValueError, match="different bodies"):
        evaluate("karuta", Mixture(["easy", "hard"], game="karuta"), games=2)
    assert Mixture(["easy@club", "hard@club"], game="karuta").body == "club"


def test_a_vector_environment_names_the_members():
    pool = Mixture(["scripted:dog", "crowd"], game="kyuuri")
    _, infos = kyuuri_env.vector_env("kyuuri", 200, pool).reset(seed=0)
    names = collections.Counter(name for row in infos["opponents"] for name in row)
    assert names.total() == 600 and 250 < names["scripted:dog"] < 350 and names["casual:thumb"]


@pytest.mark.slow
def test_a_file_serves_every_command(kyuuri, tmp_path):
    Mixture(["scripted:dog", "crowd"], game="kyuuri").save(pool := tmp_path / "pool.toml")
    kyuuri("compare", "kyuuri", pool, "random", "--against", pool, "--games", 40, "--series", 2)
    kyuuri("tournament", "kyuuri", pool, "random", "--games", 40, "--series", 2)
    kyuuri("record", "kyuuri", pool, "--games", 2, "--out", tmp_path / "data.npz")
    kyuuri("evaluate", "kyuuri", pool, "--against", pool, "--games", 4, "--save-replays", tmp_path)
    kyuuri("exploit", "kyuuri", pool, "--steps", 1, "--games", 40, "--series", 2)
    kyuuri_training.train("kyuuri", tmp_path / "run", opponents=[pool], steps=2000, **TINY)
    assert f"league/{pool}" in (tmp_path / "run/metrics.csv").read_text()


def test_a_suffix_chooses_how_a_network_plays():
    assert load("champion", "kyuuri").greedy and not load("champion+sample", "kyuuri").greedy
    assert load("champion+GREEDY+search:4", "black_janken").greedy
    with pytest.raises(ValueError, match="is for a trained network"):
        load("random+greedy", "kyuuri")


def test_a_member_is_not_saved_as_its_namesake(tmp_path):
    impostor = Mixture(["dog"], game="kyuuri", name="crowd")
    with pytest.raises(ValueError, match="no name or file gives crowd"):
        Mixture([impostor, "owl"]).save(tmp_path / "pool.toml")
