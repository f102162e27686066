"""What detectors find, as lines of JSON."""
import json
from datetime import datetime, timezone
from pathlib import Path

import numpy as np
import pytest
from harness import convert, ffmpeg, framelathe, refused, samples

SKIN = "skin=window=1"


def make_visit(name="in.y4m"):
    """A patch of skin is there from frame 3 to 5."""
    ffmpeg("-f lavfi -i color=blue:size=320x240:rate=10,"
           "drawbox=80:60:64:48:0xe0ac8c:fill:enable='between(n,3,5)' -frames:v 8", name)
    return name


def events_in(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.mark.threaded
def test_regions_become_events(backend):
    started = datetime.now(timezone.utc).replace(microsecond=0)
    convert(make_visit(), "out.y4m", "-f", f"{SKIN}:show=none", "--events", "events.jsonl", "--backend", backend)
    events = events_in(Path("events.jsonl").read_text())
    assert [(event["frame"], event["pts"]) for event in events] == [(3, 0.3), (4, 0.4), (5, 0.5)]
    for event in events:
        assert (event["type"], event["pipeline"], event["boxes"]) == ("skin", "convert", [[0.25, 0.25, 0.2, 0.2]])
        assert started <= datetime.strptime(event["time"], "%Y-%m-%dT%H:%M:%S.%f%z") <= datetime.now(timezone.utc)
    assert np.array_equal(samples("out.y4m", "yuv420p"), samples("in.y4m", "yuv420p"))


def test_boxes_are_green_outlines(backend):
    convert(make_visit(), "out.y4m", "-f", SKIN, "--backend", backend)
    before, after = (samples(name, "rgb24").reshape(8, 240, 320, 3) for name in ("in.y4m", "out.y4m"))
    assert np.array_equal(after[2], before[2]) and np.array_equal(after[3, 70:100, 90:130], before[3, 70:100, 90:130])
    red, green, blue = after[3, 60:62, 90:130].mean((0, 1))
    assert green > 200 and max(red, blue) < 60


def test_a_detector_on_a_mask_or_before_a_resize_still_reports(backend):
    done = framelathe("convert", make_visit(), "null:", "-f", f"{SKIN}:show=mask,scale=25%,gray", "--events", "-",
                      "--backend", backend)
    assert [event["boxes"] for event in events_in(done.stdout)] == [[[0.25, 0.25, 0.2, 0.2]]] * 3


@pytest.mark.threaded
def test_a_folders_events_name_their_files():
    Path("in").mkdir()
    names = [make_visit(f'in/{name}.y4m') for name in ("a", 'b "é"')]
    done = framelathe("convert", "in", "null:", "-f", SKIN, "--events", "-")
    assert sorted(event["input"] for event in events_in(done.stdout)) == sorted(names * 3)


def test_a_config_appends_and_convert_starts_anew():
    Path("a.conf").write_text(f'''pipelines = ({{ name = "door"; input = "{make_visit()}"; filters = "{SKIN}";
                                                 outputs = ("null:"); events = "events.jsonl"; }});''')
    for count in (3, 6):
        framelathe("run", "a.conf")
        assert [event["pipeline"] for event in events_in(Path("events.jsonl").read_text())] == ["door"] * count
    convert("in.y4m", "null:", "--events", "events.jsonl")
    assert Path("events.jsonl").read_text() == ""


@pytest.mark.parametrize("output, events, status, says", [
    ("null:", "in.y4m", 2, "input"),
    ("out.y4m", "out.y4m", 2, "out.y4m"),
    ("-", "-", 2, "give each its own name"),
    ("out.y4m", "/dev/full", 1, "No space left"),
])
def test_events_that_cannot_be_written(output, events, status, says):
    refused("convert", make_visit(), output, "-f", SKIN, "--events", events, status=status, says=says)
