import multiprocessing
import queue
import threading

from pipecrawl.pipeline.channel import Sender, receive


def spawn(work):
    threading.Thread(target=work, daemon=True).start()


class SlowChannel:
    """Each `put` shows its batch, and then blocks until it is let through."""

    def __init__(self):
        self.batches, self.through = queue.SimpleQueue(), threading.Semaphore(0)

    def put(self, batch):
        self.batches.put(batch)
        self.through.acquire()


def test_a_lone_message_leaves_at_once_and_those_that_had_to_wait_leave_together():
    channel = SlowChannel()
    sender = Sender(channel, spawn)
    sender.send(0)
    assert channel.batches.get(timeout=30) == [0]
    for number in (1, 2, 3):
        sender.send(number)
    channel.through.release()
    assert channel.batches.get(timeout=30) == [1, 2, 3]


def test_receiving_joins_batches_and_notices_the_pipe():
    channel, (near, far) = multiprocessing.get_context("spawn").SimpleQueue(), multiprocessing.Pipe()
    assert receive(channel, 0, near) == ([], False)
    channel.put([1])
    channel.put([2, 3])
    assert receive(channel, 30, near) == ([1, 2, 3], False)
    far.send("stop")
    assert receive(channel, 30, near) == ([], True)
