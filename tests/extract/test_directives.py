import pytest

from pipecrawl.extract.directives import header_says


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("NoIndex, NOFOLLOW", True),
        ("none", True),
        ("noindex", False),
        ("PipeCrawl: noindex, nofollow", True),
        ("otherbot: noindex, nofollow", False),
        ("otherbot: noindex, pipecrawl: none", True),
        ("max-image-preview: none", False),
        ("max-snippet: 20, nofollow", True),
        ("unavailable_after: Friday, 25 Jun 2030 15:00:00 GMT, nofollow", True),
        ("", False),
    ],
)
def test_x_robots_tag(value, expected):
    assert header_says("nofollow", value, "pipecrawl/1.0") is expected
