"""The queries that the SQL view offers. `{crawl}` stands for the chosen crawl's number."""

EXAMPLES = {
    "Pages and their titles": "SELECT url, title, hops, bytes\nFROM pages\nWHERE crawl_id = {crawl}\nLIMIT 100",
    "Pages by type": (
        "SELECT content_type, count(*) AS pages, sum(bytes) AS bytes\nFROM pages\nWHERE crawl_id = {crawl}\n"
        "GROUP BY content_type\nORDER BY pages DESC"
    ),
    "Pages by hops": "SELECT hops, count(*) AS pages\nFROM pages\nWHERE crawl_id = {crawl}\nGROUP BY hops",
    "Largest pages": (
        "SELECT url, content_type, bytes\nFROM pages\nWHERE crawl_id = {crawl}\nORDER BY bytes DESC\nLIMIT 20"
    ),
    "Pages with the same content": (
        "SELECT count(*) AS copies, min(url) AS one, max(url) AS another\nFROM pages\nWHERE crawl_id = {crawl}\n"
        "GROUP BY sha256\nHAVING copies > 1\nORDER BY copies DESC"
    ),
    "Pages by PageRank": "SELECT url, pagerank\nFROM ranks\nWHERE crawl_id = {crawl}\nORDER BY pagerank DESC\nLIMIT 20",
    "Pages by language": (
        "SELECT language, count(*) AS pages\nFROM contents\nWHERE crawl_id = {crawl}\nGROUP BY language"
    ),
    "Redirects": "SELECT source, http_status, target\nFROM redirects\nWHERE crawl_id = {crawl}",
    "Hosts with errors": (
        "SELECT host, pages, errors\nFROM hosts\nWHERE crawl_id = {crawl} AND errors > 0\nORDER BY errors DESC"
    ),
    "Failures and their causes": (
        "SELECT url, http_status, detail\nFROM urls\nWHERE crawl_id = {crawl} AND state = 'failed'"
    ),
    "What is left to crawl": "SELECT url, priority, hops\nFROM frontier\nWHERE crawl_id = {crawl}\nLIMIT 100",
}
