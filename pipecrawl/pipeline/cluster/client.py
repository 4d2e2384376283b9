"""Talking to Dask's scheduler: connecting, asking workers for their version, and waiting with a limit."""

import asyncio
import logging
import pkgutil
import warnings
from collections.abc import Awaitable, Coroutine
from typing import Any, TypeVar

import dask
from distributed import Client

from pipecrawl.errors import PipecrawlError
from pipecrawl.net.sockets import file_allowance
from pipecrawl.pipeline.cluster.wire import TICK
from pipecrawl.version import VERSION

T = TypeVar("T")


def run_quietly(main: Coroutine[Any, Any, T]) -> T:
    """For a process that exits straight afterwards: a tidy close would wait for peers that may be dead."""
    logging.disable()
    warnings.simplefilter("ignore")
    loop = asyncio.SelectorEventLoop()  # What Tornado needs on Windows.
    asyncio.set_event_loop(loop)
    return loop.run_until_complete(main)


async def within(ticks: int, work: Awaitable[T]) -> T:
    """A time-out in ticks, so that the time for which this process was suspended is not held against a peer."""
    task = asyncio.ensure_future(work)
    try:
        for _ in range(ticks):
            await asyncio.wait([task], timeout=TICK)
            if task.done():
                return task.result()
    finally:
        task.cancel()
    raise TimeoutError(f"no answer for {ticks * TICK:g} s")


def connect_ticks(timeout: float) -> int:
    return int(max(3, min(timeout, 10)) / TICK)


async def connect(address: str, timeout: float) -> Any:
    """Gives an asynchronous Client. Its TLS settings come from Dask's own configuration."""
    ticks = connect_ticks(timeout)
    try:
        direct = dask.config.get("distributed.client.direct-to-workers", None) is not False
        client = Client(
            address,
            asynchronous=True,
            name="pipecrawl",
            timeout=ticks * TICK,
            direct_to_workers=direct,
            connection_limit=file_allowance(),  # Two stay open to each worker.
        )
        await within(ticks + 2, client)
        # Dask would put on our stdout what anybody's tasks give to `distributed.print`.
        client.subscribe_topic("print", lambda event: None)
        return client
    except Exception as error:
        raise PipecrawlError(
            f"Cannot reach a Dask scheduler at {address}: {cause_of(error)}. Check that `dask scheduler` runs there"
            " (not its dashboard), and Dask's TLS settings if it uses TLS. Without --cluster the crawl runs here."
        ) from None


async def version_fault(client: Any, worker: str) -> str | None:
    """What is wrong with the worker's pipecrawl, if anything. Raises if the worker cannot be asked."""
    try:
        # A function of the standard library, which any worker can unpickle.
        version = (await client.run(pkgutil.resolve_name, "pipecrawl:__version__", workers=[worker]))[worker]
    except (ImportError, AttributeError):
        return "has no pipecrawl"
    return None if version == VERSION else f"has pipecrawl {version}, not {VERSION}"


def cause_of(error: BaseException) -> str:
    """Dask wraps the system's error in several of its own."""
    while error.__cause__ and str(error.__cause__):
        error = error.__cause__
    return (getattr(error, "strerror", None) or str(error) or type(error).__name__).rstrip(".")[:200]
