"""One URL's story: what became of it, how the crawl got there, and how it fared in other crawls."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pipecrawl.errors import InputError, PipecrawlError
from pipecrawl.model.states import WORDS, Kind, Role, State, Task
from pipecrawl.model.text import counted, printable
from pipecrawl.store import crawls
from pipecrawl.store.database import Database
from pipecrawl.store.lookups import chain_from, id_of, select, settings_of, texts_of
from pipecrawl.web import urls

_EARLIER_SHOWN = 10
_KINDS = {Kind.FRAME: "frame", Kind.REFRESH: "meta refresh", Kind.ASSET: "embedded", Kind.SITEMAP: "in a sitemap"}


class Outcome(NamedTuple):
    crawl_id: int
    url: str
    state: State
    words: str
    """The state, for people."""
    cause: str


class Step(NamedTuple):
    url: str
    how: str
    """What led here from the step before."""


@dataclass(frozen=True)
class Story:
    url: str
    crawl_id: int
    outcomes: list[Outcome]
    """Its own, then that of each URL it redirects to. Empty if this crawl has not seen it."""
    way: list[Step]
    """A shortest way from a seed, in the latest crawl that has one."""
    elsewhere: list[Outcome]
    """In the other crawls, latest first."""

    def lines(self) -> Iterator[str]:
        return map(printable, self._lines())

    def _lines(self) -> Iterator[str]:
        yield self.url
        if not self.outcomes:
            yield f"  Not seen in crawl {self.crawl_id}: nothing that it read leads here."
        for number, outcome in enumerate(self.outcomes):
            yield f"  -> {outcome.url}" if number else f"  Crawl {self.crawl_id}: {_described(outcome)}"
            if number:
                yield f"     {_described(outcome)}"
        yield ""
        yield "The way from a seed" + (":" if self.outcomes else f", in crawl {self.elsewhere[0].crawl_id}:")
        yield from (f"  {step.url}  ({step.how})" for step in self.way)
        if self.elsewhere:
            yield from ("", "In other crawls:")
            yield from (f"  Crawl {each.crawl_id}: {_described(each)}" for each in self.elsewhere[:_EARLIER_SHOWN])
        if len(self.elsewhere) > _EARLIER_SHOWN:
            yield f"  ... and {counted(len(self.elsewhere) - _EARLIER_SHOWN, 'more crawl')}, in the urls view."


def story(db: Database, crawl_id: int, spelling: str) -> Story:
    """Raises PipecrawlError if no crawl in the folder has seen the URL."""
    history = crawls.all_crawls(db)[::-1]
    candidates = _identities(spelling, sorted(history, key=lambda crawl: crawl.id != crawl_id))
    known = [(url, url_id, _crawls_with(db, url_id)) for url in candidates if (url_id := id_of(db, url))]
    if not (known := [each for each in known if each[2]]):
        raise PipecrawlError(_never_seen(db, candidates[0]))
    url, url_id, seen = next((each for each in known if crawl_id in each[2]), known[0])
    chain = chain_from(url_id, lambda each: _column(db, "redirect_id", crawl_id, each)) if crawl_id in seen else []
    return Story(
        url,
        crawl_id,
        [_outcome(db, crawl_id, each) for each in dict.fromkeys(chain)],
        _way(db, crawl_id if chain else seen[0], url_id),
        [_outcome(db, number, url_id) for number in seen if number != crawl_id],
    )


def _identities(spelling: str, history: list[crawls.Crawl]) -> list[str]:
    """What the text may stand for: it may lack its scheme, and each crawl strips its own parameters."""
    text = spelling.strip()
    references = [text] if "://" in text.partition("?")[0] else [f"https://{text}", f"http://{text}"]
    strips = dict.fromkeys(tuple(settings_of(crawl).get("strip_param", ())) for crawl in history)
    targets = [urls.normalize(reference, strip=strip) for strip in strips for reference in references]
    identities = list(dict.fromkeys(target.url for target in targets if target))
    if not identities or text.startswith("/"):
        raise InputError(f"{spelling!r} is not an http or https URL. Give one such as https://example.org/page.")
    return identities


def _never_seen(db: Database, url: str) -> str:
    rest = url.partition("://")[2]
    hosts = (rest, rest.removeprefix("www."), f"www.{rest}")
    for scheme in ("https", "http"):
        for similar in (f"{scheme}://{each}" for host in hosts for each in (host, host.rstrip("/"), f"{host}/")):
            if (url_id := id_of(db, similar)) and _crawls_with(db, url_id):
                return f"No crawl here has seen {url}. Did you mean {similar} ?"
    return (
        f"No crawl here has seen {url}: no page that was read links to it.\n"
        "Ask about a page that should link to it, give it as a seed, or crawl with --sitemaps."
    )


def _crawls_with(db: Database, url_id: int) -> list[int]:
    query = "SELECT c.id FROM crawl c CROSS JOIN visit v ON v.crawl_id = c.id AND v.url_id = ? ORDER BY c.id DESC"
    return list(db.run(query, (url_id,)).scalars())


def _column(db: Database, name: str, crawl_id: int, url_id: int) -> int | None:
    return db.run(f"SELECT {name} FROM visit WHERE crawl_id = ? AND url_id = ?", (crawl_id, url_id)).scalar()


def _outcome(db: Database, crawl_id: int, url_id: int) -> Outcome:
    [(url, state, detail, http_status, role, task, spellings, turn)] = select(
        db,
        "SELECT u.text, v.state, v.detail, v.http_status, v.role, v.task, v.spellings, v.turn"
        " FROM visit v JOIN url u ON u.id = v.url_id WHERE v.crawl_id = ? AND v.url_id = ?",
        crawl_id,
        url_id,
    )
    if state == State.QUEUED and role != Role.SITEMAP:
        [(state, detail)] = select(db, "SELECT state, detail FROM urls WHERE crawl_id = ? AND url = ?", crawl_id, url)
    facts = [detail, "sought as a sitemap, not as a page" if role == Role.SITEMAP else None]
    if http_status and spellings and (requested := spellings.split(" ")[turn]) != url:
        facts.append(f"requested as {requested}")
    if task == Task.CHECK:
        facts.append("its link check is still to come")
    elif http_status and str(http_status) not in (detail or ""):
        facts.append(f"{'its link check gave ' if state == State.NOT_ALLOWED else ''}HTTP {http_status}")
    for content_type, size, cache_file, revalidated in select(
        db,
        "SELECT r.content_type, r.bytes, r.cache_file, p.revalidated FROM page p"
        " JOIN response r ON r.id = p.response_id WHERE p.crawl_id = ? AND p.url_id = ?",
        crawl_id,
        url_id,
    ):
        facts += ["not modified" if revalidated else None, (content_type or "").partition(";")[0]]
        facts += [counted(size, "byte"), cache_file or "its copy has since been replaced"]
    # An asset, or the end of a checked link, may well lie on an allowed host.
    words = "not wanted as a page" if (state, role) == (State.NOT_ALLOWED, Role.ASSET) else WORDS[State(state)]
    return Outcome(crawl_id, url, State(state), words, ", ".join(filter(None, facts)))


def _described(outcome: Outcome) -> str:
    gloss = "" if outcome.words == outcome.state else f" ({outcome.words})"
    return f"{outcome.state}{gloss}{outcome.cause and ': '}{outcome.cause}"


def _way(db: Database, crawl_id: int, url_id: int) -> list[Step]:
    ids = list(dict.fromkeys(chain_from(url_id, lambda each: _column(db, "via_id", crawl_id, each))))[::-1]
    texts = texts_of(db, ids)
    return [
        Step(texts[each], _how(db, crawl_id, before, each)) for before, each in zip([None, *ids], ids, strict=False)
    ]


def _how(db: Database, crawl_id: int, source: int | None, target: int) -> str:
    if source is not None and _column(db, "redirect_id", crawl_id, source) == target:
        return "redirect"
    if _column(db, "role", crawl_id, target) == Role.SITEMAP:
        return "sitemap"
    query = "SELECT kind, text FROM link WHERE crawl_id = ? AND source_id = ? AND target_id = ? ORDER BY role, position"
    for kind, text in list(select(db, query, crawl_id, source, target)):
        return _KINDS.get(kind) or (f'link "{text}"' if text else "link")
    return "seed" if source is None else "link"
