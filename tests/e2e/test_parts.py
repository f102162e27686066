"""A part of a file, another rate, and sound that has to be encoded."""

import numpy as np
import pytest
from harness import H264, beep_times, convert, ffmpeg, frame_times, pattern, refused, start_time, tone, tracks
from live import FPS, numbers_in


@pytest.mark.parametrize("container", ["mp4", "mkv", "ts"])
@pytest.mark.parametrize("part, start, count", [
    ("--start 3.4 --duration 2", 3.4, 50), ("--start 0:03.41 --frames 49", 3.41, 49), ("--start 00:00:6.4", 6.4, 99)])
def test_a_part_is_cut_to_the_frame_with_its_sound(clips, container, part, start, count):
    source = f"in.{container}"
    ffmpeg("-i", clips(sound="pcm_mulaw", seconds=8), *H264.split(), "-g", 40, "-c:a", "aac", "-ar", 48000, source)
    # A container's time starts with its earliest track, and AAC begins before its first sample.
    times = frame_times(source) - start_time(source)
    convert(source, "out.mkv", *part.split())
    numbers = numbers_in("out.mkv")
    assert numbers == list(np.flatnonzero(times > start - 1e-4)[:count])
    assert beep_times("out.mkv") == pytest.approx(frame_times("out.mkv")[np.array(numbers) % FPS == 0], abs=0.03)
    assert int(tracks("out.mkv")[1]["nb_read_frames"]) * 1024 / 48000 == pytest.approx(len(numbers) / FPS, abs=0.07)


@pytest.mark.parametrize("fps", [5, 12.5, 29.97, 60])
def test_a_constant_rate_picks_the_frames_that_ffmpeg_does(clips, fps):
    ffmpeg("-i", clips(sound=None, seconds=4), "-vf", r"select=not(between(n\,30\,44))",
           "-vsync", "passthrough", "in.mkv")
    ffmpeg("-i in.mkv -vf", f"fps={'30000/1001' if fps == 29.97 else fps}", "theirs.mkv")
    convert("in.mkv", "ours.mkv", "--fps", fps)
    assert numbers_in("ours.mkv") == numbers_in("theirs.mkv")
    assert frame_times("ours.mkv") == pytest.approx(frame_times("theirs.mkv"), abs=1e-3)


@pytest.mark.parametrize("name, codec", [("out.mp4", "aac"), ("out.ts", "aac"), ("out.webm", "opus")])
def test_sound_that_the_container_refuses_is_encoded_in_step(clips, name, codec):
    convert(clips(sound="pcm_mulaw", seconds=3), name)
    assert tracks(name)[1]["codec_name"] == codec
    assert beep_times(name) == pytest.approx(frame_times(name)[::FPS], abs=0.02)


def test_a_loop_that_is_not_live_runs_at_full_speed_and_in_step(clips):
    stats = convert(clips(seconds=3), "out.mkv", "--loop", "--live=false", "--duration", 30, "--audio", "aac")
    assert numbers_in("out.mkv") == list(range(3 * FPS)) * 10 and stats["frames_dropped"] == 0
    assert beep_times("out.mkv")[-2:] == pytest.approx(frame_times("out.mkv")[::FPS][-2:], abs=0.05)


@pytest.mark.parametrize("option, says", [
    ("--start 9", "no frame from 9 s on"), ("--start 1:61", "hh:mm:ss"), ("--duration 0", "more than 0"),
    ("--start 1,5", "hh:mm:ss"), ("--fps 0", "0.001 to 1000")])
def test_a_part_that_is_not_there_is_refused(option, says):
    ffmpeg(f"{pattern()} {tone()} {H264} in.mp4")
    refused("convert", "in.mp4", "out.mp4", *option.split(), status=2, says=says)
