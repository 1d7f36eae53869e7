import random
from types import SimpleNamespace

import numpy as np
import pytest
from match_support import forget_other_games
from window_support import Window

from kyuuri_agents.search import analyst
from kyuuri_env.core.contract import chance


@pytest.fixture(autouse=True)
def only_our_games(monkeypatch):
    forget_other_games(monkeypatch)


@pytest.fixture(autouse=True)
def hasty_coach(monkeypatch):
    monkeypatch.setattr(analyst, "_USUAL_WORK", 0)


@pytest.fixture(autouse=True)
def seeded_menus(monkeypatch):
    """What a menu starts has no seed, so its fresh seeds come from a fixed sequence."""
    fresh, default_rng = random.Random(0).getrandbits, np.random.default_rng
    monkeypatch.setattr(chance, "secrets", SimpleNamespace(randbits=fresh))
    monkeypatch.setattr(
        np.random, "default_rng", lambda seed=None: default_rng(fresh(64) if seed is None else seed)
    )


@pytest.fixture
def window():
    opened = Window()
    yield opened
    opened.close()
