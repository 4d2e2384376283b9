"""Writes finished crawls of an imagined web straight into crawl.db: milliseconds, where a real crawl takes a second."""

import hashlib
import json
import random
from dataclasses import dataclass

from pipecrawl.analysis.history import orphans
from pipecrawl.model.states import Role
from pipecrawl.model.visit import GUESSED
from pipecrawl.model.wording import because_of_status
from pipecrawl.store import cache, crawls, old_bodies
from pipecrawl.store.database import open_writer
from pipecrawl.store.links import ENTRIES_APART
from pipecrawl.web.urls import host_of, origin_of
from tests.support import empty

HOME = "http://site.example"
NOW = "2026-01-01T00:00:00.000Z"
_BARE_PLAN = {"limits": {}, "_limits_file": None, "_defaults": [], "_needs": []}
REASONS = {"crawled": "fetched", "redirected": "redirected", "failed": "http_error"}


@dataclass
class Doc:
    """A page. A link is a path, or a path with its kind and text."""

    links: tuple = ()
    body: bytes = b"<p>text"
    content_type: str = "text/html"
    title: str = "Title"
    headers: tuple = ()
    text_size: int | None = None
    """By default, that of the body and the links' texts."""


@dataclass
class To:
    """A redirect."""

    target: str
    status: int = 301


@dataclass
class Wall:
    """A bot challenge, or with a target, a redirect to a login form."""

    status: int = 403
    target: str | None = None


@dataclass
class Map:
    """A sitemap of the first seed. Without entries, it is a URL that turned out not to be one."""

    entries: list | None = None


def full(path):
    return path if "://" in path else HOME + path


def short(text):
    return text.replace(HOME, "")


