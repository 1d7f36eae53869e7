"""Sleeping until a time or until something happens, whichever comes first."""

import asyncio

from kyuuri_env.app.online.protocol import now_ms

_LONGEST_SECONDS = 60


class Alarm:
    def __init__(self) -> None:
        self._rung = asyncio.Event()

    def ring(self) -> None:
        self._rung.set()

    async def sleep(self, until: float) -> None:
        seconds = min(max(until - now_ms(), 0) / 1000, _LONGEST_SECONDS)
        timer = asyncio.get_running_loop().call_later(seconds, self.ring)
        try:
            await self._rung.wait()
        finally:
            timer.cancel()
            self._rung.clear()
