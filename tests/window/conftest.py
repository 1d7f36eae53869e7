import pytest
from match_support import forget_other_games
from window_support import Window

from kyuuri_agents.lookahead import analyst


@pytest.fixture(autouse=True)
def only_our_games(monkeypatch):
    forget_other_games(monkeypatch)


@pytest.fixture(autouse=True)
def hasty_coach(monkeypatch):
    monkeypatch.setattr(analyst, "_USUAL_WORK", 0)


@pytest.fixture
def window():
    opened = Window()
    yield opened
    opened.close()
