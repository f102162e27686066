"""The main job: pixels, time and sound, from a file through the filters to a file."""
import json
import os
from pathlib import Path

import numpy as np
import pytest
from harness import (H264, LOSSLESS, convert, ffmpeg, frame_count, frame_times, framelathe, gaussian, luma, make_clip,
                     make_picture, pattern, probe, psnr, refused, samples, start, tone, tracks, video, wait_until)


@pytest.mark.threaded
def test_blurred_gray_video(backend):
    ffmpeg(f"{pattern(50)} {tone(2)} {H264} -c:a aac in.mp4")
    stats = convert("in.mp4", "out.mp4", "-f", "gaussian=2,gray", "--backend", backend)
    picture = video("out.mp4")
    assert (picture["codec_name"], picture["pix_fmt"], picture["duration"]) == ("h264", "yuv420p", "2.000000")
    assert psnr(luma("out.mp4"), gaussian(luma("in.mp4"), 2)) > 40
    assert np.all(samples("out.mp4", "yuv420p").reshape(50, -1)[:, 320 * 240:] == 128)
    assert (stats["backend"], stats["frames_in"], stats["frames_out"], stats["frames_dropped"]) == (backend, 50, 50, 0)
    assert stats["stage_ms"][stats["bottleneck"]] == max(stats["stage_ms"].values())
    assert all(stats["stage_ms"][stage] > 0 for stage in ("decode", "filter", "encode"))
    assert 0 < stats["startup_seconds"] < stats["seconds"]
    assert sorted(os.listdir()) == ["in.mp4", "out.mp4"]


@pytest.mark.parametrize("slots", [1, 4, 16])
def test_every_frame_is_within_a_level_of_the_definition(backend, slots):
    convert(make_clip(), "out.mkv", "-f", "gaussian=sigma=1.5", *LOSSLESS, "--backend", backend, "--slots", slots)
    assert np.abs(luma("out.mkv") - gaussian(luma("in.mp4"), 1.5)).max() < 0.6


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv422p10le", "yuv444p16le", "yuva420p", "gray", "gray16le", "bgra",
                                    "gbrp12le"])
def test_no_filter_changes_no_sample(backend, pixels):
    ffmpeg(f"{pattern(3)} -vf scale=157:119 -pix_fmt {pixels} -c:v ffv1 in.mkv")
    convert("in.mkv", "out.mkv", *LOSSLESS, "--backend", backend)
    assert video("out.mkv")["pix_fmt"] == pixels
    assert np.array_equal(samples("out.mkv", pixels), samples("in.mkv", pixels))


@pytest.mark.parametrize("pixels, planar, copies", [("nv12", "yuv420p", None), ("yuyv422", "yuv422p", None),
                                                    ("yuv411p", "yuv444p", 3)])
def test_raw_formats_are_unpacked(backend, pixels, planar, copies):
    ffmpeg(f"{pattern(3)} -pix_fmt {pixels} -c:v rawvideo in.nut")
    stats = convert("in.nut", "out.y4m", "--backend", backend)
    assert video("out.y4m")["pix_fmt"] == planar
    assert psnr(samples("out.y4m", planar), samples("in.nut", planar)) > (45 if copies else 99)
    assert stats["host_frame_copies"] == (copies or (3 if backend == "cuda" else 0))


@pytest.mark.parametrize("extension, codec", [("mp4", "h264"), ("mkv", "h264"), ("mov", "h264"), ("ts", "h264"),
                                              ("webm", "vp9"), ("y4m", "rawvideo"), ("avi", "h264"), ("gif", "gif")])
def test_containers_get_a_codec_that_suits(extension, codec):
    convert(make_clip(), f"out.{extension}")
    assert video(f"out.{extension}")["codec_name"] == codec
    assert psnr(luma(f"out.{extension}"), luma("in.mp4")) > (25 if codec == "gif" else 35)


@pytest.mark.parametrize("name, codec", [("hevc", "hevc"), ("av1", "av1"), ("libx264", "h264"), ("mpeg4", "mpeg4")])
def test_codecs_are_drained_to_the_last_frame(backend, name, codec):
    done = framelathe("convert", make_clip(), "out.mp4", "--codec", name, "--backend", backend, "-q")
    assert done.stderr == ""
    assert video("out.mp4")["codec_name"] == codec
    assert psnr(luma("out.mp4"), luma("in.mp4")) > 33


@pytest.mark.parametrize("output, low, high", [("out.mp4", ["--quality", 40], ["--quality", 10]),
                                               ("out.webm", ["--quality", 55], ["--quality", 10]),
                                               ("out.jpg", ["--quality", 10], ["--quality", 98]),
                                               ("out.mp4", ["--bitrate", "60k"], ["--bitrate", "1.5M"]),
                                               ("out.mp4", ["--codec-option", "qp=45"], ["--codec-option", "qp=5"])])
