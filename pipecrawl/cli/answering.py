"""The commands that answer a question about the crawls, export one, or forget some."""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from pipecrawl.cli.common import crawl_option, dir_option
from pipecrawl.cli.rows import Row, discard_output, format_option, note, print_lines, print_rows
from pipecrawl.model.text import counted

_DEAD_LINKS_FOUND = 3
_CHANGES = ("added", "changed", "moved", "removed", "unknown")


@click.command()
@click.argument("url")
@crawl_option
@dir_option
def why(url: str, crawl: int | None, folder: Path) -> None:
    """Explain what became of a URL.

    Prints its state and the cause, the links that lead to it from a seed, and
    its state in the other crawls. Any spelling of the URL will do. The exit
    status is 1 if no crawl has seen it.
    """
    from pipecrawl.api import answers

    print_lines(answers.story(folder, url, crawl).lines())


@click.command()
@format_option
@crawl_option
@dir_option
def broken(form: str, crawl: int | None, folder: Path) -> None:
    """List the broken links, and the pages that have them.

    A link is dead after 404, 410, a redirect loop or an unknown host name, and
    unverified after any other failure. Crawl with --check-links to include
    other sites, images, scripts and styles.

    \b
    Exit status:
      0  no dead link
      1  no dead link so far, but the crawl is incomplete
      3  dead links
    """
    from pipecrawl.api import answers

    verdicts: Counter[str] = Counter()
    with answers.audit(folder, crawl) as audit:

        def tallied() -> Iterator[Row]:
            for link in audit.links:
                verdicts[link.verdict] += 1
                yield link

        try:
            print_rows(answers.BrokenLink._fields, tallied(), form)
            sys.stdout.flush()
        except BrokenPipeError:  # As in `broken | head`: the exit status must still tell the truth.
            discard_output()
            verdicts.update(link.verdict for link in audit.links)
    note(f"{counted(verdicts['dead'], 'dead link')}, {verdicts['unverified']:,} unverified.")
    if not audit.checked_outside:
        note("To check outside links, images, scripts and styles too: start --check-links")
    if audit.shortfall:
        note(audit.shortfall)
    if verdicts["dead"] or audit.shortfall:
        raise click.exceptions.Exit(_DEAD_LINKS_FOUND if verdicts["dead"] else 1)


@click.command()
@click.argument("numbers", nargs=-1, type=int, metavar="[OLD NEW]")
@format_option
@crawl_option
@dir_option
def diff(numbers: tuple[int, ...], form: str, crawl: int | None, folder: Path) -> None:
    """List the pages that changed since the crawl before.

    \b
      added    a page now, and not before
      changed  its bytes differ
      moved    it now redirects
      removed  it answers 404 or 410, or no link to it is left
      unknown  it was not read this time; listed until that is settled

    Give two crawl numbers to compare those instead.
    """
    from pipecrawl.api import answers

    if numbers and (len(numbers) != 2 or crawl is not None):
        raise click.UsageError("Give two crawl numbers, as in: pipecrawl diff 1 3. Or give --crawl N, or neither.")
    changes = answers.changes(folder, *(numbers or (None, crawl)))
    print_rows(answers.Change._fields, changes, form)
    counts = Counter(row.change for row in changes)
    note((", ".join(f"{counts[name]:,} {name}" for name in _CHANGES if counts[name]) or "No changes") + ".")


@click.command()
@click.option("--format", "form", type=click.Choice(["jsonl", "warc", "graphml"]), required=True, help="What to write.")
@click.option("-o", "--output", metavar="PATH", help="Write to this file instead of stdout.")
@click.option(
    "--field",
    "fields",
    multiple=True,
    metavar="NAME=CSS",
    help="With jsonl: add the text of the first element that matches. Repeatable.",
)
@crawl_option
@dir_option
def export(form: str, output: str | None, fields: tuple[str, ...], crawl: int | None, folder: Path) -> None:
    """Write a crawl as JSON Lines, WARC or GraphML.

    \b
      jsonl    one object a page, with its main content as Markdown
      warc     the responses as a gzipped WARC 1.1 archive
      graphml  the URLs and the links between them

    Nothing is fetched. A page whose cached copy is gone, or was replaced by a
    later crawl, is left out with a warning.

    \b
    Examples:
      pipecrawl export --format jsonl --field heading=h1 -o pages.jsonl
      pipecrawl export --format warc -o site.warc.gz
    """
    from pipecrawl.api import exporting

    path = None if output in (None, "-") else Path(output)
    if form == "warc" and path is None and sys.stdout.isatty():
        raise click.UsageError("A WARC file is binary, so it is not printed. Name a file, as in: -o site.warc.gz")
    done = exporting.export(
        folder, form, path or sys.stdout.buffer, lambda cause: note(f"Warning: {cause} It is left out."), fields, crawl
    )
    what = ("the link graph of " if form == "graphml" else "") + counted(done.pages, "page")
    left_out = f"; {done.left_out:,} left out" if done.left_out else ""
    note(f"Exported {what}{f' to {path}' if path else ''}{left_out}.")


@click.command()
@click.argument("numbers", nargs=-1, type=int, metavar="[N]...")
@click.option("--keep", type=click.IntRange(min=0), metavar="N", help="Forget all but the latest N crawls.")
@dir_option
def forget(numbers: tuple[int, ...], keep: int | None, folder: Path) -> None:
    """Delete old crawls from the database.

    The cache and urls.dat stay, and so does what diff needs to go on.

    \b
    Examples:
      pipecrawl forget 1 2
      pipecrawl forget --keep 7
    """
    from pipecrawl.api import answers

    if bool(numbers) == (keep is not None):
        raise click.UsageError("Give either the numbers of the crawls to forget, or --keep N.")
    gone = answers.forget_crawls(folder, numbers, keep)
    note(f"Forgot {counted(len(gone), 'crawl')}: {', '.join(map(str, gone))}." if gone else "Nothing to forget.")
