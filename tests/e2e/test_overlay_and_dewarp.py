"""overlay and dewarp."""
from pathlib import Path

import numpy as np
import pytest
from harness import LOSSLESS, convert, ffmpeg, pattern, psnr, refused, samples, write_picture

pytestmark = pytest.mark.sanitized


def filtered(pixels, chain):
    """Gray in, gray out."""
    Path("in.pgm").write_bytes(b"P5 %d %d 255\n" % pixels.shape[::-1] + np.round(pixels).astype(np.uint8).tobytes())
    convert("in.pgm", "out.pgm", "-f", chain, "--backend", "cpu", "--overwrite")
    _, size, _, data = Path("out.pgm").read_bytes().split(b"\n", 3)
    return np.frombuffer(data, np.uint8).reshape(-1, int(size.split()[0])).astype(float)


def from_centre(width, height):
    return np.meshgrid(np.arange(width) - (width - 1) / 2, np.arange(height) - (height - 1) / 2)


def test_a_logo_is_blended_as_ffmpeg_does_it(backend):
    x, y = from_centre(60, 40)
    write_picture("logo.png", np.dstack([128 + 4 * x, 128 + 6 * y, 0 * x + 220, np.clip(400 - x * x - y * y, 0, 255)]),
                  "rgba")
    ffmpeg(f"{pattern(2)} -pix_fmt yuv420p in.y4m")
    convert("in.y4m", "out.y4m", "-f", "overlay=logo.png:right:25%", "--backend", backend)
    ours = samples("out.y4m", "yuv420p")
    theirs = samples("in.y4m", "yuv420p", "null[a];movie=logo.png[b];[a][b]overlay=260:60")
    changed = theirs != samples("in.y4m", "yuv420p")
    assert changed.sum() > 3000 and psnr(ours[changed], theirs[changed]) > 40


def test_each_level_of_a_logo_is_read_exactly():
    levels = np.arange(256).reshape(16, 16)
    write_picture("logo.png", np.dstack([0 * levels + 255, levels, 255 - levels, levels]), "rgba")
    write_picture("in.png", np.zeros((16, 16, 3)), "rgb24")
    convert("in.png", "out.png", "-f", "overlay=logo.png:0:0", "--backend", "cpu")
    expected = np.dstack([levels, levels * levels / 255, (255 - levels) * levels / 255])
    assert np.abs(samples("out.png", "rgb24") - expected.ravel()).max() <= 0.5


def test_a_shrunk_logo_neither_aliases_nor_shows_hidden_colour():
    logo = np.zeros((150, 300, 4))
    logo[:, 0::2], logo[:, 1::2] = (200, 0, 0, 255), (0, 255, 0, 0)
    write_picture("logo.png", logo, "rgba")
    write_picture("in.png", np.zeros((50, 140, 3)), "rgb24")
    convert("in.png", "out.png", "-f", "overlay=logo.png:right:bottom:30%:0.5:margin=3", "--backend", "cpu")
    out = samples("out.png", "rgb24").reshape(50, 140, 3)
    assert np.abs(out[26:47, 96:136, 0] - 50).max() <= 1
    out[26:47, 95:137, 0] = 0
    assert not out.any()


def stripes(across):
    return 128 + 100 * np.sin(across)


def fisheye(scene, fov=180, k1=0):
    """`scene` gives the brightness in a direction: right, down and ahead."""
    x, y = from_centre(500, 400)
    angles = np.linspace(0, 2, 2000)
    rim = np.radians(fov / 2)
    angle = np.interp(np.hypot(x, y) / 200, (angles + k1 * angles ** 3) / (rim + k1 * rim ** 3), angles)
    aside = np.sin(angle) / np.hypot(x, y)
    return scene(x * aside, y * aside, np.cos(angle))


def plaid(x, y):
    return (stripes(14 * x) + stripes(11 * y)) / 2


def test_a_fisheyes_lines_come_out_straight():
    def wall_to_the_right(right, down, ahead):
        facing = np.maximum(ahead * np.cos(np.pi / 6) + right / 2, 0.01)
        return plaid((right * np.cos(np.pi / 6) - ahead / 2) / facing, down / facing)

    out = filtered(fisheye(wall_to_the_right, 190, -0.03), "dewarp=fov=190:k1=-0.03:pan=30:width=250")
    x, y = from_centre(250, 200)
    assert np.abs(out - plaid(x / 125, y / 125)).max() < 4


def test_a_panorama_stands_a_room_upright_and_unmirrored():
    def room(right, down, ahead):
        """Seen from the ceiling, whoever faces the picture's top has its right on their right."""
        return (stripes(5 * np.arctan2(right, -down)) + stripes(7 * np.arccos(ahead))) / 2

    out = filtered(fisheye(room), "dewarp=view=panorama")
    x, y = np.array(from_centre(800, 200)) * 2 * np.pi / 800
    assert np.abs(out - (stripes(5 * x) + stripes(7 * (np.pi / 4 - y))) / 2)[:180].max() < 2


def test_a_barrels_lines_come_out_straight_as_with_ffmpeg():
    x, y = np.array(from_centre(320, 240)) / 200
    radii = np.linspace(0, 1.4, 2000)
    gain = np.interp(np.hypot(x, y), radii - 0.15 * radii ** 3, radii) / np.hypot(x, y)
    out = filtered(plaid(x * gain, y * gain), "dewarp=barrel")
    assert np.abs(out - plaid(x, y)).max() < 2
    assert psnr(out.ravel(), samples("in.pgm", "gray", "lenscorrection=k1=-0.15:i=bilinear")) > 38


def test_chroma_stays_in_place(backend):
    """All three planes hold one scene, each at its own samples' places, and must still agree afterwards."""
    x, y = np.array(from_centre(320, 240)) / 60
    chroma = plaid(x[::2, ::2], y[::2, ::2])
    Path("in.raw").write_bytes(np.round(np.concatenate([plaid(x, y), chroma, chroma], None)).astype(np.uint8).tobytes())
    ffmpeg("-f rawvideo -pix_fmt yuv420p -s 320x240 -i in.raw -chroma_sample_location topleft -c:v ffv1 in.mkv")
    convert("in.mkv", "out.mkv", "-f", "dewarp=mount=ceiling:pan=100:tilt=20", *LOSSLESS, "--backend", backend)
    out = samples("out.mkv", "yuv420p")
    assert np.abs(out[:76800].reshape(240, 320)[::2, ::2] - out[76800:].reshape(2, 120, 160)).max() <= 4


@pytest.mark.parametrize("chain, says", [
    ("overlay", "overlay needs a picture"),
    ("overlay=no.png", "overlay.file: cannot read 'no.png'"),
    ("overlay=cut.png", "overlay.file: 'cut.png' is damaged"),
    ("dewarp=barrel:panorama", "only for a fisheye"),
    ("dewarp=barrel:fov=180", "use less than 180"),
    ("dewarp=k1=-0.3", "fold the picture back at a fov of 121"),
    ("dewarp=width=32768", "dewarp would make 32768x"),
])
def test_bad_options_are_named(chain, says):
    Path("cut.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    refused("convert", "demo:frames=1", "out.png", "-f", chain, "--backend", "cpu", status=2, says=says)
