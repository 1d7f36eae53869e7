"""Matches between policies, and Karuta matches that a test plays by hand."""

import contextlib
import dataclasses
import functools
import importlib.util
import resource
import sqlite3
import sys

import numpy as np
import pytest
from support import KUHN_FILE

import kyuuri_agents
from kyuuri_env import GAMES
from kyuuri_env.core.contract import game as game_module
from kyuuri_env.core.contract import registry, versions
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.games import karuta
from kyuuri_env.match import factory
from kyuuri_env.match.karuta.format import KarutaFormat
from kyuuri_env.match.karuta.reading import SyntheticReading
from kyuuri_env.match.replay import Replay
from kyuuri_env.match.runner import MatchRunner

MURASAME, SUMINOE, MEGURI, AKINO, AKIKAZE, FUKU = 87, 18, 57, 1, 79, 22


def forget_other_games(monkeypatch):
    """Until the test ends, only our three games are registered, and what it registers itself."""
    ours = {
        each: get_game(each)
        for each in registry.known_games()
        if versions.split_id(each)[0] in GAMES
    }
    newest = {name: versions.newest_versions[name] for name in GAMES}
    for module in (versions, game_module, registry):
        monkeypatch.setattr(module, "newest_versions", newest)
    monkeypatch.setattr(registry, "_games", ours)
    monkeypatch.setattr(registry, "_origins", {name: registry._origins[name] for name in ours})


@functools.cache
def _kuhn():
    spec = importlib.util.spec_from_file_location("kuhn_for_matches", KUHN_FILE)
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    with pytest.MonkeyPatch.context() as patch:
        forget_other_games(patch)
        spec.loader.exec_module(module)
    return module.KUHN


def register_kuhn(**changes):
    """Kuhn poker, or a game made from it. Call `forget_other_games` first."""
    return registry.register(dataclasses.replace(_kuhn(), **changes))


def runner_of(game_id, names, seed=0, tell=lambda *_: None, **options):
    game, rng = get_game(game_id), np.random.default_rng(seed)
    policies = [kyuuri_agents.load(name, game) for name in names]
    parsed = game.options.for_lineup({"num_players": len(names), **options}, policies)
    players = {seat: factory.new_player(game, each, rng) for seat, each in enumerate(policies)}
    return MatchRunner(factory.new_match(game, parsed, seed), players, tell)


def replay_of(game_id, names, seed=0, seat=0, mode="local", **options):
    """As if a person had sat in `seat`."""
    runner = runner_of(game_id, names, seed, **options)
    runner.play_out()
    shown = ["" if each == seat else name for each, name in enumerate(names)]
    return Replay.of(runner.match, shown, set(range(len(names))) - {seat}, mode, seat)


class Duel:
    """A match at the start of its first upper verse, which is at time 0."""

    def __init__(self, territories, reading, lags=(0, 0), **options):
        parsed = karuta.GAME.options.parse({"auto_layout": True, "memorize_seconds": 0, **options})
        fixed = {"territories": territories, "reading": reading}
        self.match = KarutaFormat(SyntheticReading(cadence="bare")).new_match(
            karuta.GAME, parsed, 0, fixed
        )
        self.match.lags[:] = lags
        self.now = -1000
        self.match.advance(self.now)

    def until(self, ms):
        while self.match.wake_at <= ms:
            self.match.advance(self.match.wake_at)
        self.now = ms
        self.match.advance(ms)

    def point(self, poem):
        sides = self.match.view(0)["territories"]
        [place] = [card["place"] for side in sides for card in side if card["poem"] == poem]
        return dict(zip("xy", karuta.position(place), strict=True))

    def touch(self, seat, poem, ms, arriving=None, kind="touch", **point):
        self.until(ms if arriving is None else arriving)
        move = {"type": kind, "index": 0, "ms": ms, **self.point(poem), **point}
        self.match.play(seat, move, self.now)

    def verdict(self):
        while not self.match.view(0)["verdict"]:
            self.until(self.match.wake_at)
        return self.match.view(0)["verdict"]


@contextlib.contextmanager
def full_disk(most_bytes):
    """No file of this process may grow beyond that."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def run_sql(path, statement, *values):
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute(statement, values)


def with_a_flipped_bit(content, count):
    """Copies of a file, each with another bit changed in a byte that is in use."""
    rng = np.random.default_rng(0)
    for at in rng.choice(np.flatnonzero(np.frombuffer(content, np.uint8)), count):
        changed = bytearray(content)
        changed[at] ^= 1 << int(rng.integers(8))
        yield bytes(changed)
