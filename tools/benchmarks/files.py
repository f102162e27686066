"""Whole commands on the clip, timed from outside."""
import json
import os
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from benchmarks.bench import CHAIN, CLIP_FRAMES, Bench, medians, output_of, seconds_of

CPU_CHAIN = "-vf hqdn3d,gblur=sigma=2,unsharp,eq=contrast=1.1,scale=1280:720"
# FFmpeg's nearest on a GPU, which lacks the sharpening.
VULKAN_CHAIN = ("-init_hw_device vulkan=g -filter_hw_device g -vf hwupload,nlmeans_vulkan=p=3:r=3,"
                "gblur_vulkan=sigma=2:size=13,libplacebo=w=1280:h=720:contrast=1.1:format=yuv420p,hwdownload,"
                "format=yuv420p")
X264 = "-c:v libx264 -preset veryfast -crf 20"


def convert(bench: Bench, frames: int, output: object, options: str) -> dict[str, Any]:
    """The job's stats, with its rate and peak memory as seen from outside."""
    clip, stats_path = bench.clip(frames), bench.scratch / "stats.json"
    start = time.perf_counter()
    job = subprocess.Popen([bench.program, "convert", clip, str(output), "-q", "--overwrite", "--stats", stats_path,
                            *options.split()])
    _, status, usage = os.wait4(job.pid, 0)
    seconds = time.perf_counter() - start
    stats: dict[str, Any] = json.loads(stats_path.read_text()) if status == 0 else {}
    if stats.get("frames_out") != frames:
        sys.exit(f"framelathe did not give {frames} frames")
    return stats | {"fps": frames / seconds, "resident_mib": usage.ru_maxrss / 1024,
                    "own_mib": (stats["device_bytes"] + stats["pinned_bytes"]) / 2**20}


def peer_fps(bench: Bench, frames: int, options: str, before: str = "") -> float:
    """Under a time limit, since a Vulkan driver may hang."""
    return frames / seconds_of("timeout", "-k", 5, 300, bench.options.ffmpeg, *before.split(), "-i", bench.clip(frames),
                               *options.split(), "-f", "null", "-")


def decoding(bench: Bench) -> None:
    """One decoder, beside FFmpeg's."""
    frames = bench.options.frames
    for decoder, flags in {"nvdec": "-hwaccel cuda -hwaccel_output_format cuda", "software": ""}.items():
        ours, short = (convert(bench, count, "null:", f"-f gaussian=2 --backend cuda --decoder {decoder} --decoders 1")
                       for count in (frames, frames // 10))
        bench.row(f"clip, gaussian=2 to null:, {decoder}", ours["fps"], "FFmpeg, decoding alone",
                  peer_fps(bench, frames, "", flags), "fps", 0.9)
        bench.count("  frame_allocations_after_start", ours["frame_allocations_after_start"])
        bench.count("  host_frame_copies", ours["host_frame_copies"])
        bench.row("  time for a frame", 1e3 / ours["fps"], "a tenth of the length", 1e3 / short["fps"], "ms", 0.91)
        bench.row("  device and pinned memory", ours["own_mib"], "a tenth of the length", short["own_mib"], "MiB", 1)
        bench.row("  peak resident memory", ours["resident_mib"], "a tenth of the length", short["resident_mib"],
                  "MiB", 0.97)


def chain(bench: Bench) -> None:
    options = f"-f {CHAIN} --backend cuda"
    runs = [convert(bench, bench.options.frames, "null:", options) for _ in range(5)]
    fps, last = statistics.median(run["fps"] for run in runs), runs[-1]
    print(f"{last['decoders']} decoders, {last['own_mib']:.0f} MiB of our buffers, {last['startup_seconds']:.2f} s to "
          "start; rounds:", *(f"{run['fps']:.0f}" for run in runs))
    bench.row("clip, the chain, null:", fps, "FFmpeg's CPU chain", peer_fps(bench, CLIP_FRAMES, CPU_CHAIN), "fps", 40)
    bench.row("clip, the chain, null:", fps, "FFmpeg's Vulkan chain", peer_fps(bench, 4 * CLIP_FRAMES, VULKAN_CHAIN),
              "fps", 10)
    sums = [bench.scratch / "one.crc", bench.scratch / "several.crc"]
    for path, decoders in zip(sums, (1, last["decoders"])):
        convert(bench, 3 * CLIP_FRAMES, path, f"{options} --format framecrc --codec rawvideo --decoders {decoders}")
    bench.count("  frames unlike a single decoder's",
                sum(one != other for one, other in zip(*(path.read_text().splitlines() for path in sums))))


def psnr(bench: Bench, encoded: Path, raw: Path) -> float:
    log = bench.scratch / "psnr.log"
    output_of(bench.options.ffmpeg, "-i", encoded, "-i", raw, "-lavfi", f"psnr=shortest=1:f={log}", "-f", "null", "-")
    return min(map(float, re.findall(r"psnr_avg:(\S+)", log.read_text())))


def encoding(bench: Bench) -> None:
    frames, raw, encoded = bench.options.frames, bench.scratch / "filtered.y4m", bench.scratch / "out.mp4"
    convert(bench, CLIP_FRAMES, raw, f"-f {CHAIN} --backend cuda")
    ours = convert(bench, frames, encoded, f"-f {CHAIN} --backend cuda --codec libx264 --preset veryfast --quality 20")
    alone = frames / seconds_of(bench.options.ffmpeg, "-stream_loop", frames // CLIP_FRAMES - 1, "-i", raw,
                                *X264.split(), bench.scratch / "alone.mp4")
    print(f"{ours['decoders']} decoders; the worst of the first {CLIP_FRAMES} frames has "
          f"{psnr(bench, encoded, raw):.1f} dB against the filters' own")
    bench.row("clip, the chain, x264 veryfast", ours["fps"], "FFmpeg's CPU chain and x264",
              peer_fps(bench, CLIP_FRAMES, f"{CPU_CHAIN} {X264}"), "fps", 8)
    bench.row("clip, the chain, x264 veryfast", ours["fps"], "FFmpeg's x264 alone", alone, "fps", 0.9)
    raw.unlink()


def cpu(bench: Bench) -> None:
    ours, peer = medians(3, lambda: float(convert(bench, CLIP_FRAMES, "null:", f"-f {CHAIN} --backend cpu")["fps"]),
                         lambda: peer_fps(bench, CLIP_FRAMES, CPU_CHAIN))
    bench.row("clip, the chain, null:, on the CPU", ours, "FFmpeg's CPU chain", peer, "fps", 2)
