import pytest
from match_support import forget_other_games
from online_support import ServerProcess
from window_support import Window

from kyuuri_env.app.online.protocol import now_ms


@pytest.fixture(autouse=True)
def only_our_games(monkeypatch):
    forget_other_games(monkeypatch)


@pytest.fixture
def window():
    opened = Window(clock=now_ms)
    yield opened
    opened.close()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A real `kyuuri serve`, shared by the tests of one file."""
    quick = ["--cadence", "bare", "--tries", 10_000, "--grace-seconds", 3, "--idle-seconds", 30]
    ranked = ["--ranked-option", "cards_per_side=1", "--ranked-option", "dead_cards=0"]
    with ServerProcess(tmp_path_factory.mktemp("server") / "server.db", *quick, *ranked) as running:
        yield running
