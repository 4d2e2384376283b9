import re
from pathlib import Path

from pipecrawl.model.reasons import Reason
from pipecrawl.model.states import State


def test_the_table_lists_exactly_the_reasons_and_names_real_states():
    page = (Path(__file__).parents[2] / "docs" / "sql.md").read_text(encoding="utf-8")
    section = page.partition("\n## Reason codes")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `(\w+)` \| (.*?) \|", section, re.MULTILINE)
    assert sorted(code for code, _ in rows) == sorted(Reason)
    assert {state for _, states in rows for state in re.findall(r"`(\w+)`", states)} == set(State)
