"""Which worker gets a job, and who is blamed for a loss."""

from itertools import count

from pipecrawl.core.exchange import Fault, Request
from pipecrawl.core.states import Task
from pipecrawl.pipeline.cluster.placement import BEHIND, HOME_SECONDS, Placement, Post
from pipecrawl.pipeline.messages import Job

IDS = count(1)


def job(host, key=None):
    number = next(IDS)
    return Job(number, key or -number, Request(f"http://{host}/", Task.PAGE, (), frozenset()), "", None, False)


def visit(placement, posts, host, now=0):
    """Runs one job to its end, and gives the post that had it."""
    placement.add(job(host))
    [(placed, post)] = placement.assign(posts, now)
    placement.finish(post, placed.id)
    return post


def faults(placement, post, suspicious=True):
    return {each.key: reply.fault for each, reply in placement.lose(post, suspicious)}


def test_a_joiner_gets_its_share_of_the_hosts_and_no_other_host_moves():
    placement, posts = Placement(), [Post(), Post()]
    before = [visit(placement, posts, host) for host in "abcdef"]
    posts.append(Post())
    after = [visit(placement, posts, host) for host in "abcdef"]
    assert [after.count(post) for post in posts] == [2, 2, 2]
    assert all(new in (old, posts[2]) for old, new in zip(before, after, strict=True))
    assert [visit(placement, posts, host) for host in "abcdef"] == after


def test_idle_hosts_are_forgotten():
    placement, post = Placement(), Post()
    for host in "abc":
        visit(placement, [post], host)
    visit(placement, [post], "d", now=HOME_SECONDS + 1)
    assert post.hosts == 1


def test_others_help_with_a_host_only_while_its_worker_is_behind():
    placement, posts = Placement(), [Post(), Post()]
    for _ in range(BEHIND):
        placement.add(job("a"))
    [home] = {post for _, post in placement.assign(posts, 0)}
    assert visit(placement, posts, "a") is home
    home.arrived.update(home.jobs)
    assert visit(placement, posts, "a") is not home
    placement.finish(home, min(home.jobs))
    assert visit(placement, posts, "a") is home


def test_those_lost_twice_with_a_killer_are_tried_alone_and_spared():
    placement = Placement()
    for _ in range(2):
        post = Post()
        placement.add(job("a", key=1))
        placement.add(job("a", key=2))
        assert len(placement.assign([post], 0)) == 2
        assert faults(placement, post) == {1: Fault.EXCUSED, 2: Fault.EXCUSED}
    post = Post()
    for key in (1, 2, 3):
        placement.add(job("a", key))
    [(innocent, _)] = placement.assign([post], 0)
    assert placement.assign([post], 0) == []
    placement.finish(post, innocent.id)
    assert len(placement.assign([post], 0)) == 1
    assert placement.assign([post], 0) == []
    assert faults(placement, post) == {2: Fault.FINAL}
    assert [each.key for each, _ in placement.assign([Post()], 0)] == [3]


def test_a_loss_that_no_url_can_have_caused_counts_for_nothing():
    placement = Placement()
    for _ in range(5):
        post = Post()
        placement.add(job("a", key=1))
        placement.assign([post], 0)
        assert faults(placement, post, suspicious=False) == {1: Fault.EXCUSED}
    assert post.trial is None
