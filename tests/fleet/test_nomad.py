"""The job that ships, on a real Nomad agent, with only its variables set."""
import json
from pathlib import Path

import pytest
from harness import PROGRAM, ROOT
from island import Island, program, until
from live import write_config
from shards import camera, name_on, place

JOB = ROOT / "config/nomad/framelathe.nomad.hcl"
AGENT = """
bind_addr = "127.0.0.1"
log_level = "warn"
disable_update_check = true
consul {
  auto_advertise = false
  server_auto_join = false
  client_auto_join = false
}
client {
  network_interface = "lo"
  cpu_total_compute = 8000
  options = {
    "driver.allowlist" = "raw_exec"
    "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,consul,vault"
  }
}
plugin "raw_exec" {
  config { enabled = true }
}
"""


class Nomad(Island):
    def start_agent(self):
        Path("agent.hcl").write_text(AGENT)
        agent = self.start("nomad", program("nomad"), "agent", "-dev", "-config=agent.hcl",
                           f"-data-dir={Path.cwd()}/nomad")
        until(lambda: not agent.is_running() or "ready" in self.nomad("node", "status", check=False).stdout)
        assert agent.is_running()

    def nomad(self, *words, **options):
        return self.run(program("nomad"), *words, **options)

    def api(self, path):
        return json.loads(self.nomad("operator", "api", f"/v1/{path}").stdout)

    def job(self, command, check=True, **variables):
        """`run` returns once the deployment has passed its checks."""
        variables = {"program": PROGRAM, "config": Path("live.conf").resolve(), "recordings": Path.cwd() / "rec",
                     "user": "", "cpu_mhz": 100, "memory_mb": 200} | variables
        return self.nomad("job", command, *(f"-var={key}={value}" for key, value in variables.items()), JOB,
                          check=check)

    def shards(self):
        return {int(each["Tags"][0].removeprefix("shard-")): each for each in self.api("service/framelathe")}

    def live(self):
        """Each camera that is live, with the shard that says so."""
        found = []
        for service in self.api("service/framelathe"):
            answer = self.run(PROGRAM, "status", "--json", "--token-file=token",
                              f"--address={service['Address']}:{service['Port']}", check=False).stdout
            status = json.loads(answer or '{"pipelines": []}')
            found += [(each["name"], status["shard"]["index"]) for each in status["pipelines"]
                      if each["state"] == "live"]
        return sorted(found)

    def signal(self, shard, name):
        self.nomad("alloc", "signal", "-s", name, self.shards()[shard]["AllocID"])

    def restarts(self):
        return {each["Name"]: each["TaskStates"]["framelathe"]["Restarts"]
                for each in self.api("job/framelathe/allocations")}


@pytest.fixture
def nomad(own):
    nomad = own(Nomad())
    nomad.start_agent()
    return nomad


def configure(names, *more):
    Path("token").write_text("secret\n")
    write_config([*(camera(name, events="{name}.jsonl") for name in names), *more], http={"token_file": "token"})


def starts(names):
    return {name: Path(f"rec/{name}.jsonl").read_text().count('"online"') for name in names}


def test_three_shards_share_twelve_cameras_and_a_killed_one_comes_back(nomad):
    names = sorted(f"cam{number}" for number in range(1, 13))
    three = [(name, place(name, 3)) for name in names]
    assert {shard for _, shard in three} == {0, 1, 2}
    configure(names)
    assert "distinct_hosts" in nomad.job("plan", check=False).stdout
    assert "Deployment completed successfully" in nomad.job("run", one_per_host="false").stdout
    assert nomad.live() == three
    assert starts(names) == dict.fromkeys(names, 1)

    nomad.signal(1, "SIGKILL")
    until(lambda: nomad.restarts()["framelathe.shard[1]"] == 1 and nomad.live() == three)
    assert sum(nomad.restarts().values()) == 1
    assert starts(names) == {name: 1 + (shard == 1) for name, shard in three}

    before = starts(names)
    configure([*names, "new"])
    for shard in range(3):
        nomad.signal(shard, "SIGHUP")
    until(lambda: nomad.live() == [*three, ("new", place("new", 3))])
    assert starts(names) == before


def test_a_dead_camera_and_an_empty_shard_hold_no_rollout_up(nomad):
    dead, door = name_on("dead", (0, 2), (0, 3)), name_on("door", (1, 2), (2, 3))
    configure([door], camera(dead, input="rtsp://127.0.0.1:1/"))
    for count in (2, 3):
        assert "Deployment completed successfully" in nomad.job("run", one_per_host="false", shards=count).stdout
        assert nomad.live() == [(door, count - 1)]
    assert nomad.shards().keys() == {0, 1, 2}
