import os
import uuid

# Test processes share the cores, and threads that wait for each other would waste them.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy", LANGUAGE="en")

import pytest
from click.testing import CliRunner
from support import KUHN_FILE

from kyuuri_env.core.contract.plugins import import_module
from kyuuri_env.core.contract.registry import get_game
from kyuuri_scripts.main import main


@pytest.fixture(scope="session")
def kuhn():
    import_module(str(KUHN_FILE))
    return get_game("kuhn")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test may touch the user's own profile."""
    folder = tmp_path_factory.getbasetemp() / f"home-{uuid.uuid4().hex}"
    monkeypatch.setenv("KYUURI_HOME", str(folder))
    return folder


@pytest.fixture
def kyuuri():
    """Runs the command line in this process, and checks its exit status."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
