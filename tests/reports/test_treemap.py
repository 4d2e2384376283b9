import random
from itertools import combinations

import pytest

from pipecrawl.reports import treemap
from pipecrawl.reports.folders import Folders
from pipecrawl.reports.treemap import Box

BOX = Box(0, 0, 1090, 600)
PIECES = ["a", "b", "a/", "b/", "a-", "/", "?q=", "x/y/", "#/", *(f"{n}/" for n in range(70)), *map(str, range(70))]


def folders_of(urls, is_page=lambda url: True):
    ordered = sorted(set(urls), key=lambda url: url.partition("://")[2])
    return Folders(((url, is_page(url), "page" if is_page(url) else "other") for url in ordered), ["page", "other"])


def reached(folders, place, clicks=0):
    """The URLs that clicks lead to."""
    assert clicks < 12
    for part in treemap.parts(folders, folders.narrowed(folders.find(**place))):
        yield from [part.url] if part.url else reached(folders, part.place, clicks + 1)


@pytest.mark.parametrize("seed", range(12))
def test_clicks_lead_to_every_url_and_tiles_never_overlap(seed):
    chance = random.Random(seed)
    origins = [f"{scheme}://h{n}.example/" for scheme in ("http", "https") for n in range(chance.choice([1, 3, 90]))]
    urls = {chance.choice(origins) + "".join(chance.choices(PIECES, k=chance.randrange(4))) for _ in range(900)}
    pages = set(chance.sample(sorted(urls), chance.choice([0, 1, 5, 300])))
    folders = folders_of(urls, pages.__contains__)
    assert sorted(reached(folders, {})) == sorted(urls)
    tiles = [each for each in treemap.tiles(folders, folders.narrowed(folders.find()), BOX) if not each.is_frame]
    assert sum(each.part.pages for each in tiles) == len(pages)
    for one, other in combinations((each.box for each in tiles if each.box.width and each.box.height), 2):
        across = min(one.x + one.width, other.x + other.width) - max(one.x, other.x)
        down = min(one.y + one.height, other.y + other.height) - max(one.y, other.y)
        assert min(across, down) <= 0


def test_areas_stand_for_pages_and_a_folder_without_any_still_shows():
    sizes = {"large": 300, "small": 100, "gone": 9}
    urls = [f"http://site.example/{name}/{n}" for name, count in sizes.items() for n in range(count)]
    folders = folders_of(urls, lambda url: "gone" not in url)
    tiles = treemap.tiles(folders, folders.narrowed(folders.find()), BOX)
    areas = {tile.part.names[0]: tile.box.width * tile.box.height for tile in tiles}
    assert (
        areas["large/"] / areas["small/"] == pytest.approx(3, rel=0.05) and 1000 < areas["gone/"] < areas["small/"] / 9
    )


def test_many_files_become_a_few_runs_and_a_folder_among_them_stays_apart():
    urls = [f"http://site.example/{n:05}" for n in range(20_000)] + [f"http://site.example/1/{n}" for n in range(400)]
    folders = folders_of(urls)
    parts = treemap.parts(folders, folders.narrowed(folders.find()))
    assert len(parts) < 30 and [(part.names, part.pages) for part in parts if len(part.names) == 1] == [(["1/"], 400)]


@pytest.mark.parametrize(
    ("address", "shown"), [("caf%C3%A9", "café"), ("caf%E9", "caf%E9"), ("%E2%80%AEa", "%E2%80%AEa")]
)
def test_a_name_is_decoded_only_if_it_is_then_plain_text(address, shown):
    assert treemap.readable(address) == shown
