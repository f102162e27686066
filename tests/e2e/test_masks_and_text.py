"""crop, pad, mask and text through the real program, judged by FFmpeg and NumPy."""
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from harness import (LOSSLESS, convert, ffmpeg, framelathe, luma, make_clip, make_picture, pattern, psnr, refused,
                     samples, video, write_picture)

SQUARE = "0.25,0.25,0.75,0.25,0.75,0.75,0.25,0.75"


def filtered(chain, backend, pixels="gray", source="in.png"):
    convert(source, "out.png", "-f", chain, "--backend", backend, "--overwrite")
    made = video("out.png")
    return samples("out.png", pixels).reshape(made["height"], made["width"], -1).squeeze()


@pytest.mark.parametrize("pixels, ours, theirs", [
    ("yuv420p10le", "crop=102x54", "crop=102:54"),
    ("yuv420p", "crop=w=100:h=50:x=33:y=7", "crop=100:50:33:7:exact=1"),
    ("yuv422p", "crop=50%:25%:0%:bottom", "crop=160:60:0:180"),
    ("yuv420p", "pad=402:302", "pad=402:302:-1:-1"),
    ("yuv444p", "pad=h=300:y=11:color=navy", "pad=iw:300:0:11:navy"),
])
def test_crop_and_pad_equal_ffmpegs(backend, pixels, ours, theirs):
    make_clip("in.mkv", 2, encoding=f"-c:v ffv1 -pix_fmt {pixels}")
    convert("in.mkv", "out.mkv", "-f", ours, *LOSSLESS, "--backend", backend)
    assert np.array_equal(samples("out.mkv", pixels), samples("in.mkv", pixels, theirs))


def test_a_stream_that_changes_shape_gets_black_bars(backend):
    parts = [ffmpeg(f"{pattern(2, size)} -c:v libx264 -qp 10 -bf 0 -f h264 -") for size in ("320x180", "320x240")]
    Path("in.h264").write_bytes(b"".join(parts))
    Path("second.h264").write_bytes(parts[1])
    convert("in.h264", "out.y4m", "--backend", backend)
    expected = samples("second.h264", "yuv420p", "scale=240:180,pad=320:180:40:0")
    assert psnr(samples("out.y4m", "yuv420p")[-expected.size:], expected) > 38


def test_a_polygon_covers_its_samples_in_every_frame(backend):
    make_clip("in.y4m", 3, encoding="-pix_fmt yuv420p")
    convert("in.y4m", "out.y4m", "-f", f"mask={SQUARE},crop=300", "--backend", backend)
    assert np.array_equal(samples("out.y4m", "yuv420p"),
                          samples("in.y4m", "yuv420p", "drawbox=80:60:160:120:black:fill,crop=300"))


@pytest.mark.parametrize("style", ["pixelate", "blur"])
def test_default_styles_leave_no_detail_in_colour_or_alpha(backend, style):
    for width, height in (33, 17), (641, 361):
        write_picture("in.png", np.random.default_rng(1).integers(0, 2, (height, width, 4)) * 255, "rgba")
        hidden = filtered(f"mask=0,0,1,0,1,1,0,1:style={style}", backend, "rgba")
        assert np.abs(hidden - 127.5).max() < 30


@pytest.mark.parametrize("pixels, marked, unmarked, invert", [
    ("gray", [255], [0], False),
    ("gray16le", [65535], [0], True),
    ("rgb24", [0, 0, 128], [9, 9, 9], False),
    ("rgba", [0, 0, 0, 1], [255, 255, 255, 0], False),
    ("ya8", [0, 255], [255, 0], True),
])
def test_a_mask_picture_of_any_size_covers_all_that_it_overlaps(backend, pixels, marked, unmarked, invert):
    marks = np.zeros((30, 150), bool)
    marks[4:17, 31:77] = marks[25, 140] = True
    write_picture("area%d.png", np.where(marks[..., None], marked, unmarked), pixels)
    write_picture("in.png", np.full((70, 40), 200), "gray")
    common_grid = (marks != invert).repeat(70, 0).repeat(40, 1)
    covered = common_grid.reshape(70, 30, 40, 150).any((1, 3))
    assert np.array_equal(filtered(f"mask=file=area%d.png:invert={invert}", backend), np.where(covered, 0, 200))


