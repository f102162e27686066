"""`run` and `check`, on the example configs and on configs as people write them."""
import json
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from harness import (ROOT, folder_contents, frame_count, framelathe, gaussian, luma, make_clip, psnr, refused, samples,
                     start, video, wait_until)

pytestmark = pytest.mark.sanitized
SIMPLE = """# A comment.
pipelines = (
  { name = "clip"; input = "demo:size=64x48:frames=2";
    filters = ( { type = "gaussian"; sigma = 2; } );
    outputs = ( "out.y4m" ); }
);
"""


def write(text, name="a.conf"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text.encode())
    return name


def run_example(name):
    shutil.copy(ROOT / "config" / name, name)
    framelathe("check", name)
    framelathe("run", name)


def test_every_example_has_a_test():
    for example in (ROOT / "config").glob("*.conf"):
        assert (f'run_example("{example.name}")' in Path(__file__).read_text() or
                f'("{example.stem}", [' in Path(__file__).with_name("test_service.py").read_text())


def test_example_one_file():
    make_clip()
    run_example("one-file.conf")
    assert psnr(luma("out.mp4"), gaussian(luma("in.mp4"), 2)) > 40


@pytest.mark.long
def test_example_several_outputs():
    run_example("several-outputs.conf")
    stats = json.loads(Path("out/street.json").read_text())
    assert (stats["branches"], stats["frames_in"], stats["frame_allocations_after_start"]) == (3, 90, 0)
    assert [frame_count(output["url"]) for output in stats["outputs"]] == [90] * 4
    assert video("out/street-lossless.mkv")["codec_name"] == "ffv1"
    first = {name: samples(f"out/street{name}", "yuv420p", "trim=end_frame=1")
             for name in (".mp4", ".mkv", "-gray.mp4")}
    assert np.array_equal(first[".mp4"], first[".mkv"])
    assert np.all(first["-gray.mp4"][1280 * 720:] == 128) and first[".mp4"][1280 * 720:].std() > 5


@pytest.mark.threaded
def test_example_batch():
    make_clip("front.mp4")
    make_clip("back.mp4", 10)
    run_example("batch.conf")
    assert psnr(luma("out/front.mp4"), gaussian(luma("front.mp4"), 8)) > 38
    assert psnr(luma("out/back.mp4"), gaussian(luma("back.mp4"), 3)) > 38
    assert not Path("out/side.mp4").exists()


def test_branches_follow_the_trunk(backend):
    make_clip()
    framelathe("run", write(f"""pipelines = ( {{ name = "a"; input = "in.mp4"; backend = "{backend}";
        filters = "gaussian=1"; ring = {{ slots = 2; }};
        outputs = ( "plain.y4m", {{ url = "more.y4m"; filters = "gaussian=3"; }}, "again.y4m", "null:" ); }} );"""))
    assert np.abs(luma("plain.y4m") - gaussian(luma("in.mp4"), 1)).max() < 0.6
    assert np.abs(luma("more.y4m") - gaussian(luma("plain.y4m"), 3)).max() < 0.6
    assert Path("again.y4m").read_bytes() == Path("plain.y4m").read_bytes()


@pytest.mark.parametrize("text", [
    "\ufeff" + SIMPLE.replace("\n", "\r\n"),
    SIMPLE.rstrip() + " # no newline after this",
    SIMPLE.replace('"out.y4m" ); }', '"out.y4m", ); }, // trailing commas'),
    SIMPLE.replace("sigma = 2", "sigma = 2.0"),
    SIMPLE.replace('( { type = "gaussian"; sigma = 2; } )', '[ "gaussian=2" ]'),
    SIMPLE.replace('( "out.y4m" )', '{ url = "out.y4m" }'),
    SIMPLE.replace("# A comment.", '/* It\'s "quoted, and ünusual */'),
])
def test_spellings_give_the_same_result(text):
    framelathe("convert", "demo:size=64x48:frames=2", "expected.y4m", "-f", "gaussian=2")
    framelathe("run", write(text))
    assert Path("out.y4m").read_bytes() == Path("expected.y4m").read_bytes()


def test_paths_and_includes_start_at_the_config():
    write('\ufeffpipelines = ( { name = "x"; input = "in.mp4"; outputs = "{name}/{name}.mp4"; } );', "etc/more.conf")
    make_clip("etc/in.mp4")
    framelathe("run", write('@include "more.conf"', "etc/main.conf"))
    assert frame_count("etc/x/x.mp4") == 25


