"""The first format: private tables, and the public views over them."""

from alembic import op

revision = "0001"
down_revision = None

TABLES = """
CREATE TABLE crawl (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    status TEXT NOT NULL,
    started_at TEXT NOT NULL,
    stopped_at TEXT,
    settings TEXT NOT NULL,
    max_pages INTEGER,
    pages INTEGER NOT NULL,
    seen INTEGER NOT NULL,
    unjudged INTEGER NOT NULL
);
CREATE TABLE origin (id INTEGER NOT NULL PRIMARY KEY, text TEXT NOT NULL, host TEXT NOT NULL, UNIQUE (text));
CREATE INDEX origin_by_host ON origin (host);
CREATE TABLE url (id INTEGER NOT NULL PRIMARY KEY, text TEXT NOT NULL, UNIQUE (text));
CREATE TABLE visit (
    crawl_id INTEGER NOT NULL,
    url_id INTEGER NOT NULL,
    origin_id INTEGER NOT NULL,
    found INTEGER NOT NULL,
    state TEXT NOT NULL,
    task INTEGER,
    role INTEGER NOT NULL,
    hops INTEGER NOT NULL,
    via_id INTEGER,
    own_inlinks INTEGER NOT NULL,
    inlinks INTEGER NOT NULL,
    weight INTEGER NOT NULL,
    spellings TEXT,
    turn INTEGER NOT NULL,
    tries INTEGER NOT NULL,
    redirects INTEGER NOT NULL,
    redirect_id INTEGER,
    gate INTEGER NOT NULL,
    sitemap_of INTEGER,
    http_status INTEGER,
    detail TEXT,
    dead INTEGER NOT NULL,
    PRIMARY KEY (crawl_id, url_id)
) WITHOUT ROWID;
CREATE INDEX visit_queue ON visit (crawl_id, origin_id, state, task, weight DESC, hops, found, role);
CREATE INDEX visit_by_redirect ON visit (crawl_id, redirect_id) WHERE redirect_id IS NOT NULL;
CREATE TABLE link (
    crawl_id INTEGER NOT NULL,
    source_id INTEGER NOT NULL,
    target_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    position INTEGER NOT NULL,
    role INTEGER NOT NULL,
    text TEXT NOT NULL,
    rel TEXT NOT NULL,
    PRIMARY KEY (crawl_id, source_id, target_id, kind)
) WITHOUT ROWID;
CREATE INDEX link_by_target ON link (crawl_id, target_id);
CREATE TABLE response (
    id INTEGER NOT NULL PRIMARY KEY,
    url_id INTEGER NOT NULL,
    http_status INTEGER NOT NULL,
    content_type TEXT,
    bytes INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    title TEXT,
    headers TEXT NOT NULL,
    fetched_at TEXT NOT NULL,
    cache_file TEXT
);
CREATE INDEX response_by_url ON response (url_id);
CREATE TABLE page (
    id INTEGER NOT NULL PRIMARY KEY,
    crawl_id INTEGER NOT NULL,
    url_id INTEGER NOT NULL,
    response_id INTEGER NOT NULL,
    fetched_at TEXT NOT NULL,
    revalidated INTEGER NOT NULL,
    UNIQUE (crawl_id, url_id)
);
CREATE TABLE crawl_host (
    crawl_id INTEGER NOT NULL,
    host TEXT NOT NULL,
    pages INTEGER NOT NULL,
    page_limit INTEGER,
    joined INTEGER NOT NULL,
    given_up TEXT,
    waiting TEXT,
    waiting_until TEXT,
    PRIMARY KEY (crawl_id, host)
) WITHOUT ROWID;
CREATE TABLE robots_file (
    crawl_id INTEGER NOT NULL,
    origin_id INTEGER NOT NULL,
    http_status INTEGER,
    fetched_at TEXT NOT NULL,
    body TEXT,
    crawl_delay FLOAT,
    zone TEXT,
    state TEXT,
    detail TEXT,
    dead INTEGER NOT NULL,
    PRIMARY KEY (crawl_id, origin_id)
);
CREATE TABLE baseline (crawl_id INTEGER NOT NULL PRIMARY KEY, listed TEXT NOT NULL);
CREATE TABLE baseline_url (
    crawl_id INTEGER NOT NULL,
    url_id INTEGER NOT NULL,
    sha256 TEXT,
    redirect_id INTEGER,
    scope TEXT NOT NULL,
    read_in INTEGER NOT NULL,
    targets TEXT NOT NULL,
    PRIMARY KEY (crawl_id, url_id)
)
"""

