import json


def test_status_lists_many_hosts_only_on_request(run):
    result = run("status")
    assert result.stdout.count(".example") == 20
    assert "6 more hosts" in result.stdout and "5 outside hosts" in result.stdout
    assert "pipecrawl resume --dir " in result.stderr
    assert run("status", "--all").stdout.count(".example") == 31
    assert len(json.loads(run("status", "--format", "json").stdout)) == 31
