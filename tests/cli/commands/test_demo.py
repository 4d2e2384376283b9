import re


def test_the_demo_shows_each_reason(work):
    done = work.run("demo")
    tree = done.stdout
    assert "pipecrawl status --dir pipecrawl-demo" in done.stderr
    assert set(re.findall(r"\((.*?)\)| -> ", tree)) == {
        "",
        "ROBOTS EXCLUSION",
        "ERROR WHILE READING",
        "LINKS PER DOMAIN REACHED",
    }
    assert work.run("report", "--dir", "pipecrawl-demo").stdout == tree
    search, audit = (line.split()[1:] for line in done.stderr.splitlines()[-2:])
    assert "A **rye** loaf" in work.run(*search).stdout and "dead-link" in work.run(*audit, expect=3).stdout