# Role 3 marks a URL that is known only as a sitemap.
VIEWS = """
CREATE VIEW crawls AS
SELECT id, status, started_at, CASE status WHEN 'finished' THEN stopped_at END AS finished_at, pages, settings
FROM crawl;

CREATE VIEW urls AS
SELECT v.crawl_id, u.text AS url, o.host,
    CASE WHEN v.state != 'queued' THEN v.state
        WHEN h.pages >= h.page_limit THEN 'host_limit'
        WHEN c.pages >= c.max_pages THEN 'total_limit'
        ELSE 'queued' END AS state,
    v.hops, v.inlinks, v.http_status,
    CASE WHEN v.state != 'queued' THEN v.detail
        WHEN h.pages >= h.page_limit THEN 'the host has reached its page limit of ' || h.page_limit
        WHEN c.pages >= c.max_pages THEN 'the crawl has reached its page limit of ' || c.max_pages
        ELSE coalesce(v.detail, 'waiting for its turn') END AS detail
FROM visit v
JOIN url u ON u.id = v.url_id
JOIN origin o ON o.id = v.origin_id
JOIN crawl_host h ON h.crawl_id = v.crawl_id AND h.host = o.host
JOIN crawl c ON c.id = v.crawl_id
WHERE v.role != 3;

CREATE VIEW pages AS
SELECT p.crawl_id, u.text AS url, o.host, v.hops, r.http_status, r.content_type, r.bytes, r.sha256, r.title,
    p.fetched_at, r.cache_file, p.revalidated
FROM page p
JOIN response r ON r.id = p.response_id
JOIN crawl c ON c.id = p.crawl_id
JOIN url u ON u.id = p.url_id
JOIN visit v ON v.crawl_id = p.crawl_id AND v.url_id = p.url_id
JOIN origin o ON o.id = v.origin_id;

CREATE VIEW links AS
SELECT l.crawl_id, s.text AS source, t.text AS target, l.text, l.rel, l.kind, l.position
FROM link l
JOIN crawl c ON c.id = l.crawl_id
JOIN url s ON s.id = l.source_id
JOIN url t ON t.id = l.target_id;

CREATE VIEW redirects AS
SELECT v.crawl_id, s.text AS source, t.text AS target, v.http_status
FROM visit v
JOIN url s ON s.id = v.url_id
JOIN url t ON t.id = v.redirect_id
WHERE v.redirect_id IS NOT NULL;

CREATE VIEW hosts AS
SELECT h.crawl_id, h.host, h.pages, h.page_limit,
    (SELECT count(*) FROM origin o CROSS JOIN visit v
     WHERE o.host = h.host AND v.crawl_id = h.crawl_id AND v.origin_id = o.id AND v.state = 'failed' AND v.role != 3
    ) AS errors
FROM crawl_host h;

CREATE VIEW robots AS
SELECT r.crawl_id, o.text AS origin, r.http_status, r.fetched_at, r.body
FROM robots_file r
JOIN origin o ON o.id = r.origin_id;

CREATE VIEW frontier AS
SELECT v.crawl_id, u.text AS url, o.host, v.inlinks / (1.0 + h.pages) AS priority, v.hops
FROM visit v
JOIN url u ON u.id = v.url_id
JOIN origin o ON o.id = v.origin_id
JOIN crawl_host h ON h.crawl_id = v.crawl_id AND h.host = o.host
WHERE v.state = 'queued';

CREATE VIEW sitemaps AS
SELECT v.crawl_id, u.text AS url, v.http_status, v.detail
FROM visit v
JOIN url u ON u.id = v.url_id
WHERE v.sitemap_of IS NOT NULL OR v.role = 3
"""

# The shape of a large folder, as ANALYZE would give it: an index's rows, then the rows for each prefix of its
# key. Without it SQLite takes a crawl_id to pick ten rows, and reads a whole crawl to find one URL's links.
STATISTICS = """
ANALYZE sqlite_master;
INSERT INTO sqlite_stat1 VALUES
    ('crawl', NULL, '3'),
    ('origin', 'origin_by_host', '1000 1'),
    ('origin', 'sqlite_autoindex_origin_1', '1000 1'),
    ('url', 'sqlite_autoindex_url_1', '1000000 1'),
    ('visit', 'visit', '3000000 1000000 1'),
    ('visit', 'visit_queue', '3000000 1000000 1000 200 200 50 20 1 1'),
    ('visit', 'visit_by_redirect', '30000 10000 1'),
    ('link', 'link', '15000000 5000000 50 1 1'),
    ('link', 'link_by_target', '15000000 5000000 5'),
    ('response', 'response_by_url', '200000 2'),
    ('page', 'sqlite_autoindex_page_1', '300000 100000 1'),
    ('crawl_host', 'crawl_host', '3000 1000 1'),
    ('robots_file', 'sqlite_autoindex_robots_file_1', '3000 1000 1'),
    ('baseline_url', 'sqlite_autoindex_baseline_url_1', '100000 100000 1')
"""


def upgrade() -> None:
    for statement in f"{TABLES};{VIEWS};{STATISTICS}".split(";"):
        op.execute(statement.strip())
