import random

import pytest

from pipecrawl.extract import packing
from pipecrawl.model.parsed import FoundLink, Need, PageFacts, Scan
from pipecrawl.model.reasons import Reason
from pipecrawl.model.wording import because

KEY = packing.key_of("body", {"soup": False})
LINK = FoundLink("http://a.example/", "http://a.example/index.html", "link", "Café \U0001f375", "next")


def test_a_scan_comes_back_whole_with_its_types():
    facts = PageFacts(5, -(2**63), "wall", True, True, LINK.url, Need.LIKELY, 7, (LINK.url,))
    scan = Scan("Tea", [LINK], True, because(Reason.TOO_MANY_LINKS, limit=1), facts, [LINK._replace(text="2")])
    assert repr(packing.unpack(packing.pack(scan, KEY), KEY)) == repr(scan)


@pytest.mark.parametrize("version", ["pipecrawl.extract.packing.VERSION", "turbohtml.__version__"])
def test_another_key_or_version_gives_nothing(monkeypatch, version):
    packed = packing.pack(Scan(None, [], False, None), KEY)
    assert packing.unpack(packed, packing.key_of("body", {"soup": True})) is None
    monkeypatch.setattr(version, "99")
    assert packing.unpack(packed, packing.key_of("body", {"soup": False})) is None


def test_a_very_large_scan_is_not_kept():
    assert packing.pack(Scan(random.Random(1).randbytes(packing.LARGEST).hex(), [], False, None), KEY) is None
