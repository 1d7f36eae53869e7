import json

import pytest


@pytest.mark.slow
def test_bench_reports_every_measure(kyuuri):
    """Speeds belong to the benchmarks. This checks only that each is measured."""
    [row] = json.loads(kyuuri("bench", "black_janken", "--seconds", 0.01, "--json").stdout)[
        "results"
    ]
    assert (row.pop("game"), row.pop("observation_size")) == ("black_janken", 179)
    assert list(row) == ["batch", "batch, 2 threads", "aec", "vector_env", "self-play"]
    assert all(rate > 0 for rate in row.values())
