"""A daemon on loopback whose cameras are the clip, played in real time."""
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

from benchmarks.bench import CLIP_FRAMES, Bench

FPS = 30
HTTP = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def resident_mib(pid: int) -> float:
    return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


@dataclass
class Period:
    """What the first cameras did meanwhile."""
    cores: float
    slowest_fps: float
    drops: int
    late_share: float  # Of the frames: not ready to encode within 5 ms.


class Daemon:
    def __init__(self, bench: Bench, keys: str, count: int = 1) -> None:
        """`keys` are those of every camera."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port: int = probe.getsockname()[1]
        self.path = bench.scratch / "cameras.conf"
        self.head = (f'http = {{ listen = "127.0.0.1:{self.port}"; }}; log_level = "warning";\n'
                     f'defaults = {{ input = {{ url = "{bench.clip(CLIP_FRAMES)}"; loop = true; }}; {keys} }};\n')
        self.write(count)
        self.process = subprocess.Popen([bench.program, "run", self.path], stdin=subprocess.DEVNULL)

    def __enter__(self) -> "Daemon":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()

    def write(self, count: int, last_keys: str = "") -> None:
        cameras = ",".join(f'{{ name = "{number}"; {last_keys if number == count - 1 else ""} }}'
                           for number in range(count))
        self.path.with_suffix(".new").write_text(f"{self.head}pipelines = ({cameras});\n")
        self.path.with_suffix(".new").replace(self.path)

    def get(self, path: str) -> bytes:
        with HTTP.open(f"http://127.0.0.1:{self.port}{path}", timeout=60) as reply:
            return bytes(reply.read())

    def cameras(self) -> list[dict[str, Any]]:
        return list(json.loads(self.get("/api/status"))["pipelines"])

    def wait_until_live(self, count: int) -> None:
        deadline = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.3)
            try:
                if [camera["state"] for camera in self.cameras()] == ["live"] * count:
                    return
            except OSError:
                pass
        sys.exit(f"the {count} cameras did not all go live")

    def reload(self, count: int, last_keys: str = "") -> None:
        self.write(count, last_keys)
        self.process.send_signal(signal.SIGHUP)

    def settle_at(self, count: int) -> None:
        self.reload(count)
        self.wait_until_live(count)
        time.sleep(3)

    def watch(self, count: int, seconds: int, each_second: Callable[[int], None] = lambda second: None) -> Period:
        before, started, used = self.cameras()[:count], time.monotonic(), cpu_seconds(self.process.pid)
        for second in range(seconds):
            each_second(second)
            time.sleep(max(started + second + 1 - time.monotonic(), 0))
        after, elapsed = self.cameras()[:count], time.monotonic() - started

        def grown(*keys: str) -> list[int]:
            old, new = before, after
            for key in keys[:-1]:
                old, new = [each[key] for each in old], [each[key] for each in new]
            return [late[keys[-1]] - early[keys[-1]] for early, late in zip(old, new)]

        return Period((cpu_seconds(self.process.pid) - used) / elapsed, min(grown("frames_in")) / elapsed,
                      sum(grown("frames_dropped")),
                      1 - sum(grown("ready", "within_ms", "5")) / max(sum(grown("ready", "frames")), 1))
