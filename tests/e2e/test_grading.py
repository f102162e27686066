"""lut3d and tonemap."""
from pathlib import Path

import numpy as np
import pytest
from harness import LOSSLESS, convert, ffmpeg, pattern, probe, psnr, refused, samples, video, write_picture

pytestmark = pytest.mark.sanitized
SWAP = ["0 0 0", "0 1 0", "0 0 1", "0 1 1", "1 0 0", "1 1 0", "1 0 1", "1 1 1"]  # Red shows blue, green shows red.
HDR = "-colorspace bt2020nc -color_primaries bt2020 -color_trc"


def cube(*lines):
    return "\n".join(lines) + "\n"


def noise(name="in.ppm"):
    pixels = np.random.default_rng(1).integers(0, 256, (40, 50, 3), np.uint8)
    Path(name).write_bytes(b"P6 50 40 255\n" + pixels.tobytes())
    return pixels.astype(float)


def graded(text):
    Path("a.cube").write_bytes(text.encode())
    convert("in.ppm", "out.ppm", "-f", "lut3d=a.cube", "--backend", "cpu", "--overwrite")
    return np.frombuffer(Path("out.ppm").read_bytes()[-6000:], np.uint8).reshape(40, 50, 3)


def film_look():
    blue, green, red = np.mgrid[0:1:17j, 0:1:17j, 0:1:17j].reshape(3, -1)
    rows = np.column_stack([red * red * (3 - 2 * red), green ** 0.8 - 0.1 * red * blue, 0.2 + 0.7 * blue * green])
    return cube("LUT_3D_SIZE 17", *("%.6f %.6f %.6f" % tuple(row) for row in rows))


def test_a_cube_gives_ffmpegs_colours():
    noise()
    ours = graded(film_look())
    assert np.abs(ours.ravel() - samples("in.ppm", "rgb24", "lut3d=a.cube:interp=tetrahedral")).max() <= 1


def test_video_is_graded_by_its_own_matrix_and_range(backend, footage):
    Path("a.cube").write_text(film_look())
    ffmpeg("-i", footage / "fruits.jpg", *"-vf scale=256:240:out_color_matrix=bt709:out_range=tv -pix_fmt yuv420p "
           "-colorspace bt709 -color_range tv -c:v ffv1 in.mkv".split())
    convert("in.mkv", "out.mkv", "-f", "lut3d=a.cube", *LOSSLESS, "--backend", backend)
    theirs = samples("in.mkv", "yuv420p", "zscale,format=gbrp16le,lut3d=a.cube,zscale=m=709:r=tv,format=yuv420p")
    assert psnr(samples("out.mkv", "yuv420p"), theirs) > 46


@pytest.mark.parametrize("text, expected", [
    ('\ufeff# Größe\r\nTITLE "LUT_3D_SIZE #9"\r\n\r\n\tLUT_3D_SIZE\t2 \r\nLUT_IN_VIDEO_RANGE\r\n'
     + " # note\r\n".join(SWAP).replace("1 ", "+10.0E-01\t"), lambda rgb: rgb),
    ("\r".join(["LUT_3D_SIZE 2", *SWAP]).replace("1", "0,5"), lambda rgb: rgb / 2),
    (cube("DOMAIN_MIN -1 -1 -1", "DOMAIN_MAX 1.0 3 1", "LUT_3D_SIZE 2", *SWAP), lambda rgb: (rgb + 255) / [2, 2, 4]),
    (cube("LUT_1D_SIZE 2", "LUT_1D_INPUT_RANGE 0 2", "LUT_3D_SIZE 2", "LUT_3D_INPUT_RANGE 0 4", "4 4 4", "0 0 0",
          *SWAP), lambda rgb: 255 - rgb / 2),
], ids=["windows", "decimal commas", "domain", "resolve"])
def test_cubes_are_read_as_programs_write_them(text, expected):
    swapped = np.roll(noise(), 1, axis=2)
    assert np.abs(graded(text) - expected(swapped)).max() <= 0.501


@pytest.mark.parametrize("text, says", [
    ("", "a.cube:1: the file ends without a LUT_3D_SIZE"),
    (cube(*SWAP), "a.cube:1: numbers come before any size"),
    (cube("LUT_3D_SIZE 2", *SWAP[:7]), "a.cube:8: the file ends after 7 of the 8 rows"),
    (cube("LUT_3D_SIZE 2", *SWAP, "1 1 1"), "a.cube:10: there are more than the 8 rows"),
    (cube("#", "LUT_3D_SIZE 130"), "a.cube:2: LUT_3D_SIZE is 130; export the table with a size from 2 to 129"),
    (cube("LUT_3D_SIZE 2", "LUT_3D_SIZE 3"), "a.cube:2: LUT_3D_SIZE comes twice"),
    ("LUT_3D_SIZE 2\r\n\r\n0 0\r\n", "a.cube:3: the row has 2 numbers; give it 3"),
    (cube("LUT_3D_SIZE 2", "0, 0, 0"), "a.cube:2: '0,' is not a number"),
    (cube("LUT_3D_SIZE 2", "nan 0 0"), "a.cube:2: 'nan' is out of range"),
    (cube("LUT3D_SIZE 2"), "did you mean 'LUT_3D_SIZE'"),
    (cube("LUT_3D_SIZE 2", "DOMAIN_MAX 1 0 1", *SWAP), "a.cube:3: the DOMAIN above this table runs from 0 to 0"),
    (cube("LUT_3D_SIZE 2", *SWAP, "DOMAIN_MAX 2 2 2"), "a.cube:10: DOMAIN_MAX comes after the first row"),
    ("L\0U\0T\0", "'a.cube' is not plain text"),
], ids=range(13))
def test_a_bad_cube_is_named_with_its_line(text, says):
    Path("a.cube").write_bytes(text.encode())
    refused("convert", "demo:frames=1", "out.png", "-f", "lut3d=a.cube", status=2, says=says)


