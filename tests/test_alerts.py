"""The alert rules are valid, fire when they should, and name what the daemon gives."""
import re
import subprocess

import pytest
from harness import ROOT
from live import Daemon, need

RULES = ROOT / "config/alerts.yml"
CASES = ROOT / "tests/alerts_test.yml"


def test_each_rule_fires_only_on_its_fault():
    promtool = need("promtool", "run tools/test, or install Prometheus")
    subprocess.run([promtool, "check", "rules", "--lint-fatal", RULES], check=True)
    subprocess.run([promtool, "test", "rules", CASES], check=True)
    alerts = set(re.findall(r"alert: (\w+)", RULES.read_text()))
    assert alerts == set(re.findall(r'alertname="(\w+)"', CASES.read_text()))


@pytest.mark.live
def test_the_daemon_gives_each_metric_with_those_labels(own):
    def series(text):
        return {(name, *sorted(set(re.findall(r'(\w+)="', labels)) - {"instance"}))
                for name, labels in re.findall(r"(framelathe_\w+)({.*?})?", text)}

    daemon = own(Daemon([{"name": "door", "input": "demo:size=64x48", "filters": "motion=threshold=255,health",
                          "outputs": {"url": "%H%M%S.mp4", "when": "motion"}}]))
    daemon.wait_for("live", output=0)  # One that waits for motion must not count as down.
    given = series(re.sub(r"#.*", "", daemon.get("/metrics")[1]))
    tested = series(CASES.read_text())
    assert {name for name, *_ in series(RULES.read_text())} == {name for name, *_ in tested}
    assert tested - given == set()
