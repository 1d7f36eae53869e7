import json
import shutil

import pytest
from support import FIXTURES


@pytest.fixture(params=["0.1", "0.3"])
def release(request):
    return request.param


@pytest.fixture
def promised(release):
    """Reads one of the files that `tests/released.py` wrote at the release."""
    return lambda name: json.loads((FIXTURES / f"release_{release}" / f"{name}.json").read_text())


@pytest.fixture
def stored(release, tmp_path):
    """A copy of the release's samples, which a test may change."""
    return shutil.copytree(FIXTURES / f"release_{release}", tmp_path / "stored")


def _assert_keeps(new, old, where="the result"):
    if isinstance(old, dict):
        for key in old:
            assert key in new, f"{where} has lost {key}"
            if key == "events":  # They may reach further back.
                _assert_keeps(new[key][len(new[key]) - len(old[key]) :], old[key], f"{where}.{key}")
            else:
                _assert_keeps(new[key], old[key], f"{where}.{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), f"{where} has another length"
        for index, each in enumerate(old):
            _assert_keeps(new[index], each, f"{where}[{index}]")
    elif isinstance(old, float):
        assert new == pytest.approx(old, rel=1e-7, abs=2e-3), where
    else:
        assert new == old, where


@pytest.fixture
def assert_keeps():
    """Asserts that a JSON value holds all that an older one did. It may have gained keys."""
    return _assert_keeps
