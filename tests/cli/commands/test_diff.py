from tests.support.sketch import HOME, Doc, Sketch


def test_diff_prints_rows_and_sums_them_up_on_stderr(run):
    result = run("diff", "1", "2", "--format", "csv")
    assert result.stdout == f"url,change\n{HOME}/a,unknown\n"
    counts, advice, gap = result.stderr.splitlines()
    assert counts == "1 unknown." and "pipecrawl why URL" in advice
    assert gap.startswith(("Crawl 2 is unfinished", "A page limit cut crawl 2"))
    assert "why" not in run("diff", "--crawl", "1").stderr


def test_the_changed_lines_are_safe_in_a_terminal_and_status_tells_of_the_history(run, tmp_path):
    assert "history/" not in run("status").stdout
    Sketch(tmp_path).crawl({"/": Doc(body=b"a\tb\x1b[2J", content_type="text/plain")})
    assert run("diff", "--show", f"{HOME}/").stdout.endswith("-text\n+a\tb\\x1b[2J\n")
    assert "has not changed" in run("diff", "1", "2", "--show", f"{HOME}/").stderr
    assert "history/ keeps 1 old version" in run("status").stdout
