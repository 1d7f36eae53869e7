import pytest
from match_support import forget_other_games


@pytest.fixture(autouse=True)
def only_our_games(monkeypatch):
    forget_other_games(monkeypatch)
