"""color, median, edges, sharpen and bilateral through the real program, judged by FFmpeg or by NumPy."""
from pathlib import Path

import numpy as np
import pytest
from harness import LOSSLESS, convert, ffmpeg, gaussian, make_picture, psnr, refused, samples, video, write_picture

WIDTH, HEIGHT = 384, 288
LUMA = WIDTH * HEIGHT


@pytest.fixture(scope="module")
def street(footage, tmp_path_factory):
    """One frame of real footage, as 4:2:0 in full range."""
    path = tmp_path_factory.mktemp("street") / "street.y4m"
    ffmpeg(f"-i {footage}/vtest.avi -vf crop={WIDTH}:{HEIGHT}:200:100 -frames:v 1 -pix_fmt yuvj420p -strict -1", path)
    return path


def levels(y4m):
    """Of a file with one frame, with no conversion."""
    return np.frombuffer(y4m.split(b"FRAME\n", 1)[1], np.uint8).astype(float)


def ours(source, chain, backend="cpu"):
    convert(source, "out.y4m", "-f", chain, "--overwrite", "--backend", backend)
    return levels(Path("out.y4m").read_bytes())


def theirs(source, chain):
    """eq and unsharp know nothing of ranges, so FFmpeg is given the bare levels."""
    Path("in.raw").write_bytes(levels(source.read_bytes()).astype(np.uint8).tobytes())
    raw = ffmpeg(f"-f rawvideo -pix_fmt yuv420p -s {WIDTH}x{HEIGHT} -i in.raw -vf {chain} -f rawvideo -")
    return np.frombuffer(raw, np.uint8).astype(float)


def write_limited(name, planes):
    _, height, width = planes.shape
    header = f"YUV4MPEG2 W{width} H{height} F25:1 C444 XCOLORRANGE=LIMITED\nFRAME\n"
    Path(name).write_bytes(header.encode() + planes.astype(np.uint8).tobytes())
    return name


def test_color_has_the_scales_of_eq(backend, street):
    options = "brightness=0.08:contrast=1.3:saturation=1.5:gamma=1.4"
    assert np.abs(ours(street, f"color={options}", backend) - theirs(street, f"eq={options}")).max() <= 2


@pytest.mark.parametrize("options", ["contrast=1.1", "brightness=-0.25", "saturation=0", "contrast=-1"])
def test_each_option_of_color_alone_is_that_of_eq(street, options):
    """eq cuts its factors and its results down to whole numbers."""
    assert np.abs(ours(street, f"color={options}") - theirs(street, f"eq={options}")).max() <= 3


def test_color_keeps_a_limited_range():
    planes = np.array([[[0, 16, 71, 235, 255]], [[128] * 5], [[0, 100, 128, 150, 255]]])
    made = ours(write_limited("in.y4m", planes), "color=gamma=2:saturation=2").reshape(3, 5)
    assert made.tolist() == [[16, 16, 126, 235, 235], [128] * 5, [16, 72, 128, 172, 240]]


def test_color_changes_a_photo_as_it_does_a_video_of_it(backend, footage):
    chain = "color=0.05:0.8:0.7:1.3"
    ffmpeg(f"-i {footage}/fruits.jpg -vf crop=256:256 -pix_fmt rgb24 in.png")
    ffmpeg("-i in.png -pix_fmt yuv444p -sws_flags accurate_rnd in.y4m")
    convert("in.png", "out.png", "-f", chain, "--backend", backend)
    convert("in.y4m", "out.y4m", "-f", chain, "--backend", "cpu")
    photo = samples("out.png", "rgb24")
    assert psnr(photo, samples("out.y4m", "rgb24")) > 46 and psnr(photo, samples("in.png", "rgb24")) < 25


