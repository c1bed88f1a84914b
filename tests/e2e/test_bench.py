"""`darkmatter bench`: what it measures and what it leaves alone. No test depends on a speed."""

import pytest

QUICK = ("bench", "--milliseconds", 20)


def test_a_client_folder_alone_measures_its_keys_beside_ddh(deployment):
    ddh = deployment.new_key("--suite", "ristretto255")
    report = deployment.start().copy("client").json(*QUICK)

    assert {key["name"]: key["suite"] for key in report["keys"]} == {
        "bulk": "dm256",
        "default": "dm256",
        ddh: "ristretto255",
    }
    assert report["skipped"] == ["passwords"]
    baseline = report["ddh_in_process"]
    for entry in [*report["keys"], baseline]:
        assert entry["times_ddh"] == pytest.approx(entry["per_second"] / baseline["per_second"])
    for entry in [*report["keys"], baseline, report["round_trip"]]:
        assert 0 < entry["p50_us"] <= entry["p99_us"]


def test_the_table_says_where_each_row_ran(service):
    rows = service.run(*QUICK, "--key", "bulk").stdout.splitlines()
    assert rows[1].split()[:5] == ["bulk", "dm256", "trusted", "the", "service"]
    assert rows[2].startswith("(DDH)") and "this process" in rows[2]


def test_a_key_with_a_quota_per_tweak_is_spared(deployment):
    key = deployment.new_key("--tweak-quota", "2/day", "--client-quota", "250/day")
    client = deployment.add_client("--key", key)
    deployment.start()
    for _ in range(2):
        report = client.json(*QUICK)
        assert (report["keys"], report["skipped"]) == ([], [key])

    (named,) = client.json(*QUICK, "--key", key)["keys"]
    assert "per_second" not in named and named["samples"] <= 200
    assert len(client.eval(["a", "b"], "--key", key)) == 2


def test_failures_print_no_figures(service, deployment):
    unknown = service.run(*QUICK, "--key", "missing", code=3)
    assert "missing" in unknown.stderr and unknown.stdout == ""
    down = deployment.run(*QUICK, code=3)
    assert "server" in down.stderr and down.stdout == ""
    service.run("bench", "--milliseconds", 0, code=2)
