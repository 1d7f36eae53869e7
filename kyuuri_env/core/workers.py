"""Tells a spawned worker process, which starts blank, of what its parent has registered."""

import multiprocessing
from collections.abc import Callable
from typing import NamedTuple

Pickles = dict[str, bytes]


class _Parcel(NamedTuple):
    pack: Callable[[], Pickles]
    unpack: Callable[[Pickles], None]

    def __reduce__(self) -> tuple[object, ...]:
        return _opened, (self.pack, self.unpack, self.pack())


def _opened(
    pack: Callable[[], Pickles], unpack: Callable[[Pickles], None], pickles: Pickles
) -> _Parcel:
    unpack(pickles)
    return _Parcel(pack, unpack)  # For that worker's own workers.


def send_to_workers(
    name: str, pack: Callable[[], Pickles], unpack: Callable[[Pickles], None]
) -> None:
    """As a worker starts, `pack` is called here, and `unpack` there with its result."""
    # multiprocessing hands a worker this one dict of its parent's.
    vars(multiprocessing.current_process())["_config"][f"kyuuri.{name}"] = _Parcel(pack, unpack)
