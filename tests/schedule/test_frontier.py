"""The scheduler against a naive model, on a fake clock."""

import math
import random
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipecrawl.model.exchange import Fault, Reply
from pipecrawl.model.states import Task
from pipecrawl.model.visit import FIRST
from pipecrawl.options.settings import Settings
from pipecrawl.schedule import frontier as frontier_module
from pipecrawl.schedule.frontier import Frontier, Outlook
from pipecrawl.schedule.hosts import Entry, Host, Origin

OK = Reply(200)


class Rig:
    """A frontier, and a dict in the place of the database."""

    def __init__(self, hosts=3, limit=None, delay=0.0, known=True, suspects=(), **options):
        self.frontier = Frontier(Settings(**{"max_pages": None} | options), suspects=suspects)
        self.origins, self.stored, self.now, self.count = [], {}, 0.0, 0
        for number in range(hosts):
            host = Host(f"h{number}", limit, delay)
            host.origins.append(Origin(number + 1, f"http://h{number}", host, known=known))
            self.origins += host.origins

    def add(self, host, inlinks=0, hops=1, task=Task.PAGE):
        self.count += 1
        entry = Entry(-inlinks, hops, self.count, self.count, f"/{self.count}")
        self.stored[entry.key] = (self.origins[host], task, entry)
        self.frontier.add(self.origins[host], task, entry)
        return entry.key

    def improve(self, key):
        origin, task, entry = self.stored[key]
        self.stored[key] = (origin, task, entry._replace(rank=entry.rank - 1))
        self.frontier.remove(origin, task, key)
        self.frontier.add(*self.stored[key])

    def take(self):
        for lane in list(self.frontier.hungry):
            self.frontier.refill(lane, sorted(e for o, t, e in self.stored.values() if o.lanes.get(t) is lane))
        return self.frontier.take(self.now)

    def answer(self, ticket, reply=OK):
        self.frontier.arrive(ticket, reply, self.now, 0)
        self.frontier.release(ticket)
        origin = ticket.lane.origin
        if ticket.task is Task.ROBOTS:
            origin.known, origin.asking = True, False
        elif ticket.outage or reply.status in (429, 503):
            self.frontier.add(origin, ticket.task, ticket.entry)
        else:
            del self.stored[ticket.entry.key]
        self.frontier.finish(ticket, stored=ticket.task is Task.PAGE and reply.status == 200)


@settings(max_examples=150)
@given(
    seed=st.integers(0, 10**6),
    threads=st.integers(1, 6),
    connections=st.integers(1, 3),
    delay=st.sampled_from([0.0, 1.0]),
    limit=st.sampled_from([None, 1, 4]),
    max_pages=st.sampled_from([None, 3, 15]),
    depth=st.sampled_from([2, 5, 128]),
)
def test_every_choice_is_the_naive_model_s(seed, threads, connections, delay, limit, max_pages, depth):
    rng = random.Random(seed)
    rig = Rig(4, limit, delay, threads=threads, connections=connections, max_pages=max_pages)
    flying, pages, started = {}, Counter(), {}

    def due():
        busy = Counter(rig.stored[key][0] for key in flying)
        if len(flying) >= threads or pages.total() + len(flying) >= (max_pages or math.inf):
            return None
        ranked = [
            (Fraction(entry.rank, 1 + pages[origin]), entry.hops, entry.found, key)
            for key, (origin, _, entry) in rig.stored.items()
            if key not in flying
            and busy[origin] < connections
            and pages[origin] + busy[origin] < (limit or math.inf)
            and rig.now >= started.get(origin, -math.inf) + delay
        ]
        return min(ranked)[-1] if ranked else None

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(frontier_module, "DEEPEST", depth)
        for _ in range(250):
            waiting, move = [key for key in rig.stored if key not in flying], rng.random()
            if move < 0.3:
                rig.add(rng.randrange(4), rng.randrange(4), rng.randrange(3))
            elif move < 0.45 and waiting:
                rig.improve(rng.choice(waiting))
            elif move < 0.55:
                rig.now += 0.5
            elif move < 0.75 and flying:
                ticket, reply = flying.pop(rng.choice(list(flying))), rng.choice([OK, OK, Reply(404)])
                pages[ticket.lane.origin] += reply is OK
                rig.answer(ticket, reply)
            else:
                expected, ticket = due(), rig.take()
                assert (ticket and ticket.entry.key) == expected
                if ticket:
                    flying[expected], started[ticket.lane.origin] = ticket, rig.now
                    rig.frontier.start(ticket, rig.now)
    room = pages.total() < (max_pages or math.inf)
    left = room and any(pages[origin] < (limit or math.inf) for origin, _, _ in rig.stored.values())
    assert rig.frontier.outlook(rig.now) is (Outlook.BUSY if left or flying else Outlook.DONE)


