"""Runs the built program as a user would, and asks ffprobe and ffmpeg what it made."""
import copy
import functools
import hashlib
import json
import os
import subprocess
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FRAMELATHE_BUILD", ROOT / "build"))
PROGRAM = BUILD / "framelathe"
H264 = "-c:v libx264 -preset ultrafast -crf 16 -bf 2 -pix_fmt yuv420p"
LOSSLESS = ("--codec", "ffv1")
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}

# A sanitizer's finding must not pass for one of the program's own exit statuses.
os.environ["ASAN_OPTIONS"] = os.environ["UBSAN_OPTIONS"] = "exitcode=99"
os.environ["LSAN_OPTIONS"] = f"suppressions={ROOT}/tests/leaks.supp:print_suppressions=0"
os.environ["TSAN_OPTIONS"] = f"exitcode=99:suppressions={ROOT}/tests/races.supp"


@functools.cache
def has_sanitizer():
    return b"san_init" in PROGRAM.read_bytes()


def framelathe(*words, status=0, env=None, **options):
    options.setdefault("stdin", None if "input" in options else subprocess.DEVNULL)
    options.setdefault("stdout", subprocess.PIPE)
    done = subprocess.run([PROGRAM, *map(str, words)], stderr=subprocess.PIPE, timeout=240,
                          env=os.environ | (env or {}), **options)
    done.stderr = done.stderr.decode(errors="replace")
    assert done.returncode == status, done.stderr
    return done


def convert(*words, **options):
    """Returns the job's stats."""
    return json.loads(framelathe("convert", *words, "--stats", "-", **options).stdout)


def start(*words, **options):
    return subprocess.Popen([PROGRAM, *map(str, words)], **{"stdin": subprocess.DEVNULL} | options)


def folder_contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refused(*words, status, says, **options):
    """The command fails with one line, and changes no file."""
    before = folder_contents()
    done = framelathe(*words, status=status, **options)
    assert len(done.stderr.splitlines()) == 1, done.stderr
    assert says in done.stderr
    assert folder_contents() == before
    return done.stderr


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def ffmpeg(arguments, *more):
    """`arguments` is split at spaces; `more` is not."""
    return subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *arguments.split(), *map(str, more)],
                          check=True, stdout=subprocess.PIPE).stdout


def pattern(frames=25, size="320x240", rate=25):
    return f"-f lavfi -i testsrc2=size={size}:rate={rate},trim=end_frame={frames}"


def tone(seconds=1):
    return f"-f lavfi -i sine=duration={seconds}:sample_rate=48000"


def make_clip(name="in.mp4", frames=25, size="320x240", encoding=H264):
    ffmpeg(f"{pattern(frames, size)} {encoding}", f"file:{name}")
    return name


def make_picture(name, size="160x120", pixels="rgb24"):
    ffmpeg(f"-f lavfi -i testsrc=size={size} -frames:v 1 -pix_fmt {pixels} -update 1", f"file:{name}")
    return name


def write_picture(name, values, pixels):
    """`values` is rows of samples, or of pixels."""
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-f", "rawvideo", "-pix_fmt", pixels, "-s",
                    f"{values.shape[1]}x{values.shape[0]}", "-i", "-", "-update", "1", f"file:{name}"],
                   input=values.astype("<u2" if pixels.endswith("le") else np.uint8).tobytes(), check=True)


def probe(path, *entries):
    return json.loads(subprocess.check_output(["ffprobe", "-v", "error", "-of", "json", *entries, f"file:{path}"]))


def survey(path, known={}):
    """One look at a file serves several questions, since starting ffprobe takes longer than most jobs here."""
    key = Path(path).suffix, hashlib.sha1(Path(path).read_bytes()).digest()
    if key not in known:
        known[key] = probe(path, "-show_streams", "-count_frames", "-show_format", "-show_entries",
                           "frame=pts_time,stream_index")
    return copy.deepcopy(known[key])


def tracks(path):
    return survey(path)["streams"]


def start_time(path):
    return float(survey(path)["format"]["start_time"])


def times_of_track(path, kind):
    whole = survey(path)
    index = next(track["index"] for track in whole["streams"] if track["codec_type"] == kind)
    return np.array([float(frame["pts_time"]) for frame in whole["frames"] if frame.get("stream_index") == index])


def video(path):
    return next(track for track in tracks(path) if track["codec_type"] == "video")


def frame_count(path):
    return int(video(path)["nb_read_frames"])


def frame_times(path):
    return times_of_track(path, "video")


def beep_times(path):
    """When each burst of the first sound track begins. The samples are simply counted, as some players do."""
    sound = np.frombuffer(ffmpeg("-i", path, "-map", "0:a:0", "-ac", 1, "-ar", 8000, "-f", "s16le", "-"), "<i2")
    loud = np.flatnonzero(np.abs(sound) > 8000)
    return times_of_track(path, "audio")[0] + loud[np.diff(loud, prepend=-8000) > 2000] / 8000


def samples(path, pixels, filters="null"):
    """All frames as FFmpeg decodes them, as one flat array."""
    raw = ffmpeg("-xerror -i", f"file:{path}", "-vf", filters, "-vsync", "passthrough", "-pix_fmt", pixels,
                 "-sws_flags", "bicubic+accurate_rnd+full_chroma_int", "-f", "rawvideo", "-")
    is_deep = pixels.endswith("le")
    return np.frombuffer(raw, "<u2" if is_deep else np.uint8).astype(float)


def luma(path, width=320, height=240):
    return samples(path, "yuv420p").reshape(-1, width * height * 3 // 2)[:, :width * height].reshape(-1, height, width)


def psnr(a, b):
    assert a.shape == b.shape
    return 10 * np.log10(255**2 / max(np.mean((a - b) ** 2), 1e-10))


def gaussian(pictures, sigma, axes=(1, 2)):
    radius = int(np.ceil(3 * sigma))
    offsets = np.arange(-radius, radius + 1)
    weights = np.exp(-0.5 * (offsets / sigma) ** 2)
    for axis in axes:
        places = np.arange(pictures.shape[axis])
        pictures = sum(weight * pictures.take(places + offset, axis, mode="clip")
                       for offset, weight in zip(offsets, weights / weights.sum()))
    return pictures
