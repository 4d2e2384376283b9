"""Answers as files, in the formats of the commands."""

import tempfile
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import Any

from flask import Response, abort, request, send_file

from pipecrawl.exports import tables
from pipecrawl.exports.formats import EXCEL_MARK

_TYPES = {"csv": "text/csv", "json": "application/json", "html": "text/html", "svg": "image/svg+xml"}


def wanted(*formats: str) -> str | None:
    """The format that the address names, if any."""
    if (form := request.args.get("format")) not in (None, *formats):
        abort(400, f"In this address, format must be one of: {', '.join(formats)}.")
    return form


def of_rows(name: str, form: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Response:
    return of_lines(name, form, tables.lines(columns, rows, form))


def of_lines(name: str, form: str, lines: Iterable[str]) -> Response:
    """Writes the whole file before it sends it, so an answer that fails midway gives an error, not half a file."""
    with ExitStack() as on_failure:
        file = on_failure.enter_context(tempfile.TemporaryFile())
        start, line_end = (EXCEL_MARK, "\r\n") if form == "csv" else (b"", "\n")
        file.write(start)
        file.writelines(f"{line}{line_end}".encode() for line in lines)
        file.seek(0)
        on_failure.pop_all()
    return send_file(file, _TYPES[form], as_attachment=True, download_name=f"{name}.{form}")