def test_quality_settings_take_effect(output, low, high):
    convert(make_clip(), output, *low)
    small = os.path.getsize(output)
    convert("in.mp4", output, *high, "--overwrite")
    assert os.path.getsize(output) > 2 * small


def test_options_reach_libav():
    Path("in.yuv").write_bytes(ffmpeg(f"{pattern(5)} -pix_fmt yuv420p -f rawvideo -"))
    convert("in.yuv", "out.bin", "--input-option", "video_size=320x240", "--format", "mp4", "--preset", "ultrafast",
            "--pixel-format", "yuv444p", "--format-option", "movflags=faststart")
    written = Path("out.bin").read_bytes()
    assert written.index(b"moov") < written.index(b"mdat") and b"cabac=0" in written
    assert (video("out.bin")["pix_fmt"], frame_count("out.bin")) == ("yuv444p", 5)


@pytest.mark.parametrize("making, name", [
    (f"{pattern(30, rate='30000/1001')} {H264}", "in.mp4"),
    (f"{pattern(50)} -vf select='lt(n,15)+gte(n,40)+not(mod(n,5))' -vsync passthrough {H264}", "in.mkv"),
    (f"{pattern(50)} {H264} -output_ts_offset 95441.3", "wraps.ts"),
])
def test_each_frame_keeps_its_time(backend, making, name):
    ffmpeg(making, name)
    convert(name, "out.mp4", "--backend", backend)
    before, after = frame_times(name), frame_times("out.mp4")
    assert after == pytest.approx(before - before[0], abs=0.001)
    assert float(video("out.mp4")["duration"]) == pytest.approx(2 * after[-1] - after[-2], abs=0.002)


def test_joined_streams_play_on():
    part = Path(make_clip("part.ts", encoding=f"{H264} -mpegts_flags initial_discontinuity")).read_bytes()
    Path("in.ts").write_bytes(part + part)
    convert("in.ts", "out.mp4")
    assert frame_times("out.mp4") == pytest.approx(np.arange(50) / 25, abs=0.001)


def packets_of(path, track):
    return ffmpeg(f"-i {path} -map 0:a:{track} -c copy -f data -")


def test_sound_is_copied_and_stays_in_step():
    ffmpeg(f"-itsoffset 0.4 {pattern()} {tone(1.4)} {tone(1.4)} -map 0 -map 1 -map 2 -vsync passthrough {H264} "
           "-c:a:0 flac -c:a:1 pcm_alaw -metadata:s:a:1 language=fin -metadata title=Street "
           "-output_ts_offset 10 in.mkv")
    convert("in.mkv", "out.mkv")
    picture, first, second = tracks("out.mkv")
    assert [packets_of("out.mkv", track) for track in (0, 1)] == [packets_of("in.mkv", track) for track in (0, 1)]
    assert [float(track["start_time"]) for track in (picture, first, second)] == pytest.approx([0.4, 0, 0], abs=0.002)
    assert second["tags"]["language"] == "fin"
    assert probe("out.mkv", "-show_format")["format"]["tags"]["title"] == "Street"


def test_sound_is_copied_only_where_the_container_takes_it():
    ffmpeg(f"{pattern()} {tone()} {H264} -c:a pcm_alaw in.mkv")
    refused("convert", "in.mkv", "out.ts", "--audio", "copy", status=2, says="cannot hold the pcm_alaw sound")
    assert "pcm_alaw" in framelathe("convert", "in.mkv", "out.y4m").stderr
    convert("in.mkv", "out.mkv", "--audio", "none")
    convert("in.mkv", "out.mov")
    assert len(tracks("out.mkv")) == 1 and tracks("out.mov")[1]["codec_name"] == "pcm_alaw"


def test_colour_tags_and_pixel_shape_are_kept(backend):
    tags = {"color_range": "pc", "color_space": "bt709", "color_primaries": "bt709", "color_transfer": "bt709",
            "sample_aspect_ratio": "4:3"}
    ffmpeg(f"{pattern()} -vf setsar=4/3 {H264} -color_range pc -colorspace 1 -color_primaries 1 -color_trc 1 in.mp4")
    convert("in.mp4", "out.mp4", "--backend", backend)
    assert video("out.mp4").items() >= tags.items()
    assert psnr(samples("out.mp4", "rgb24"), samples("in.mp4", "rgb24")) > 30


@pytest.mark.parametrize("extension", ["png", "bmp", "ppm", "tif"])
def test_pictures(backend, extension):
    convert(make_picture(f"in.{extension}", "157x119"), f"out.{extension}", "-f", "gaussian=3", "--backend", backend)
    expected = gaussian(samples(f"in.{extension}", "rgb24").reshape(119, 157, 3), 3, axes=(0, 1))
    assert np.abs(samples(f"out.{extension}", "rgb24") - expected.ravel()).max() < 0.6


