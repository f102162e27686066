"""Many cameras, and many viewers of one."""
import contextlib
import functools
import os
import re
import shutil
import socket
import statistics
import subprocess
import sys
import threading
import time
from typing import Callable

from benchmarks.bench import CHAIN, CLIP_FRAMES, Bench, output_of
from benchmarks.daemon import FPS, Daemon, Period, cpu_seconds, resident_mib

STAMPED = 'masks = "0.62,0 1,0 1,0.45 0.62,0.45"; filters = "text={name} %F %T";'
TRIAL_SECONDS = 6


def gpu_mib() -> float:
    return float(output_of("nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits").split()[0])


def report_losses(bench: Bench, work: str, period: Period) -> None:
    """A camera that is played from a file would fall behind, where a real one would lose frames."""
    bench.count(f"{work}: drops", period.drops)
    bench.at_most("  the slowest camera's lag", max(100 * (1 - period.slowest_fps / FPS), 0), "%", 1)


def cameras(bench: Bench) -> None:
    count = bench.options.cameras
    with Daemon(bench, f'backend = "cuda"; device = 0; filters = "{CHAIN}"; outputs = "null:";') as daemon:
        daemon.wait_until_live(1)
        first = gpu_mib(), resident_mib(daemon.process.pid)
        started = time.monotonic()
        daemon.settle_at(count)
        print(f"{count} cameras are live after {time.monotonic() - started - 3:.1f} s")
        period = daemon.watch(count, bench.options.seconds)
        report_losses(bench, f"{count} cameras, {bench.options.seconds} s", period)
        bench.count("  cameras not on NVDEC", sum(camera["decoder"] != "nvdec" for camera in daemon.cameras()))
        bench.at_most("  cores", period.cores, "", 4)
        bench.at_most("  frames not ready within 5 ms", 100 * period.late_share, "%", 1)
        bench.at_most("  GPU memory for each further camera", (gpu_mib() - first[0]) / (count - 1), "MiB", 160)
        bench.at_most("  resident memory for each", (resident_mib(daemon.process.pid) - first[1]) / (count - 1),
                      "MiB", 64)
        # Another timeout makes it connect anew; other filters take over while it runs.
        clip = bench.clip(CLIP_FRAMES)
        for name, keys in (("reconnects", f'input = {{ url = "{clip}"; loop = true; timeout = 1#; }};'),
                           ("reloads", f'filters = "{CHAIN},color=gamma=1.0#";')):
            period = daemon.watch(count - 1, 10, lambda second: daemon.reload(count, keys.replace("#", str(second))))
            report_losses(bench, f"the others while one {name}", period)


