"""A daemon that runs one shard, and the rule of docs/fleet.md, written without the program's code."""
import itertools
from pathlib import Path

from harness import PROGRAM
from live import Daemon, Process, free_port, wait_for, write_config


def fnv1a(data):
    value = 14695981039346656037
    for byte in data:
        value = (value ^ byte) * 1099511628211 % 2**64
    return value


def splitmix64(seed, index):
    value = (seed + (index + 1) * 11400714819323198485) % 2**64
    for shift, factor in ((30, 13787848793156543929), (27, 10723151780598845931), (31, 1)):
        value = (value ^ value >> shift) * factor % 2**64
    return value


def place(name, count):
    return max(range(count), key=lambda index: splitmix64(fnv1a(name.encode()), index))


def name_on(stem, *places):
    """A name that falls to each (index, count)."""
    names = (f"{stem}{number}" for number in itertools.count())
    return next(name for name in names if all(place(name, count) == index for index, count in places))


def camera(name, **more):
    return {"name": name, "input": "demo:size=16x16:fps=5", "outputs": "null:", "backend": "cpu"} | more


def mosaic(name, *sources, **more):
    return camera(name, input={"mosaic": list(sources), "width": 64, "height": 64, "fps": 5}, **more)


class Shard(Daemon):
    """Runs live.conf, and listens on a port of its own. `shard` is I/N, or None for all of the config."""

    def __init__(self, shard, pipelines=None, **settings):
        self.port, self.token, self.settings = free_port(), None, settings
        if pipelines:
            write_config(pipelines, **settings)
        self.log_path = Path(f"daemon-{self.port}.log")
        with self.log_path.open("w") as log:
            Process.__init__(self, [PROGRAM, "run", "live.conf", "--listen", f"127.0.0.1:{self.port}",
                                    *(["--shard", shard] if shard else [])], stderr=log)
        wait_for(lambda: (f"shard {shard} runs" if shard else "is live") in self.log() or not self.is_running())
        assert self.is_running(), self.log()

    def states(self):
        return {each["name"]: each["state"] for each in self.status()["pipelines"]}
