"""Outputs with when = "motion"."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import beep_times, ffmpeg, frame_times, framelathe, refused
from live import (FPS, Daemon, fill_disk, make_numbered_clip, numbers_in, paced, segments, small_disk, wait_for,
                  write_config)

# The bars below the zone change with every frame.
MOTION = {"type": "motion", "hold": 1, "zone": "0,0 1,0 1,0.4 0,0.4"}
WALKS = (7, 9), (16, 17), (20.5, 21), (28, 30)


def film(path, seconds, walks):
    """A numbered clip, with a box that crosses its gray top during each walk."""
    make_numbered_clip("bars.mp4", "160x90", "aac", seconds, FPS)
    walking = "+".join(f"between(t,{start},{end})" for start, end in walks)
    ffmpeg("-i bars.mp4 -f lavfi -i color=white:16x16 -c:a copy -preset ultrafast -filter_complex",
           f"drawbox=h=48:c=gray:t=fill[top];[top][1]overlay=mod(t*60\\,140):8:shortest=1:enable='{walking}'", path)
    return path


@pytest.fixture(scope="module")
def walks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("walks")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        return film(folder / "walks.mp4", 30, WALKS)


def door(source, **clip):
    return {"name": "door", "input": source, "filters": [MOTION], "events": "events.jsonl",
            "outputs": [{"url": "clips/%Y%m%d-%H%M%S.mp4", "when": "motion"} | clip]}


def events(*types):
    lines = Path("events.jsonl").read_text().splitlines() if Path("events.jsonl").exists() else []
    return [event for event in map(json.loads, lines) if event["type"] in types]


@pytest.mark.parametrize("pre_roll, post_roll, extension, groups", [
    (3, 1, "mp4", [[0], [1], [2], [3]]), (0, 0, "ts", [[0], [1], [2], [3]]), (10, 4, "mkv", [[0], [1, 2], [3]])])
def test_each_movement_gives_a_whole_clip(walks, backend, pre_roll, post_roll, extension, groups):
    """Movements that follow within the post-roll share one, and the input's end closes the last."""
    pipeline = door(walks, url=f"clips/%Y%m%d-%H%M%S.{extension}", pre_roll=pre_roll, post_roll=post_roll)
    framelathe("run", write_config([pipeline | {"backend": backend}]))
    starts, ends = ([event["pts"] for event in events(kind)] for kind in ("motion_start", "motion_end"))
    assert starts == pytest.approx([start + 0.2 for start, _ in WALKS], abs=0.15)
    assert [Path(event["path"]) for event in events("clip")] == [path.resolve() for path in segments("clips")]
    assert len(events("clip")) == len(groups)
    for clip, group in zip(events("clip"), groups):
        numbers = numbers_in(clip["path"])
        assert numbers == list(range(numbers[0], numbers[-1] + 1))
        first, last = numbers[0] / FPS, (numbers[-1] + 1) / FPS
        wanted = max(starts[group[0]] - pre_roll, 0)
        assert wanted - 2 < first <= wanted
        assert -0.01 < last - min(ends[group[-1]] + post_roll, 30) < 0.3
        assert (clip["pts"], clip["duration"]) == pytest.approx((first, last - first), abs=0.01)
        beeps = beep_times(clip["path"]) - frame_times(clip["path"])[0] + first
        assert len(beeps) >= int(last - first) and np.abs(beeps - beeps.round()).max() < 0.06


def test_clips_are_cut_at_a_length_and_kept_within_limits(walks):
    Path("clips").mkdir()
    for name in ("20200101-000000.mp4", "notes.mp4"):
        Path("clips", name).write_text("old")
        os.utime(Path("clips", name), (0, 0))
    framelathe("run", write_config([door(walks, pre_roll=0, post_roll=60, segment=4, keep_days=1)]))
    pieces = [numbers_in(event["path"]) for event in events("clip")]
    assert sum(pieces, []) == list(range(6 * FPS, 30 * FPS)) and set(map(len, pieces)) == {4 * FPS}
    assert len(segments("clips")) == len(pieces) + 1 and Path("clips/notes.mp4").exists()

    most = sum(Path(event["path"]).stat().st_size for event in events("clip")[-2:]) + 100
    shutil.rmtree("clips")
    framelathe("run", write_config([door(walks, pre_roll=0, post_roll=60, segment=4, keep_gb=round(most / 1e9, 9))]))
    assert [numbers_in(path) for path in segments("clips")] == pieces[-2:]


def test_a_movement_between_two_frames_of_a_slow_output_is_not_missed():
    pipeline = door(film("in.mp4", 12, [(5.2, 5.6)]), pre_roll=0, post_roll=0, fps=0.25)
    framelathe("run", write_config([pipeline]))
    assert len(events("clip")) == 1


def test_the_pre_roll_holds_at_most_64_mib(walks):
    frame_bytes = 1280 * 720 * 3 // 2
    pipeline = door({"url": walks, "duration": 7.6}, url="%H%M%S.mkv", codec="rawvideo", filters="scale=1280:720",
                    audio="none")
    framelathe("run", write_config([pipeline]))
    (clip,), (start,) = events("clip"), events("motion_start")
    assert round((start["pts"] - clip["pts"]) * FPS) + 1 == (64 << 20) // frame_bytes


@pytest.mark.live
@pytest.mark.threaded
def test_a_camera_writes_nothing_until_something_moves_and_a_stop_finishes_the_clip(own):
    daemon = own(Daemon([door(paced(film("in.mp4", 20, [(3, 20)])), pre_roll=0.5)]))
    daemon.wait_for("live", output=0)
    was_written = Path("clips").exists()
    assert not was_written or events("motion_start")
    wait_for(lambda: segments("clips"))
    assert not events("clip")
    daemon.stop()
    (clip,) = events("clip")
    numbers = numbers_in(clip["path"])
    assert 0 < numbers[0] < 3 * FPS < numbers[-1]


@pytest.mark.live
@pytest.mark.sanitized
def test_a_clip_that_a_full_disk_cuts_short_is_told_of_and_another_follows(own):
    pipeline = door(paced(film("in.mp4", 40, [(0.5, 40)])), url="disk/%H%M%S.mp4", pre_roll=0)
    daemon = own(Daemon([pipeline], wrapper=small_disk("disk")))
    disk = Path(f"/proc/{daemon.process.pid}/cwd/disk")
    wait_for(lambda: any(disk.glob("*.mp4")))
    fill_disk(disk / "filler")
    daemon.wait_for("offline", output=0)
    (clip,) = events("clip")
    assert len(numbers_in(disk / Path(clip["path"]).name)) > 5
    (disk / "filler").unlink()
    daemon.wait_for("live", output=0)
    daemon.stop()
    assert len(events("clip")) == 2 and daemon.log().count("No space") == 1


@pytest.mark.sanitized
def test_clips_that_cannot_work_are_refused():
    plain = door("in.mp4")
    for pipeline, says in ((plain | {"filters": "gray"}, "add motion to the filters"),
                           (door("in.mp4", url="clip.mp4"), "put a time in it"),
                           (door("in.mp4", url="rtsp://127.0.0.1/a"), "cannot be cut into clips"),
                           (door("in.mp4", url="%H%M%S.m3u8"), "cannot be cut into clips"),
                           (door("in.mp4", url="null:"), "cannot be cut into clips"),
                           (door("in.mp4", when="moton", pre_roll=1), "always or motion"),
                           (door("in.mp4", pre_roll=61), "0 to 60"),
                           (plain | {"outputs": {"url": "a.mp4", "post_roll": 1}}, 'add when = "motion"')):
        refused("check", write_config([pipeline]), status=2, says=says)
