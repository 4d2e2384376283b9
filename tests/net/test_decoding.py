import gzip
import tracemalloc
import zlib

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipecrawl.model.exchange import Fault
from pipecrawl.net.decoding import Decoder
from pipecrawl.net.failure import Failure

PACKERS = [
    ("gzip", gzip.compress),
    ("deflate", zlib.compress),
    ("deflate", lambda body: zlib.compress(body, wbits=-15)),
    ("BR", lambda body: brotli.compress(body, quality=1)),
    ("gzip, br", lambda body: brotli.compress(gzip.compress(body), quality=1)),
]


def unpack(packed, encoding, step=7):
    decoder = Decoder(encoding, 10**8)
    body = b"".join(piece for at in range(0, len(packed), step) for piece in decoder.feed(packed[at : at + step]))
    decoder.end()
    return body


@given(st.sampled_from(PACKERS), st.binary(), st.sampled_from([1, 100, 30_000]), st.integers(1, 5000))
def test_any_body_comes_back_however_it_is_split(packer, piece, times, step):
    encoding, pack = packer
    assert unpack(pack(piece * times), encoding, step) == piece * times


@given(st.sampled_from(PACKERS), st.binary(min_size=1), st.data())
def test_a_stream_that_stops_early_is_cut_off(packer, body, data):
    encoding, pack = packer
    packed = pack(body)
    with pytest.raises(Failure) as caught:
        unpack(packed[: data.draw(st.integers(2, len(packed) - 1))], encoding)
    assert caught.value.fault is Fault.BROKEN


def test_odd_but_harmless_streams():
    assert unpack(gzip.compress(b"a") + gzip.compress(b"b") + b"\0\0\n", "x-gzip") == b"ab"
    assert unpack(b"", "gzip") == unpack(b"", "br") == b""
    assert unpack(b"plain", "UTF-8") == unpack(b"plain", "identity") == b"plain"


@pytest.mark.parametrize("encoding", ["gzip", "br", "zstd"])
def test_a_body_that_is_not_what_it_claims_fails(encoding):
    with pytest.raises(Failure):
        unpack(b"<!doctype html><p>not compressed at all", encoding)


@pytest.mark.parametrize(("encoding", "pack"), PACKERS)
def test_a_bomb_stops_at_the_cap_in_little_memory(encoding, pack):
    bomb = pack(bytes(40_000_000))
    tracemalloc.start()
    try:
        with pytest.raises(Failure, match="size limit"):
            sum(map(len, Decoder(encoding, 20_000_000).feed(bomb)))
        assert tracemalloc.get_traced_memory()[1] < 4_000_000
    finally:
        tracemalloc.stop()
