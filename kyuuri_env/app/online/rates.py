"""How often a connection, or an address, may do something."""

from kyuuri_env.app.online.protocol import now_ms

MESSAGES_PER_SECOND, MESSAGE_BURST = 60, 200
_MOST_ADDRESSES = 10_000


class TokenBucket:
    """Limits a rate: it holds `most` tokens, and gets `per_second` back."""

    def __init__(self, most: float, per_second: float) -> None:
        self._most, self._per_ms = most, per_second / 1000
        self._left, self._at = most, now_ms()

    @property
    def is_full(self) -> bool:
        return self._refilled() == self._most

    def take(self) -> bool:
        granted = self._refilled() >= 1
        self._left -= granted
        return granted

    def _refilled(self) -> float:
        before, self._at = self._at, now_ms()
        self._left = min(self._left + (self._at - before) * self._per_ms, self._most)
        return self._left


class BucketsByAddress:
    def __init__(self, most: float, per_second: float) -> None:
        self._most, self._per_second = most, per_second
        self._buckets: dict[str, TokenBucket] = {}

    def take(self, address: str) -> bool:
        if len(self._buckets) > _MOST_ADDRESSES:
            self._buckets = {key: each for key, each in self._buckets.items() if not each.is_full}
        return self._buckets.setdefault(address, TokenBucket(self._most, self._per_second)).take()
