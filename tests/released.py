"""Writes a sample of every stored format, and the games that some seeds give.

`python tests/released.py FOLDER` is run once for each release, with that release installed, and its
output is never edited. `tests/release` checks that later code still reads it.
"""

import dataclasses
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from online_support import KYUURI
from page_support import BarePage, Person, chromium, own_table
from protocol_v1 import ROOMS, play_match

import kyuuri_agents
import kyuuri_env
import kyuuri_training
from kyuuri_env.core.contract.registry import known_games
from kyuuri_env.core.contract.versions import split_id

TABLES = [
    ("kyuuri", {}),
    ("kyuuri", {"num_players": 7, "follow": "previous", "reward": "dense"}),
    ("black_janken", {}),
    ("black_janken", {"num_players": 3, "max_turns": 6, "reward": "dense"}),
    ("karuta", {"cards_per_side": 3}),
    ("karuta", {"cards_per_side": 2, "solo": True, "bodies": "expert"}),
]
SHORT = {"kyuuri": {}, "black_janken": {}, "karuta": {"cards_per_side": 2}}
BASELINES = {
    "kyuuri": "scripted:dog",
    "black_janken": "scripted:counter",
    "karuta": "scripted:safe",
}
TINY_RUN = (
    "--steps 2000 --num-envs 32 --rollout-steps 16 --minibatches 2 --hidden 4 --critic-hidden 4"
    " --eval-games 8 --eval-every 2 --threads 1"
)
RUNS = {
    "kyuuri": "kyuuri --opponents scripted:dog,champion,self --snapshots 1 --snapshot-every 2",
    "black_janken": "black_janken --players 3-4",
    "karuta": "karuta --option cards_per_side=2",
    "sb3": "kyuuri --algo sb3 --snapshots 1",
    "adapting": "black_janken --summary --series 2 --opponents crowd,champion,self",
}
JSON_COMMANDS = {
    "evaluate": "evaluate karuta random --against random --games 2 --option cards_per_side=2",
    "tournament": "tournament kyuuri random scripted:dog --games 8",
    "exploit": "exploit kyuuri scripted:dog --steps 1 --games 8 --threads 1",
    "bench": "bench kyuuri --seconds 0.01",
}


def shape(value):
    """The keys of a JSON value, at every depth."""
    if isinstance(value, dict):
        return {key: shape(each) for key, each in value.items()}
    return [shape(each) for each in value[:1]] if isinstance(value, list) else None


def checksum(array):
    """One number that moves with every entry, and can be compared with a tolerance."""
    values = np.asarray(array, np.float64).ravel()
    return round(float(values @ (1.5 + np.sin(np.arange(len(values))))), 4)


def legal_choice(mask, turn):
    legal = np.flatnonzero(mask)
    return int(legal[turn * 7919 % len(legal)])


def aec_trajectory(game, options):
    env, steps, views = kyuuri_env.env(game, **options), [], []
    env.reset(seed=11)
    for turn, agent in enumerate(env.agent_iter()):
        seen, reward, terminated, truncated, _ = env.last()
        over = terminated or truncated
        numbers = [*map(checksum, seen.values()), checksum(env.state()), reward]
        steps.append([env.possible_agents.index(agent), *numbers, +terminated, +truncated])
        if turn in (0, 9) or (over and len(views) < 3):
            views.append(env.view(agent))
        env.step(None if over else legal_choice(seen["action_mask"], turn))
    return {"steps": steps, "views": views}


def batch_trajectory(game, options, skip_forced):
    games = kyuuri_env.batch(game, 8, seed=5, skip_forced=skip_forced, **options)
    games.reset()
    totals = np.zeros(len(dataclasses.fields(kyuuri_env.Step)))
    for _ in range(400):
        step = games.step(games.sample())
        totals += [checksum(getattr(step, each.name)) for each in dataclasses.fields(step)]
    return {"totals": totals.round(3).tolist(), "seeds": list(map(str, games.seeds))}


def gym_trajectory(game, name):
    env = kyuuri_env.gym_env(game, [BASELINES[name], "random"], **SHORT[name])
    (observation, info), steps = env.reset(seed=3), []
    for turn in range(120):
        action = legal_choice(info["action_mask"], turn)
        observation, reward, terminated, truncated, info = env.step(action)
        steps.append([checksum(observation), reward, info["seat"]])
        if terminated or truncated:
            return steps
    return steps


def vector_trajectory(game, name):
    envs = kyuuri_env.vector_env(game, 4, [BASELINES[name], "random"], **SHORT[name])
    envs.reset(seed=3)
    totals = np.zeros(4)
    for turn in range(150):
        *arrays, _ = envs.step([legal_choice(mask, turn) for mask in envs.action_masks()])
        totals += [checksum(each) for each in arrays]
    return totals.round(3).tolist()


