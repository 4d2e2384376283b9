"""The `search` command."""

from difflib import get_close_matches
from pathlib import Path

import click

from pipecrawl.cli.common import crawl_option, existing_dir_option, limit_option, row_options
from pipecrawl.cli.rows import note, print_lines, print_rows
from pipecrawl.model.defaults import DEFAULT_RESULTS


class _TakesAnyWord(click.Command):
    """Click would take -word for the options -w and -o, and write to a file named "rd"."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        takes_value = {name: not each.is_flag for each in known for name in each.opts}
        options, words, rest = list[str](), list[str](), iter(args)
        for argument in rest:
            name = argument.partition("=")[0] if argument.startswith("--") else argument
            if argument == "--":
                words += rest
            elif name in takes_value or (name.startswith("--") and get_close_matches(name, takes_value, cutoff=0.85)):
                options.append(argument)  # Click explains a mistyped one.
                if takes_value.get(argument):
                    if (value := next(rest, None)) is None:
                        return super().parse_args(ctx, options)
                    options.append(value)
            else:
                words.append(argument)
        return super().parse_args(ctx, [*options, "--", *words])


@click.command(cls=_TakesAnyWord)
@click.argument("words", nargs=-1, required=True)
@limit_option(DEFAULT_RESULTS)
@row_options
@crawl_option
@existing_dir_option
def search(words: tuple[str, ...], limit: int, form: str, crawl: int | None, folder: Path) -> None:
    """Search the pages, and list the best matches first.

    It looks in the main content, the title, the headings and the text of the
    links to a page. The first search builds index.db.

    \b
    Examples:
      pipecrawl search os.path.join
      pipecrawl search '"sourdough starter" -yeast'
      pipecrawl search rye bread --limit 50 -o hits.csv
    """
    from pipecrawl.api import searching
    from pipecrawl.cli.terminal import page_counter

    with page_counter() as (tell, progress):
        hits = searching.search(folder, " ".join(words), limit, crawl, tell, progress)
    if form == "table":
        print_lines(searching.table(hits))
    else:
        print_rows(searching.SearchRow._fields, map(searching.row_of, hits), form)
    if not hits:
        note("No page matches.")
