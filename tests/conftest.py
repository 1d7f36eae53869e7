import os

# Test processes share the cores, and threads that wait for each other would waste them.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest
from click.testing import CliRunner

from kyuuri_scripts.main import main


@pytest.fixture
def kyuuri():
    """Runs the command line in this process, and checks its exit status."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
