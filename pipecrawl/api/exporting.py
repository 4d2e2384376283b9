"""Running an export. For the command line and the console; not part of the Python API."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from pipecrawl.analysis import copies, pages
from pipecrawl.analysis.copies import Asset
from pipecrawl.analysis.history import CrawlHistory
from pipecrawl.analysis.pages import NoCopyError, Page
from pipecrawl.api import comparing, output, selectors, spool
from pipecrawl.api.progress import ShowLine, counting
from pipecrawl.errors import InputError, PipecrawlError
from pipecrawl.exports import graphml, markdown, mirror, sitemap, warc
from pipecrawl.exports.files import NoPlaceError
from pipecrawl.exports.parts import Part
from pipecrawl.exports.records import Records
from pipecrawl.extract.text import MAIN_CONTENT, Selection
from pipecrawl.model.advice import OF_MISSING_TEXT
from pipecrawl.model.text import counted
from pipecrawl.options.plan import stored_settings
from pipecrawl.pipeline import pool
from pipecrawl.reports import broken
from pipecrawl.reports.commands import command, stored_advice
from pipecrawl.store import crawls, redirects
from pipecrawl.store.database import Database
from pipecrawl.store.pages import Download, download, url_ids
from pipecrawl.store.redirects import Step
from pipecrawl.store.urls import texts_of

__all__ = ["Exported", "Options", "Selection", "export"]

_WHOLE_ONLY = ("sitemap", "graphml", "mirror")
_FOLDERS = ("markdown", "mirror")
Item = tuple[Page | Asset | None, Download]
"""A page, an asset, or without either a redirect."""


@dataclass(frozen=True)
class Options:
    """Options that do not go together raise InputError."""

    form: str
    """jsonl, csv, markdown, mirror, sitemap, warc or graphml."""
    fields: Sequence[str] = ()
    each: str | None = None
    selection: Selection = MAIN_CONTENT
    changed: bool = False
    crawl: int | None = None

    def __post_init__(self) -> None:
        has_records = self.form in ("jsonl", "csv")
        has_text = self.form == "markdown" or (self.form == "jsonl" and self.each is None)
        compares = has_text or self.changed
        text_formats = "--format markdown, or with jsonl without --each"
        for option, given, allowed, partners in (
            ("field", self.fields, has_records, "--format jsonl or csv"),
            ("each", self.each is not None, has_records, "--format jsonl or csv"),
            ("select", self.selection.select, compares, f"--changed, with {text_formats}"),
            ("drop", self.selection.drop, compares, f"--changed, with {text_formats}"),
            ("no_links", not self.selection.links, has_text, text_formats),
            ("changed", self.changed, self.form not in _WHOLE_ONLY, "--format jsonl, csv, markdown or warc"),
        ):
            if given and not allowed:
                raise InputError(f"--{option.replace('_', '-')} goes only with {partners}.", option)


@dataclass
class Exported:
    pages: int = 0
    assets: int = 0
    left_out: int = 0
    home: str | None = None
    """For a mirror: the path of the page to open first."""
    files: dict[str, int] = field(default_factory=dict)
    """For a folder: how many files were written, unchanged and removed."""
    warnings: list[str] = field(default_factory=list)


class _Crawl(NamedTuple):
    id: int
    pages: int
    robot: str
    strip: Sequence[str]
    seeds: list[str]
    warnings: list[str]
    gone: set[str]
    """The URLs that used to be pages."""
    spoiled: set[str]
    """The pages that rendering has left without most of their text. Only a folder needs these two."""
    redirects: list[Step]
    """Only for a mirror."""


def export(
    folder: Path, options: Options, target: Path | BinaryIO, on_left_out: ShowLine, progress: ShowLine | None = None
) -> Exported:
    """A page that cannot be read is left out, and `on_left_out` is told why."""
    form = options.form
    records = Records(form, options.fields, options.each, options.selection)
    selectors.check_select(folder, options.crawl, options.selection)
    if options.each is not None:
        selectors.check(folder, options.crawl, "--each", records.has_any)
    if form in _FOLDERS and not isinstance(target, Path):
        raise InputError(f"--format {form} writes a file for each page. Name a folder, as in: -o docs", "output")
    with closing(spool.read(folder, partial(_items, options))) as items:
        crawl: _Crawl = next(items)
        run, archive = _Run(folder, options, crawl, on_left_out, progress), warc.Writer(crawl.robot, crawl.strip)
        if form == "mirror" and isinstance(target, Path):
            return run.update_mirror(items, target)
        with closing(
            run.parts(archive.part if form == "warc" else partial(_part, options, records, crawl.robot), items)
        ) as parts:
            if form == "markdown" and isinstance(target, Path):
                return run.update_markdown(parts, target)
            with output.file(target, folder, form) as out:
                if form == "graphml":
                    out.writelines(f"{line}\n".encode() for line in items)
                    run.done.pages = crawl.pages
                elif form == "sitemap":
                    run.done.warnings += sitemap.write(parts, out, target if isinstance(target, Path) else None)
                elif form == "warc":
                    out.write(archive.opening(crawl.id))
                    out.writelines(archive.with_revisits(parts))
                else:
                    out.write(records.opening())
                    out.writelines(part.content for part in parts)
    return run.done


def _items(options: Options, db: Database) -> Generator[Any, None, None]:
    """Yields a `_Crawl`, and then all that the format needs from the database."""
    found, form = crawls.find(db, options.crawl), options.form
    settings = stored_settings(found.settings)
    warnings = [each for topic in OF_MISSING_TEXT for each in stored_advice(db, found.id, topic)]
    if form == "mirror" and not settings.assets:
        resume = command(db, found.id, "resume", "--assets")
        warnings.append(f"The crawl stored no images, styles or scripts, so they stay online. To add them: {resume}")
    if form == "mirror" and (shortfall := broken.shortfall(db, found.id)):
        warnings.append(shortfall)
    gone, spoiled = _gone_and_spoiled(db, found.id) if form in _FOLDERS else (set(), set())
    steps = list(redirects.steps(db, found.id)) if form == "mirror" else []
    known = settings.user_agent, settings.strip_param, crawls.seeds_of(found), warnings, gone, spoiled, steps
    yield _Crawl(found.id, found.pages, *known)
    if form == "graphml":
        yield from graphml.lines(db, found.id)
        return
    yield from ((page, download(db, found.id, page.url)) for page in pages.pages(db, found.id))
    if form in ("mirror", "warc") and not options.changed:
        yield from ((asset, asset.download) for asset in copies.assets(db, found.id))
    if form == "warc" and not options.changed:
        yield from ((None, redirect) for redirect in copies.redirect_responses(db, found.id))


def _gone_and_spoiled(db: Database, crawl_id: int) -> tuple[set[str], set[str]]:
    history = CrawlHistory(db)
    history.advance_to(crawl_id)
    unread = {url_id for url_id, last in history.known.urls.items() if last.read_in != crawl_id}
    gone, spoiled = history.known.ended(), unread.intersection(url_ids(db, crawl_id))
    return set(texts_of(db, gone).values()), set(texts_of(db, spoiled).values())


def _part(options: Options, records: Records, robot: str, page: Page, downloaded: Download) -> Part:
    match options.form:
        case "markdown":
            return markdown.part(page, options.selection)
        case "sitemap":
            return sitemap.part(page, downloaded, robot)
        case _:
            return records.part(page, downloaded, robot)


def _converted(convert: Callable[[Any, Download], Part], item: Item) -> tuple[Part | str, type]:
    """The item's part of the export, or a sentence that says why it has none. With it comes the item's class.

    This runs in the workers.
    """
    stored, downloaded = item
    try:
        return convert(stored, downloaded), type(stored)
    except NoCopyError as error:
        return str(error), type(stored)
    except Exception as error:  # One bad page never stops an export.
        url = stored.url if stored else downloaded.spelling
        return f"{url} could not be converted ({type(error).__name__}: {error}).", type(stored)


class _Run:
    """Turns the pages into parts, and counts what becomes of them."""

    def __init__(
        self, folder: Path, options: Options, crawl: _Crawl, on_left_out: ShowLine, progress: ShowLine | None
    ) -> None:
        self._folder, self._options, self._crawl = folder, options, crawl
        self._on_left_out, self._progress = on_left_out, progress
        self.done = Exported(warnings=crawl.warnings)

    def parts(self, convert: Callable[[Any, Download], Part], items: Iterable[Item]) -> Generator[Part, None, None]:
        """Raises at the end if there is nothing to export, so that an earlier export is not replaced."""
        total = self._crawl.pages
        if self._options.changed:
            changed = self._changed_urls()
            items, total = (item for item in items if item[0] and item[0].url in changed), len(changed)
        unmatched = []
        with closing(pool.in_order(partial(_converted, convert), items, lambda item: item[1].size)) as results:
            for result, kind in counting(results, "Exporting", total, self._progress):
                if isinstance(result, str):
                    self._leave_out(result)
                    continue
                self.done.pages += kind is Page and (bool(result.content) or self._options.form == "mirror")
                self.done.assets += kind is Asset
                if not result.matched:
                    unmatched.append(result.url)
                yield result
        if unmatched:
            pages_missed = counted(len(unmatched), "page")
            self.done.warnings.append(f"--select matches nothing on {pages_missed}, such as {unmatched[0]}")
        if self.done.pages:
            return
        if self.done.left_out:
            raise PipecrawlError("Nothing was exported, for the causes above. If copies are gone, crawl again.")
        if not self._options.changed:
            wanted = {"markdown": "page with text", "sitemap": "indexable page"}.get(self._options.form, "page")
            advice = "" if total else " Crawl again with: pipecrawl start"
            raise PipecrawlError(f"Nothing was exported: crawl {self._crawl.id} has no {wanted}.{advice}")

    def update_markdown(self, parts: Iterable[Part], target: Path) -> Exported:
        with output.directory(target, self._folder) as root:
            folder = markdown.MarkdownFolder(root, self._crawl.gone, output.cache_of(self._folder))
            self._put(parts, folder)
            folder.remove_gone()
        return self._count_files(folder)

    def update_mirror(self, items: Iterable[tuple[Page | Asset, Download]], target: Path) -> Exported:
        # A link is made relative only if its target will be there, so every copy is checked before any is written.
        intact: dict[str, Item] = {}
        types: dict[str, str] = {}
        for stored, downloaded in items:
            if (url := mirror.key_of(stored.url)) not in intact:
                try:
                    types[url], intact[url] = mirror.type_of(stored), (stored, downloaded)
                except NoCopyError as error:
                    self._leave_out(str(error))
        with output.directory(target, self._folder) as root:
            folder = mirror.MirrorFolder(root, output.cache_of(self._folder))
            paths = folder.plan(types, self._crawl.gone if types else ())
            for url in intact.keys() - paths.keys():
                self._leave_out(str(NoPlaceError(url, "each name that it could have")))
            places = mirror.Places(mirror.with_redirects(paths, self._crawl.redirects), self._crawl.strip)
            with closing(self.parts(places.part, map(intact.__getitem__, paths))) as parts:
                self._put(parts, folder)
        self.done.home = next(filter(None, map(places.paths.get, self._crawl.seeds)), None)
        return self._count_files(folder)

    def _put(self, parts: Iterable[Part], folder: markdown.MarkdownFolder | mirror.MirrorFolder) -> None:
        for part in parts:
            try:
                folder.put(part.url, part.content, replaces=part.url not in self._crawl.spoiled)
            except NoPlaceError as error:
                self.done.pages -= 1
                self._leave_out(str(error))

    def _count_files(self, folder: markdown.MarkdownFolder | mirror.MirrorFolder) -> Exported:
        self.done.warnings += folder.warnings
        self.done.files = {fate: folder.files[fate] for fate in ("written", "unchanged", "removed")}
        return self.done

    def _changed_urls(self) -> set[str]:
        selection = Selection(self._options.selection.select, self._options.selection.drop)
        rows, warnings = comparing.content_changes(self._folder, None, self._crawl.id, selection, self._progress)
        self.done.warnings += warnings
        return {url for url, change in rows if change in ("added", "changed")}

    def _leave_out(self, cause: str) -> None:
        self.done.left_out += 1
        self._on_left_out(cause)
