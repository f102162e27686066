"""Runs one command again and again in faulty-framelathe, each time with another call made to fail."""
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from harness import BUILD


@dataclass
class Run:
    nth: int
    status: int
    calls: int
    log: str
    files: dict

    def __repr__(self):
        return f"call {self.nth} gave status {self.status} and {sorted(self.files)}:\n{self.log}"


class Faulty:
    """Each run starts in a new folder "run", which has a copy of the configs beside it."""

    def __init__(self, *words):
        self.server = subprocess.Popen([BUILD / "tests/faults/faulty-framelathe", *map(str, words)], text=True,
                                       bufsize=1, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def run(self, kind, nth, lasts=False):
        shutil.rmtree("run", ignore_errors=True)
        os.mkdir("run")
        configs = [shutil.copy(config, "run") for config in Path().glob("*.conf")]
        print(kind, nth, int(lasts), "run", file=self.server.stdin)
        status, calls = map(int, self.server.stdout.readline().split())
        files = {str(path.relative_to("run")): path.read_bytes() for path in Path("run").rglob("*")
                 if path.is_file() and str(path) not in configs}
        return Run(nth, status, calls, files.pop("stderr").decode(errors="replace"), files)

    def close(self):
        self.server.communicate()