def test_a_jpeg_or_palette_mask_has_the_stated_threshold():
    write_picture("in.png", np.full((16, 32), 200), "gray")
    write_picture("area.png", np.tile(np.repeat([28, 36], 16)[:, None], (16, 1, 3)), "rgb24")
    ffmpeg("-i area.png -q:v 1 -pix_fmt yuvj444p area.jpg")
    ffmpeg("-i area.png -vf split[a][b];[a]palettegen[p];[b][p]paletteuse area.gif")
    for name in "area.jpg", "area.gif":
        assert np.array_equal(filtered(f"mask=file={name}", "cpu"), np.tile(np.repeat([200, 0], 16), (16, 1)))


def trimmed(picture):
    rows, columns = np.nonzero(picture > 100)
    return picture[rows.min():rows.max() + 1, columns.min():columns.max() + 1]


def test_letters_look_like_drawtexts(backend):
    write_picture("in.png", np.zeros((200, 600)), "gray")
    ours = trimmed(filtered("text=Größe 42:size=100:font=DejaVu Sans", backend))
    drawn = samples("in.png", "rgb24",
                    "format=rgb24,drawtext=font=DejaVu Sans:text=Größe 42:fontsize=100:fontcolor=white")
    theirs = trimmed(drawn.reshape(200, 600, 3)[..., 0])
    assert np.abs(np.subtract(ours.shape, theirs.shape)).max() <= 4  # drawtext rounds each letter's width.
    height, width = np.minimum(ours.shape, theirs.shape)
    assert np.corrcoef(ours[:height, :width].ravel(), theirs[:height, :width].ravel())[0, 1] > 0.85


def test_a_font_is_a_file_or_a_family_with_a_style():
    write_picture("in.png", np.zeros((40, 80)), "gray")
    shutil.copy(next(Path("/usr/share/fonts").rglob("DejaVuSans-Bold.ttf")), "own.ttf")
    own, bold, plain = (filtered(f"text=Abc:font='{font}'", "cpu")
                        for font in ("own.ttf", "DejaVu Sans:bold", "DejaVu Sans"))
    assert np.array_equal(own, bold) and not np.array_equal(own, plain)


def test_the_box_is_where_it_is_asked_for(backend):
    write_picture("in.png", np.full((200, 400), 255), "gray")

    def box(place):
        picture = filtered(f"text=two%nlines:size=10%:{place}", backend)
        assert 80 < picture.min() < 100
        rows, columns = np.nonzero(picture < 255)
        return np.array([columns.min(), rows.min(), 399 - columns.max(), 199 - rows.max()])

    at_point, centred = box("x=25%:y=31"), box("x=center:y=center")
    assert list(at_point[:2]) == [100, 31] and 50 <= 200 - at_point[1] - at_point[3] <= 60
    assert list(centred[:2]) == list(centred[2:])
    assert list(box("x=right:y=bottom")[2:]) == [10, 10]
    assert list(box("x=-10:y=190")[[0, 1, 3]]) == [0, 190, 0]


def test_each_frame_shows_its_own_number_and_position(backend):
    make_clip("in.y4m", 12, encoding="-pix_fmt yuv420p")
    stats = convert("in.y4m", "out.y4m", "-f", "text={frame} {time}", "--backend", backend)
    assert stats["frame_allocations_after_start"] == 0
    convert("in.y4m", "fixed.y4m", "-f", "text='9 00:00:00.360'", "--backend", "cpu")
    assert list(np.nonzero((luma("out.y4m") == luma("fixed.y4m")).all((1, 2)))[0]) == [9]


