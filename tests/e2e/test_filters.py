"""Filters through the real program, judged by theory, by another method, or by FFmpeg."""
import os
import struct
from pathlib import Path

import numpy as np
import pytest
from harness import (LOSSLESS, convert, ffmpeg, luma, make_clip, pattern, psnr, refused, samples, video, write_picture)

RANDOM = np.random.default_rng


def window_means(picture, side):
    reach = (side // 2, (side - 1) // 2)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(picture, reach, "edge"), (side, side))
    return windows.sum((2, 3)) / side**2


@pytest.mark.parametrize("radius, iterations", [(1, 1), (1, 100), (15, 2)])
def test_box_is_the_rounded_mean(backend, radius, iterations):
    expected = RANDOM(1).integers(0, 256, (90, 150))
    write_picture("in.png", expected, "gray")
    convert("in.png", "out.png", "-f", f"box={radius}:{iterations}", "--backend", backend)
    for _ in range(iterations):
        expected = np.floor(window_means(expected, 2 * radius + 1) + 0.5)
    assert np.array_equal(samples("out.png", "gray"), expected.ravel())


@pytest.mark.parametrize("width", [800, 157])
@pytest.mark.parametrize("name", ["in.bmp", "in.ppm"])
def test_colour_comes_out_as_an_8_bit_gray_bmp(backend, name, width):
    rgb = RANDOM(2).integers(0, 256, (600, width, 3))
    write_picture(name, rgb, "rgb24")
    convert(name, "out.bmp", "-f", "gray", "--backend", backend)
    made = Path("out.bmp").read_bytes()
    start, _, made_width, height, _, bits = struct.unpack_from("<IIiiHH", made, 10)
    assert (made_width, height, bits) == (width, 600, 8)
    assert np.array_equal(np.frombuffer(made, np.uint8, 1024, 54).reshape(256, 4)[:, :3].T, [range(256)] * 3)
    rows = np.frombuffer(made, np.uint8, offset=start).reshape(600, -1)[::-1, :width]
    assert np.array_equal(rows, (rgb @ [299, 587, 114] + 500) // 1000)


def test_auto_does_not_start_cuda_for_a_bmp():
    """The loader's own log shows whether the driver's library was even looked for."""
    write_picture("in.bmp", np.zeros((600, 800, 3)), "rgb24")
    stats = convert("in.bmp", "out.bmp", "-f", "gray", env={"LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": "loader"})
    assert stats["backend"] == "cpu" and "too small" in stats["backend_reason"]
    log = "".join(path.read_text() for path in Path().glob("loader.*"))
    assert "libavcodec" in log and "libcuda.so" not in log


@pytest.mark.parametrize("method", ["bicubic", "lanczos", "bilinear", "area"])
@pytest.mark.parametrize("size", ["426:240", "200:150", "1000:540"])
def test_scale_is_close_to_swscale(backend, method, size):
    ffmpeg("-f lavfi -i mandelbrot=size=640x360,gblur=0.7 -frames:v 2 -pix_fmt yuv420p "
           "-chroma_sample_location center in.y4m")
    convert("in.y4m", "out.y4m", "-f", f"scale={size}:{method}", "--backend", backend)
    theirs = samples("in.y4m", "yuv420p", f"scale={size}:flags={method}+accurate_rnd")
    assert psnr(samples("out.y4m", "yuv420p"), theirs) > 45


@pytest.mark.parametrize("ours, theirs", [("100:-1", "100:-1"), ("101:-2", "101:-2"), ("-2:77", "-2:77"),
                                          ("width=100", "100:-2"), ("50%", "iw/2:-2"), ("0:100", "0:100"),
                                          ("96x40", "96x40"), ("h=40:w=96:flags=area", "h=40:w=96:flags=area")])
def test_scale_gives_the_size_that_ffmpeg_does(ours, theirs):
    convert(make_clip(frames=1), "out.y4m", "-f", f"scale={ours}")
    ffmpeg(f"-i in.mp4 -vf scale={theirs} theirs.y4m")
    assert all(video("out.y4m")[side] == video("theirs.y4m")[side] for side in ("width", "height"))


@pytest.mark.parametrize("method", ["bicubic", "lanczos", "bilinear", "area"])
def test_shrinking_does_not_alias(backend, method):
    write_picture("in.png", np.indices((350, 350)).sum(0) % 2 * 255, "gray")
    convert("in.png", "out.png", "-f", f"scale=50:50:{method}", "--backend", backend)
    assert np.abs(samples("out.png", "gray") - 127.5).max() < 4


@pytest.mark.parametrize("siting, place", [("left", 0.5), ("center", 1)])
def test_scale_leaves_chroma_in_its_place(backend, siting, place):
    """Luma and chroma both hold their own distance from the left edge."""
    chroma = np.tile(np.arange(128) * 2 + place, 2 * 16)
    Path("in.raw").write_bytes((200 * np.append(np.tile(np.arange(256) + 0.5, 32), chroma)).astype("<u2").tobytes())
    ffmpeg(f"-f rawvideo -pix_fmt yuv420p16le -s 256x32 -i in.raw -chroma_sample_location {siting} -c:v ffv1 in.mkv")
    convert("in.mkv", "out.mkv", "-f", "scale=64:8", *LOSSLESS, "--backend", backend)
    made = samples("out.mkv", "yuv420p16le") / 200
    assert np.abs(made[:64] - 4 * (np.arange(64) + 0.5))[4:-4].max() < 0.02
    assert np.abs(made[512:544] - 4 * (np.arange(32) * 2 + place))[4:-4].max() < 0.02


def test_a_stream_that_changes_size_keeps_its_first(backend):
    Path("in.h264").write_bytes(b"".join(ffmpeg(f"{pattern(5, size)} -c:v libx264 -qp 10 -bf 0 -f h264 -")
                                         for size in ("256x192", "320x240")))
    convert("in.h264", "out.y4m", "--backend", backend)
    assert psnr(luma("out.y4m", 256, 192), luma("in.h264", 256, 192)) > 40


def test_the_skin_mask_is_that_of_brute_force(backend):
    blocks = RANDOM(3).integers([[[0]], [[70]], [[125]]], [[[256]], [[135]], [[180]]], (3, 20, 30))
    y, cb, cr = planes = blocks.repeat(6, 1).repeat(6, 2)
    Path("in.y4m").write_bytes(b"YUV4MPEG2 W180 H120 F25:1 C444\nFRAME\n" + planes.astype(np.uint8).tobytes())
    convert("in.y4m", "out.png", "-f", "skin=9:0.6:80:180:mask", "--backend", backend)
    share, mean = window_means((cb >= 77) & (cb <= 127) & (cr >= 133) & (cr <= 173), 9), window_means(y, 9)
    expected = (share >= 0.6) & (mean >= 80) & (mean <= 180)
    assert 0.1 < expected.mean() < 0.9
    assert np.array_equal(samples("out.png", "gray"), 255 * expected.ravel())


@pytest.mark.parametrize("precision", ["single", "double"])
def test_a_pluck_follows_the_analytic_series(backend, precision):
    width, height, steps, courant = 161, 121, 70, 0.6
    ffmpeg(f"-f lavfi -i nullsrc=size={width}x{height},format=gray16le -frames:v 8 -c:v ffv1 in.mkv")
    convert("in.mkv", "out.mkv", "-f", f"wave={steps}:{courant}:precision={precision}:excite=pluck:show=field",
            *LOSSLESS, "--backend", backend)
    fields = samples("out.mkv", "gray16le").reshape(8, height, width) / 65535 * 2 - 1
    modes = np.pi * np.arange(1, 100, 2)
    across, down = (8 / modes**3 * np.sin(np.outer(np.linspace(0, 1, side), modes)) for side in (width, height))
    frequencies = courant * np.hypot(modes[:, None] / (height - 1), modes / (width - 1))
    for frame, field in enumerate(fields):
        assert np.abs(field - 12 * down @ np.cos(frequencies * steps * (frame + 1)) @ across.T).max() < 1e-3
    assert fields.min() < -0.6 and fields.max() > 0.6


def test_waves_start_where_something_moves(backend):
    ffmpeg("-f lavfi -i color=gray:size=320x240,drawbox=40:40:24:24:white:fill:enable='gte(n,3)' -frames:v 6 in.y4m")
    convert("in.y4m", "out.mkv", "-f", "wave=show=field", *LOSSLESS, "--backend", backend)
    fields = samples("out.mkv", "gray").reshape(6, 240, 320)
    assert np.all(fields[:3] == 128) and np.all(fields[:, 90:] == 128) and np.all(fields[:, :, 90:] == 128)
    assert fields[3, 52, 52] > 135 and fields[3, 52, 72] == 128 < fields[5, 52, 72]


def total_variation_minimum(noisy, weight):
    """Beck and Teboulle's fast gradient projection on the dual, until the duality gap proves it converged."""
    def gradient(u):
        return np.array([np.diff(u, axis=axis, append=u.take([-1], axis)) for axis in (0, 1)])

    def estimate(dual):
        return noisy + weight * sum(np.diff(dual[axis], axis=axis, prepend=0) for axis in (0, 1))

    dual = ahead = np.zeros((2, *noisy.shape))
    for count in range(20000):
        moved = ahead + gradient(estimate(ahead)) / (8 * weight)
        moved /= np.maximum(np.hypot(*moved), 1)
        dual, ahead = moved, moved + count / (count + 3) * (moved - dual)
    slopes = gradient(estimate(dual))
    assert weight * (np.hypot(*slopes).sum() - (slopes * dual).sum()) < 1e-6
    return estimate(dual)


@pytest.mark.parametrize("weight", [0.03, 0.2])
def test_tv_converges_to_the_minimum(backend, weight):
    y, x = np.indices((40, 50))
    disc = 0.3 + 0.4 * (np.hypot(x - 20, y - 22) < 13)
    noisy = np.round(65535 * np.clip(RANDOM(4).normal(disc, 0.08), 0, 1))
    write_picture("in.png", noisy, "gray16le")
    expected = total_variation_minimum(noisy / 65535, weight).ravel()
    errors = []
    for iterations in (10, 100, 5000):
        convert("in.png", "out.png", "-f", f"tv={weight}:{iterations}", "--overwrite", "--backend", backend)
        errors.append(np.abs(samples("out.png", "gray16le") / 65535 - expected).max())
    assert errors[0] > errors[1] > errors[2] and errors[2] < 0.1 / 255


@pytest.mark.parametrize("chain, says", [
    ("wave=courant=0.71", "unstable"),
    ("scale", "needs a width or a height"),
    ("scale=-1:-2", "needs a width or a height"),
    ("scale=32768", "at most"),
    ("scale=50%%", "scale.width"),
    ("scale=640:360:cubic", "bicubic"),
    ("skin=min_luma=200:max_luma=100", "nothing could be found"),
    ("scale=96x40:w=50", "set twice"),
    ("box=256", "1 to 255"),
])
def test_options_that_cannot_work(chain, says):
    refused("convert", make_clip(frames=1), "out.mp4", "-f", chain, status=2, says=says)


def test_a_job_larger_than_memory_is_refused():
    if os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") > 200e9:
        pytest.skip("this machine could run it")
    refused("convert", "demo:size=16x16:frames=1", "null:", "--backend", "cpu",
            "-f", "scale=12000:12000" + ",wave=precision=double" * 60,
            status=1, says="more memory than this machine has")
