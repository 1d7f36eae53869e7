import itertools
import os
import runpy
import subprocess
import sys

import numpy as np
import pytest
from support import KUHN_FILE

from kyuuri_env.core.contract.declaration import check_declaration

_GIVEN = {"check_declaration": check_declaration, "np": np}
_numbers = itertools.count()


@pytest.fixture
def edited_kuhn(tmp_path):
    """Runs a copy of the Kuhn example with some text replaced, and returns its game."""

    def run(*replacements):
        name, source = f"edited_{next(_numbers)}", KUHN_FILE.read_text()
        for old, new in [('name="kuhn"', f'name="{name}"'), *replacements]:
            assert old in source
            source = source.replace(old, new)
        source = source.replace("authoring.register(KUHN)", "check_declaration(KUHN)")
        path = tmp_path / f"{name}.py"
        path.write_text(source)
        return runpy.run_path(str(path), _GIVEN, run_name=name)["KUHN"]

    return run


@pytest.fixture
def python(tmp_path):
    """Runs Python in a folder that holds the Kuhn example as `my_game.py`."""
    (tmp_path / "my_game.py").write_text(KUHN_FILE.read_text())

    def run(*arguments, status=0, **environment):
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=tmp_path,
            env={**os.environ, **environment},
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == status, done.stderr
        return done

    return run