def test_pipelines_have_their_own_names_zones_and_files(backend):
    Path("site").mkdir()
    make_picture("site/in.png")
    write_picture("site/tokyo.png", np.array([[0, 0], [0, 255]]), "gray")
    Path("site/my.conf").write_text(f"""
        defaults = {{ backend = "{backend}"; input = "in.png"; outputs = "{{name}}-out.png"; }};
        pipelines = (
          {{ name = "tokyo"; filters = ( {{ type = "mask"; file = "{{name}}.png"; }},
                                         {{ type = "text"; text = "{{name}} %z"; timezone = "Asia/Tokyo"; }} ); }},
          {{ name = "local"; filters = ( "text={{name}} %z", {{ type = "crop"; w = 120; x = 0; }} ); }}
        );""")
    framelathe("run", "site/my.conf", env={"TZ": "Asia/Kolkata"})
    expected = {"tokyo": "mask=.5,.5,1,.5,1,1,.5,1,text=tokyo +0900", "local": "text=local +0530,crop=120:x=0"}
    for name, chain in expected.items():
        assert np.array_equal(samples(f"site/{name}-out.png", "rgb24"),
                              filtered(chain, "cpu", "rgb24", "site/in.png").ravel())


def test_missing_characters_are_named_once():
    done = framelathe("convert", "demo:size=160x90:frames=3", "null:", "-f", "text=\U0010fffd{frame}")
    assert done.stderr.count("the font lacks") == 1


@pytest.mark.sanitized
def test_mistakes_are_refused_before_anything_is_written():
    make_picture("in.png")
    write_picture("black.png", np.zeros((8, 8)), "gray")
    write_picture("white.png", np.full((8, 8), 255), "gray")
    for name in "cut.png", "cut.jpg":
        whole = Path(make_picture(name, pixels="rgb24" if "png" in name else "yuvj420p")).read_bytes()
        Path(name).write_bytes(whole[:len(whole) * 2 // 3])
    Path("notes.txt").write_text("not a picture\n" * 100)
    Path("wide.txt").write_text("text", "utf-16")
    os.mkfifo("pipe")
    for chain, says in {
        "crop": "needs a width or a height",
        "crop=161": "161x120 does not fit into a picture of 160x120",
        "crop=100:100:61": "keep x to 60",
        "crop=10:10:middle": "left, center or right",
        "pad=100:200": "does not fit into pad's frame",
        "pad=200:200:color=#12345": "#rrggbb",
        "mask": "needs points or a file",
        "mask=0,0,640,0,640,480": "divide each x by the width",
        "mask=0,0,1,0,1": "no y for corner 3",
        "mask=0,0,1,1": "too few corners",
        "mask=0,0,.5,.5,1,1": "in one line",
        "mask=0,0,1,0,1,1x": "'1x', which is no number",
        f"mask={SQUARE}:color=#000000fe": "not opaque",
        "mask=file=absent.png": "cannot read 'absent.png'",
        "mask=file=black.png": "would cover nothing",
        "mask=file=white.png:invert=1": "would cover nothing",
        "mask=file=cut.png": "'cut.png' is damaged",
        "mask=file=cut.jpg": "'cut.jpg' is damaged",
        "mask=file=notes.txt": "or no picture",
        "mask=file=pipe": "not a plain file",
        "text=file=pipe": "not a plain file",
        "text=file=absent.txt": "cannot read 'absent.txt'",
        "text=file=wide.txt": "save it as UTF-8",
        "text=a:file=notes.txt": "keep one",
        "text=font=No Such Family": "no font 'No Such Family' is installed",
        "text=font=./notes.txt": "the font is damaged",
        "text=timezone=Europe/Berln": "no time zone 'Europe/Berln'",
    }.items():
        refused("convert", "in.png", "out.png", "-f", chain, status=2, says=says)


@pytest.mark.parametrize("command", ["check", "run"])
@pytest.mark.parametrize("filters, says", [
    ('{ type = "crop"; w = 10; width = 20; }', "crop.width is set twice"),
    ('"mask=file=absent.png"', "my.conf:1: error: mask.file: cannot read"),
])
def test_a_config_is_refused_too(command, filters, says):
    Path("my.conf").write_text(f'pipelines = {{ name = "a"; input = "demo:frames=1"; '
                               f'outputs = "out.mp4"; filters = {filters}; }};')
    refused(command, "my.conf", status=2, says=says)
