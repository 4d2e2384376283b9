"""The audit as one HTML file that loads nothing else.

The findings are in it as JSON, and its script draws only those on the screen, always as text.
"""

import base64
import hashlib
import json
from collections import defaultdict
from importlib import resources

from jinja2 import Environment

from pipecrawl.model.checks import ERROR, WARNING
from pipecrawl.model.text import counted, printable
from pipecrawl.reports.audit import Audit, count_pages_to_fix
from pipecrawl.version import VERSION


def render(audit: Audit) -> str:
    template, style, script = (
        resources.files("pipecrawl.reports").joinpath(f"audit_page/{name}").read_text("utf-8")
        for name in ("report.html", "report.css", "report.js")
    )
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"counted": counted, "printable": printable, "number": "{:,}".format}
    return environment.from_string(template).render(
        audit=audit,
        site=", ".join(list(dict.fromkeys(seed.split("/")[2] for seed in audit.seeds))[:3]),
        checks=audit.by_check.items(),
        clear=audit.clear_checks(),
        errors=audit.count(ERROR),
        warnings=audit.count(WARNING),
        to_fix=count_pages_to_fix(audit.groups),
        data=_data(audit),
        style=style,
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=VERSION,
    )


def _data(audit: Audit) -> str:
    """By check, each finding as its URL and then the source, detail and link text of each place.

    These are numbers into one list of `texts`, since the same few pages and details come again and again.
    """
    numbers: defaultdict[str, int] = defaultdict(lambda: len(numbers))
    checks = {
        check: [
            [
                numbers[url],
                *(numbers[text] for each in findings for text in (each.source or "", each.detail, each.text)),
            ]
            for _, url, findings in groups
        ]
        for check, groups in audit.by_check.items()
    }
    text = json.dumps({"checks": checks, "texts": list(map(printable, numbers))}, separators=(",", ":"))
    return text.replace("<", "\\u003c")  # Nothing in it can end its script element.
