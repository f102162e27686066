"""Each mistake and mishap gives one clear line and the right exit status, and damages no file."""
import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from harness import (H264, NO_GPU, ffmpeg, frame_count, framelathe, luma, make_clip, pattern, refused, start, tone,
                     wait_until)

pytestmark = pytest.mark.sanitized


@pytest.mark.parametrize("name, content, says", [
    ("missing.mp4", None, "No such file"),
    ("empty.mp4", b"", "is empty"),
    ("notes.txt", b"Some notes.\n" * 500, "no video"),
    ("notes.mp4", b"Some notes.\n" * 500, "not a video"),
    ("notes.png", b"Some notes.\n" * 500, "could be decoded"),
])
def test_an_input_that_is_no_video(name, content, says):
    if content is not None:
        Path(name).write_bytes(content)
    assert name in refused("convert", name, "out.mp4", status=1, says=says)


def test_sound_alone():
    ffmpeg(f"{tone()} in.wav")
    refused("convert", "in.wav", "out.mp4", status=1, says="holds no video")


@pytest.mark.parametrize("words, says", [
    ("in.mp4", "a name is missing"),
    ("in.mp4 out.mp4 gray", "one word too many"),
    ("in.mp4 out.mp4 --overwite", "did you mean '--overwrite'?"),
    ("in.mp4 out.mp4 -z", "no option '-z'"),
    ("in.mp4 out.mp4 -f", "needs a value"),
    ("in.mp4 out.mp4 -f gausian", "did you mean 'gaussian'?"),
    ("in.mp4 out.mp4 -f gaussian=0.1", "use 0.3 to 64"),
    ("in.mp4 out.mp4 --slots 0", "from 1 to 64"),
    ("in.mp4 out.mp4 --slots=2.5", "whole number"),
    ("in.mp4 out.mp4 --backend gpu", "auto, cuda or cpu"),
    ("in.mp4 out.mp4 --backend cpu --decoder nvdec", "needs the cuda back end"),
    ("in.mp4 out.mp4 --quality 80", "0 to 51"),
    ("in.mp4 out.mp4 --bitrate 4X", "1k to 2000M"),
    ("in.mp4 out.mp4 --codec libx246", "did you mean 'libx26"),
    ("in.mp4 out.webm --codec h264", "cannot hold h264"),
    ("in.mp4 out.ts --codec ffv1", "cannot hold ffv1"),
    ("in.mp4 out.mp4 --preset quick", "preset"),
    ("in.mp4 out.mp4 --pixel-format yuv", "no pixel format"),
    ("in.mp4 out.mp4 --pixel-format rgba", "does not take"),
    ("in.mp4 out.mp4 --codec-option nonsense=1", "no option 'nonsense'"),
    ("in.mp4 out.mp4 --codec-option x264-params=nonsense=1", "nonsense"),
    ("in.mp4 out.mp4 --codec-option tune", "KEY=VALUE"),
    ("in.mp4 out.mp4 --format-option nonsense=1", "no option 'nonsense'"),
    ("in.mp4 out.mp4 --input-option nonsense=1", "no option 'nonsense'"),
    ("in.mp4 out.xyz", "cannot tell the format"),
    ("in.mp4 out.wav", "not a file of video"),
    ("in.mp4 out.mp4 --format nonsense", "no format"),
    ("in.mp4 - --stats -", "two things would be written"),
    ("in.mp4 out.mp4 --stats out.mp4", "two things would be written"),
    ("in.mp4 out.mp4 --stats in.mp4", "is the input"),
    ("demo:size=0x0 out.mp4", "WIDTHxHEIGHT"),
    ("demo:frame=3 out.mp4", "did you mean 'frames'?"),
])
def test_wrong_usage(words, says):
    make_clip(frames=2)
    refused("convert", *words.split(), status=2, says=says)


def test_an_unknown_command():
    refused("covert", status=2, says="did you mean 'convert'?")


