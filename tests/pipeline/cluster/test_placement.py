"""Which worker gets a job, and who is blamed for a loss."""

from itertools import count

from pipecrawl.model.exchange import Fault, Request
from pipecrawl.model.jobs import Job
from pipecrawl.model.tasks import Task
from pipecrawl.pipeline.cluster.placement import BEHIND, HOME_SECONDS, Placement, Workload

IDS = count(1)


def job(host, key=None):
    number = next(IDS)
    return Job(number, key or -number, Request(f"http://{host}/", Task.PAGE, (), frozenset()), "", None, False)


def visit(placement, workloads, host, now=0):
    """Runs one job to its end, and gives the workload that had it."""
    placement.add(job(host))
    [(placed, workload)] = placement.assign(workloads, now)
    placement.finish(workload, placed.id)
    return workload


def faults(placement, workload, suspicious=True):
    return {each.key: reply.fault for each, reply in placement.lose(workload, suspicious)}


def test_a_joiner_gets_its_share_of_the_hosts_and_no_other_host_moves():
    placement, workloads = Placement(), [Workload(), Workload()]
    before = [visit(placement, workloads, host) for host in "abcdef"]
    workloads.append(Workload())
    after = [visit(placement, workloads, host) for host in "abcdef"]
    assert [after.count(workload) for workload in workloads] == [2, 2, 2]
    assert all(new in (old, workloads[2]) for old, new in zip(before, after, strict=True))
    assert [visit(placement, workloads, host) for host in "abcdef"] == after


def test_idle_hosts_are_forgotten():
    placement, workload = Placement(), Workload()
    for host in "abc":
        visit(placement, [workload], host)
    visit(placement, [workload], "d", now=HOME_SECONDS + 1)
    assert workload.hosts == 1


def test_others_help_with_a_host_only_while_its_worker_is_behind():
    placement, workloads = Placement(), [Workload(), Workload()]
    for _ in range(BEHIND):
        placement.add(job("a"))
    [home] = {workload for _, workload in placement.assign(workloads, 0)}
    assert visit(placement, workloads, "a") is home
    home.arrived.update(home.jobs)
    assert visit(placement, workloads, "a") is not home
    placement.finish(home, min(home.jobs))
    assert visit(placement, workloads, "a") is home


def test_those_lost_twice_with_a_killer_are_tried_alone_and_spared():
    placement = Placement()
    for _ in range(2):
        workload = Workload()
        placement.add(job("a", key=1))
        placement.add(job("a", key=2))
        assert len(placement.assign([workload], 0)) == 2
        assert faults(placement, workload) == {1: Fault.EXCUSED, 2: Fault.EXCUSED}
    workload = Workload()
    for key in (1, 2, 3):
        placement.add(job("a", key))
    [(innocent, _)] = placement.assign([workload], 0)
    assert placement.assign([workload], 0) == []
    placement.finish(workload, innocent.id)
    assert len(placement.assign([workload], 0)) == 1
    assert placement.assign([workload], 0) == []
    assert faults(placement, workload) == {2: Fault.FINAL}
    assert [each.key for each, _ in placement.assign([Workload()], 0)] == [3]


def test_a_loss_that_no_url_can_have_caused_counts_for_nothing():
    placement = Placement()
    for _ in range(5):
        workload = Workload()
        placement.add(job("a", key=1))
        placement.assign([workload], 0)
        assert faults(placement, workload, suspicious=False) == {1: Fault.EXCUSED}
    assert workload.trial is None
