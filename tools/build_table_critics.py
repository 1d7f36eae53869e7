"""Trains the table critics that ship: `python tools/build_table_critics.py [GAME ...]`.

Run it again whenever a champion changes. Neither `strangers` nor any heuristic has a part in it.
"""

import hashlib
import sys

import numpy as np
import torch

import kyuuri_env
from kyuuri_agents import Mixture, load
from kyuuri_agents.networks.tensor_file import write_tensors
from kyuuri_agents.networks.user_model import weights_of
from kyuuri_agents.search import table_critic
from kyuuri_agents.search.cast import Cast
from kyuuri_env.core.contract.game import checkpoints_of
from kyuuri_env.core.contract.parts import CHAMPION, resolved
from kyuuri_env.core.contract.policy import needs_summary
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.engine.cpu.sampling import sample
from kyuuri_env.core.engine.tallies import BatchTallies
from kyuuri_env.core.engine.worlds import Worlds
from kyuuri_training.ppo.networks import Perceptron

GAMES_AT_ONCE, ROUNDS = 6000, {"kyuuri": 21, "black_janken": 48}
KEPT_PART = {"kyuuri": 1.0, "black_janken": 0.25}  # of the positions at the horizon
# In Black Janken, one player's habit is another's weakness. In Kyuuri, strength is nearly all.
HABITS = {"kyuuri": (), "black_janken": ("rock", "white", "odds", "surprises", "pushes", "hunts")}
FAMILY_SIZE, HIDDEN, EPOCHS, BATCH = 400, (48, 48), 6, 1024


def seated(cast, named, players, rng):
    """`[games, players]`. The first `named` members are the shipped networks, from the champion."""
    shape = GAMES_AT_ONCE, players
    weights = cast.weights[named:] / cast.weights[named:].sum()
    casual = named + rng.choice(len(weights), shape, p=weights)
    share_of_casual = rng.choice([0, 0.5, 1], (GAMES_AT_ONCE, 1), p=[0.35, 0.15, 0.5])
    who = np.where(rng.random(shape) < share_of_casual, casual, rng.integers(named, size=shape))
    alike = rng.random(GAMES_AT_ONCE) < 0.25
    who[alike] = who[alike, :1]
    who[rng.random(GAMES_AT_ONCE) < 0.85, 0] = 0  # The coach's own seat is the champion's.
    return who


def played(game, cast, styles, critic, who, rng):
    """Of some positions at the horizon: the inputs, the odds among champions, and who won."""
    count, players = who.shape
    batch = kyuuri_env.batch(game, count, seed=rng.integers(2**63), num_players=players)
    batch.reset()
    worlds, rows = Worlds.of(game, batch.records()), np.arange(count)
    needing = np.array([needs_summary(cast.policies[kind]) for kind in cast.kinds])
    tallies = BatchTallies(game, batch.num_players, who, needing) if needing.any() else None
    shares, kept = np.zeros((count, players), np.float32), []
    while len(rows):
        places, seats = np.arange(len(rows)), worlds.to_act
        chosen = game.search.horizon(worlds.states) & (rng.random(len(rows)) < KEPT_PART[game.id])
        some = worlds.copies(chosen)
        chances = critic.values(some)[:, :players]
        inputs = table_critic.inputs_of(some, chances, styles[who[rows[chosen]]])
        odds = (chances + table_critic.LEAST_CHANCE) * some.states["playing"][:, :players]
        kept.append((inputs, odds, rows[chosen]))
        summaries = tallies and tallies.summaries(rows, seats, worlds.observations(places))
        before = tallies and worlds.copies(places)
        worlds.play(
            sample(cast.chances(worlds, places, who[rows, seats], summaries=summaries), rng)
        )
        if tallies:
            tallies.follow(rows, before.states, worlds.states)
        if (over := worlds.over).any():
            shares[rows[over]] = worlds.states["shares"][over, :players]
            worlds, rows = worlds.copies(~over), rows[~over]
    inputs, odds, games = map(np.concatenate, zip(*kept, strict=True))
    return [torch.as_tensor(each) for each in (inputs, np.log(odds + 1e-30), shares[games])]


def fitted(rounds, rng):
    torch.manual_seed(0)
    network = Perceptron([rounds[0][0].shape[2], *HIDDEN, 1], output_gain=0.01)
    batches = [
        (columns, rows)
        for _ in range(EPOCHS)
        for columns in rounds
        for rows in torch.randperm(len(columns[0])).split(BATCH)
    ]
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, total_steps=len(batches))
    for index in rng.permutation(len(batches)):
        columns, rows = batches[index]
        inputs, logits, shares = (each[rows] for each in columns)
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(
            logits + network(inputs)[:, :, 0], shares, reduction="sum"
        )
        (loss / BATCH).backward()
        optimizer.step()
        schedule.step()
    return weights_of(network)


def build(game):
    rng, champion = np.random.default_rng(0), load(CHAMPION, game)
    named = Cast.of(Mixture([champion, *game.ladder[:-1], "champion-0.1"], game=game))
    cast = Cast.joined([named, Cast.of(resolved(game.search.anybody), FAMILY_SIZE)])
    styles = table_critic.Probes.of(champion, champion.critic, HABITS[game.id]).styles(cast)
    sizes = [*game.options.offered_players(), *[4] * (len(game.options.offered_players()) // 2)]
    tables = (seated(cast, len(named), sizes[n % len(sizes)], rng) for n in range(ROUNDS[game.id]))
    rounds = [played(game, cast, styles, champion.critic, who, rng) for who in tables]
    digest = hashlib.sha256(checkpoints_of(game)[CHAMPION].read_bytes()).hexdigest()
    header = {"champion": digest, "habits": HABITS[game.id]}
    path, kind = table_critic.path_of(game), (table_critic.KIND, table_critic.FORMAT_VERSION)
    write_tensors(path, *kind, header, fitted(rounds, rng))
    print(f"{path}: {sum(len(each[0]) for each in rounds):,} positions")


if __name__ == "__main__":
    torch.set_num_threads(1)
    for name in sys.argv[1:] or ROUNDS:
        build(get_game(name))
