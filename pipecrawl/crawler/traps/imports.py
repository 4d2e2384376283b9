"""Endless imports: a style sheet that lies at the end of a very long chain of other style sheets."""

from pipecrawl.crawler.records import Records
from pipecrawl.model.visit import STYLE_SHEET, Visit

LONGEST_CHAIN = 10


def is_last(sheet: Visit, records: Records) -> bool:
    """Whether the style sheets that this one names would make the chain too long."""
    for _ in range(LONGEST_CHAIN - 1):
        if not sheet.marks & STYLE_SHEET or sheet.via_id is None:
            return False
        sheet = records.visit(sheet.via_id)
    return bool(sheet.marks & STYLE_SHEET)
