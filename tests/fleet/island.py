"""Namespaces in which a scheduler finds only loopback, is not root, and leaves no process behind."""
import os
import subprocess
import time
from pathlib import Path

import pytest
from harness import ROOT
from live import Process, need, wait_for

PATH = f"{ROOT}/build-fleet/bin:{os.environ['PATH']}:/usr/sbin:/sbin"
FETCH = """import http.client, sys
connection = http.client.HTTPConnection(sys.argv[1], timeout=10)
connection.request("GET", sys.argv[2], headers={"Host": "pod"})
print(connection.getresponse().status)"""


def program(name):
    own = ROOT / "build-fleet/bin" / name
    return own if own.exists() else need(name, "run tools/test fleet, or put it on the PATH")


def until(condition):
    """Each look starts several programs."""
    wait_for(lambda: condition() or time.sleep(0.5), 120)


def child_of(pid):
    return int(Path(f"/proc/{pid}/task/{pid}/children").read_text())


class Island:
    def __init__(self):
        # Nothing of the user's own, such as NOMAD_ADDR or KUBECONFIG, may lead to a real cluster.
        self.env = {"PATH": PATH, "HOME": os.getcwd(), "CHECKPOINT_DISABLE": "1"}
        self.servers = []
        self.holder = subprocess.Popen(
            ["unshare", "--map-user=1000", "--map-group=1000", "--keep-caps", "--net", "--pid", "--mount-proc",
             "--kill-child", "sh", "-c", "ip link set lo up && ip -o link && echo && read -r end"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=self.env)
        links = self.holder.stdout.readline()
        if not links:
            self.close()
            (pytest.fail if os.environ.get("CI") else pytest.skip)("this needs iproute2 and user namespaces")
        self.entry = ["nsenter", f"--target={child_of(self.holder.pid)}", "--user", "--preserve-credentials", "--net",
                      "--pid", "--mount", "env", f"--chdir={os.getcwd()}"]
        assert self.run("ip", "-o", "link", "show", "up").stdout == links

    def run(self, *command, check=True, **options):
        done = subprocess.run([*self.entry, *map(str, command)], capture_output=True, text=True, timeout=240,
                              env=self.env, **options)
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done

    def start(self, name, *command):
        with open(f"{name}.log", "w") as log:
            self.servers.append((name, Process([*self.entry, *command], stdout=log, stderr=log, env=self.env)))
        return self.servers[-1][1]

    def probe(self, address, path):
        """As a scheduler asks: with no token, and not as localhost. None if nothing answers."""
        answer = self.run("/usr/bin/python3", "-Sc", FETCH, address, path, check=False).stdout
        return int(answer) if answer else None

    def close(self):
        self.holder.communicate()
        for name, server in self.servers:
            server.close()
            print(f"{name}:\n{Path(f'{name}.log').read_text(errors='replace')[-3000:]}")
