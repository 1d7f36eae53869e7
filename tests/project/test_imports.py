import os
import pkgutil
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import ROOT

FOLDERS = {
    "kyuuri_env": "kyuuri_env",
    "agents": "kyuuri_agents",
    "training": "kyuuri_training",
    "scripts": "kyuuri_scripts",
}


def python(program, cwd=None, **environment):
    given = {name: value for name, value in {**os.environ, **environment}.items() if value}
    return subprocess.check_output([sys.executable, "-c", program], cwd=cwd, env=given, text=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("program", "heavy"),
    [
        ("import kyuuri_env; kyuuri_env.env('kyuuri').reset()", "torch pygame"),
        (
            "import kyuuri_agents; kyuuri_agents.evaluate('kyuuri', 'random', games=4)",
            "torch pygame",
        ),
        ("import kyuuri_scripts.main", "torch numpy numba rich"),
    ],
)
def test_heavy_modules_stay_unloaded(program, heavy):
    loaded = python(f"{program}; import sys; print(*sys.modules)").split()
    assert not set(heavy.split()) & set(loaded)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="PettingZoo does this only on Linux")
@pytest.mark.parametrize("first", ["os", "pettingzoo"])
@pytest.mark.parametrize("driver", ["dummy", None])
def test_the_users_audio_driver_survives_pettingzoo(first, driver):
    program = f"import {first}, kyuuri_env, os; print(os.environ.get('SDL_AUDIODRIVER'))"
    assert python(program, SDL_AUDIODRIVER=driver).strip() == str(driver)


def copy_source(target):
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder, target / folder, ignore=shutil.ignore_patterns("__pycache__")
        )


@pytest.mark.slow
def test_an_edit_to_the_rules_is_not_hidden_by_the_compiled_cache(tmp_path):
    copy_source(tmp_path)
    program = (
        "import kyuuri_env; env = kyuuri_env.env('kyuuri'); env.reset(seed=0);"
        "print(env.view('player_0')['to_act'], len(env._episode._loops.reset.stats.cache_hits))"
    )
    leader, hits = python(program, tmp_path).split()
    assert hits == "0"
    assert python(program, tmp_path).split() == [leader, "1"]
    rules, other = tmp_path / "kyuuri_env/games/kyuuri/rules.py", (int(leader) + 1) % 4
    draw = "below(state.seed, _LEADER_STREAM, state.players)"
    rules.write_text(rules.read_text().replace(draw, f"wide({other})"))
    assert python(program, tmp_path).split() == [str(other), "0"]


def test_the_wheel_holds_every_module_and_data_file(tmp_path):
    copy_source(tmp_path)
    expected = {
        f"{package}/{path.relative_to(tmp_path / folder).as_posix()}"
        for folder, package in FOLDERS.items()
        for path in (tmp_path / folder).rglob("*")
        if path.is_file()
    }
    for file in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, tmp_path)
    python("from setuptools import build_meta; build_meta.build_wheel('dist')", tmp_path)
    [wheel] = (tmp_path / "dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_every_name_of_the_form_module_colon_object_leads_somewhere():
    """The import linter cannot follow these."""
    sources = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")]
    text = "".join(path.read_text(encoding="utf-8") for path in (*sources, ROOT / "setup.cfg"))
    names = set(re.findall(r"\bkyuuri_[a-z_.]+:[A-Za-z_]+\b", text))
    assert len(names) > 20
    for name in names:
        assert pkgutil.resolve_name(name) is not None
