"""The commands with many options: their help in sections by job, and their advice on a mistyped option."""

from itertools import pairwise
from typing import ClassVar

import click

from pipecrawl.options.definition import meant_by


class SectionedCommand(click.Command):
    sections: ClassVar[dict[str, str]] = {}
    """The Python names of the options under each heading. Any others come last."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        left = {each.name: each for each in self.get_params(ctx) if isinstance(each, click.Option)}
        groups = {
            heading: [left.pop(name) for name in names.split() if name in left]
            for heading, names in self.sections.items()
        }
        for heading, options in (groups | {"Other options": [*left.values()]}).items():
            with formatter.section(heading):
                formatter.write_dl([record for each in options if (record := each.get_help_record(ctx))], col_max=24)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            flags = [flag for each in self.get_params(ctx) for flag in (*each.opts, *each.secondary_opts)]
            meant = meant_by(error.option_name, [flag[2:] for flag in flags if flag.startswith("--")])
            ctx.fail(f"No such option {error.option_name!r}." + (f" Did you mean '--{meant}'?" if meant else ""))


class CrawlCommand(SectionedCommand):
    sections: ClassVar[dict[str, str]] = {
        "Common options": "same_host max_pages max_hops exclude delay again retry_failed folder",
        "How far": "same_site max_per_host seeds limits no_limits",
        "Which URLs": "include strip_param html_only sitemaps trust_lastmod obey_nofollow no_trap_rules",
        "Besides the pages": "check_links assets",
        "JavaScript": "render wait_for",
        "Logging in": "header cookies",
        "How fast": "threads connections timeout retries patience max_size refetch",
        "How to connect": "user_agent proxy ca_file insecure allow_private",
        "Who does the work": "parser fetchers parsers cluster",
    }

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # The rest of the header is a secret, and would be taken for a seed or repeated in an error.
        joined = [f"{before}={each}" if before == "--header" else each for before, each in pairwise(["", *args])]
        for header, following in pairwise(joined):
            is_cut = header.startswith("--header=") and header.partition(":")[2].strip().lower() in ("", "bearer")
            if is_cut and not (following.startswith("-") or "://" in following or ctx.resilient_parsing):
                ctx.fail("Put the whole header in quotes, as in: --header 'Name: value'")
        return super().parse_args(ctx, args)


class ExportCommand(SectionedCommand):
    sections: ClassVar[dict[str, str]] = {
        "What to write": "format output",
        "Which pages": "changed unique crawled_only",
        "Their text": "select drop no_links",
        "Records": "field each",
    }
