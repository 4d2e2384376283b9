from pipecrawl.crawler.records import Records
from pipecrawl.model.rows import RobotsRow
from pipecrawl.model.states import Role
from pipecrawl.store.reader import CrawlReader
from pipecrawl.store.writer import CrawlWriter


def test_changes_read_the_same_before_and_after_they_are_written(db):
    records = Records(CrawlReader(db, 1), seen=0)
    origin_id = records.origin_id("http://a.example")
    page, moved, target = (records.new_visit(f"http://a.example/{number}", origin_id) for number in range(3))
    moved.redirect_id = target.url_id
    for visit in (page, moved, target):
        records.save(visit)
    records.add_links(page, [(page.url_id, moved.url_id, "link", 0, Role.NOFOLLOW, "", "")])
    records.rows.robots[origin_id] = RobotsRow(200, "", records='[[1, "agent", "*"]]')
    for _ in ("unwritten", "written"):
        assert records.links_from(page.url_id) == [(moved.url_id, Role.NOFOLLOW)]
        assert records.redirects_to(target.url_id) == [moved]
        assert records.robots_records(origin_id) == [[1, "agent", "*"]]
        CrawlWriter(db, 1).write(records.take_rows())


def test_a_redirect_that_was_taken_back_no_longer_counts(db):
    records = Records(CrawlReader(db, 1), seen=0)
    moved, target = (records.new_visit(f"http://a.example/{number}", 1) for number in range(2))
    moved.redirect_id = target.url_id
    records.save(moved)
    CrawlWriter(db, 1).write(records.take_rows())
    moved.redirect_id = None
    assert records.redirects_to(target.url_id) == []
