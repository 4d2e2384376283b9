"""The public views of crawl.db, and the statistics that make SQLite plan them well.

Each view is written in one place: in migration 0001 if it has not changed since, and otherwise in `CHANGED`.
"""

import ast
from functools import cache
from importlib import resources

# The views that are new or different since format 0001. Roles from 3 up mark sitemaps and orphans.
CHANGED = {
    "urls": """
SELECT v.crawl_id, u.text AS url, o.host,
    CASE WHEN v.state != 'queued' THEN v.state
        WHEN h.pages >= h.page_limit THEN 'host_limit'
        WHEN c.pages >= c.max_pages THEN 'total_limit'
        ELSE 'queued' END AS state,
    v.hops, v.inlinks, v.http_status,
    CASE WHEN v.state != 'queued' THEN v.detail
        WHEN h.pages >= h.page_limit THEN 'the host has reached its page limit of ' || h.page_limit
        WHEN c.pages >= c.max_pages THEN 'the crawl has reached its page limit of ' || c.max_pages
        ELSE coalesce(v.detail, 'waiting for its turn') END AS detail,
    CASE WHEN v.state != 'queued' THEN v.reason
        WHEN h.pages >= h.page_limit THEN 'host_limit'
        WHEN c.pages >= c.max_pages THEN 'total_limit'
        ELSE v.reason END AS reason
FROM visit v
JOIN url u ON u.id = v.url_id
JOIN origin o ON o.id = v.origin_id
JOIN crawl_host h ON h.crawl_id = v.crawl_id AND h.host = o.host
JOIN crawl c ON c.id = v.crawl_id
WHERE v.role < 3""",
    "pages": """
SELECT p.crawl_id, u.text AS url, o.host, v.hops, r.http_status, r.content_type, r.bytes, r.sha256, r.title,
    p.fetched_at, r.cache_file, p.revalidated, r.rendered IS NOT NULL AS rendered, p.seconds
FROM page p
JOIN response r ON r.id = p.response_id
JOIN crawl c ON c.id = p.crawl_id
JOIN url u ON u.id = p.url_id
JOIN visit v ON v.crawl_id = p.crawl_id AND v.url_id = p.url_id
JOIN origin o ON o.id = v.origin_id""",
    "redirects": """
SELECT v.crawl_id, s.text AS source, t.text AS target, v.http_status
FROM visit v
JOIN url s ON s.id = v.url_id
JOIN url t ON t.id = v.redirect_id
WHERE v.redirect_id IS NOT NULL AND v.role <= 3""",
    "hosts": """
SELECT h.crawl_id, h.host, h.pages, h.page_limit,
    (SELECT count(*) FROM origin o CROSS JOIN visit v
     WHERE o.host = h.host AND v.crawl_id = h.crawl_id AND v.origin_id = o.id AND v.state = 'failed' AND v.role < 3
    ) AS errors
FROM crawl_host h""",
    "headers": """
SELECT p.crawl_id, u.text AS url, lower(json_extract(h.value, '$[0]')) AS name, json_extract(h.value, '$[1]') AS value
FROM page p
JOIN url u ON u.id = p.url_id
JOIN response r ON r.id = p.response_id
JOIN json_each(r.headers) h""",
}

# The indexes that are new since format 0001, each with its row for SQLite's planner.
NEW_STATISTICS = {
    name: f"INSERT INTO sqlite_stat1 VALUES ('visit', '{name}', '{shape}')"
    for name, shape in {"visit_by_twin_key": "300000 100000 2 1", "visit_by_fingerprint": "30000 10000 2"}.items()
}


def definitions() -> dict[str, str]:
    """The CREATE VIEW statement of every public view, in the order in which `pipecrawl sql` lists them."""
    first = {statement.split()[2]: statement for statement in _first_format("VIEWS")}
    return first | {name: f"CREATE VIEW {name} AS{query}" for name, query in CHANGED.items()}


def statistics() -> list[str]:
    """The statements that tell SQLite's planner the shape of a large folder."""
    return [*_first_format("STATISTICS"), *NEW_STATISTICS.values()]


@cache
def _first_format(constant: str) -> list[str]:
    """The SQL statements in a constant of migration 0001. Importing that file would import Alembic, which is slow."""
    source = resources.files("pipecrawl.migrations").joinpath("versions/0001_first_format.py").read_bytes()
    assignments = [node for node in ast.parse(source).body if isinstance(node, ast.Assign)]
    [script] = [ast.literal_eval(node.value) for node in assignments if ast.unparse(node.targets[0]) == constant]
    return [statement.strip() for statement in script.split(";")]