def most_carried(trial: Callable[[int], tuple[bool, float]]) -> tuple[int, float]:
    """The most that keep up, looked for from a guess; and the cores that one of that many takes."""
    cores = len(os.sched_getaffinity(0))
    cached = functools.cache(trial)
    few = max(cores // 4, 1)
    count = max(int(0.8 * cores * few / cached(few)[1]), 1)
    while count > 0 and not cached(count)[0]:
        count -= 1
    while cached(count + 1)[0]:
        count += 1
    return count, cached(count)[1] / count if count else 0


def ffmpeg_cameras(bench: Bench, count: int) -> tuple[bool, float]:
    """With NVDEC where there is one, and no more threads than ours, which would only cost it time."""
    reports = [bench.scratch / f"progress-{count}-{number}" for number in range(count)]
    decoding = f"-threads 1 -filter_threads 1 {'-hwaccel cuda' if shutil.which('nvidia-smi') else ''}"
    filters = "drawbox=x=iw*0.62:w=iw*0.38:h=ih*0.45:t=fill,drawtext=text='camera %{localtime}':fontsize=40:box=1"
    encoding = "-c:v libx264 -preset veryfast -tune zerolatency -crf 20 -g 60 -threads 3 -f null -"
    for report in reports:
        report.touch()
    jobs = [subprocess.Popen([bench.options.ffmpeg, *f"-v error -re -stream_loop -1 {decoding}".split(),
                              "-stats_period", "0.05", "-progress", report, "-i", bench.clip(CLIP_FRAMES),
                              "-vf", filters, *encoding.split()], stdin=subprocess.DEVNULL) for report in reports]

    def sample(after: float) -> tuple[list[int], float]:
        time.sleep(after)
        if any(job.poll() is not None for job in jobs):
            sys.exit("an FFmpeg process has failed")
        return ([int(re.findall(r"frame=(\d+)\n", f"frame=0\n{report.read_text()}")[-1]) for report in reports],
                sum(cpu_seconds(job.pid) for job in jobs))

    try:
        while min(sample(0.2)[0]) == 0:
            pass
        (before, used), (after, total) = sample(2), sample(TRIAL_SECONDS)
    finally:
        for job in jobs:
            job.kill()
            job.wait()
    fewest = min(new - old for old, new in zip(before, after))
    return fewest > 0.97 * FPS * TRIAL_SECONDS, (total - used) / TRIAL_SECONDS


def capacity(bench: Bench) -> None:
    def ours(count: int) -> tuple[bool, float]:
        with Daemon(bench, f'{STAMPED} outputs = {{ url = "null:"; codec = "libx264"; }};', count) as daemon:
            daemon.wait_until_live(count)
            time.sleep(2)
            period = daemon.watch(count, TRIAL_SECONDS)
        return period.drops == 0 and period.slowest_fps > 0.97 * FPS, period.cores

    for name, trial in (("framelathe", ours), ("an FFmpeg process each", lambda count: ffmpeg_cameras(bench, count))):
        print("masked, stamped, x264: {} carries {} cameras; one takes {:.2f} cores".format(name, *most_carried(trial)),
              flush=True)


def read_until_closed(link: socket.socket, totals: list[int], index: int) -> None:
    with contextlib.suppress(OSError):
        while part := link.recv(1 << 20):
            totals[index] += len(part)


def viewers(bench: Bench) -> None:
    recording = bench.scratch / "recording.mp4"
    with Daemon(bench, f'{STAMPED} outputs = "{recording}";') as daemon, contextlib.ExitStack() as links:
        daemon.wait_until_live(1)
        times = []
        for _ in range(41):
            started = time.perf_counter()
            picture = daemon.get("/snapshot/0.jpg")
            times.append(1e3 * (time.perf_counter() - started))
            if b"\xff\xc0\x00\x11\x08\x04\x38\x07\x80" not in picture:
                sys.exit("the snapshot is no JPEG of 1920x1080")
            time.sleep(0.0137 * (len(times) % 5))  # Or each would ask at the same point between two frames.
        bench.at_most("a snapshot at 1080p, median", statistics.median(times), "ms", 100)
        bench.at_most("  the slowest of 41", max(times), "ms", 100)

        totals = [0] * 40
        for number in range(50):
            link = links.enter_context(socket.create_connection(("127.0.0.1", daemon.port)))
            link.sendall(f"GET /live/0.{('mp4', 'ts', 'mjpeg')[number % 3]} HTTP/1.0\r\n\r\n".encode())
            if number < len(totals):
                threading.Thread(target=read_until_closed, args=(link, totals, number), daemon=True).start()
        period = daemon.watch(1, 20)
        camera = daemon.cameras()[0]
    report_losses(bench, "50 viewers, 10 of them stalled", period)
    sums = output_of(bench.options.ffmpeg, "-i", recording, "-c", "copy", "-f", "framecrc", "-")
    bench.count("  frames missing from the recording", max(camera["frames_in"] - sums.count("\n0,"), 0))
    print(f"  {camera['viewers']} viewers are left, the least served with {min(totals) / 20e6 * 8:.1f} Mbit/s; "
          f"{period.cores:.1f} cores")
