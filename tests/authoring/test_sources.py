"""A game may come from a file, a notebook's cell or an installed package, in any process."""

import json
import os

import pytest
from support import TINY, flags

pytestmark = pytest.mark.slow

KYUURI = ("-P", "-m", "kyuuri_scripts")  # -P: as the installed command, without the current folder.
FIRST_REWARD = """
env = kyuuri_env.env("kuhn", reward="dense"); env.reset(seed=0); env.step(1); env.step(0)
print(env.rewards["player_0"], len(env._episode._loops.play_one.stats.cache_hits))
"""
IN_WORKERS = """
import multiprocessing, pickle, gymnasium, kyuuri_env
from functools import partial
for method in ("spawn", "forkserver", "fork"):
    makers = [partial(kyuuri_env.gym_env, "kuhn"), partial(gymnasium.make, "kyuuri/kuhn-v0")]
    envs = gymnasium.vector.AsyncVectorEnv(makers, context=method)
    envs.reset(seed=0)
    print(envs.step([1, 1])[0].shape)
    envs.close()
"""
# As a notebook runs a cell: in __main__, from text that is in no file.
CELL = "exec(compile(open('my_game.py').read(){}, '<cell>', 'exec'))\n"


@pytest.mark.parametrize("name", ["my_game", "my_game.py"])
def test_import_finds_a_file_in_the_current_folder(name, python):
    printed = python(*KYUURI, "evaluate", "kuhn", "random", "--import", name, "--json").stdout
    assert json.loads(printed)["results"][0]["games"] == 10_000


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("missing", "neither installed nor in the current folder"),
        ("missing.py", "no such file"),
        ("json.py", "another module is named json; rename the file"),
    ],
)
def test_an_import_that_fails_says_why(name, message, python, tmp_path):
    (tmp_path / "json.py").touch()
    assert message in python(*KYUURI, "stats", "--import", name, status=2).stderr


def test_every_command_takes_import():
    from kyuuri_scripts.main import main

    for command in main.commands.values():
        assert any("--import" in each.opts and each.multiple for each in command.params)


def test_a_checkpoint_causes_no_import(python):
    trained = python(*KYUURI, "train", "kuhn", "--import", "my_game", "--steps", 1, *flags(TINY))
    assert "kyuuri evaluate kuhn runs/kuhn --import my_game" in trained.stdout
    refused = python("-c", "import kyuuri_agents; kyuuri_agents.load('runs/kuhn')", status=1)
    assert "import the module that registers it" in refused.stderr


def test_an_edit_to_the_file_or_to_what_it_imports_is_compiled(python, tmp_path):
    def first_reward():
        return python("-B", "-c", f"import kyuuri_env, my_game{FIRST_REWARD}").stdout.split()

    game, stakes = tmp_path / "my_game.py", tmp_path / "stakes.py"
    source = game.read_text().replace("winner, chips)\n    #", "winner, chips * CHIP)\n    #")
    game.write_text(source.replace("\nABOUT =", "from stakes import CHIP\nABOUT ="))
    stakes.write_text("CHIP = 1")
    first_reward()
    assert first_reward() == ["1.0", "1"]
    stakes.write_text("CHIP = 5")
    assert first_reward()[0] == "5.0"
    game.write_text(game.read_text().replace("chips * CHIP", "chips + CHIP"))
    assert first_reward()[0] == "6.0"


def test_a_cell_that_is_run_again_replaces_its_game(python):
    edited = CELL.format(".replace('rival, 1)', 'rival, 2)')")
    program = f"import kyuuri_env\n{CELL.format('')}{FIRST_REWARD}{edited}{FIRST_REWARD}"
    assert python("-c", program).stdout.split()[::2] == ["1.0", "2.0"]
    assert python("-c", program).stdout.split() == ["1.0", "1", "2.0", "1"]


def test_a_rule_whose_constant_has_changed_in_another_cell_is_never_used_stale(python):
    program = f"import kyuuri_env\n{CELL.format('')}{FIRST_REWARD}MOVES += 1\n"
    again = "import dataclasses; kyuuri_env.register(dataclasses.replace(KUHN, version=1))"
    for use in (
        f"env.observe('player_0'); MOVES -= 1; {again}",
        "BET = 0; games = kyuuri_env.batch('kuhn', 1); games.reset(); games.step([0])",
    ):
        assert (
            "run the cells that define the game's rules again"
            in python("-c", program + use, status=1).stderr
        )


@pytest.mark.parametrize("source", ["import my_game", CELL.format("")], ids=["file", "cell"])
def test_worker_processes_know_their_parents_games(source, python):
    assert python("-c", f"{source}\n{IN_WORKERS}").stdout.splitlines() == ["(2, 9)"] * 3


@pytest.mark.parametrize("source", ["import my_game", CELL.format("")], ids=["file", "cell"])
def test_a_pickled_environment_opens_in_a_process_that_never_heard_of_its_game(source, python):
    saving = "env = kyuuri_env.env('kuhn'); env.reset(seed=0); pickle.dump(env, open('env', 'wb'))"
    python("-c", f"import pickle, kyuuri_env\n{source}\n{saving}")
    loading = "import pickle; env = pickle.load(open('env', 'rb')); env.step(1); env.step(0)"
    assert python("-c", f"{loading}; print(env.rewards['player_0'])").stdout == "0.5\n"


def test_an_installed_package_needs_no_import(python, tmp_path):
    site = tmp_path / "site"
    for package, entry in (("poker", "kuhn = poker.rules"), ("broken", "lost = nowhere")):
        (site / f"{package}-1.dist-info").mkdir(parents=True)
        (site / f"{package}-1.dist-info/METADATA").write_text(f"Name: {package}\nVersion: 1\n")
        (site / f"{package}-1.dist-info/entry_points.txt").write_text(
            f"[kyuuri.plugins]\n{entry}\n"
        )
    (site / "poker").mkdir()
    (tmp_path / "my_game.py").rename(site / "poker" / "rules.py")
    installed = {"PYTHONPATH": os.pathsep.join([str(site), os.environ.get("PYTHONPATH", "")])}

    done = python(*KYUURI, "evaluate", "kuhn", "random", "--json", **installed)
    assert json.loads(done.stdout)["game"] == "kuhn"
    assert done.stderr.count("the plugin nowhere cannot be loaded") == 1
    program = (
        "import sys, gymnasium, kyuuri_env; print('poker' in sys.modules);"
        "print(gymnasium.make('kyuuri/kuhn-v0').action_space, kyuuri_env.registered()[3:4])"
    )
    assert python("-c", program, **installed).stdout == "False\nDiscrete(2) ('kuhn',)\n"


def test_it_trains_under_torchrun(python, tmp_path):
    launch = ("-m", "torch.distributed.run", "--nproc-per-node", 2, "--standalone")
    command = ("-m", "kyuuri_scripts", "train", "kuhn", "--import", "my_game", "--steps", 1)
    done = python(*launch, "--local-addr", "127.0.0.1", *command, *flags(TINY))
    assert f"Trained {2 * 64 * 16:,} decisions" in done.stdout
