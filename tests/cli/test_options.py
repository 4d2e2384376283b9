def test_the_help_of_a_crawl_has_sections(work):
    text = work.run("start", "--help").stdout
    marks = ["Options:", "--quiet", "--help", "How far:", "--max-pages N", "Which URLs:", "How fast:", "--threads"]
    assert sorted(marks, key=text.index) == marks
