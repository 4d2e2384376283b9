def test_sql_without_a_query_lists_the_views(run):
    assert "redirects  crawl_id, source, target, http_status\n" in run("sql").stdout
