"""A folder of pictures or videos as the input."""
import json
import os
import signal
from pathlib import Path

import pytest
from harness import (convert, frame_count, framelathe, make_clip, make_picture, refused, start, video, wait_until)

PICTURES = [("large.png", "1280x720", "rgb24"), ("deep.png", "300x200", "rgb48be"), ("dot.png", "1x1", "gray"),
            ("Photo 12:30 %04d.JPG", "640x480", "yuvj420p"), ("odd.bmp", "157x119", "bgr24"),
            ("clear.tif", "90x400", "rgba")]


@pytest.fixture(autouse=True)
def input_folder(in_scratch_folder):
    Path("in/sub/deeper").mkdir(parents=True)


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in Path(folder).rglob("*") if path.is_file())


@pytest.mark.threaded
def test_each_result_is_that_of_converting_the_file_alone(backend):
    for name, size, pixels in PICTURES:
        make_picture(f"in/{name}", size, pixels)
    make_clip("in/a.mp4", 6), make_clip("in/b.mkv", 9, "160x120"), make_picture("in/sub/nested.png")
    Path("in/notes.txt").write_text("not media")
    chain = "gaussian=3,wave=excite=drop"  # The waves would show it if one file's state reached the next.
    stats = convert("in/", "out/", "-f", chain, "--backend", backend)
    names = [name for name, _, _ in PICTURES]
    assert files_in("out") == sorted(names + ["a.mp4", "b.mkv"])
    assert (stats["files"]["converted"], stats["files"]["not_media"], stats["frames_out"]) == (8, 1, 21)
    assert stats["files"]["lanes"] >= 1 and stats["backend"] == backend
    for index, name in enumerate(names):
        alone = Path(f"{index}{Path(name).suffix}")
        convert(f"in/{name}", alone, "-f", chain, "--backend", "cpu")
        assert Path("out", name).read_bytes() == alone.read_bytes()
    assert (frame_count("out/a.mp4"), frame_count("out/b.mkv")) == (6, 9)


@pytest.mark.parametrize("options", ["-f gaussian=3", "-f box=4,scale=150% --extension bmp"])
def test_pictures_of_any_type_reserve_nothing_once_their_lane_has_started(backend, options):
    """The largest is the type that needs the least memory for its size."""
    kinds = [("jpg", "yuvj420p"), ("png", "rgba"), ("bmp", "bgr24"), ("png", "pal8"), ("tif", "rgb48le"),
             ("pgm", "gray")]
    for step, (extension, pixels) in enumerate(kinds):
        made = make_picture(f"in/{step}.{extension}", f"{901 - 70 * step}x{603 - 50 * step}", pixels)
        for copy in range(5):
            os.link(made, f"in/{step}-{copy}.{extension}")
    cores = sorted(os.sched_getaffinity(0))[:2]
    stats = convert("in", "out", *options.split(), "--backend", backend,
                    preexec_fn=lambda: os.sched_setaffinity(0, cores))
    assert (stats["files"]["converted"], stats["files"]["lanes"]) == (36, len(cores))
    assert stats["frame_allocations_after_start"] == 0


def test_recursive_with_another_extension():
    for name in ("a.b.png", "sub/b.bmp", "sub/deeper/c.png", ".hidden.png"):
        make_picture(f"in/{name}")
    os.symlink("..", "in/sub/loop")
    for _ in range(2):  # The second time, the results are inside the input.
        convert("in", "in/small", "-f", "scale=50%", "--recursive", "--extension", ".jpg", "--overwrite")
        assert files_in("in/small") == ["a.b.jpg", "sub/b.jpg", "sub/deeper/c.jpg"]
    assert (video("in/small/sub/b.jpg")["codec_name"], video("in/small/sub/b.jpg")["width"]) == ("mjpeg", 80)


def test_existing_results_are_refused_skipped_or_replaced():
    make_picture("in/a.png"), make_picture("in/b.png")
    Path("out").mkdir()
    Path("out/b.png").write_text("mine")
    refused("convert", "in", "out", status=2, says="'out/b.png' exists; add --skip-existing or --overwrite")
    for converted in (1, 0):
        files = convert("in", "out", "--skip-existing")["files"]
        assert (files["converted"], files["skipped"]) == (converted, 2 - converted)
        assert Path("out/b.png").read_text() == "mine"
    convert("in", "out", "--overwrite")
    assert video("out/b.png")["width"] == 160


@pytest.mark.threaded
def test_bad_files_are_named_and_passed_over(backend):
    whole = Path(make_picture("in/good.png")).read_bytes()
    bad = {"empty.jpg": b"", "text.mp4": b"no video", "cut.png": whole[:60]}
    for name, contents in bad.items():
        Path("in", name).write_bytes(contents)
    os.symlink("nowhere", "in/broken.png")
    done = framelathe("convert", "in", "out", "--stats", "-", "--backend", backend, status=3)
    assert files_in("out") == ["good.png"] and json.loads(done.stdout)["files"]["failed"] == 4
    assert all(f"in/{name}" in done.stderr for name in [*bad, "broken.png"]) and "4 files failed" in done.stderr
    os.remove("in/good.png")
    assert "no file in 'in' could be converted" in framelathe("convert", "in", "none", status=1).stderr


@pytest.mark.parametrize("words, status, says", [
    (["in", "in", "--overwrite"], 2, "is an input"),
    (["in", "out.mp4"], 2, "name a folder"),
    (["in", "out", "--extension", "jpg"], 2, "would both become 'out/a.jpg'"),
    (["in", "out", "--skip-existing", "--overwrite"], 2, "contradict"),
    (["in", "out", "--codec", "nonsense"], 2, "nonsense"),
    (["in", "out", "--stats", "in/a.png"], 2, "is an input"),
    (["in/a.png", "out.png", "--recursive"], 2, "not a folder"),
    (["in/sub", "out"], 1, "no picture or video"),
    (["missing/", "out/"], 1, "No such file"),
])
def test_jobs_that_are_refused_whole(words, status, says):
    make_picture("in/a.png"), make_picture("in/a.bmp")
    refused("convert", *words, status=status, says=says)
    assert not Path("out").exists()


@pytest.mark.long
def test_an_interrupted_folder_keeps_no_short_video():
    make_clip("in/a.mp4", 400, "640x480")
    job = start("convert", "in", "out", "-f", "tv=0.1:100", "--backend", "cpu")
    wait_until(lambda: Path("out").exists() and os.listdir("out"))
    job.send_signal(signal.SIGINT)
    assert job.wait(120) == 130 and os.listdir("out") == []
