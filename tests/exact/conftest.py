import pytest
from support import KUHN_FILE

from kyuuri_env.core.contract.plugins import import_module
from kyuuri_env.core.contract.registry import get_game


@pytest.fixture(scope="session", autouse=True)
def poker(kuhn):
    import_module(str(KUHN_FILE.with_name("leduc_poker.py")))
    return kuhn, get_game("leduc")
