"""On PYTHONPATH, this has every Python process note its id each time that it loads certificate authorities."""

import os
import ssl
from pathlib import Path
from typing import Any


def _count(method: str) -> None:
    original = getattr(ssl.SSLContext, method)

    def counted(*arguments: Any, **options: Any) -> Any:
        with Path(os.environ["BENCH_CA_LOADS"]).open("a") as record:
            record.write(f"{os.getpid()}\n")
        return original(*arguments, **options)

    setattr(ssl.SSLContext, method, counted)


_count("load_verify_locations")
_count("set_default_verify_paths")
