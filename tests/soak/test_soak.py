"""tools/soak runs this."""
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from live import CARD, numbers_in, segments
from mischief import CAMERAS, SEGMENT_SECONDS, Site

ROUNDS = 9
# Caches fill during the first third, so the last third is held to the second.
MOST_GROWTH = {"memory": 4 << 20, "threads": 0, "descriptors": 0, "gpu_memory": 8 << 20}


def gpu_memory():
    used = subprocess.check_output(["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"])
    return sum(map(int, used.split())) << 20


def read_resources(daemon, backend):
    """The least of several looks, since segments and connections come and go."""
    looks = []
    for _ in range(10):
        looks.append(daemon.resources())
        time.sleep(0.1)
    return {key: min(look[key] for look in looks) for key in looks[0]} | {
        "gpu_memory": gpu_memory() if backend == "cuda" else 0}


def test_soak(own, clips, backend):
    seconds = 60 * int(os.environ["FRAMELATHE_SOAK_MINUTES"])
    seed = int(os.environ.get("FRAMELATHE_TEST_SEED", time.time()))
    site = Site(own, clips, backend, seed)
    site.daemon.log = lambda: f"The log is {site.daemon.log_path.resolve()}"
    print(f"\nSeed {seed}, in {Path.cwd()}\nsecond  resident MiB  GPU MiB  threads  descriptors")
    started, readings = time.monotonic(), []
    for done in range(1, ROUNDS + 1):
        site.suffer(max(started + seconds * done / ROUNDS - time.monotonic(), 3))
        site.calm_down()
        readings.append(now := read_resources(site.daemon, backend))
        print(f"{time.monotonic() - started:6.0f} {now['memory'] / 2**20:13.1f} {now['gpu_memory'] >> 20:8} "
              f"{now['threads']:8} {now['descriptors']:12}", flush=True)
    site.daemon.stop()

    with ThreadPoolExecutor(os.cpu_count()) as players:
        frames = dict(zip(segments(), players.map(numbers_in, segments())))
    print(f"{dict(site.counts)}\n{len(frames)} segments and clips play, with {sum(map(len, frames.values()))} frames")
    assert all(frames.values())
    for number in range(CAMERAS):
        own_files = [numbers for path, numbers in frames.items() if path.parent.name == f"cam{number}"]
        assert sum(set(numbers) != {CARD} for numbers in own_files) > seconds / SEGMENT_SECONDS / 4
    assert site.counts["served"] > site.counts["viewer"] / 2
    third = ROUNDS // 3
    for key, most in MOST_GROWTH.items():
        values = [reading[key] for reading in readings]
        assert min(values[-third:]) <= max(values[third:-third]) + most, f"{key} grows: {values}"
