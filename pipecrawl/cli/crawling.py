"""The commands that crawl: start, resume and demo."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pipecrawl.cli.common import crawl_option, dir_option
from pipecrawl.core.settings import OPTIONS, Settings, flag_of

if TYPE_CHECKING:
    from pipecrawl.api.running import Summary

DEMO_FOLDER = "pipecrawl-demo"


def _crawl_options(resuming: bool) -> Callable[[click.Command], click.Command]:
    def decorate(command: click.Command) -> click.Command:
        options = []
        for name, option in OPTIONS.items():
            if option.resume_only and not resuming:
                continue
            help_text = option.help + ("" if resuming else _default_of(name))
            kind: dict[str, Any] = {"metavar": option.metavar} if option.metavar else {"is_flag": True}
            options.append(click.Option([flag_of(name)], multiple=option.repeatable, help=help_text, **kind))
        options.append(click.Option(["--tree"], is_flag=True, help="Print the report at the end."))
        options.append(click.Option(["--quiet"], is_flag=True, help="Print no progress."))
        command.params += options
        return command

    return decorate


def _default_of(name: str) -> str:
    default = getattr(Settings, name)
    if OPTIONS[name].repeatable:
        return " Repeatable."
    if not default:
        return ""
    shown = f"{default // 2**20}MB" if name == "max_size" else f"{default:g}" if isinstance(default, float) else default
    return f" Default: {shown}."


@_crawl_options(resuming=False)
@click.command()
@click.argument("urls", nargs=-1, metavar="[URL]...")
@dir_option
def start(urls: tuple[str, ...], folder: Path, tree: bool, quiet: bool, **options: object) -> None:
    """Begin a new crawl of the URLs, or of those in seeds.dat.

    It stops at 100 pages, and 5 a host, unless you give other numbers or bound it another way: with --same-host,
    --max-hops or entries in limits.dat.

    \b
    Examples:
      pipecrawl start https://example.org/ --same-host
      pipecrawl start https://example.org/ --max-hops 2 --exclude '*.pdf'
      pipecrawl start --max-pages 5000 --max-per-host 50
    """
    from pipecrawl.api.running import run_new
    from pipecrawl.cli.terminal import watcher

    with watcher(quiet) as watch:
        summary = run_new(folder, urls, _given(options), watch)
    _conclude(summary, folder, tree)


@_crawl_options(resuming=True)
@click.command()
@dir_option
@crawl_option
def resume(folder: Path, crawl: int | None, tree: bool, quiet: bool, **options: object) -> None:
    """Continue a crawl after any stop, or with a higher limit.

    It keeps its settings, but for the options given here.

    \b
    Examples:
      pipecrawl resume
      pipecrawl resume --max-pages 1000
      pipecrawl resume --retry-failed
    """
    from pipecrawl.api.running import run_again
    from pipecrawl.cli.terminal import watcher

    with watcher(quiet) as watch:
        summary = run_again(folder, crawl, _given(options), watch)
    _conclude(summary, folder, tree)


@click.command()
@click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default=DEMO_FOLDER,
    metavar="DIR",
    help=f"Where the crawl goes; by default ./{DEMO_FOLDER}.",
)
def demo(folder: Path) -> None:
    """Crawl a little built-in web. Needs no network."""
    from pipecrawl.api.running import run_new
    from pipecrawl.cli.demo_web import OPTIONS, serving
    from pipecrawl.cli.terminal import watcher

    with serving() as seed, watcher(quiet=False) as watch:
        # The little web is gone afterwards, so the summary's advice to resume would mislead.
        summary = run_new(folder, [seed], OPTIONS, lambda event: watch(event) if isinstance(event, tuple) else None)
    _conclude(summary, folder, tree=True)
    click.echo(f"\nThe crawl is in {folder}. Go there and try: pipecrawl status, broken, sql or ui", err=True)


def _given(options: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in options.items() if value not in (None, False, ())}


def _conclude(summary: "Summary", folder: Path, tree: bool) -> None:
    from pipecrawl.api.folder import Folder

    if tree:
        for line in Folder(folder).report(summary.crawl):
            print(line)
    if summary.status != "finished":
        raise click.exceptions.Exit(143)  # Stopped from the console, which is as good as SIGTERM.
    if not summary.pages and not summary._idle:
        raise click.exceptions.Exit(1)


COMMANDS = [start, resume, demo]