def test_an_existing_output_is_replaced_only_when_asked():
    Path("out.mp4").write_text("precious")
    Path("out.mp4").chmod(0o600)
    refused("convert", make_clip(), "out.mp4", status=2, says="--overwrite")
    refused("convert", "missing.mp4", "out.mp4", "--overwrite", status=1, says="missing.mp4")
    framelathe("convert", "in.mp4", "out.mp4", "--overwrite")
    assert frame_count("out.mp4") == 25 and Path("out.mp4").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("output", ["in.mp4", "./in.mp4", "soft.mp4", "hard.mp4", "here/in.mp4"])
def test_the_input_is_never_the_output(output):
    os.symlink(make_clip(), "soft.mp4")
    os.link("in.mp4", "hard.mp4")
    os.symlink(".", "here")
    refused("convert", "in.mp4", output, "--overwrite", status=2, says="is the input")
    with open("in.mp4") as redirected:
        refused("convert", "-", output, "--overwrite", stdin=redirected, status=2, says="is the input")


def test_a_missing_folder():
    refused("convert", make_clip(), "nowhere/out.mp4", status=1, says="check that its folder exists")


@pytest.mark.threaded
@pytest.mark.parametrize("output", ["out.mp4", "out.y4m", "out.png"])
def test_running_out_of_space_keeps_the_old_file(output):
    Path(output).write_text("precious")
    refused("convert", make_clip(frames=1 if output == "out.png" else 100), output, "--overwrite", status=1,
            says="free some space", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)))


@pytest.mark.parametrize("container", ["mp4", "matroska", "y4m"])
def test_a_full_disk(backend, container):
    refused("convert", make_clip(), "/dev/full", "--format", container, "--backend", backend, status=1,
            says="No space left on device")


@pytest.mark.parametrize("option", ["--backend=cuda", "--decoder=nvdec"])
def test_cuda_without_a_gpu_is_never_a_silent_fallback(option):
    refused("convert", make_clip(), "out.mp4", option, env=NO_GPU, status=1, says="framelathe devices")


def test_auto_without_a_gpu_says_so():
    done = framelathe("convert", "-", "null:", input=ffmpeg(f"{pattern()} -f yuv4mpegpipe -"), env=NO_GPU)
    assert "on cpu" in done.stderr and ("CUDA" in done.stderr or "NVIDIA" in done.stderr)


def test_a_truncated_file_gives_what_it_has(backend):
    whole = Path(make_clip(frames=50, encoding=f"{H264} -bf 0 -movflags faststart")).read_bytes()
    Path("cut.mp4").write_bytes(whole[:len(whole) // 2])
    done = framelathe("convert", "cut.mp4", "out.y4m", "--backend", backend, status=3)
    assert "are lost" in done.stderr and 20 < frame_count("out.y4m") < 30
    assert (luma("out.y4m")[:20] == luma("in.mp4")[:20]).all()


def test_no_password_is_logged():
    done = framelathe("convert", "nonsense://admin:s3cret@camera/main", "out.mp4", "-v", status=2)
    assert "nonsense://camera/main" in done.stderr and "s3cret" not in done.stderr


def is_writing():
    return any(Path().glob(".framelathe-*"))


@pytest.mark.threaded
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_a_playable_file(backend, number):
    job = start("convert", "demo:size=320x240", "out.mp4", "--live=false", "-f", "gray", "--backend", backend)
    wait_until(is_writing)
    assert not Path("out.mp4").exists()
    job.send_signal(number)
    assert job.wait(60) == 128 + number
    assert len(luma("out.mp4")) > 0 and os.listdir() == ["out.mp4"]


def test_an_interrupt_ends_a_wait_on_a_silent_pipe():
    job = start("convert", "-", "out.mp4", stdin=subprocess.PIPE)
    job.stdin.write(ffmpeg(f"{pattern(60)} -f yuv4mpegpipe -"))
    job.stdin.flush()
    wait_until(is_writing)
    job.send_signal(signal.SIGINT)
    assert job.wait(60) == 130
    assert frame_count("out.mp4") > 0


def test_a_reader_that_goes_away():
    job = start("convert", "demo:size=320x240", "-", stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    job.stdout.read(100)
    job.stdout.close()
    assert job.wait(60) == 1
    assert b"has stopped" in job.stderr.read()
