"""Several decoders on one file give what one gives."""

import json
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import convert, ffmpeg, frame_times, framelathe, pattern, probe, start, tone

X264 = "-c:v libx264 -preset veryfast -pix_fmt yuv420p -g 30"
X265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=30:min-keyint=30"


def film(name, encoding=X264, frames=200, size="192x144"):
    ffmpeg(f"{pattern(frames, size)} {encoding} {name}")
    return name


def decode(clip, backend, decoders, *options, status=0):
    """A sum for each frame, with its time; the stats; and what was said."""
    done = framelathe("convert", clip, "sums", "--format", "framemd5", "--codec", "rawvideo", "--audio", "none",
                      "--overwrite", "--backend", backend, "--decoders", decoders, "--stats", "-", "-v", *options,
                      status=status)
    sums = [line for line in Path("sums").read_text().splitlines() if not line.startswith("#")]
    return sums, json.loads(done.stdout), done.stderr


def assert_as_one(clip, backend, *options, splits=True, goes_on_alone=False, status=0):
    alone, alone_stats, _ = decode(clip, backend, 1, *options, status=status)
    several, stats, log = decode(clip, backend, 3, *options, status=status)
    assert len(alone) > 50 and several == alone and stats["damage"] == alone_stats["damage"]
    assert (alone_stats["decoders"], stats["decoders"]) == (1, 3 if splits else 1)
    assert stats["decoder"] == alone_stats["decoder"] == ("nvdec" if backend == "cuda" else "software")
    assert ("is left to one decoder" in log) == goes_on_alone
    return several


@pytest.mark.parametrize("name, encoding", [
    ("in.mp4", X264), ("in.ts", X264), ("in.mkv", f"{X264} -g 1"), ("in.mp4", f"{X265}:open-gop=0"),
    ("in.ts", f"{X265}:open-gop=0 -pix_fmt yuv420p10le")], ids=["h264", "h264-ts", "intra", "hevc", "hevc-ts-10"])
def test_the_frames_are_those_of_one_decoder(backend, name, encoding):
    sums = assert_as_one(film(name, encoding), backend)
    theirs = ffmpeg(f"-i {name} -f framemd5 -").decode().splitlines()[-200:]
    assert [line.split()[-1] for line in sums] == [line.split()[-1] for line in theirs]


@pytest.mark.threaded
def test_a_part_is_cut_at_the_same_frames(backend):
    assert len(assert_as_one(film("in.mp4", frames=300), backend, "--start", 2.5, "--frames", 140)) == 140


def test_open_groups_and_live_inputs_get_one_decoder(backend):
    assert_as_one(film("h264.mp4", f"{X264} -x264-params open-gop=1:scenecut=0"), backend, splits=False)
    assert_as_one(film("hevc.mp4", X265), backend, splits=False)
    ffmpeg(f"{pattern(100, '192x144', 200)} {X264} fast.mp4")
    assert convert("fast.mp4", "null:", "--live", "--decoders", 3, "--backend", backend)["decoders"] == 1


@pytest.mark.parametrize("change", [pytest.param({"size": "256x144"}, marks=pytest.mark.sanitized),
                                    {"encoding": f"{X264} -coder cavlc"}])
def test_new_parameters_hand_the_rest_to_one_decoder(backend, change):
    parts = film("a.ts", frames=130), film("b.ts", frames=100, **change)
    Path("in.ts").write_bytes(b"".join(Path(part).read_bytes() for part in parts))
    assert len(assert_as_one("in.ts", backend)) == 230


@pytest.mark.parametrize("packet", [60, pytest.param(120, marks=pytest.mark.threaded), 135])
def test_damage_is_hidden_and_counted_as_one_decoder_does(packet):
    """In the first piece's IDR picture, in a later one's, and between two. NVDEC would not report it."""
    place = probe(film("in.mp4", f"{X264} -sc_threshold 0"), "-show_packets")["packets"][packet]
    content, start, size = bytearray(Path("in.mp4").read_bytes()), int(place["pos"]), int(place["size"])
    content[start + size // 3:start + size] = b"\xff" * (size - size // 3)
    Path("in.mp4").write_bytes(content)
    assert_as_one("in.mp4", "cpu", "--input-option", "threads=1", goes_on_alone=True, status=3)


def test_sound_stays_beside_its_picture():
    """The decoders read further ahead than a muxer would wait."""
    ffmpeg(f"{pattern(1000, '64x48')} {tone(40)} {X264} in.mp4")
    assert convert("in.mp4", "out.mkv", "--decoders", 16, "--backend", "cpu")["decoders"] == 16
    packets = probe("out.mkv", "-show_entries", "packet=pts_time,stream_index")["packets"]
    assert len(packets) == len(probe("in.mp4", "-show_entries", "packet=pts")["packets"])
    assert np.abs(np.diff([float(packet["pts_time"]) for packet in packets])).max() < 0.5


@pytest.mark.sanitized
def test_an_interrupt_does_not_wait_for_what_was_read_ahead():
    job = start("convert", film("in.mp4", frames=600), "-", "--decoders", 16, stdout=subprocess.PIPE)
    first = job.stdout.read(100 * 192 * 144 * 3 // 2)
    job.send_signal(signal.SIGINT)
    Path("out.y4m").write_bytes(first + job.stdout.read())
    job.stdout.close()
    assert job.wait() == 130 and 100 <= len(frame_times("out.y4m")) < 130


@pytest.mark.gpu
def test_decoders_are_added_only_while_the_pipeline_waits_for_them():
    ffmpeg(f"-stream_loop 19 -i {film('once.mp4', frames=60, size='1920x1080')} -c copy in.mp4")
    waiting = convert("in.mp4", "null:", "--backend", "cuda")
    assert convert("in.mp4", "null:", "--backend", "cuda", "-f", "tv=0.1:200")["decoders"] == 1
    if not re.search(r"\b[AH][123]00?\b", waiting["device"]):
        pytest.skip("this GPU is not known to have several decoder engines")
    assert waiting["decoders"] > 1 and waiting["frames_out"] == 1200 and waiting["host_frame_copies"] == 0
