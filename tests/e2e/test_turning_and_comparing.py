"""rotate, colour under transparent pixels, and --compare."""
from pathlib import Path

import numpy as np
import pytest
from harness import (LOSSLESS, convert, ffmpeg, frame_count, gaussian, luma, make_clip, make_picture, psnr, refused,
                     samples, video, write_picture)


def picture(path, pixels="rgb24", filters="null"):
    track = video(path)
    return samples(path, pixels, filters).reshape(track["height"], track["width"], -1)


def smooth_picture(name, width, height):
    x, y = np.meshgrid(np.arange(width), np.arange(height))
    write_picture(name, np.dstack([128 + 100 * np.sin(x / 9 + c) * np.cos(y / 7 - c) for c in range(3)]), "rgb24")
    return name


@pytest.mark.parametrize("ours, theirs", [
    ("90", "transpose=clock"), ("-90", "transpose=cclock"), ("540", "hflip,vflip"), ("flip=horizontal", "hflip"),
    ("90:vertical", "transpose=clock_flip")])
def test_quarter_turns_equal_ffmpegs(backend, ours, theirs):
    convert(make_picture("in.png", "157x139"), "out.png", "-f", f"rotate={ours}", "--backend", backend)
    assert np.array_equal(samples("out.png", "rgb24"), samples("in.png", "rgb24", theirs))


def test_a_turned_video_keeps_its_colours_and_its_shape(backend):
    ffmpeg("-i", smooth_picture("in.png", 161, 121), *"-vf setsar=4/3 -pix_fmt yuv422p -c:v ffv1 in.mkv".split())
    convert("in.mkv", "out.mkv", "-f", "rotate=270", *LOSSLESS, "--backend", backend)
    assert video("out.mkv")["sample_aspect_ratio"] == "3:4"
    assert np.array_equal(picture("out.mkv", "gray"), np.rot90(picture("in.mkv", "gray")))
    assert psnr(picture("out.mkv"), np.rot90(picture("in.mkv"))) > 36


@pytest.mark.parametrize("angle", [12.5, -130])
def test_other_angles_are_close_to_ffmpegs(backend, angle):
    convert(smooth_picture("in.png", 161, 121), "out.png", "-f", f"rotate={angle}", "--backend", backend)
    ours, theirs = picture("out.png"), picture("in.png", filters=f"rotate={angle}*PI/180")
    assert psnr(ours[20:-20, 40:-40], theirs[20:-20, 40:-40]) > 45
    assert not ours[[0, 0, -1, -1], [0, -1, 0, -1]].any()


def test_a_circle_of_wide_pixels_stays_a_circle(backend):
    x, y = np.meshgrid(np.arange(80) - 39.5, np.arange(160) - 79.5)
    write_picture("circle.png", np.clip(60 - np.hypot(2 * x, y), 0, 10) * 25, "gray")
    ffmpeg("-i circle.png -vf setsar=2 -c:v ffv1 in.mkv")
    convert("in.mkv", "out.mkv", "-f", "rotate=50", *LOSSLESS, "--backend", backend)
    assert psnr(samples("out.mkv", "gray"), samples("in.mkv", "gray")) > 38


def test_a_palette_with_alpha_shows_none_of_its_hidden_colour(backend):
    palette = np.zeros((256, 4), np.uint8)  # Blue, green, red, alpha.
    palette[:3] = [0, 255, 0, 0], [40, 0, 200, 128], [40, 0, 200, 255]
    Path("in.raw").write_bytes(np.tile(np.arange(48, dtype=np.uint8) // 16, 8).tobytes() + palette.tobytes())
    ffmpeg("-f rawvideo -pix_fmt pal8 -s 48x8 -i in.raw in.png")
    for name in "out.png", "out.ppm":
        convert("in.png", name, "-f", "gaussian=1", "--backend", backend)
    out, alpha = picture("out.png", "rgba"), gaussian(picture("in.png", "rgba")[..., 3], 1, (0, 1))
    assert list(out[4, 8::16, 3]) == [0, 128, 255] and np.abs(out[..., 3] - alpha).max() <= 1
    assert np.abs(out[out[..., 3] > 0][:, :3] - [200, 0, 40]).max() <= 1
    assert np.abs(picture("out.ppm") - alpha[..., None] / 255 * [200, 0, 40]).max() <= 1


@pytest.mark.parametrize("how", ["side", "split"])
def test_the_original_stays_in_colour_beside_gray(backend, how):
    convert(make_picture("in.bmp", "157x119", "bgr24"), "out.png", "-f", "gray", "--compare", how, "--backend", backend)
    original = picture("in.bmp")
    gray = ((original @ [299, 587, 114] + 500) // 1000)[..., None].repeat(3, 2)
    halves = [original, gray] if how == "side" else [original[:, :78], gray[:, 78:]]
    assert np.array_equal(picture("out.png"), np.hstack(halves))


def test_a_video_is_compared_at_the_results_height(backend):
    stats = convert(make_clip(frames=5), "out.mkv", "-f", "crop=100:120:0:0", "--compare", "side", *LOSSLESS,
                    "--backend", backend)
    assert frame_count("out.mkv") == 5 and stats["frame_allocations_after_start"] == 0
    ffmpeg("-i in.mp4 -vf scale=160:120 -c:v ffv1 small.mkv")
    out = luma("out.mkv", 260, 120)
    assert psnr(out[..., :160], luma("small.mkv", 160, 120)) > 40
    assert np.array_equal(out[..., 160:], luma("in.mp4")[:, :120, :100])


def test_a_folder_is_compared(backend):
    Path("in").mkdir()
    sizes = {"a.png": ("64x48", "rgba"), "b.png": ("301x77", "gray16be"), "c.png": ("1x1", "rgb24")}
    for name, (size, pixels) in sizes.items():
        make_picture(f"in/{name}", size, pixels)
    convert("in", "out", "-f", "rotate=180", "--compare", "side", "--backend", backend)
    for name in sizes:
        original = picture(f"in/{name}", "rgba64le")
        assert np.array_equal(picture(f"out/{name}", "rgba64le"), np.hstack([original, original[::-1, ::-1]]))


@pytest.mark.parametrize("words, says", [
    ("--compare both", "side"), ("-f scale=20000:2 --compare side", "--compare"), ("-f rotate=nan", "rotate.angle")])
def test_what_cannot_be_shown_is_refused(words, says):
    refused("convert", make_picture("in.png"), "out.png", *words.split(), status=2, says=says)
