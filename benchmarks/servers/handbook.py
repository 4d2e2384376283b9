"""A made-up handbook on one host. Each page is either plain HTML or drawn from JSON by the React app."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random

from benchmarks.bench import Bench
from benchmarks.servers import nginx, react

_HOST = "127.99.1.1"
_MENU, _CHILDREN, _RELATED = 8, 6, 4
_NOUNS = (
    "anchor",
    "barrel",
    "candle",
    "drawer",
    "engine",
    "funnel",
    "garden",
    "hammer",
    "island",
    "jacket",
    "kettle",
    "ladder",
    "mirror",
    "needle",
    "orchard",
    "pulley",
    "quarry",
    "ribbon",
    "saddle",
    "tunnel",
)
_ADJECTIVES = (
    "amber",
    "broad",
    "calm",
    "dusty",
    "early",
    "faint",
    "green",
    "heavy",
    "idle",
    "jolly",
    "keen",
    "light",
    "mild",
    "narrow",
    "old",
    "plain",
    "quiet",
    "round",
    "small",
    "tall",
)
_VERBS = ("holds", "follows", "turns", "hides", "lifts", "replaces", "guards", "feeds")
_DIRECTIVES = """
    root "{root}";
    add_header Cache-Control no-cache;
    location /assets/ {{ add_header Cache-Control "{assets}"; }}
    location /app/ {{ try_files /shell.html =404; }}
"""
_STATIC_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="/assets/logo.svg">
<link rel="stylesheet" href="/assets/site.css">
<script defer src="/assets/site.js"></script>
</head>
<body>
<header><img src="/assets/logo.svg" alt="Handbook" width="32" height="32"><nav>{menu}</nav></header>
<main><article><h1>{title}</h1>
{sections}
<h2>See also</h2>{links}</article></main>
<footer>A made-up handbook</footer>
</body>
</html>
"""


@dataclass(frozen=True)
class Section:
    heading: str
    paragraphs: list[str]
    code: str


@dataclass(frozen=True)
class Handbook:
    pages: int
    """At most 400, which is how many titles there are."""
    drawn_every: int
    """Every so many pages, one is drawn by the app."""
    assets_cached: bool = True
    """Whether a browser may keep scripts and styles without asking again. It must always ask for pages and data."""

    def paragraphs(self) -> dict[str, list[str]]:
        """By path: what a crawler must have saved. No paragraph is on two pages."""
        return {
            self._path(page): [text for section in _sections(page) for text in section.paragraphs]
            for page in range(self.pages)
        }

    @contextmanager
    def serving(self, bench: Bench) -> Iterator[nginx.Sites]:
        folder = bench.folder("handbook")
        root = shutil.copytree(react.build(bench), folder / "root")
        self._write(root)
        assets = "max-age=31536000, immutable" if self.assets_cached else "no-cache"
        with nginx.serving_sites(folder, {_HOST: _DIRECTIVES.format(root=root, assets=assets)}) as server:
            server.seeds = [f"http://{_HOST}:{server.port}/"]
            yield server

    def _write(self, root: Path) -> None:
        shutil.copyfile(root / "index.html", root / "shell.html")
        for name in ("data", "guide"):
            (root / name).mkdir()
        menu = self._links(range(_MENU))
        (root / "data/menu.json").write_text(json.dumps(menu))
        for page in range(self.pages):
            title, sections, first = _title(page), _sections(page), page * _CHILDREN + 1
            related = Random(page).sample(range(self.pages), _RELATED)
            links = self._links([*range(first, first + _CHILDREN), *related])
            if self._is_drawn(page):
                data = {"title": title, "sections": [asdict(section) for section in sections], "links": links}
                (root / f"data/{_name(page)}.json").write_text(json.dumps(data))
            else:
                body = "\n".join(map(_section_html, sections))
                html = _STATIC_PAGE.format(title=title, menu=_links_html(menu), sections=body, links=_links_html(links))
                (root / (self._path(page)[1:] or "index.html")).write_text(html)

    def _is_drawn(self, page: int) -> bool:
        return (page + 1) % self.drawn_every == 0

    def _path(self, page: int) -> str:
        if not page:
            return "/"
        return f"/app/{_name(page)}" if self._is_drawn(page) else f"/guide/{_name(page)}.html"

    def _links(self, pages: Iterable[int]) -> list[tuple[str, str]]:
        return [(self._path(page), _title(page)) for page in dict.fromkeys(pages) if page < self.pages]


def _title(page: int) -> str:
    noun, adjective = divmod(page, len(_ADJECTIVES))
    return f"{_ADJECTIVES[adjective].title()} {_NOUNS[noun]}"


def _name(page: int) -> str:
    return _title(page).lower().replace(" ", "-") if page else "home"


def _sections(page: int) -> list[Section]:
    random = Random(page)

    def thing() -> str:
        return f"{random.choice(_ADJECTIVES)} {random.choice(_NOUNS)}"

    def paragraph() -> str:
        return " ".join(f"The {thing()} {random.choice(_VERBS)} the {thing()}, as does a {thing()}." for _ in range(5))

    return [
        Section(f"The {thing()}", [paragraph() for _ in range(3)], "\n".join(f"make {thing()}" for _ in range(4)))
        for _ in range(random.randint(3, 8))
    ]


def _section_html(section: Section) -> str:
    paragraphs = "".join(f"<p>{text}</p>\n" for text in section.paragraphs)
    return f"<section><h2>{section.heading}</h2>\n{paragraphs}<pre><code>{section.code}</code></pre></section>"


def _links_html(links: Iterable[tuple[str, str]]) -> str:
    return "<ul>" + "".join(f'<li><a href="{path}">{title}</a></li>' for path, title in links) + "</ul>"
