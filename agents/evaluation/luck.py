"""Measures luck with a critic, as a control variate in the manner of AIVAT.

Luck is the value after a random event, less its mean over what else might have happened. That has
a mean of zero however poor the values are, so subtracting it biases nothing.
"""

import numpy as np

from kyuuri_agents.networks.checkpoint import shipped_champion
from kyuuri_agents.networks.critic import WinCritic, first_fitting
from kyuuri_agents.networks.policy import NetworkPolicy
from kyuuri_agents.scripted.policy import ScriptedPolicy
from kyuuri_agents.search.policy import SearchingPolicy
from kyuuri_env.core.contract.chance import draw, uniform
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.policy import Policy, WithProbabilities
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.engine.cpu.sampling import sample_at
from kyuuri_env.core.engine.worlds import Worlds
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.seats.asking import as_played, probabilities_in
from kyuuri_env.core.seats.lineup import Lineup, Playout
from kyuuri_env.core.seats.random_policy import RandomPolicy
from kyuuri_env.core.types import Bools, Doubles, Floats, Ints, Seeds

_OTHER_DEALS = 7  # Their mean adds a seventh of the luck's variance back, and each costs a playout.
# Above a game's own streams, and the one that seeds its next episode. All that is imagined follows
# from a game's seed, so that duplicate deals share it too.
_MOVE_STREAM, _LATER_STREAM, _FIRST_OTHER_STREAM = range(2**33, 2**33 + 3)
# Their moves are known to follow their probabilities, so the meter can make those moves itself.
_FAITHFUL = (NetworkPolicy, ScriptedPolicy, RandomPolicy)
_PULL_TOWARDS_ONE = 0.01


def critic_for(lineup: Lineup) -> WinCritic:
    game, options = lineup.game, lineup.options
    if critic := first_fitting(game, options, [shipped_champion(game), *lineup.policies]):
        return critic
    settings = ", ".join(f"{name}={value}" for name, value in options.as_dict().items())
    raise InputError(
        f"no critic fits {game.id} with {settings}, so luck cannot be adjusted for. Do without, or"
        " train one of the policies on these options with --win-critic"
    )


