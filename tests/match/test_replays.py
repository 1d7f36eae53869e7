import dataclasses
import json

import pytest
from match_support import replay_of, runner_of
from support import ROOT

from kyuuri_env.core.errors import InputError
from kyuuri_env.match import stream
from kyuuri_env.match.replay import MAX_BYTES, Replay, read_replay, write_replay

TABLES = {
    "kyuuri": (["dog", "owl", "frog", "random", "tiger"], {}),
    "black_janken": (["champion", "random", "champion"], {}),
    "karuta": (["normal", "normal"], {"cards_per_side": 5}),
}
FIXTURES = ROOT / "tests" / "fixtures"


@pytest.fixture(params=TABLES)
def replay(request):
    names, options = TABLES[request.param]
    return replay_of(request.param, names, seed=4, **options)


@pytest.mark.parametrize("game", ["kyuuri", "black_janken"])
def test_a_replay_shows_each_seat_what_it_saw(game):
    seen = []

    def tell(seat, message):
        seen.append(stream.merged(seen[-1] if seen else {}, message["changes"]))

    runner = runner_of(game, TABLES[game][0], seed=7, tell=tell)
    runner.follow(1)
    runner.play_out()
    assert seen[-1] == runner.match.view(1)
    stored = json.dumps(Replay.of(runner.match, TABLES[game][0], [], "policies").as_dict())
    assert "seed" not in stored
    assert [view for view, _ in Replay.parse(json.loads(stored)).views(1)] == seen


@pytest.mark.slow
def test_karutas_views_travel_whole_as_json():
    seen = [{}]

    def tell(seat, message):
        seen.append(stream.merged(seen[-1], json.loads(json.dumps(message))["changes"]))

    runner = runner_of("karuta", ["hard", "normal"], tell=tell, cards_per_side=8)
    runner.follow(1)
    runner.play_out()
    assert seen[-1] == runner.match.view(1)


def test_it_is_small_and_survives_a_file(replay, tmp_path):
    path = tmp_path / "match.json"
    write_replay(path, replay)
    assert path.stat().st_size < 30_000
    assert read_replay(path) == replay
    assert replay.views(1)[-1][0]["winners"] == replay.winners != []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_editor_may_have_saved_it_again(replay, tmp_path, encoding):
    text = json.dumps(replay.as_dict(), indent=1).replace("\n", "\r\n")
    (tmp_path / "a.json").write_bytes(text.encode(encoding))
    assert read_replay(tmp_path / "a.json") == replay


def test_a_changed_log_is_noticed(replay):
    moves = [n for n, line in enumerate(replay.log) if line["type"] in ("action", "poem")]
    wrong = dict(replay.log[moves[0]], action=99, taker=7)
    logs = [
        replay.log[1:],
        replay.log[:-1],
        [*replay.log, replay.log[-1]],
        [wrong if n == moves[0] else line for n, line in enumerate(replay.log)],
        [*replay.log[:3], {"type": "dance"}, *replay.log[3:]],
        [{}],
        [line if line["type"] == "deal" else {**line, "type": "pass"} for line in replay.log],
    ]
    for log in logs:
        with pytest.raises(InputError, match="damaged"):
            dataclasses.replace(replay, log=log).views(0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "upgrade kyuuri"),
        ({"game_version": 1}, "upgrade kyuuri"),
        ({"format": "checkpoint"}, "not a kyuuri replay"),
        ({"game": "chess"}, "must be one of"),
        ({"id": "../../x"}, "hexadecimal"),
        ({"played_at": "soon"}, "not a time"),
        ({"players": ["a"]}, "players"),
        ({"seat": 9}, "a seat"),
        ({"log": [1]}, "not an object"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(kyuuri, tmp_path, change, message):
    data = json.loads((FIXTURES / "replays_v1" / "kyuuri.json").read_text())
    (tmp_path / "a.json").write_text(json.dumps(data | change))
    assert message in kyuuri("replay", tmp_path / "a.json", status=2).stderr


@pytest.mark.parametrize(
    "content", [b"", b"\xff\x00junk", b"[" * 100_000, b" " * (MAX_BYTES + 1)], ids=len
)
def test_what_is_no_replay_is_refused(kyuuri, tmp_path, content):
    (tmp_path / "a.json").write_bytes(content)
    assert "cannot open" in kyuuri("replay", tmp_path / "a.json", status=2).stderr


@pytest.mark.parametrize(("game", "steps"), [("kyuuri", 109), ("black_janken", 38), ("karuta", 19)])
def test_version_1_still_plays_back(game, steps):
    assert len(read_replay(FIXTURES / "replays_v1" / f"{game}.json").views(0)) == steps


@pytest.mark.parametrize("game", TABLES)
def test_evaluate_saves_replays(kyuuri, tmp_path, game):
    small = ["--option", "cards_per_side=2"] if game == "karuta" else []
    saving = ["--save-replays", tmp_path / "out", "--replays", 2]
    kyuuri("evaluate", game, "champion", "--against", "random", "--games", 4, *small, *saving)
    replays = [read_replay(path) for path in (tmp_path / "out").iterdir()]
    assert [each.players[:2] for each in replays] == [["champion", "random"]] * 2
    assert replays[0].log[0] != replays[1].log[0]
    assert all(each.views(0) for each in replays)
