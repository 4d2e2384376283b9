"""Looks into a finished crawl's database."""

import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmarks.bench import megabytes, print_table


def query(folder: Path, sql: str) -> list[Any]:
    with closing(sqlite3.connect(f"{(folder / 'crawl.db').as_uri()}?mode=ro", uri=True)) as db:
        return db.execute(sql).fetchall()


def count(folder: Path, view: str) -> int:
    return int(query(folder, f"SELECT count(*) FROM {view}")[0][0])


def size(folder: Path) -> int:
    return int(query(folder, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")[0][0])


def print_sizes(folder: Path) -> None:
    rows: list[tuple[str, int, str, int]] = []
    try:
        sql = "SELECT tbl_name, sum(pgsize) FROM dbstat JOIN sqlite_master USING (name) GROUP BY tbl_name"
        sizes = Counter(dict(query(folder, sql)))
    except sqlite3.OperationalError:
        print("\nThis Python's SQLite was built without dbstat, so only the whole file is measured.")
    else:
        for name, view, tables in (
            ("URLs", "urls", ("url", "visit")),
            ("Links", "links", ("link",)),
            ("Pages", "pages", ("page", "response", "scan")),
        ):
            total, number = sum(sizes[table] for table in tables), count(folder, view)
            rows.append((f"{name} ({', '.join(tables)})", number, megabytes(total), round(total / number)))
    total, number = size(folder), count(folder, "urls")
    rows.append(("The whole file, by URL", number, megabytes(total), round(total / number)))
    print_table(("Database", "Count", "Size with indexes", "Bytes each"), rows)
