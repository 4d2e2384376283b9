"""Tells the language of a text."""

from turbohtml.detect import LanguageDetection, detect_language

# The detector gives ISO 639-3 codes, and pages declare the two-letter ones.
_CODES = """
afr af, aka ak, amh am, ara ar, aze az, bel be, ben bn, bul bg, cat ca, ces cs, cmn zh, cym cy, dan da, deu de, ell el,
eng en, epo eo, est et, fin fi, fra fr, guj gu, heb he, hin hi, hrv hr, hun hu, hye hy, ind id, ita it, jav jv, jpn ja,
kan kn, kat ka, khm km, kor ko, lat la, lav lv, lit lt, mal ml, mar mr, mkd mk, mya my, nep ne, nld nl, nob nb, ori or,
pan pa, pes fa, pol pl, por pt, ron ro, rus ru, sin si, slk sk, slv sl, sna sn, spa es, srp sr, swe sv, tam ta, tel te,
tgl tl, tha th, tuk tk, tur tr, ukr uk, urd ur, uzb uz, vie vi, yid yi, zul zu"""
_SHORT_CODES = dict(pair.split() for pair in _CODES.split(","))
_SURE = LanguageDetection(threshold=0.9)
_SAMPLE = 4000
_FEWEST_BYTES = 60
"""On a few words the detector is often sure and wrong."""


def language_of(text: str) -> str | None:
    """None if the detector is not sure, or the text is very short."""
    sample = text[:_SAMPLE]
    code = detect_language(sample, _SURE).language if len(sample.encode()) >= _FEWEST_BYTES else None
    return code and _SHORT_CODES.get(code, code)