class LuckMeter:
    """Follows some games that each make one move at a time, and adds up each seat's luck."""

    def __init__(self, playout: Playout, critic: WinCritic) -> None:
        game, lineup, self._length = playout.batch.game, playout.policies, playout.shares.shape[1]
        # Here a game is one episode of one row's series.
        who, self._played = playout.who.repeat(self._length, axis=0), playout.seated.played
        self._critic, self._who, self._skip_forced = critic, who, playout.batch.skip_forced
        # A critic tells little of how a whole deal will go, so stand-ins play it out.
        self._horizon = None if game.search.branches else game.search.horizon
        self._stand_ins = [_stand_in(each, game) for each in lineup]
        self.moves_for: Bools = np.array([type(each) in _FAITHFUL for each in lineup])
        self.luck = np.zeros((len(who), critic.seats), np.float32)
        self._batch, self._moves = playout.batch, 0

    def follow(self, worlds: Worlds, rows: Ints, actions: Ints) -> None:
        """Before each move. It fills in the actions of the policies that it `moves_for`."""
        games = rows * self._length + self._played[rows]
        own = self.moves_for[self._who[games, worlds.to_act]]
        chances = self._chances(worlds, games, own, self._summaries(worlds, rows))
        actions[own] = _sampled(chances, worlds.states["seed"], self._moves)[own]
        self._moves += 1
        if not self._horizon:
            surprises = np.eye(chances.shape[1], dtype=np.float32)[actions] - chances
            self._add_choices(worlds, games, surprises * own[:, None])
        self._add_deals(worlds, games, actions)

    def _summaries(self, worlds: Worlds, rows: Ints) -> Floats | None:
        if not (tallies := self._batch.tallies):
            return None
        return tallies.summaries(rows, worlds.to_act, worlds.observations(np.arange(len(rows))))

    def _chances(
        self, worlds: Worlds, games: Ints, asked: Bools, summaries: Floats | None = None
    ) -> Floats:
        places = np.where(asked, self._who[games, worlds.to_act], NOBODY)
        chances = np.zeros(worlds.masks.shape, np.float32)
        for place in np.unique(places[asked]):
            policy, own = self._stand_ins[place], places == place
            chances[own] = as_played(policy, probabilities_in(worlds, policy, own, summaries)[own])
        return chances

    def _add_choices(self, worlds: Worlds, games: Ints, surprises: Floats) -> None:
        rows, actions = surprises.nonzero()
        after = worlds.copies(rows)
        after.play(actions, skip_forced=self._skip_forced)
        np.add.at(
            self.luck, games[rows], surprises[rows, actions, None] * self._critic.values(after)
        )

    def _add_deals(self, worlds: Worlds, games: Ints, actions: Ints) -> None:
        def after(rows: Ints, seeds: Seeds) -> Worlds:
            copies = worlds.copies(rows)
            copies.states["seed"] = seeds
            copies.play(actions[rows], skip_forced=self._skip_forced)
            return copies

        # Two seeds that serve nothing else tell where cards are drawn. Asking the real one would
        # make the correction depend on what it drew.
        everywhere, real = np.arange(len(worlds)), worlds.states["seed"]
        first, second, *others = (
            _stream(real, _FIRST_OTHER_STREAM + index) for index in range(2 + _OTHER_DEALS)
        )
        rows = np.flatnonzero(after(everywhere, first).differ_from(after(everywhere, second)))
        if not len(rows):
            return
        seeds = np.concatenate([each[rows] for each in (real, *others)])
        repeated = np.tile(rows, 1 + _OTHER_DEALS)
        dealt = after(repeated, seeds)
        # The deal after this one has its own turn, so its luck is kept out.
        dealt.states["seed"] = _stream(real[repeated], _LATER_STREAM)
        self._play_out(dealt, games[repeated], seeds)
        values = self._critic.values(dealt).reshape(1 + _OTHER_DEALS, len(rows), -1)
        self.luck[games[rows]] += values[0] - values[1:].mean(axis=0)

    def _play_out(self, worlds: Worlds, games: Ints, seeds: Seeds) -> None:
        """With the real seed, faithful policies make the moves that they then really make."""
        going_on, move = ~worlds.over, self._moves
        while self._horizon and going_on.any():
            actions = _sampled(self._chances(worlds, games, going_on), seeds, move)
            worlds.play(np.where(going_on, actions, NOBODY), skip_forced=self._skip_forced)
            going_on &= ~(worlds.over | self._horizon(worlds.states))
            move += 1


def without_luck(shares: Doubles, luck: Floats) -> Doubles:
    """Takes one value of each for every duplicate deal.

    Each half of the deals says how much of the luck to take from the other, which biases nothing.
    Where the estimate of luck is poor, little is taken.
    """
    adjusted, halves = shares.copy(), (slice(0, None, 2), slice(1, None, 2))
    for fitted, applied in (halves, halves[::-1]):
        lucky = luck[fitted] - luck[fitted].sum() / max(len(luck[fitted]), 1)
        slope = (shares[fitted] @ lucky + _PULL_TOWARDS_ONE) / (lucky @ lucky + _PULL_TOWARDS_ONE)
        adjusted[applied] -= slope * luck[applied]
    return adjusted


def _stand_in(policy: Policy, game: Game) -> WithProbabilities:
    if isinstance(policy, SearchingPolicy):
        policy = policy.unaided
    if isinstance(policy, _FAITHFUL):
        return policy
    champion = shipped_champion(game)
    return champion if isinstance(champion, NetworkPolicy) else RandomPolicy(game)


def _stream(seeds: Seeds, index: int) -> Seeds:
    with np.errstate(over="ignore"):
        return np.asarray(draw(seeds, index))  # type: ignore[arg-type]


def _sampled(chances: Floats, seeds: Seeds, move: int) -> Ints:
    with np.errstate(over="ignore"):
        points = uniform(_stream(seeds, _MOVE_STREAM), move)  # type: ignore[arg-type]
    return sample_at(chances, np.asarray(points))