@pytest.mark.parametrize("radius", [1, 4])
def test_median_is_that_of_numpy(backend, street, radius):
    made, source = ours(street, f"median={radius}", backend), levels(street.read_bytes())
    planes = [source[:LUMA].reshape(HEIGHT, WIDTH), *source[LUMA:].reshape(2, HEIGHT // 2, WIDTH // 2)]
    expected = []
    for plane, reach in zip(planes, (radius, (radius + 1) // 2, (radius + 1) // 2)):
        padded = np.pad(plane.astype(np.uint8), reach, "edge")
        squares = np.lib.stride_tricks.sliding_window_view(padded, (2 * reach + 1,) * 2).reshape(plane.size, -1)
        expected.append(np.sort(squares, kind="stable")[:, squares.shape[1] // 2])
    assert np.array_equal(made, np.concatenate(expected))


def test_edges_are_those_of_ffmpegs_sobel(backend, street):
    """FFmpeg mirrors the border, and rounds down."""
    convert(street, "out.png", "-f", "edges=0.7", "--backend", backend)
    assert video("out.png")["pix_fmt"] == "gray"
    excess = samples("out.png", "gray") - theirs(street, "sobel=scale=0.7")[:LUMA]
    assert set(excess.reshape(HEIGHT, WIDTH)[1:-1, 1:-1].ravel()) == {0, 1}


def test_edges_stretch_a_limited_range():
    planes = np.array([[[16, 16, 235, 235]], [[128] * 4], [[128] * 4]])
    convert(write_limited("in.y4m", planes), "out.png", "-f", "edges=0.2", "--backend", "cpu")
    assert samples("out.png", "gray").tolist() == [0, 204, 204, 0]


def test_sharpen_is_an_unsharp_mask_of_the_luma(backend, street):
    made, source = ours(street, "sharpen", backend), levels(street.read_bytes())
    luma = source[:LUMA].reshape(1, HEIGHT, WIDTH)
    assert np.abs(made[:LUMA] - np.clip(2 * luma - gaussian(luma, 1), 0, 255).ravel()).max() < 0.6
    assert np.array_equal(made[LUMA:], source[LUMA:])
    assert psnr(made, theirs(street, "unsharp")) > 48 and psnr(made, source) < 40


def test_sharpen_keeps_ten_bits(street):
    ffmpeg(f"-i {street} -pix_fmt yuv420p10le -c:v ffv1 in.mkv")
    convert("in.mkv", "out.mkv", "-f", "sharpen=5:2", *LOSSLESS, "--backend", "cpu")
    before, after = (samples(name, "yuv420p10le")[:LUMA].reshape(1, HEIGHT, WIDTH) for name in ("in.mkv", "out.mkv"))
    assert np.abs(after - np.clip(6 * before - 5 * gaussian(before, 2), 0, 1023)).max() < 0.6


def test_bilateral_removes_more_noise_than_any_gaussian(backend, street):
    clean = levels(street.read_bytes())[:LUMA].reshape(1, HEIGHT, WIDTH)
    noisy = np.clip(np.round(np.random.default_rng(1).normal(clean, 8)), 0, 255)
    write_picture("in.png", noisy[0], "gray")
    convert("in.png", "out.png", "-f", "bilateral", "--backend", backend)
    best_blur = max(psnr(gaussian(noisy, sigma), clean) for sigma in (0.4, 0.5, 0.6, 0.7, 1))
    assert psnr(samples("out.png", "gray"), clean.ravel()) > best_blur + 2


@pytest.mark.parametrize("chain", ["sharpen=5", "median=2", "bilateral", "edges"])
def test_hidden_colour_never_shows(chain):
    """A disc of one colour, with noise under the transparent pixels around it."""
    disc = np.hypot(*np.indices((40, 40)) - 20) < 12
    picture = np.random.default_rng(2).integers(0, 256, (40, 40, 4)) * [1, 1, 1, 0]
    picture[disc] = (200, 150, 100, 255)
    write_picture("in.png", picture, "rgba")
    convert("in.png", "out.png", "-f", chain, "--backend", "cpu")
    made = samples("out.png", "rgba").reshape(40, 40, 4)
    if chain == "edges":
        share = np.lib.stride_tricks.sliding_window_view(np.pad(disc, 1), (3, 3)).mean((2, 3))
        assert np.array_equal(made[..., 0] > 0, (share > 0) & (share < 1)) and np.all(made[..., 3] == 255)
    else:
        shows = made[..., 3] > 0
        assert shows.sum() > 400 and np.all(made[shows] == (200, 150, 100, 255))


@pytest.mark.parametrize("chain, says", [("median=16", "1 to 15"), ("bilateral=range=25", "a share of white")])
def test_options_past_their_limits(chain, says):
    refused("convert", make_picture("in.png"), "out.png", "-f", chain, "--backend", "cpu", status=2, says=says)