@pytest.mark.parametrize("output", ["out.jpg", "out.png", "out.pgm"])
def test_a_video_frame_looks_the_same_as_a_picture(backend, output):
    ffmpeg("-f lavfi -i gradients=size=320x240:seed=1:c0=red:c1=0x20c060 -frames:v 3 "
           f"-vf scale=out_color_matrix=bt709 {H264} -colorspace bt709 in.mp4")
    done = framelathe("convert", "in.mp4", output, "--backend", backend)
    assert "first frame only" in done.stderr
    pixels = "gray" if output == "out.pgm" else "rgb24"
    assert psnr(samples(output, pixels), samples("in.mp4", pixels, "trim=end_frame=1")) > 40


def test_pictures_keep_alpha_and_sixteen_bits(backend):
    noise = np.random.default_rng(1).integers(0, 65536, 40 * 30 * 4).astype("<u2")
    Path("in.raw").write_bytes(noise.tobytes())
    ffmpeg("-f rawvideo -pix_fmt rgba64le -s 40x30 -i in.raw in.png")
    convert("in.png", "out.png", "--backend", backend)
    assert np.array_equal(samples("out.png", "rgba64le"), noise)
    assert "transparency" in framelathe("convert", "in.png", "out.jpg").stderr


@pytest.mark.parametrize("size, expected", [("1x1", (2, 2)), ("319x239", (320, 240))])
def test_odd_sizes_are_padded_for_players(backend, size, expected):
    convert(f"demo:size={size}:frames=3", "out.mp4", "-f", "gaussian=2", "--backend", backend)
    assert (video("out.mp4")["width"], video("out.mp4")["height"], frame_count("out.mp4")) == (*expected, 3)


@pytest.mark.parametrize("name", ["12:30 front%20door.mp4", "-dash.mp4", "päivä 日本.mp4"])
def test_a_file_is_taken_by_its_name(name):
    framelathe("convert", "--", make_clip(name, 3), "new " + name)
    assert frame_count("new " + name) == 3


def test_numbered_pictures_in():
    ffmpeg(f"{pattern(4)} frame-%04d.png")
    convert("frame-%04d.png", "out.mp4")
    assert frame_count("out.mp4") == 4


@pytest.mark.threaded
def test_pipes(backend):
    stream = ffmpeg(f"-i {make_clip()} -f yuv4mpegpipe -")
    done = framelathe("convert", "-", "-", "-f", "gaussian=1", "--backend", backend, input=stream)
    Path("out.y4m").write_bytes(done.stdout)
    assert np.abs(luma("out.y4m") - gaussian(luma("in.mp4"), 1)).max() < 0.6
    with open("in.mp4") as redirected:
        Path("out.mp4").write_bytes(framelathe("convert", "-", "-", "--format", "mp4", stdin=redirected).stdout)
    assert frame_count("out.mp4") == 25


def test_the_demo_scene_moves_at_the_rate_asked():
    convert("demo:size=320x240:fps=12.5:frames=5", "out.mkv", *LOSSLESS)
    frames = luma("out.mkv")
    assert frame_times("out.mkv") == pytest.approx(np.arange(5) / 12.5)
    assert frames.std() > 30 and all(np.any(a != b) for a, b in zip(frames, frames[1:]))


@pytest.mark.parametrize("output", ["null:", "out.mp4", "out.y4m"])
def test_h264_needs_no_copy_and_no_memory_for_length(backend, output):
    make_clip("short.mp4", 40, encoding="-c:v libx264 -refs 5 -bf 3 -pix_fmt yuv420p")
    ffmpeg("-stream_loop 9 -i short.mp4 -c copy long.mp4")
    short, long = (convert(name, output, "-f", "gaussian=2", "--backend", backend, "--decoder", "software",
                           "--overwrite") for name in ("short.mp4", "long.mp4"))
    assert (long["frames_out"], long["frame_allocations_after_start"], long["host_frame_copies"]) == (400, 0, 0)
    assert long["pinned_bytes"] == short["pinned_bytes"] > 0 and long["device_bytes"] == short["device_bytes"]


def test_auto_keeps_a_small_job_off_the_gpu():
    stats = convert(make_picture("in.png"), "out.png", "-f", "gray")
    assert stats["backend"] == "cpu" and "too small" in stats["backend_reason"]


def test_a_terminal_gets_a_progress_bar():
    ours, theirs = os.openpty()
    job = start("convert", "demo:size=320x240:frames=9000000", "null:", stderr=theirs)
    shown = bytearray()
    wait_until(lambda: shown.extend(os.read(ours, 1000)) or b" left" in shown)
    job.terminate()
    assert job.wait() == 143
    assert b"/9000000 frames" in shown and b"a second" in shown
    assert "\r" not in framelathe("convert", "demo:frames=60", "null:").stderr


def test_stats_go_to_a_file():
    framelathe("convert", make_clip(), "null:", "--stats", "stats.json")
    assert json.loads(Path("stats.json").read_text())["encoder"] == "none"
