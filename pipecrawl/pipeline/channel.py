"""The queues between the processes. Each carries lists of messages, and has one writing thread in each process.

On Windows two threads must not write to one `SimpleQueue` at once. Batches also cost far less than single messages.
"""

import queue
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from multiprocessing.queues import SimpleQueue
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Sender(Generic[T]):
    """Lets any thread send, without ever blocking it.

    A message leaves at once if the writing thread is idle. Whatever gathers while that thread is busy leaves as the
    next batch, so batches grow with the load and nothing waits for one to fill.
    """

    def __init__(self, channel: "SimpleQueue[list[T]]", spawn: Callable[[Callable[[], None]], None]) -> None:
        self._channel = channel
        self._unsent: queue.SimpleQueue[T] = queue.SimpleQueue()
        self.send = self._unsent.put
        spawn(self._write)

    def _write(self) -> None:
        while True:
            batch = [self._unsent.get()]
            batch += [self._unsent.get() for _ in range(self._unsent.qsize())]
            self._channel.put(batch)


def receive(channel: "SimpleQueue[list[T]]", timeout: float, pipe: "Connection[Any, Any]") -> tuple[list[T], bool]:
    """For a queue's only reader: the batches that have come, joined, and whether `pipe` has something to read.

    It waits up to `timeout` seconds for either.
    """
    # SimpleQueue has no time-out. The standard library's process pool waits on its reader in the same way.
    reader = channel._reader  # type: ignore[attr-defined]
    ready = wait([reader, pipe], timeout)
    messages = channel.get() if reader in ready else []
    while messages and not channel.empty():
        messages += channel.get()
    return messages, pipe in ready
