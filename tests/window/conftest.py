import pytest
from window_support import Window


@pytest.fixture
def window():
    opened = Window()
    yield opened
    opened.close()
