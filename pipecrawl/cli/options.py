"""Builds the click options of `start` and `resume` from `Settings`, and divides their help into sections."""

from typing import Any

import click

from pipecrawl.options.settings import OPTIONS, Settings, flag_of

_HEADING_BEFORE = {
    "max_pages": "How far",
    "include": "Which URLs",
    "threads": "How fast",
    "user_agent": "How to connect",
    "parser": "Who does the work",
}


class CrawlCommand(click.Command):
    def __init__(self, *arguments: Any, **attributes: Any) -> None:
        super().__init__(*arguments, **attributes)
        resuming = self.name == "resume"
        self.params += [
            click.Option(["--tree"], is_flag=True, help="Print the report at the end."),
            click.Option(["--quiet"], is_flag=True, help="Print only warnings and the summary."),
            *(_option(name, resuming) for name, option in OPTIONS.items() if resuming or not option.resume_only),
        ]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        heading = "Options"
        sections: dict[str, list[tuple[str, str]]] = {}
        for param in self.get_params(ctx):
            heading = _HEADING_BEFORE.get(str(param.name), heading)
            if isinstance(param, click.Option) and (record := param.get_help_record(ctx)):
                sections.setdefault(heading if param.name in OPTIONS else "Options", []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)


def typed_options(options: dict[str, object]) -> dict[str, object]:
    """Returns only the options that the user typed."""
    return {name: value for name, value in options.items() if value not in (None, False, ())}


def _option(name: str, resuming: bool) -> click.Option:
    option = OPTIONS[name]
    # On resume, the default is whatever the crawl has stored.
    more = " Repeatable." if option.repeatable else "" if resuming else _default_of(name)
    kind: dict[str, Any] = {"metavar": option.metavar} if option.metavar else {"is_flag": True}
    return click.Option([flag_of(name)], multiple=option.repeatable, help=option.help + more, **kind)


def _default_of(name: str) -> str:
    default = getattr(Settings, name)
    if not default:
        return ""
    shown = f"{default // 2**20}MB" if name == "max_size" else f"{default:g}" if isinstance(default, float) else default
    return f" Default: {shown}."
