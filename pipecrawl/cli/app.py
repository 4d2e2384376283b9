"""The `pipecrawl` command: its help, and how errors and signals become exit statuses."""

import atexit
import gc
import os
import signal
import sys
from typing import NoReturn

import click
from click.shell_completion import shell_complete

from pipecrawl.cli import stdio
from pipecrawl.cli.commands.audit import audit
from pipecrawl.cli.commands.broken import broken
from pipecrawl.cli.commands.demo import demo
from pipecrawl.cli.commands.diff import diff
from pipecrawl.cli.commands.duplicates import duplicates
from pipecrawl.cli.commands.export import export
from pipecrawl.cli.commands.forget import forget
from pipecrawl.cli.commands.rank import rank
from pipecrawl.cli.commands.report import report
from pipecrawl.cli.commands.resume import resume
from pipecrawl.cli.commands.search import search
from pipecrawl.cli.commands.sql import sql
from pipecrawl.cli.commands.start import start
from pipecrawl.cli.commands.status import status
from pipecrawl.cli.commands.ui import ui
from pipecrawl.cli.commands.why import why
from pipecrawl.cli.rows import fitted
from pipecrawl.errors import PipecrawlError
from pipecrawl.model.text import printable
from pipecrawl.version import VERSION

_GROUPS: dict[str, list[click.Command]] = {
    "Crawl": [start, resume, demo, ui],
    "See what happened": [report, status, why, sql],
    "Use the pages": [export, search, rank, duplicates],
    "Check a site": [audit, broken],
    "Follow changes": [diff, forget],
}
COMMANDS = [command for group in _GROUPS.values() for command in group]
_COMPLETE = "_PIPECRAWL_COMPLETE"


class _Commands(click.Group):
    """Lists the commands by job, and explains the commonest mistakes in a command line."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for heading, group in _GROUPS.items():
            with formatter.section(heading):
                formatter.write_dl([(f"{each.name:<{width}}", each.get_short_help_str(200)) for each in group])
        click.Command.format_options(self, ctx, formatter)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args and not ctx.resilient_parsing else ""
        if first.partition("=")[0] == "--dir":
            ctx.fail("--dir goes after the command, as in: pipecrawl status --dir DIR")
        if first == "crawl" or (not first.startswith("-") and ("." in first or "://" in first)):
            ctx.fail("No such command. To crawl a site, type: pipecrawl start URL")
        return super().parse_args(ctx, args)


@click.group(cls=_Commands, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="pipecrawl", message="%(prog)s %(version)s")
def pipecrawl() -> None:
    """An exact, polite web crawler that survives any stop and can explain every URL.

    \b
    Examples:
      pipecrawl demo
      pipecrawl start https://example.org/ --same-host --max-pages 500
      pipecrawl resume
      pipecrawl report > tree.txt
      pipecrawl search rye bread
      pipecrawl why https://example.org/missing
      pipecrawl sql "SELECT state, count(*) FROM urls GROUP BY state"

    A crawl lives in the current folder, as crawl.db and cache/. For more on a
    command, type: pipecrawl COMMAND --help
    """


def main() -> None:
    # Without these two lines, the garbage collector scans SQLAlchemy's objects many times on import and at exit.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _exit_on_signal)
    stdio.prepare()
    try:
        sys.exit(_run())
    except PipecrawlError as error:
        _fail(str(error), error.exit_status)
    except OSError as error:
        _fail(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.", 1)


def _run() -> int:
    """Runs the command and returns its exit status. Click's own `main` would treat a closed pipe as a failure."""
    if instruction := os.environ.get(_COMPLETE):
        return shell_complete(pipecrawl, {}, "pipecrawl", _COMPLETE, instruction)
    try:
        try:
            with pipecrawl.make_context("pipecrawl", sys.argv[1:]) as context:
                pipecrawl.invoke(context)
        finally:
            sys.stdout.flush()
    except click.exceptions.Exit as end:
        return end.exit_code
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except BrokenPipeError:  # The program that reads our output has ended, as in `report | head`.
        stdio.discard_output()
    return 0


def _fail(message: str, status: int) -> NoReturn:
    stdio.discard_output()
    click.echo(fitted("Error: " + "\n".join(map(printable, message.split("\n"))), sys.stderr), err=True)
    sys.exit(status)


def _exit_on_signal(number: int, _frame: object) -> NoReturn:
    sys.exit(128 + number)
