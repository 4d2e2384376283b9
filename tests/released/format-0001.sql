PRAGMA application_id = 1885565548;
PRAGMA journal_mode = WAL;
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE baseline (crawl_id INTEGER NOT NULL PRIMARY KEY, listed TEXT NOT NULL);
INSERT INTO "baseline" VALUES(1,'{}');
CREATE TABLE baseline_url (
    crawl_id INTEGER NOT NULL,
    url_id INTEGER NOT NULL,
    sha256 TEXT,
    redirect_id INTEGER,
    scope TEXT NOT NULL,
    read_in INTEGER NOT NULL,
    targets TEXT NOT NULL,
    PRIMARY KEY (crawl_id, url_id)
);
INSERT INTO "baseline_url" VALUES(1,1,'ad7502f9b555b506f0ae81dcff8163e8a203cedf0c12b3f6d7706fdade7644ac',NULL,'60cea9fa9fad7b5c',1,'[2,3,4,5,6,7]');
INSERT INTO "baseline_url" VALUES(1,6,'e64f58de3334c054e392db3092eb9b3d5d59ec84945b35f8b5870ab5fd461254',NULL,'60cea9fa9fad7b5c',1,'[9]');
INSERT INTO "baseline_url" VALUES(1,7,'6b4e7849fba6043e8b59d129b114f1835e5765132a46e37bb8b28c9493176929',NULL,'60cea9fa9fad7b5c',1,'[]');
INSERT INTO "baseline_url" VALUES(1,8,'3df0602401fe274b9ebeb88b0ad71dae5da509d60e07a11ecb99212bca3373ac',NULL,'60cea9fa9fad7b5c',1,'[1]');
INSERT INTO "baseline_url" VALUES(1,9,'8275c90d61ddbb282ad72a3ce098f9593323f907fde745d36d96d152f4745bdf',NULL,'60cea9fa9fad7b5c',1,'[]');
INSERT INTO "baseline_url" VALUES(1,2,NULL,8,'60cea9fa9fad7b5c',1,'[]');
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
INSERT INTO "crawl" VALUES(2,'interrupted','2026-12-25T07:33:18.808Z','2026-12-25T07:33:24.540Z','{"seeds": ["http://site.example/"], "limits": {}, "max_pages": null, "max_per_host": null, "max_hops": null, "same_host": true, "include": [], "exclude": [], "strip_param": [], "html_only": false, "obey_nofollow": false, "no_trap_rules": false, "sitemaps": false, "check_links": false, "refetch": false, "threads": 1, "connections": 1, "delay": 0.0, "timeout": 60.0, "retries": 2, "patience": 300.0, "max_size": 67108864, "user_agent": "pipecrawl/1.0.0", "proxy": "http://127.0.0.1:44153", "ca_file": null, "insecure": false, "allow_private": false, "parser": "fast", "fetchers": null, "parsers": null, "_limits_file": "limits.dat", "_defaults": [], "_needs": []}',NULL,2,9,0);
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
INSERT INTO "crawl_host" VALUES(2,'other.example',0,NULL,0,NULL,NULL,NULL);
INSERT INTO "crawl_host" VALUES(2,'site.example',2,NULL,0,NULL,NULL,NULL);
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
INSERT INTO "link" VALUES(2,1,2,'link',0,0,'/old','');
INSERT INTO "link" VALUES(2,1,3,'link',1,0,'/private','');
INSERT INTO "link" VALUES(2,1,4,'link',2,0,'/gone','');
INSERT INTO "link" VALUES(2,1,5,'link',3,0,'http://other.example/','');
INSERT INTO "link" VALUES(2,1,6,'link',4,0,'/a','');
INSERT INTO "link" VALUES(2,1,7,'link',5,0,'/b','');
INSERT INTO "link" VALUES(2,6,9,'link',0,0,'/deep','');
CREATE TABLE origin (id INTEGER NOT NULL PRIMARY KEY, text TEXT NOT NULL, host TEXT NOT NULL, UNIQUE (text));
INSERT INTO "origin" VALUES(1,'http://site.example','site.example');
INSERT INTO "origin" VALUES(2,'http://other.example','other.example');
CREATE TABLE page (
    id INTEGER NOT NULL PRIMARY KEY,
    crawl_id INTEGER NOT NULL,
    url_id INTEGER NOT NULL,
    response_id INTEGER NOT NULL,
    fetched_at TEXT NOT NULL,
    revalidated INTEGER NOT NULL,
    UNIQUE (crawl_id, url_id)
);
INSERT INTO "page" VALUES(6,2,1,6,'2026-12-25T07:33:19.772Z',0);
INSERT INTO "page" VALUES(7,2,6,7,'2026-12-25T07:33:19.779Z',0);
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
INSERT INTO "response" VALUES(3,7,200,'text/html; charset=utf-8',38,'6b4e7849fba6043e8b59d129b114f1835e5765132a46e37bb8b28c9493176929','B','[["Content-Length", "38"], ["Content-Type", "text/html; charset=utf-8"]]','2026-12-25T07:33:18.664Z','cache/85e366688c26744a0598cc48145fad64.html');
INSERT INTO "response" VALUES(4,8,200,'text/html; charset=utf-8',57,'3df0602401fe274b9ebeb88b0ad71dae5da509d60e07a11ecb99212bca3373ac','New','[["Content-Length", "57"], ["Content-Type", "text/html; charset=utf-8"]]','2026-12-25T07:33:18.666Z','cache/1e7de610a1b7a2f612a3ca75ba76cf46.html');
INSERT INTO "response" VALUES(5,9,200,'text/html; charset=utf-8',41,'8275c90d61ddbb282ad72a3ce098f9593323f907fde745d36d96d152f4745bdf','Deep','[["Content-Length", "41"], ["Content-Type", "text/html; charset=utf-8"]]','2026-12-25T07:33:18.669Z','cache/7b14b491ea957522e1bdb8908db8ed28.html');
INSERT INTO "response" VALUES(6,1,200,'text/html; charset=utf-8',215,'ad7502f9b555b506f0ae81dcff8163e8a203cedf0c12b3f6d7706fdade7644ac','Home','[["Content-Length", "215"], ["Content-Type", "text/html; charset=utf-8"]]','2026-12-25T07:33:19.772Z','cache/2ebb3c614f8025f3a936fa0e04a221a5.html');
INSERT INTO "response" VALUES(7,6,200,'text/html; charset=utf-8',63,'e64f58de3334c054e392db3092eb9b3d5d59ec84945b35f8b5870ab5fd461254','A','[["Content-Length", "63"], ["Content-Type", "text/html; charset=utf-8"], ["ETag", "\"a\""]]','2026-12-25T07:33:19.779Z','cache/4db74eb3058edf5ceabf002aaed00479.html');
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
INSERT INTO "robots_file" VALUES(2,1,200,'2026-12-25T07:33:19.768Z','User-agent: *
Disallow: /private',NULL,NULL,NULL,NULL,0);
ANALYZE "sqlite_master";
INSERT INTO "sqlite_stat1" VALUES('crawl',NULL,'3');
INSERT INTO "sqlite_stat1" VALUES('origin','origin_by_host','1000 1');
INSERT INTO "sqlite_stat1" VALUES('origin','sqlite_autoindex_origin_1','1000 1');
INSERT INTO "sqlite_stat1" VALUES('url','sqlite_autoindex_url_1','1000000 1');
INSERT INTO "sqlite_stat1" VALUES('visit','visit','3000000 1000000 1');
INSERT INTO "sqlite_stat1" VALUES('visit','visit_queue','3000000 1000000 1000 200 200 50 20 1 1');
INSERT INTO "sqlite_stat1" VALUES('visit','visit_by_redirect','30000 10000 1');
INSERT INTO "sqlite_stat1" VALUES('link','link','15000000 5000000 50 1 1');
INSERT INTO "sqlite_stat1" VALUES('link','link_by_target','15000000 5000000 5');
INSERT INTO "sqlite_stat1" VALUES('response','response_by_url','200000 2');
INSERT INTO "sqlite_stat1" VALUES('page','sqlite_autoindex_page_1','300000 100000 1');
INSERT INTO "sqlite_stat1" VALUES('crawl_host','crawl_host','3000 1000 1');
INSERT INTO "sqlite_stat1" VALUES('robots_file','sqlite_autoindex_robots_file_1','3000 1000 1');
INSERT INTO "sqlite_stat1" VALUES('baseline_url','sqlite_autoindex_baseline_url_1','100000 100000 1');
CREATE TABLE url (id INTEGER NOT NULL PRIMARY KEY, text TEXT NOT NULL, UNIQUE (text));
INSERT INTO "url" VALUES(1,'http://site.example/');
INSERT INTO "url" VALUES(2,'http://site.example/old');
INSERT INTO "url" VALUES(3,'http://site.example/private');
INSERT INTO "url" VALUES(4,'http://site.example/gone');
INSERT INTO "url" VALUES(5,'http://other.example/');
INSERT INTO "url" VALUES(6,'http://site.example/a');
INSERT INTO "url" VALUES(7,'http://site.example/b');
INSERT INTO "url" VALUES(8,'http://site.example/new/');
INSERT INTO "url" VALUES(9,'http://site.example/deep');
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
INSERT INTO "visit" VALUES(2,1,1,0,'crawled',NULL,0,0,NULL,0,0,1099511627776,NULL,0,0,0,NULL,0,NULL,200,NULL,0);
INSERT INTO "visit" VALUES(2,2,1,1,'redirected',NULL,0,1,1,0,0,0,NULL,0,0,0,8,0,NULL,301,NULL,0);
INSERT INTO "visit" VALUES(2,3,1,2,'robots',NULL,0,1,1,0,0,0,NULL,0,0,0,NULL,0,NULL,NULL,'robots.txt line 2: Disallow: /private',0);
INSERT INTO "visit" VALUES(2,4,1,3,'failed',NULL,0,1,1,0,0,0,NULL,0,0,0,NULL,0,NULL,404,'HTTP 404 Not Found',1);
INSERT INTO "visit" VALUES(2,5,2,4,'not_allowed',NULL,0,1,1,1,1,1,NULL,0,0,0,NULL,0,NULL,NULL,'not a seed''s host (--same-host)',0);
INSERT INTO "visit" VALUES(2,6,1,5,'crawled',NULL,0,1,1,0,0,0,NULL,0,0,0,NULL,0,NULL,200,NULL,0);
INSERT INTO "visit" VALUES(2,7,1,6,'queued',0,0,1,1,0,0,0,NULL,0,0,0,NULL,0,NULL,NULL,NULL,0);
INSERT INTO "visit" VALUES(2,8,1,7,'queued',0,0,1,2,0,0,0,'http://site.example/new/index.html',0,0,1,NULL,0,NULL,NULL,NULL,0);
INSERT INTO "visit" VALUES(2,9,1,8,'queued',0,0,2,6,0,0,0,NULL,0,0,0,NULL,0,NULL,NULL,NULL,0);
CREATE INDEX origin_by_host ON origin (host);
CREATE INDEX visit_queue ON visit (crawl_id, origin_id, state, task, weight DESC, hops, found, role);
CREATE INDEX visit_by_redirect ON visit (crawl_id, redirect_id) WHERE redirect_id IS NOT NULL;
CREATE INDEX link_by_target ON link (crawl_id, target_id);
CREATE INDEX response_by_url ON response (url_id);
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
WHERE v.sitemap_of IS NOT NULL OR v.role = 3;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('crawl',2);
COMMIT;
