import pytest

from pipecrawl import InputError
from pipecrawl.options.plan import Plan
from pipecrawl.options.planning import Planner

SEED = "http://a.example/"


def plan(folder, *urls, stored=None, **options):
    planner = Planner(folder, options)
    made = planner.continued(Plan.from_json(stored.to_json())) if stored else planner.new(urls)
    return made, " ".join(note.text for note in planner.notes)


@pytest.mark.parametrize(
    ("options", "limits_dat", "expected"),
    [
        ({}, "# nothing\n", (100, 5)),
        ({"max_hops": None}, "", (100, 5)),
        ({}, "a.example 7", (None, None)),
        ({"no_limits": True}, "a.example 7", (100, 5)),
        ({"max_hops": 0}, "", (None, None)),
        ({"same_host": True, "max_per_host": 5}, "", (None, 5)),
    ],
)
def test_any_bound_lifts_the_default_limits_but_not_a_given_one(tmp_path, options, limits_dat, expected):
    (tmp_path / "limits.dat").write_text(limits_dat)
    settings = plan(tmp_path, SEED, **options)[0].settings
    assert (settings.max_pages, settings.max_per_host) == expected


def test_raising_one_default_warns_of_the_other(tmp_path):
    first, notes = plan(tmp_path, SEED)
    assert notes == plan(tmp_path, SEED, max_pages=10)[1] == ""
    assert "--max-per-host is still 5" in plan(tmp_path, SEED, max_pages=500)[1]
    assert "--max-pages is still 100" in plan(tmp_path, stored=first, max_per_host=None)[1]


def test_resume_changes_only_what_it_names(tmp_path):
    (tmp_path / "limits.dat").write_text("a.example 7")
    first, _ = plan(tmp_path, SEED, delay=3)
    (tmp_path / "limits.dat").write_text("a.example 9")
    kept, notes = plan(tmp_path, stored=first, threads=2)
    assert (kept.limits, kept.settings.delay, kept.settings.threads) == ({"a.example": 7}, 3, 2)
    assert "limits.dat has changed" in notes and kept.same_scope(first)
    assert plan(tmp_path, stored=first, limits=tmp_path / "limits.dat")[0].limits == {"a.example": 9}
    with pytest.raises(InputError, match="--strip-param is fixed"):
        plan(tmp_path, stored=first, strip_param="utm_*")


def test_seeds_outside_the_limits(tmp_path):
    (tmp_path / "limits.dat").write_text("a.example 7")
    assert "http://b.example/ will not be fetched" in plan(tmp_path, SEED, "http://b.example")[1]
    with pytest.raises(InputError, match="No seed's host is in limits"):
        plan(tmp_path, "b.example")


def test_a_proxy_s_password_must_be_given_again(tmp_path):
    first, _ = plan(tmp_path, SEED, proxy="http://me:pw@proxy.example")
    with pytest.raises(InputError, match="Give again: --proxy"):
        plan(tmp_path, stored=first)


def test_a_file_typed_as_a_seed_is_not_taken_for_a_host(tmp_path):
    (tmp_path / "urls.txt").write_text(SEED)
    for name in ("seeds.dat", str(tmp_path / "urls.txt")):
        with pytest.raises(InputError, match="give --seeds"):
            plan(tmp_path, name)
    assert plan(tmp_path, "a.example/urls.txt")[0].seeds == ("https://a.example/urls.txt",)


def test_a_glob_that_can_match_no_url_draws_a_warning(tmp_path):
    assert "Try '*/docs/*'" in plan(tmp_path, SEED, include=["/docs/*"])[1]
    assert "--exclude '.pdf' matches nothing" in plan(tmp_path, SEED, exclude=[".pdf"])[1]
    assert plan(tmp_path, SEED, exclude=["*.pdf", "http*/a", "https://a.example/*", SEED])[1] == ""


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["# nothing"], "holds no cookie"),
        (["b.example TRUE / FALSE 0 k hunter2"], "other hosts, such as b.example"),
        (["a.example FALSE / FALSE 0 k hunter2"], "other hosts"),
        (["www.a.example FALSE / FALSE 5 k hunter2", "b.example TRUE / FALSE 0 k v"], "have expired"),
        ([".a.example TRUE / TRUE 0 k hunter2"], "https only"),
        (["www.a.example FALSE / FALSE 5 old v", ".a.example TRUE /deep FALSE 0 k v"], None),
        (["c.example FALSE / TRUE 99999999999 k v"], None),
    ],
)
def test_a_cookie_file_that_fits_no_seed_draws_a_warning(tmp_path, lines, cause):
    (tmp_path / "jar.txt").write_text("\n".join(lines).replace(" ", "\t"))
    notes = plan(tmp_path, "http://www.a.example/", "https://c.example/", cookies=tmp_path / "jar.txt")[1]
    assert (cause in notes and "hunter2" not in notes) if cause else not notes


def test_the_first_console_s_shared_limits_file_is_not_compared(tmp_path):
    (file := tmp_path / "limits-console.dat").write_text("a.example 3")
    stored, _ = plan(tmp_path, SEED, limits=file)
    file.write_text("b.example 4")
    resumed, notes = plan(tmp_path, stored=stored)
    assert (resumed.limits, notes) == ({"a.example": 3}, "")


@pytest.mark.parametrize(
    ("limits", "words"),
    [("a.example 50", "--max-per-host is still 5"), ("b.example 2", "will not be fetched"), ("a.example 5", "")],
)
def test_new_limits_that_cannot_work_are_warned_of_on_resuming(tmp_path, limits, words):
    stored, _ = plan(tmp_path, SEED)
    (tmp_path / "new.dat").write_text(limits)
    notes = plan(tmp_path, stored=stored, limits=tmp_path / "new.dat")[1]
    assert words in notes and bool(notes) == bool(words)


def test_a_default_limit_is_said_to_hold_a_host_back_only_where_it_stays(tmp_path):
    first, _ = plan(tmp_path, SEED)
    (limits := tmp_path / "more.dat").write_text("a.example 9")
    assert "holds a.example back" in plan(tmp_path, stored=first, limits=limits)[1]
    planner = Planner(tmp_path, {"again": True, "limits": limits})
    assert planner.new((), first).settings.max_per_host is None and not planner.notes
