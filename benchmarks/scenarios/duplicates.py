"""Near-duplicates that are planted among the manuals' pages, against the exact similarity of every pair."""

import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from random import Random

import turbohtml
from turbohtml import Text

import pipecrawl
from benchmarks.bench import Bench, Missing, print_table
from benchmarks.servers import nginx
from benchmarks.servers.nginx import MANUALS

_SIMILARITIES = (0.9, 0.7)
_MOST_CHANGED = 0.04
"""A copy has up to this share of its words changed, so the similarities lie on both sides of both thresholds."""


def run(bench: Bench) -> None:
    if absent := [package for package, root in MANUALS.items() if not root.is_dir()]:
        raise Missing(f"the manuals are not installed; run apt-get install {' '.join(absent)}")
    site, folder, random = bench.folder("duplicates/site"), bench.folder("duplicates/crawl"), Random(1)
    originals = [file for root in MANUALS.values() for file in sorted(root.rglob("*.html"))][
        :: 50 if bench.quick else 1
    ]
    for number, file in enumerate(originals):
        shutil.copyfile(file, site / f"{number}.html")
    planted = random.sample(range(len(originals)), len(originals) // 4)
    for number in planted:
        (site / f"{number}-copy.html").write_text(_changed(originals[number], random), encoding="utf-8")
    paths = [file.name for file in site.iterdir()]
    with nginx.serving_sites(bench.folder("duplicates/nginx"), {"127.96.0.1": f'root "{site}";'}) as server:
        seeds = (f"http://{server.hosts[0]}:{server.port}/{path}" for path in paths)
        pipecrawl.start(*seeds, dir=folder, max_hops=0, same_host=True, proxy="none")
    opened = pipecrawl.open(folder)
    exact = dict(_similar_pairs({row["url"]: row["text"] for row in opened.sql("SELECT url, text FROM contents")}))
    rows = []
    for similarity in _SIMILARITIES:
        groups = defaultdict(list)
        for row in opened.duplicates(similarity):
            groups[row["group"]].append(row["url"])
        found = {pair for group in groups.values() for pair in combinations(sorted(group), 2)}
        true = {pair for pair, jaccard in exact.items() if jaccard >= similarity}
        precision, recall = (len(found & true) / max(len(each), 1) for each in (found, true))
        rows.append((similarity, len(true), f"{precision:.3f}", f"{recall:.3f}"))
        if similarity == _SIMILARITIES[0]:
            result = f"{precision:.3f}, {recall:.3f}"
            bench.target("Planted duplicates", "Precision and recall of 0.95", result, min(precision, recall) >= 0.95)
    print_table(
        ("--similarity", "True pairs", "Precision", "Recall"),
        rows,
        f"{len(originals):,} pages and {len(planted):,} changed copies. Any two pages of a group count as a pair.",
    )


def _changed(file: Path, random: Random) -> str:
    document, share = turbohtml.parse(file.read_bytes()), random.random() ** 2 * _MOST_CHANGED
    for node in list(document.descendants):
        if isinstance(node, Text):
            node.data = re.sub(r"\w+", lambda word: f"{word[0]}x" if random.random() < share else word[0], node.data)
    document.remove("meta[charset], meta[http-equiv=content-type i]")
    return f"\ufeff{document.serialize()}"


def _similar_pairs(texts: dict[str, str]) -> Iterator[tuple[tuple[str, str], float]]:
    """The Jaccard similarity of each pair that shares a run of five words. It uses none of pipecrawl's own steps."""
    sizes, holders = {}, defaultdict(list)
    for url, text in sorted(texts.items()):
        words = re.findall(r"\w+", text.lower())
        shingles = set(map(hash, zip(*(words[start:] for start in range(5)), strict=False)))
        sizes[url] = len(shingles)
        for shingle in shingles:
            holders[shingle].append(url)
    shared: Counter[tuple[str, str]] = Counter()
    for urls, count in Counter(map(tuple, holders.values())).items():
        shared.update(dict.fromkeys(combinations(urls, 2), count))
    return ((pair, count / (sizes[pair[0]] + sizes[pair[1]] - count)) for pair, count in shared.items())
