import pytest
from match_support import forget_other_games
from window_support import Window


@pytest.fixture(autouse=True)
def only_our_games(monkeypatch):
    forget_other_games(monkeypatch)


@pytest.fixture
def window():
    opened = Window()
    yield opened
    opened.close()
