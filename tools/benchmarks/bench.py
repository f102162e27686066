"""Running and timing commands, the clip, and the table of figures."""
import argparse
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Callable

TOOLS = Path(__file__).resolve().parents[1]
FOOTAGE = Path("/usr/share/doc/opencv-doc/examples/data/vtest.avi")
HD, UHD = "1920x1080", "3840x2160"
CLIP_FRAMES = 600
CHAIN = "denoise,gaussian=sigma=2,sharpen,color=contrast=1.1,scale=width=1280"


def output_of(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], stdin=subprocess.DEVNULL, capture_output=True,
                          text=True, timeout=600)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed: {done.stderr.strip()}")
    return done.stdout


def figures_of(*command: object) -> dict[str, float]:
    return {name: float(value) for name, value in map(str.split, output_of(*command).splitlines())}


def seconds_of(*command: object) -> float:
    """A whole command, timed from outside."""
    start = time.perf_counter()
    output_of(*command)
    return time.perf_counter() - start


def medians(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """In turns, so that a busy spell of the machine falls on each alike."""
    return [statistics.median(column) for column in zip(*([measure() for measure in measures] for _ in range(rounds)))]


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.program = options.build / "framelathe"
        self.misses = 0

    def ours(self, workload: str, chain: str, pixels: str, size: str) -> dict[str, float]:
        return figures_of(self.options.build / "tools/workloads", workload, chain, pixels, size)

    def peer(self, name: str, size: str) -> dict[str, float]:
        program = self.options.peers or self.scratch / "peers"
        if not program.exists():
            output_of(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc", "-O3", "-std=c++17", "-arch=native",
                      "-I", TOOLS.parent / "kernels", *sorted(TOOLS.glob("peers/*.cu")), "-o", program,
                      "-lnppc", "-lnppif", "-lnppicc", "-lnppig", "-lnppist")
        return figures_of(program, name, size)

    def copy(self, size: str) -> float:
        """Microseconds for a plane, by cudaMemcpy or by our own kernel, whichever is faster."""
        return min(self.peer("copy", size)["us"], self.ours("kernel", "gray", "gray", size)["us"])

    def clip(self, frames: int) -> Path:
        """Real surveillance footage as 1080p30 H.264, repeated to that length."""
        once = self.options.clip or self.scratch / "clip.mp4"
        if not once.exists():
            if not FOOTAGE.exists():
                sys.exit("the clip is made from vtest.avi: install opencv-doc, or give --clip")
            output_of(self.options.ffmpeg, "-r", 30, "-i", FOOTAGE, "-frames:v", CLIP_FRAMES,
                      "-vf", "scale=1920:1080:flags=lanczos,noise=alls=4:allf=t", "-c:v", "libx264",
                      "-preset", "veryfast", "-b:v", "6M", "-g", 60, "-pix_fmt", "yuv420p", once)
        repeated = self.scratch / f"clip-{frames}.mp4"
        if not repeated.exists():
            output_of(self.options.ffmpeg, "-stream_loop", frames // CLIP_FRAMES - 1, "-i", once,
                      "-c", "copy", repeated)
        return repeated

    def row(self, work: str, ours: float, peer_name: str, peer: float, unit: str, bar: float = 0) -> None:
        """The ratio is how many times better we are: rates are better high, everything else low."""
        ratio = ours / peer if unit == "fps" else peer / ours
        verdict = f"bar {bar:.3g}: {'met' if ratio >= bar else 'MISSED'}" if bar else ""
        self.misses += ratio < bar
        digits = 2 if ours < 10 else 1
        print(f"{work:<44}{ours:>10.{digits}f} {unit:<4}{peer_name:<32}{peer:>10.{digits}f} "
              f"{ratio:>7.2f}x  {verdict}", flush=True)

    def count(self, work: str, count: float) -> None:
        self.misses += count != 0
        print(f"{work:<44}{count:>10.0f}      bar 0: {'met' if count == 0 else 'MISSED'}", flush=True)

    def at_most(self, work: str, value: float, unit: str, bar: float) -> None:
        self.misses += value > bar
        print(f"{work:<44}{value:>10.2f} {unit:<4} bar {bar:g}: {'met' if value <= bar else 'MISSED'}", flush=True)
