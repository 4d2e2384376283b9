from string import Formatter
from unittest.mock import Mock

import pytest

from pipecrawl.model import wording
from pipecrawl.model.reasons import Cause, Reason
from pipecrawl.model.wording import because, because_of_status


@pytest.mark.parametrize("reason", Reason)
def test_every_reason_has_words_that_keep_text_from_the_web_harmless(reason):
    fields = [(name, spec) for _, name, spec, _ in Formatter().parse(wording._TEMPLATES[reason] or "") if name]
    hostile = "{x}\x1b[31m\n"
    arguments = {
        name.partition(".")[0]: Mock(detail=hostile) if "." in name else hostile if spec[:1] in ("", ".") else 1
        for name, spec in fields
    }
    cause = because(reason, **arguments)
    assert cause.reason is reason and (cause.detail or "").isprintable()


def test_a_status_has_its_phrase_if_there_is_one():
    assert because_of_status(404) == Cause(Reason.HTTP_ERROR, "HTTP 404 Not Found")
    assert because_of_status(599) == Cause(Reason.HTTP_ERROR, "HTTP 599")
