"""Main content: how well and how cheaply pipecrawl and trafilatura find it, and what they keep of the manuals."""

import html
import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean

import turbohtml

from benchmarks import wcxb
from benchmarks.bench import Bench, Missing, milliseconds, print_table
from benchmarks.servers.nginx import MANUALS
from pipecrawl.extract import text

Extractors = dict[str, Callable[[bytes], str]]

_QUICK_PAGES = 20
_ADDRESS = r"\((?:<[^>\n]*>|(?:[^()\\\n]|\\.|\([^()\n]*\))*)\)"
_IMAGES = re.compile(rf"!\[(?:[^\]\\]|\\.)*\]{_ADDRESS}")
_MARKUP = re.compile(
    rf"(?<=\]){_ADDRESS}|^[ \t>]*(?:```.*|~~~.*|\d+[.)] )|\*|`|~~|\b_+|(?<!\\)_+\b|\\(?=[^\w\s]|_)", re.MULTILINE
)
_TAGS = re.compile(r"</?(?:br|su[bp]|u) ?/?>")
_PARTS = {"Code blocks": "pre", "Tables": "table", "Headings": "h1, h2, h3, h4, h5, h6"}
_MANUALS_FURNITURE = "script, style, svg, .navheader, .navfooter, a.headerlink, .linenos"


def run(bench: Bench) -> None:
    pages = wcxb.pages(bench)
    if not find_spec("trafilatura"):
        raise Missing("trafilatura is not installed; run pip install -e '.[bench]'")
    import trafilatura

    extractors: Extractors = {
        "pipecrawl": _our_markdown,
        f"trafilatura {trafilatura.__version__}": lambda body: trafilatura.extract(body) or "",
    }
    _score_web_pages(bench, pages, extractors)
    _score_manuals(bench, extractors)


def _score_web_pages(bench: Bench, pages: Iterable[tuple[Path, bytes]], extractors: Extractors) -> None:
    scores = defaultdict(list)
    cpu = dict.fromkeys(extractors, 0.0)
    for file, body in pages:
        labels = json.loads(file.read_bytes())
        wanted = Counter(_words(labels["ground_truth"].get("main_content") or ""))
        kind = labels.get("_internal", {}).get("page_type")
        is_article = (kind.get("primary") if isinstance(kind, dict) else kind) in ("article", None)
        # In turns, so that a drift in the machine's speed falls on both alike.
        for name, extract in extractors.items():
            began = time.process_time()
            written = extract(body)
            cpu[name] += time.process_time() - began
            score = _score(Counter(_words(_without_markup(written))), wanted)
            for group in ("All", "Articles") if is_article else ("All",):
                scores[group, name].append(score)

    means = {key: [fmean(column) for column in zip(*each, strict=True)] for key, each in scores.items()}
    print_table(
        ("Pages", "Extractor", "Count", "Precision", "Recall", "F1"),
        [(*key, len(scores[key]), *(f"{mean:.3f}" for mean in means[key])) for key in sorted(means)],
        "Means over the pages of WCXB's dev split. A page's text and its label are compared as bags of words.",
    )
    ours, theirs = cpu.values()
    print_table(
        ("Extractor", "CPU a page", "Times pipecrawl's"),
        [
            (name, milliseconds(seconds / len(scores["All", name])), f"{seconds / ours:.1f}")
            for name, seconds in cpu.items()
        ],
        "From bytes to Markdown for pipecrawl, and to plain text, with its default settings, for trafilatura.",
    )
    (_, recall, f1), (*_, articles) = means["All", "pipecrawl"], means["Articles", "pipecrawl"]
    bench.target("Main content", "F1 0.85 with recall 0.94", f"{f1:.3f}, {recall:.3f}", f1 >= 0.85 and recall >= 0.94)
    bench.target("Main content", "F1 0.93 on articles", f"{articles:.3f}", articles >= 0.93)
    bench.target("Main content", "A fifth of trafilatura's CPU", f"1/{theirs / ours:.1f}", theirs >= 5 * ours)


def _score_manuals(bench: Bench, extractors: Extractors) -> None:
    if absent := [package for package, root in MANUALS.items() if not root.is_dir()]:
        raise Missing(f"the manuals are not installed; run apt-get install {' '.join(absent)}")
    found: Counter[str] = Counter()
    kept: Counter[tuple[str, str]] = Counter()
    for root in MANUALS.values():
        for file in sorted(root.rglob("*.html"))[: _QUICK_PAGES if bench.quick else None]:
            body = file.read_bytes()
            page = turbohtml.parse(body).remove(_MANUALS_FURNITURE)
            content = page.select_one("[role=main]") or page
            outputs = {name: _letters(_without_markup(extract(body))) for name, extract in extractors.items()}
            for part, css in _PARTS.items():
                for element in content.select(css):
                    if pieces := _pieces(element):
                        found[part] += 1
                        kept.update(
                            (name, part) for name, output in outputs.items() if all(p in output for p in pieces)
                        )
    print_table(
        ("Extractor", *(f"{part}, of {found[part]:,}" for part in _PARTS)),
        [(name, *(f"{kept[name, part] / max(found[part], 1):.1%}" for part in _PARTS)) for name in extractors],
        "The share that is kept of the manuals' parts. A part is kept if all its text is in the page's output.",
    )
    lost = sum(found[part] - kept["pipecrawl", part] for part in _PARTS)
    bench.target("Manuals' text", "Every code block, table and heading", f"{lost:,} lost", not lost)


def _our_markdown(body: bytes) -> str:
    read = text.read(body, _content_type(body), "http://127.0.0.1/")
    return "" if read is None else read.markdown


def _content_type(body: bytes) -> str:
    """The data has no headers. A page that is not valid UTF-8 is left to declare its own encoding."""
    try:
        body.decode()
    except UnicodeDecodeError:
        return "text/html"
    return "text/html; charset=utf-8"


def _without_markup(markdown: str) -> str:
    return html.unescape(_MARKUP.sub("", _TAGS.sub(" ", _IMAGES.sub(" ", markdown))))


def _words(written: str) -> list[str]:
    return re.findall(r"\w+", written.lower())


def _letters(written: str) -> str:
    return re.sub(r"[\W\d_]+", "", written.lower())


def _pieces(element: turbohtml.Element) -> list[str]:
    """The texts to look for. A table is looked for piece by piece, since its cells may be rearranged."""
    texts = element.stripped_strings if element.tag == "table" else [element.text]
    return [letters for each in texts if (letters := _letters(_without_markup(each)))]


def _score(got: Counter[str], wanted: Counter[str]) -> tuple[float, float, float]:
    """Precision, recall and F1. Where nothing is wanted, only nothing is right."""
    if not (shared := (got & wanted).total()):
        return (0.0, 0.0, 0.0) if got or wanted else (1.0, 1.0, 1.0)
    precision, recall = shared / got.total(), shared / wanted.total()
    return precision, recall, 2 * precision * recall / (precision + recall)
