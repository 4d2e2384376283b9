import re

from pipecrawl.extract import html


def test_html5lib_encoding_cases(conformance):
    data = b"\n".join(path.read_bytes() for path in sorted((conformance / "encoding").glob("*.dat")))
    cases = re.findall(rb"#data\n(.*?)\n#encoding\n(\S+)", data, re.DOTALL)
    assert len(cases) == 82
    for body, label in cases:
        assert html.parse(body, None).encoding == html.parse(b"", f"text/html; charset={label.decode()}").encoding, body