def test_check_reports_every_mistake_with_its_line():
    write('# shared\ndefaults = { ring = { slots = 99; }; };', "defaults.conf")
    write("""@include "defaults.conf"
    pipelines = (
      { name = "a"; input = "in.mp4"; outputs = ( "a.mp4" );
        filter = "gray"; },
      { name = "b"; input = { url = 5; }; outputs = ( { url = "b.mp4"; quality = "high"; } );
        filters = ( { type = "gaussian"; sigma = 90; }, "grey" ); },
      { name = "a"; input = "in.mp4"; }
    );""")
    lines = framelathe("check", "a.conf", status=2).stderr.splitlines()
    expected = [("defaults.conf:2:", "from 1 to 64"), ("a.conf:4:", "did you mean 'filters'?"),
                ("a.conf:5:", "not text"), ("a.conf:5:", "use a number"), ("a.conf:6:", "use 0.3 to 64"),
                ("a.conf:6:", "did you mean 'gray'?"), ("a.conf:7:", "no outputs"), ("a.conf:7:", "named 'a'")]
    assert len(lines) == len(expected), lines
    for line, (place, words) in zip(lines, expected):
        assert line.startswith(place) and words in line


@pytest.mark.parametrize("command", ["check", "run"])
@pytest.mark.parametrize("old, new, says", [
    ("# A comment.", "/* never closed", "a.conf:1: a comment is never closed"),
    ('"clip";', '"clip;', "a.conf:3:"),
    ('"clip"', "“clip”", "a.conf:3: a curly or single quote"),
    ('"out.y4m"', '"out.y4m" "b.y4m"', "a.conf:5: two strings"),
    ("sigma = 2", "sigma = 4294967298", "too large"),
    ("sigma = 2", "sigma = 4M", 'write it as "4M"'),
    ("sigma = 2;", "sigma = = 2;", "a.conf:4: error: syntax error"),
    ("sigma = 2", "sigma = " + "(" * 100, "nest"),
    ("# A comment.", '@include "."', "a.conf:1: cannot read"),
    ("# A comment.", '@include "a.conf"', "include itself"),
    ('"clip"', '"../clip"', "part of a path"),
    ('"out.y4m"', '"out.y4m", "./out.y4m"', "two things would be written"),
    ('"out.y4m"', '{ url = "out.mp4"; codec = "h265x"; }', "a.conf:3: error: this FFmpeg has no video encoder"),
    (SIMPLE, "", "0 pipelines"),
])
def test_a_broken_config_touches_nothing(command, old, new, says):
    refused(command, write(SIMPLE.replace(old, new)), status=2, says=says)


def test_configs_that_cannot_be_read():
    Path("wide.conf").write_text(SIMPLE, "utf-16")
    refused("check", "wide.conf", status=2, says="save it as UTF-8")
    refused("check", "missing.conf", status=2, says="No such file")
    refused("check", "/dev/zero", status=2, says="larger than")


def test_an_existing_output_stops_run_but_not_check():
    Path("out.y4m").write_text("precious")
    before = {**folder_contents(), Path(write(SIMPLE)): SIMPLE.encode()}
    assert "exists" in framelathe("check", "a.conf").stderr
    refused("run", "a.conf", status=2, says="overwrite = true")
    assert folder_contents() == before


@pytest.mark.threaded
def test_a_failure_leaves_the_other_pipelines_and_outputs_alone():
    done = framelathe("run", write("""pipelines = (
        { name = "lost"; input = "missing.mp4"; outputs = "lost.mp4"; },
        { name = "half"; input = "demo:size=320x240:frames=30";
          outputs = ( { url = "/dev/full"; format = "y4m"; }, "half.y4m" ); } );"""), status=1)
    assert "lost: error: cannot open" in done.stderr and "half: error: cannot write '/dev/full'" in done.stderr
    assert frame_count("half.y4m") == 30 and not Path("lost.mp4").exists()


@pytest.mark.threaded
def test_sigterm_finishes_every_file():
    job = start("run", write("""defaults = { input = "demo:size=320x240"; outputs = "{name}.mp4"; };
                                pipelines = ( { name = "a"; },
                                  { name = "b"; input = { url = "demo:size=64x64"; live = false; }; } );"""))
    wait_until(lambda: Path("a.mp4").exists() and any(Path().glob(".framelathe-*")))
    job.send_signal(signal.SIGTERM)
    assert job.wait(60) == 0
    assert frame_count("a.mp4") > 0 and frame_count("b.mp4") > 0