def trajectories(game):
    """Of a game's full id."""
    name = split_id(game)[0]
    tables = [options for each, options in TABLES if each == name]
    result = kyuuri_agents.evaluate(game, BASELINES[name], games=40, seed=2, **SHORT[name])
    return {
        "aec": [aec_trajectory(game, options) for options in tables],
        "batch": [batch_trajectory(game, each, skip) for each in tables for skip in (False, True)],
        "gym": gym_trajectory(game, name),
        "vector": vector_trajectory(game, name),
        "evaluate": dataclasses.asdict(result),
    }


def probabilities(path, game):
    games = kyuuri_env.batch(game, 4, seed=1)
    step = games.reset()
    policy = kyuuri_agents.load(path)
    return checksum(policy.probabilities(step.observation, step.action_mask))


def run(arguments, home, **more):
    environment = {**os.environ, "KYUURI_HOME": str(home)}
    return subprocess.check_output([*KYUURI, *arguments], env=environment, text=True, **more)


def write_runs(folder):
    found = {}
    for name, flags in RUNS.items():
        run(f"train {flags} {TINY_RUN} --out {name}".split(), folder, cwd=folder)
        shutil.rmtree(folder / name / "tensorboard")
        for earlier in sorted((folder / name).glob("earlier/*"))[1:]:
            earlier.unlink()
        for unread in ("curve.png", ".lock", "best.zip"):
            (folder / name / unread).unlink(missing_ok=True)
        progress = dataclasses.asdict(kyuuri_training.resume(folder / name))
        (folder / name / ".lock").unlink(missing_ok=True)
        found[name] = {
            "progress": progress,
            "probabilities": probabilities(folder / name / "latest.safetensors", flags.split()[0]),
        }
    return found


def play_in_a_browser(url):
    """Gives what the browser keeps, and the result that it was left at."""
    with chromium() as browser:
        person = Person(browser, url)
        person.name("Hana")
        person.press("Play")
        person.play()
        headline = person.page.locator("h2").first.inner_text()
        return {"storage": person.page.evaluate("({ ...localStorage })"), "headline": headline}


def write_online_matches(folder, scratch):
    """Also leaves the server's database, and a profile that holds the matches' replays."""
    replays = folder / "profile" / "replays"
    replays.mkdir(parents=True)
    command = [*KYUURI, "serve", "--port", "0", "--db", scratch / "server.sqlite3"]
    command += ["--offer", f"mine={folder / 'runs' / 'kyuuri'}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        url = server.stdout.readline().split()[1]
        matches = {game: play_match(url, game) for game in ROOMS}
        visitor = play_in_a_browser(f"http{url.removeprefix('ws')}/")
        server.terminate()
    shutil.copy(scratch / "server.sqlite3", folder)
    for game, messages in matches.items():
        (replays / f"{game}.json").write_text(json.dumps(messages[-1]["replay"]))
    stats = json.loads(run(["stats", "--json"], folder / "profile"))
    (folder / "profile" / "profile.lock").unlink(missing_ok=True)
    scoreboard = json.loads(run(["stats", "--db", folder / "server.sqlite3", "--json"], scratch))
    return {"online_matches": matches, "stats": stats, "browser": visitor, "scoreboard": scoreboard}


def write_small_files(folder):
    """A mixture, recorded decisions, and a game that is left after one move."""
    members = ["scripted:dog", "crowd", folder / "runs" / "kyuuri"]
    kyuuri_agents.Mixture(members, [2, 1, 1], "kyuuri").save(folder / "pool.toml")
    recording = "record kyuuri random --games 1 --players 3 --out decisions.npz"
    run(recording.split(), folder, cwd=folder)
    os.environ["KYUURI_HOME"] = str(folder / "profile")
    with own_table("black_janken", "--against", "frog", "--seed", 1) as link:
        page = BarePage(f"ws{link.removeprefix('http')}".rstrip("/"))
        page.until("data-move")
        page.send("action", action=page.moves[0]["action"])
        page.until("data-move")
    (folder / "profile" / "profile.lock").unlink(missing_ok=True)


def write_release(folder):
    def write(name, value):
        (folder / f"{name}.json").write_text(json.dumps(value, separators=(",", ":")) + "\n")

    (folder / "runs").mkdir(parents=True)
    write("names", {game: kyuuri_agents.names(game) for game in kyuuri_env.GAMES})
    write("trajectories", {game: trajectories(game) for game in known_games()})
    write("runs", write_runs(folder / "runs"))
    with tempfile.TemporaryDirectory() as scratch:
        printed = {
            name: shape(json.loads(run([*command.split(), "--json"], scratch)))
            for name, command in JSON_COMMANDS.items()
        }
        write("json_keys", printed)
        for name, value in write_online_matches(folder, Path(scratch)).items():
            write(name, value)
    write_small_files(folder)


if __name__ == "__main__":
    write_release(Path(sys.argv[1]).resolve())