def test_seeds_go_first_as_given_whatever_links_to_others():
    rig = Rig()
    popular = rig.add(0, inlinks=1000)
    seeds = [rig.add(2, FIRST, 0), rig.add(1, FIRST, 0)]
    assert [rig.take().entry.key for _ in range(3)] == [*seeds, popular]


def test_the_delay_counts_from_the_real_start():
    rig = Rig(delay=1.0, connections=2)
    rig.add(0), rig.add(0)
    ticket = rig.take()
    rig.now = 5
    assert rig.take() is None
    rig.frontier.start(ticket, 5)
    assert rig.take() is None and rig.frontier.next_wake()[0] == 6
    rig.now = 6
    assert rig.take()


@pytest.mark.parametrize(("threads", "goes_on"), [(1, False), (2, True)])
def test_a_host_is_free_before_its_page_is_recorded_but_for_one_thread(threads, goes_on):
    rig = Rig(threads=threads)
    rig.add(0), rig.add(0)
    rig.frontier.arrive(rig.take(), OK, 0, 0)
    assert bool(rig.take()) is goes_on


def test_robots_txt_comes_first_and_only_for_origins_that_can_get_a_slot():
    rig = Rig(hosts=5, delay=1.0, known=False, max_pages=2, connections=4)
    for host in range(5):
        rig.add(host), rig.add(host)
    tickets = list(iter(rig.take, None))
    assert [ticket.entry.spelling for ticket in tickets] == ["http://h0/robots.txt", "http://h1/robots.txt"]
    for ticket in tickets:
        rig.answer(ticket, Reply(404))
    assert rig.take() is None
    rig.now = 1
    assert [ticket.task for ticket in iter(rig.take, None)] == [Task.PAGE, Task.PAGE]


def test_refusals_back_off_further_each_time_and_hold_up_no_other_host():
    rig, pauses = Rig(), []
    rig.add(0)
    for _ in range(7):
        rig.answer(rig.take(), Reply(429))
        other = rig.add(1)
        ticket = rig.take()
        assert ticket.entry.key == other
        rig.answer(ticket)
        assert rig.take() is None
        pauses.append(rig.frontier.next_wake()[0] - rig.now)
        rig.now += pauses[-1]
    assert pauses == [1, 2, 4, 8, 16, 30, 30]


def test_an_outage_stalls_the_crawl_and_is_probed_one_request_at_a_time():
    rig = Rig(connections=4)
    for _ in range(4):
        rig.add(0)
    rig.answer(rig.take())
    rig.answer(rig.take(), Reply(fault=Fault.UNREACHABLE))
    assert rig.frontier.outlook(0) is Outlook.STALLED and rig.take() is None
    rig.now = 1
    (probe,) = iter(rig.take, None)
    assert rig.frontier.outlook(1) is Outlook.STALLED
    rig.answer(probe)
    assert len(list(iter(rig.take, None))) == 2


@pytest.mark.parametrize("network_down", [True, False])
def test_a_new_host_is_not_blamed_while_the_known_ones_are_unreachable(network_down):
    rig = Rig(retries=0)
    rig.add(0), rig.add(0)
    rig.answer(rig.take())
    rig.now = 1
    rig.answer(rig.take(), Reply(fault=Fault.UNREACHABLE) if network_down else OK)
    rig.add(1)
    ticket = rig.take()
    rig.answer(ticket, Reply(fault=Fault.NO_SUCH_HOST))
    assert ticket.outage is network_down


def test_checks_come_last_and_ignore_the_page_limits():
    rig = Rig(limit=1, max_pages=1)
    check, page = rig.add(0, task=Task.CHECK), rig.add(0)
    ticket = rig.take()
    assert ticket.entry.key == page
    rig.answer(ticket)
    assert rig.take().entry.key == check


def test_a_suspect_runs_alone():
    rig = Rig(suspects={2})
    rig.add(0), rig.add(1), rig.add(2)
    for key in (1, 2, 3):
        (ticket,) = iter(rig.take, None)
        assert ticket.entry.key == key
        rig.answer(ticket)