class Sketch:
    def __init__(self, path):
        self.path = path
        (path / "cache").mkdir(parents=True, exist_ok=True)
        empty.prepare(path)

    def crawl(self, web, seeds=("/",), status="finished", shuffle=None, maps=(), guessed=(), ask=False, **settings):
        """By path, `web` holds a Doc, a list of links, a To, a Wall, a Map, an HTTP status or a state.

        Any other path is a 404. The paths in `maps` and `guessed` are read as sitemaps. With `ask`, the crawl ends by
        asking for its orphans, and leaves their paths in `self.orphans`.
        """
        if maps or guessed:
            settings["sitemaps"] = True
        with open_writer(self.path) as self.db:
            stored = json.dumps({"seeds": [full(seed) for seed in seeds], **_BARE_PLAN, **settings})
            self.number = crawls.begin(self.db, stored, settings.get("max_pages"))
            files = self._walk(web, [*maps, *guessed], redirects_only=True)
            listed = {path: each.entries or () for path in files if isinstance(each := web.get(path), Map)}
            found = self._walk(web, [*seeds, *(entry for entries in listed.values() for entry in entries)])
            order = list(found)
            if shuffle is not None:
                random.Random(shuffle).shuffle(order)
            self.ids = {path: self._id("url", full(path)) for path in order}
            for path in order:
                self._visit(path, _answer(web, path), *found[path])
            self._read_sitemaps(web, self.ids[seeds[0]] if files else None, files, listed, guessed)
            if ask:
                self._ask_for_orphans(web)
            pages = self.db.run("SELECT count(*) FROM page WHERE crawl_id = ?", (self.number,)).scalar()
            crawls.change(self.db, self.number, status=status, pages=pages)
            self.db.commit()
        return self.number

    def execute(self, statement, *values):
        with open_writer(self.path) as db:
            db.run(statement, values)
            db.commit()

    def _walk(self, web, seeds, redirects_only=False):
        found = dict.fromkeys(seeds, (0, None))
        for path in (waiting := list(found)):
            answer = _answer(web, path)
            targets = [answer.target] if getattr(answer, "target", None) else []
            if not redirects_only:
                targets += [link[0] for link in _links(answer)]
            for target in targets:
                if target not in found:
                    found[target] = (found[path][0] + isinstance(answer, Doc), path)
                    waiting.append(target)
        return found

    def _read_sitemaps(self, web, seed_id, files, listed, guessed):
        self.ids |= {path: self._id("url", full(path)) for path in files}
        for path in files:
            self._visit(path, "excluded" if path in listed else _answer(web, path), 0, None)
            self._amend(path, role=Role.SITEMAP, sitemap_of=seed_id, marks=GUESSED * (path in guessed))
        for path, entries in listed.items():
            if web[path].entries is None:
                self._amend(path, reason="sitemap_incomplete", sitemap_of=0)
            else:
                self._amend(path, reason="sitemap_read")
            for position, entry in enumerate(entries, (self.ids[path] + 1) * ENTRIES_APART):
                row = (self.number, seed_id, self.ids[entry], position)
                self.db.run("INSERT OR IGNORE INTO link VALUES (?, ?, ?, 'sitemap', ?, 0, '', '')", row)

    def _ask_for_orphans(self, web):
        self.orphans = [short(url) for url in orphans(self.db, self.number)]
        asked = [path for path in self._walk(web, self.orphans, redirects_only=True) if path not in self.ids]
        self.ids |= {path: self._id("url", full(path)) for path in asked}
        for path in asked:
            answer = _answer(web, path)
            self._visit(path, "not_allowed" if isinstance(answer, Doc) else answer, 0, None)
            self._amend(path, role=Role.ORPHAN, **{"http_status": 200} if isinstance(answer, Doc) else {})
        assert orphans(self.db, self.number) == []

    def _amend(self, path, **values):
        columns = ", ".join(f"{name} = ?" for name in values)
        key = (self.number, self.ids[path])
        self.db.run(f"UPDATE visit SET {columns} WHERE crawl_id = ? AND url_id = ?", (*values.values(), *key))

    def _id(self, table, text, *more):
        self.db.run(f"INSERT OR IGNORE INTO {table} VALUES (NULL, ?{', ?' * len(more)})", (text, *more))
        return self.db.run(f"SELECT id FROM {table} WHERE text = ?", (text,)).scalar()

    def _visit(self, path, answer, hops, via):
        url, url_id = full(path), self.ids[path]
        origin_id = self._id("origin", origin_of(url), host_of(url))
        self.db.run(
            "INSERT OR IGNORE INTO crawl_host VALUES (?, ?, 0, NULL, 0, NULL, NULL, NULL, 0, 0)",
            (self.number, host_of(url)),
        )
        state, http_status, redirect_id, detail = answer, None, None, None
        if isinstance(answer, Doc):
            state, http_status = "crawled", 200
            self._store(url, url_id, answer)
        elif isinstance(answer, To):
            state, http_status, redirect_id = "redirected", answer.status, self.ids[answer.target]
        elif isinstance(answer, Wall):
            state, http_status, redirect_id = "failed", answer.status, self.ids.get(answer.target)
        elif isinstance(answer, int):
            state, http_status, detail = "failed", answer, because_of_status(answer).detail
        row = (self.number, url_id, origin_id, url_id, state, hops, self.ids.get(via), redirect_id, http_status)
        self.db.run(
            "INSERT INTO visit VALUES (?, ?, ?, ?, ?, NULL, 0, ?, ?, 0, 0, 0, NULL, 0, 0, 0, ?, 0, NULL, ?, ?, ?, ?,"
            " 0, '', 0, 0, 0)",
            (*row, detail, http_status in (404, 410), REASONS.get(state, "waiting")),
        )
        if isinstance(answer, Wall):
            self._amend(path, reason="login_wall" if answer.target else "bot_challenge", dead=False)

    def _store(self, url, url_id, doc):
        sha256, file = hashlib.sha256(doc.body).hexdigest(), cache.cache_file(url)
        replaced = "SELECT sha256, content_type FROM response WHERE cache_file = ? AND sha256 != ?"
        if old := self.db.run(replaced, (file, sha256)).first():
            old_bodies.keep(self.path, file, *old)
        (self.path / file).write_bytes(doc.body)
        self.db.run("UPDATE response SET cache_file = NULL WHERE url_id = ? AND sha256 != ?", (url_id, sha256))
        response = (url_id, doc.content_type, len(doc.body), sha256, doc.title, json.dumps(doc.headers), NOW, file)
        text_size = doc.text_size or len(doc.body) + sum(len(text) for *_, text in _links(doc))
        response_id = self.db.run(
            "INSERT INTO response VALUES (NULL, ?, 200, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL, NULL, NULL)",
            (*response, text_size if doc.content_type == "text/html" else None),
        ).lastrowid
        self.db.run("INSERT INTO page VALUES (NULL, ?, ?, ?, ?, 0, NULL)", (self.number, url_id, response_id, NOW))
        self.db.run(
            "UPDATE crawl_host SET pages = pages + 1 WHERE crawl_id = ? AND host = ?", (self.number, host_of(url))
        )
        for position, (target, kind, text) in enumerate(_links(doc)):
            row = (self.number, url_id, self.ids[target], kind, position, text)
            self.db.run("INSERT OR IGNORE INTO link VALUES (?, ?, ?, ?, ?, 0, ?, '')", row)


def _answer(web, path):
    answer = web.get(path, 404)
    return Doc(tuple(answer)) if isinstance(answer, list) else answer


def _links(answer):
    links = answer.links if isinstance(answer, Doc) else ()
    return [(link, "link", f"to {link}") if isinstance(link, str) else link for link in links]
