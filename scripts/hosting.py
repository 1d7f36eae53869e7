"""Keeps a command's server running until Ctrl-C."""

import contextlib
import gc
import logging
import signal
from collections.abc import Callable


def run_until_stopped(
    server: contextlib.AbstractAsyncContextManager[str], announce: Callable[[str], None]
) -> None:
    """`announce` is given the URL that the server yields."""
    import asyncio

    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("kyuuri_env").setLevel(logging.INFO)
    # Every port scan and dropped line would otherwise print a traceback.
    logging.getLogger("websockets").setLevel(logging.CRITICAL)

    # A collection walks every table, and tables leave few cycles. So it waits until many have come.
    gc.set_threshold(100_000)

    async def run() -> None:
        stop = asyncio.Event()
        with contextlib.suppress(NotImplementedError):
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, stop.set)
        async with server as url:
            announce(url)
            await stop.wait()

    asyncio.run(run())
