"""The sections of pipecrawl.toml, as the commands use them."""

import pytest


@pytest.fixture
def save(tmp_path):
    return (tmp_path / "pipecrawl.toml").write_text


def test_export_takes_its_section_and_paths_are_relative_to_the_folder(run, save, tmp_path):
    save('[export]\noutput = "out.csv"\nfield = { t = "title" }')
    assert "pipecrawl.toml: output, field" in run("export").stderr
    assert (tmp_path / "out.csv").read_text("utf-8-sig").startswith("url,title,t\n")
    assert run("export", "--format", "csv", "-o", "-", "--field", "p=p").stdout.startswith("url,title,p\n")


def test_another_format_neither_overwrites_the_saved_file_nor_gets_its_options(run, save, tmp_path):
    save('[export]\nformat = "csv"\noutput = "out.csv"\nfield = "t=title"')
    assert '"t": ' in run("export", "--format", "jsonl").stdout
    run("export", "-o", str(tmp_path / "site.warc.gz"))
    assert (tmp_path / "site.warc.gz").read_bytes()[:2] == b"\x1f\x8b" and not (tmp_path / "out.csv").exists()
    assert "--field" in run("export", "--format", "graphml", "--field", "a=b", expect=2).stderr


def test_a_saved_mirror_stays_one_in_another_folder(run, save, tmp_path):
    save('[export]\nformat = "mirror"\noutput = "copy"')
    run("export", "-o", f"{tmp_path}/other/")
    assert list(tmp_path.glob("other/*/index.html"))


def test_an_error_about_a_saved_option_names_the_file(run, save):
    save('[export]\nformat = "graphml"\ndrop = "nav"\n[audit]\nskip = ["missing-titles"]')
    assert "pipecrawl.toml, drop: " in run("export", expect=2).stderr
    assert "pipecrawl.toml, skip: " in run("audit", expect=2).stderr


def test_audit_takes_its_section_and_a_new_baseline_wins_over_the_saved_one(run, save, tmp_path):
    save('[audit]\nfail-on = "warning"\noutput = "report.html"')
    assert run("audit", expect=3).stdout == "" and "<html" in (tmp_path / "report.html").read_text("utf-8")
    assert run("audit", "--format", "csv", "--fail-on", "never", expect=1).stdout.startswith("check,")
    save('[audit]\nfail-on = "warning"\nbaseline = "known.txt"')
    run("audit", "--save-baseline", str(tmp_path / "known.txt"))
    assert "in the baseline" in run("audit", expect=1).stderr


def test_a_saved_output_without_a_telling_name_keeps_its_format_too(run, save, tmp_path):
    (tmp_path / "docs").mkdir()
    save('[export]\noutput = "docs"\n[audit]\noutput = "report.txt"\nfail-on = "never"')
    assert run("export", "--format", "jsonl").stdout and run("audit", "--format", "json", expect=1).stdout
    assert not (tmp_path / "report.txt").exists()
    assert "never overwritten" in run("export", "--format", "csv", "-o", f"{tmp_path}/pipecrawl.toml", expect=2).stderr
