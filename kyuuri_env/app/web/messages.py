"""What a page is sent. It holds only what the person is to see, and never a view or a replay."""

from collections.abc import Mapping
from typing import Literal, NotRequired, TypedDict


class Screen(TypedDict):
    html: str
    # How long it stays before the next is shown.
    ms: NotRequired[int]
    # For a screen reader.
    spoken: NotRequired[str]


class Update(TypedDict):
    type: Literal["screens"]
    screens: list[Screen]
    pictures: dict[str, str]
    # The request that leads back here after a reload. The lobby needs none, and no connection.
    place: Mapping[str, object] | None
    # For the move that is awaited.
    seconds: float | None
    # Whether the clock stops when the connection does.
    pauses: bool


class Notice(TypedDict):
    type: Literal["notice"]
    text: str
    # The connection ends, and the page is not to open another by itself.
    final: bool
