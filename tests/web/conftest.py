import os

import pytest
from match_support import forget_other_games
from online_support import ServerProcess
from page_support import CHROMIUM, Person, chromium
from support import FIXTURES, KUHN_FILE


@pytest.fixture(autouse=True)
def only_our_games(monkeypatch):
    forget_other_games(monkeypatch)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A real `kyuuri serve`, with a checkpoint on offer and a game of someone's own."""
    folder, mine = tmp_path_factory.mktemp("server"), FIXTURES / "release_0.1/runs/kyuuri"
    flags = ["--offer", f"mine={mine}", "--import", KUHN_FILE, "--tries", 10_000, "--behind-proxy"]
    with (
        (folder / "log").open("w") as log,
        ServerProcess(folder / "server.db", *flags, log=log) as running,
    ):
        running.log = folder / "log"
        yield running


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("needs Chromium or Chrome on the PATH")
    with chromium() as opened:
        yield opened


@pytest.fixture
def visit(browser):
    """No page may end with an error in its console, which is where the browser reports its CSP."""
    people = []
    yield lambda *given, **more: people.append(Person(browser, *given, **more)) or people[-1]
    for each in people:
        each.context.close()
    errors = [error for each in people for error in each.errors]
    assert not [each for each in errors if not each.startswith("WebSocket connection")]