def test_lut3d_needs_its_file():
    refused("convert", "demo:frames=1", "out.png", "-f", "lut3d", status=2, says="lut3d needs a file")
    refused("convert", "demo:frames=1", "out.png", "-f", "lut3d=no.cube", status=2, says="cannot read 'no.cube'")


@pytest.mark.parametrize("transfer, primaries", [("smpte2084", "smpte432"), ("arib-std-b67", "bt2020")])
def test_tonemap_gives_back_what_zimg_made_hdr_from(transfer, primaries):
    """With white at the peak nothing is rolled off, and at 334 nits the system gamma of HLG is 1."""
    colours = np.random.default_rng(2).integers(40, 250, (16, 64, 3))
    write_picture("in.png", np.round(65535 * (colours / 255) ** 2.4), "rgb48le")
    if transfer == "smpte2084":
        curve = "smpte2084:npl=334"
    else:
        curve = "linear,format=gbrp16le,lutrgb=" + ":".join(
            f"{c}='65535*if(lt(val,65535/12),sqrt(3*val/65535),0.17883277*log(12*val/65535-0.28466892)+0.55991073)'"
            for c in "rgb")
    ffmpeg(f"-i in.png -vf format=gbrp16le,zscale=tin=linear:pin=709:p={primaries}:t={curve},format=gbrp16le "
           f"-color_primaries {primaries} -color_trc {transfer} -c:v ffv1 in.mkv")
    convert("in.mkv", "out.png", "-f", "tonemap=334:white=334", "--backend", "cpu")
    assert np.abs(samples("out.png", "rgb48le") / 257 - colours.ravel()).max() < 1


def test_tonemap_rolls_highlights_off(backend):
    """PQ's 10-bit codes for 0, 10, 203, 1000 and 10000 nits are among these."""
    codes = np.arange(64, 942)
    planes = np.concatenate([codes, codes, np.full(len(codes), 512)])
    Path("in.raw").write_bytes(planes.astype("<u2").tobytes())
    ffmpeg(f"-f rawvideo -pix_fmt yuv420p10le -s {len(codes)}x2 -i in.raw {HDR} smpte2084 -c:v ffv1 in.mkv")
    convert("in.mkv", "out.mkv", "-f", "tonemap", *LOSSLESS, "--backend", backend)
    luma, _, chroma = samples("out.mkv", "yuv420p10le").reshape(3, -1)
    nits = dict(zip(codes, 203 * ((luma - 64) / 876) ** 2.4))
    assert (chroma == 512).all() and (np.diff(luma) >= 0).all()
    assert [nits[code] for code in (64, 327, 573, 723, 940)] == pytest.approx([0, 10, 159, 203, 203], rel=0.015)


def test_a_tonemapped_file_is_ordinary_video():
    mastered = "master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50):max-cll=900,300"
    ffmpeg(f"{pattern(2, '128x96')} -pix_fmt yuv420p10le -c:v libx265 -preset ultrafast "
           f"-x265-params log-level=none:{mastered} {HDR} smpte2084 hdr.mp4")
    assert "Mastering display" in str(probe("hdr.mp4", "-show_frames"))
    for name, options in ("out.mp4", ()), ("out.mkv", ("--codec", "hevc", "--preset", "ultrafast")):
        convert("hdr.mp4", name, "-f", "tonemap", *options, "--backend", "cpu")
        found = probe(name, "-show_frames", "-show_streams")
        assert "Mastering display" not in str(found) and "Content light" not in str(found)
        assert [found["streams"][0][f"color_{tag}"] for tag in ("space", "primaries", "transfer")] == ["bt709"] * 3
    assert video("out.mp4").items() >= {"codec_name": "h264", "pix_fmt": "yuv420p"}.items()


def test_tonemap_refuses_a_matrix_that_it_would_misread():
    ffmpeg(f"{pattern(1, '16x16')} -pix_fmt yuv420p10le -colorspace ictcp -color_trc smpte2084 -c:v ffv1 in.mkv")
    refused("convert", "in.mkv", "out.mp4", "-f", "tonemap", "--backend", "cpu", status=2, says="ICtCp")
