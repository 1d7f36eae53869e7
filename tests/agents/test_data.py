"""Games as arrays."""

import json
import tracemalloc

import numpy as np
import pytest
from match_support import replay_of
from numpy.testing import assert_array_equal
from support import FIXTURES

import kyuuri_agents
import kyuuri_env
from kyuuri_env.match.replay import read_replay, write_replay
from kyuuri_env.match.turns import perceived

RELEASED = FIXTURES / "release_0.1" / "profile" / "replays"


class Witness:
    """Plays its first legal move, notes what it saw, and then scribbles on that."""

    def __init__(self):
        self.seen = []

    def act(self, observation, action_mask, rng):
        self.seen += [row.tobytes() for row in observation[action_mask.sum(axis=1) > 1]]
        observation[:] = -1
        return action_mask.argmax(axis=1)


@pytest.mark.parametrize("game", ["kyuuri", "black_janken"])
def test_a_row_is_what_its_seat_saw_and_did(game):
    witness = Witness()
    data = kyuuri_agents.record(game, ["champion", witness, "random"], games=300, seed=1)
    own = data["seat"] == 1
    assert sorted(row.tobytes() for row in data["observation"][own]) == sorted(witness.seen)
    assert_array_equal(data["action"][own], data["action_mask"][own].argmax(axis=1))
    assert data["action_mask"].sum(axis=1).min() == 2 and not data["is_person"].any()
    assert_array_equal(np.unique(data["episode"]), np.arange(300))
    assert (np.diff(data["episode"]) >= 0).all()
    shares = np.zeros((300, 3))
    shares[data["episode"], data["seat"]] = data["win_share"]
    assert shares.sum(axis=1) == pytest.approx(1)


def test_the_win_share_is_the_seats_own():
    data = kyuuri_agents.record("kyuuri", ["random", "champion", "random"], games=200)
    assert data["win_share"][data["seat"] == 1].mean() > 0.7


def test_karuta_is_recorded_in_each_policys_body():
    data = kyuuri_agents.record("karuta-v1", ["hard", "easy"], games=2, cards_per_side=2)
    assert_array_equal(data["win_share"], data["seat"] == 0)


def test_the_command_writes_the_same_arrays(kyuuri, tmp_path):
    out = tmp_path / "new" / "owl.npz"
    kyuuri("record", "kyuuri", "owl", "--games", 260, "--players", 3, "--seed", 4, "--out", out)
    wanted = kyuuri_agents.record("kyuuri", "owl", 260, 4, num_players=3)
    with np.load(out) as found:
        assert list(found) == list(wanted)
        for name, array in wanted.items():
            assert_array_equal(found[name], array, strict=True)
    before, other = out.read_bytes(), out.with_name("other.npz")
    assert "exists already" in kyuuri("record", "kyuuri", "owl", "--out", out, status=2).stderr
    assert (
        "games must be"
        in kyuuri(*["record", "kyuuri", "owl", "--games", "0", "--out"], other, status=2).stderr
    )
    assert ".npz" in kyuuri("record", "kyuuri", "owl", "--out", tmp_path / "a.txt", status=2).stderr
    assert out.read_bytes() == before and list(out.parent.iterdir()) == [out]


@pytest.mark.slow
def test_the_commands_memory_does_not_grow(kyuuri, tmp_path):
    def peak(games):
        tracemalloc.start()
        kyuuri(
            "record", "black_janken", "random", "--games", games, "--out", tmp_path / f"{games}.npz"
        )
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(3000) < 1.2 * peak(500)


@pytest.mark.parametrize("name", ["kyuuri", "black_janken"])
def test_a_released_replay_gives_each_seats_own_observations(name):
    path = RELEASED / f"{name}.json"
    data, replay = kyuuri_agents.read_replays([path, str(path)]), read_replay(path)
    game = kyuuri_env.batch(name, 1).game
    for seat in range(len(replay.players)):
        rows = (data["seat"] == seat) & (data["episode"] == 1)
        steps = [(v, a) for v, a in replay.views(seat) if a is not None and v["legal_actions"][1:]]
        assert data["action"][rows].tolist() == [action for _, action in steps]
        assert_array_equal(data["observation"][rows], [perceived(game, v)[0][0] for v, _ in steps])
        assert set(data["is_person"][rows]) == {seat not in replay.programs}
        assert set(data["win_share"][rows] > 0) == {seat in replay.winners}


def test_a_folder_of_replays_marks_the_person(tmp_path):
    write_replay(tmp_path / "a.json", replay_of("kyuuri", ["owl", "frog", "dog"], seat=1))
    data = kyuuri_agents.read_replays(tmp_path)
    assert_array_equal(data["is_person"], data["seat"] == 1)
    assert {k: v.dtype for k, v in data.items()} == {
        k: v.dtype for k, v in kyuuri_agents.record("kyuuri", "random", 1).items()
    }


def test_replays_that_give_no_arrays_are_refused(tmp_path):
    broken = json.loads((RELEASED / "kyuuri.json").read_text())
    del broken["log"][3]
    for paths, reason in (
        (tmp_path, "no replays"),
        (RELEASED / "karuta.json", "touches and no actions"),
        ([RELEASED / "kyuuri.json", RELEASED / "black_janken.json"], "choose one with game="),
        ([3], "by its path"),
    ):
        with pytest.raises(ValueError, match=reason):
            kyuuri_agents.read_replays(paths)
    (tmp_path / "broken.json").write_text(json.dumps(broken))
    with pytest.raises(ValueError, match=r"broken\.json.*damaged"):
        kyuuri_agents.read_replays(tmp_path)
