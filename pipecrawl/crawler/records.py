"""The crawl's rows as the engine sees them: what is stored, with the engine's unwritten changes on top.

Always true:
- A URL has at most one `Visit` object, so a change to it is seen everywhere.
- `take_rows` is the only call that lets go of visits. The engine makes it between pieces of work, when it holds none.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter

from pipecrawl.model.exchange import Copy, Reply, header
from pipecrawl.model.parsed import Record, Scan
from pipecrawl.model.questions import UNACCEPTED, OpenLink, QuestionKey
from pipecrawl.model.rows import LinkRow, OriginRow, PageRow, ResponseRow, Rows
from pipecrawl.model.states import Role
from pipecrawl.model.text import printable
from pipecrawl.model.visit import Visit
from pipecrawl.store.cache import cache_file
from pipecrawl.store.reader import CrawlReader
from pipecrawl.web.urls import host_of

MOST_REMEMBERED = 50_000
_fields_of = attrgetter(*Visit.__slots__)
_LINK_ROLES = {role.value: role for role in Role} | {UNACCEPTED: Role.NOFOLLOW}


def stored_headers(reply: Reply) -> str:
    return json.dumps([pair for pair in reply.headers if not pair[0].lower().startswith("set-cookie")])


class Records:
    def __init__(self, reader: CrawlReader, seen: int) -> None:
        """`seen` is how many visits the crawl has."""
        self._reader, self.seen = reader, seen
        self.rows = Rows()
        """The changes that have not been handed over yet."""
        self._last_origin, self._last_url, self._last_response = reader.last_ids()
        self._last_old_url, self._has_old_origins = self._last_url, self._last_origin > 0
        self.questions = reader.questions()
        """Those that `follow` has not answered."""
        self._by_url: dict[str, Visit] = {}
        self._by_id: dict[int, Visit] = {}
        self._url_ids: dict[str, int] = {}
        """Of URLs that only other crawls have seen."""
        self._unwritten_twins: dict[tuple[int, str], list[Visit]] = {}
        self._unwritten_fingerprints: set[int] = set()

    @property
    def is_full(self) -> bool:
        return len(self._by_id) + len(self.rows.siblings) + len(self._url_ids) > MOST_REMEMBERED

    def take_rows(self) -> Rows:
        """Hands over the changes. They must be written before anything more is read."""
        if self.is_full:
            self._by_id, self._by_url, self._url_ids = {}, {}, {}
        rows, self.rows = self.rows, Rows()
        self._unwritten_twins.clear()
        self._unwritten_fingerprints.clear()
        return rows

    # Reading

    def look_up(self, urls: Sequence[str]) -> Mapping[str, Visit]:
        """A mapping that holds, among others, each of these URLs that the crawl has seen. `new_visit` adds to it."""
        missing = [url for url in dict.fromkeys(urls) if url not in self._by_url]
        if unwritten := self.rows.siblings.keys() & missing:
            missing = [url for url in missing if url not in unwritten]
            for url in unwritten:
                self._remember_sibling(url)
        for url, url_id, visit in self._reader.look_up(missing):
            if visit:
                self._remember(visit)
            else:
                self._url_ids[url] = url_id
        return self._by_url

    def visit(self, url_id: int) -> Visit:
        if url_id not in self._by_id:
            if stored := self._reader.visit(url_id):
                return self._remember(stored)
            self.look_up([*self.rows.siblings])
        return self._by_id[url_id]

    def chain(self, visit: Visit) -> list[Visit]:
        """A URL and all that it redirects to, each once."""
        members = [visit]
        while visit.redirect_id is not None and (visit := self.visit(visit.redirect_id)) not in members:
            members.append(visit)
        return members

    def referrer(self, visit: Visit) -> Visit | None:
        """The page before it on a shortest way from a seed."""
        seen = {visit}
        while visit.via_id is not None and (visit := self.visit(visit.via_id)) not in seen:
            if visit.redirect_id is None:
                return visit
            seen.add(visit)
        return None

    def twins(self, key: int, trap: str, count: int) -> list[Visit]:
        """Up to `count` visits that have this `twin_key` and `trap`."""
        candidates = [
            *map(self.visit, self._reader.twins(key, trap, count)),
            *self._unwritten_twins.get((key, trap), [])[:count],
        ]
        return [each for each in dict.fromkeys(candidates) if each.trap == trap][:count]

    def has_fingerprint(self, fingerprint: int) -> bool:
        return fingerprint in self._unwritten_fingerprints or self._reader.has_fingerprint(fingerprint)

    def links_from(self, url_id: int) -> list[tuple[int, Role]]:
        """The target of each link, with the role that the link gives it."""
        unwritten = [(target, role) for _, target, _, _, role, _, _ in self.rows.links.get(url_id, ())]
        unwritten += [(target, role) for target, _, role in self.rows.accepted.get(url_id, ())]
        return [(target, _LINK_ROLES[role]) for target, role in self._reader.links_from(url_id) + unwritten]

    def redirects_to(self, url_id: int) -> list[Visit]:
        candidates = {*map(self.visit, self._reader.redirects_to(url_id)), *self.rows.visits}
        return sorted((each for each in candidates if each.redirect_id == url_id), key=lambda each: each.url_id)

    def robots_records(self, origin_id: int) -> Iterable[Record]:
        unwritten = self.rows.robots.get(origin_id)
        records: list[Record] = json.loads(
            (unwritten.records if unwritten else self._reader.robots_records(origin_id)) or "[]"
        )
        return records

    def older_copy(self, url_id: int) -> Copy | None:
        """The cached copy of a URL that this run has not fetched."""
        return self._reader.copy(url_id) if url_id <= self._last_old_url else None

    # Changing

    def origin_id(self, text: str) -> int:
        """For an origin that this crawl has not met. Another crawl may have."""
        if not self._has_old_origins or (origin_id := self._reader.origin_id(text)) is None:
            origin_id = self._last_origin = self._last_origin + 1
            self.rows.origins.append(OriginRow(origin_id, text, host_of(text)))
        return origin_id

    def new_visit(self, url: str, origin_id: int) -> Visit:
        """For a URL that `look_up` has just failed to find."""
        url_id, found = self._numbers_for(url)
        return self._remember(Visit(url, url_id, origin_id, found))

    def add_sibling(self, url: str, twin_key: int, model: Visit) -> tuple[int, int]:
        """Like `new_visit`, but it gives only `url_id` and `found`. The object is made when someone asks for it."""
        url_id, found = numbers = self._numbers_for(url)
        self.rows.siblings[url] = (url_id, found, twin_key, model)
        if twin_key:
            self.index_twin(self._remember_sibling(url))
        return numbers

    def save(self, visit: Visit) -> None:
        self.rows.visits.add(visit)

    def index_twin(self, visit: Visit) -> None:
        """To be called after a visit with a `twin_key` has got or changed its `trap`."""
        self._unwritten_twins.setdefault((visit.twin_key, visit.trap), []).append(visit)

    def set_fingerprint(self, page: Visit, fingerprint: int) -> None:
        page.fingerprint = fingerprint
        self._unwritten_fingerprints.add(fingerprint)

    def add_links(self, source: Visit, links: Iterable[LinkRow]) -> None:
        self.rows.links.setdefault(source.url_id, []).extend(links)

    def open_question(self, key: QuestionKey, links: list[OpenLink]) -> None:
        if key not in self.questions:  # Its answer may be on its way.
            self.questions[key] = self.rows.questions[key] = list(dict.fromkeys(links))

    def close_question(self, key: QuestionKey) -> list[OpenLink]:
        self.rows.questions[key] = None
        return self.questions.pop(key)

    def accept_links(self, source: Visit, links: Iterable[tuple[int, str, Role]]) -> None:
        self.rows.accepted.setdefault(source.url_id, []).extend(links)

    def add_response(
        self, visit: Visit, reply: Reply, scan: Scan | None, variant: str | None, rendered: str | None, now: str
    ) -> int:
        """Makes the reply the one that describes the URL's cached copy, and gives the response's id."""
        self._last_response += 1
        content_type = header(reply.headers, "content-type")
        body = (reply.status, content_type and printable(content_type), reply.size, reply.sha256)
        title, size, is_form = (
            (scan.title, scan.facts.text_size, scan.facts.is_login_form) if scan else (None, None, False)
        )
        described = (*body, title, stored_headers(reply), now, cache_file(visit.url), size, is_form, variant)
        self.rows.responses.append(ResponseRow(self._last_response, visit.url_id, *described, rendered=rendered))
        return self._last_response

    def keep_file(self, visit: Visit, file: str, sha256: str) -> None:
        """Makes the downloaded file the URL's cached copy."""
        self.rows.kept_files[file] = visit.url
        if (old := self.older_copy(visit.url_id)) and old.sha256 != sha256:
            self.rows.replaced_files.append((old.file, old.sha256, header(json.loads(old.headers), "content-type")))
            if old.packed_scan:
                self.rows.scans[visit.url_id] = None

    def confirm(self, response_id: int, whole: Reply, now: str) -> None:
        self.rows.confirmed.append((stored_headers(whole), now, response_id))

    def add_page(self, visit: Visit, response_id: int, reply: Reply, now: str) -> None:
        self.rows.pages.append(PageRow(visit.url_id, response_id, now, reply.unchanged, reply.seconds))

    def _numbers_for(self, url: str) -> tuple[int, int]:
        if (url_id := self._url_ids.pop(url, None)) is None:
            url_id = self._last_url = self._last_url + 1
            self.rows.urls.append((url_id, url))
        self.seen += 1
        return url_id, self.seen - 1

    def _remember_sibling(self, url: str) -> Visit:
        url_id, found, twin_key, model = self.rows.siblings[url]
        visit = Visit(*_fields_of(model))
        visit.url, visit.url_id, visit.found, visit.twin_key = url, url_id, found, twin_key
        return self._remember(visit)

    def _remember(self, visit: Visit) -> Visit:
        self._by_url[visit.url] = self._by_id[visit.url_id] = visit
        return visit
