import pytest

from pipecrawl.web.charsets import decode, unmarked

RUSSIAN = "Привет, это обычный русский текст"


@pytest.mark.parametrize(
    ("data", "label", "text"),
    [
        (b"", None, ""),
        ("é".encode(), None, "é"),
        (RUSSIAN.encode("cp1251"), None, RUSSIAN),
        (b"\x93a\x94", "iso-8859-1", "\u201ca\u201d"),
        ("日本".encode("cp932"), "windows-31j", "日本"),
        ("é".encode("utf-8-sig"), "koi8-r", "é"),
        ("é".encode("utf-16"), "utf-8", "é"),
        ("é".encode(), "nonsense\0", "é"),
    ],
)
def test_a_mark_decides_then_the_label_then_the_content(data, label, text):
    assert decode(data, label) == text


def test_only_a_marked_file_has_its_bytes_changed():
    assert unmarked("é".encode("utf-16")) == unmarked("é".encode("utf-8-sig")) == "é".encode()
    assert unmarked(b"\xe9") == unmarked(b"\xef\xbb\xbf\xe9") == b"\xe9"
