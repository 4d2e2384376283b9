from tests.support.sketch import HOME


def test_diff_prints_rows_and_sums_them_up_on_stderr(run):
    result = run("diff", "1", "2", "--format", "csv")
    assert (result.stdout, result.stderr) == (f"url,change\n{HOME}/a,unknown\n", "1 unknown.\n")
