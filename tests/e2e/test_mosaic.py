"""Inputs that tile other pipelines."""

import numpy as np
import pytest
from harness import ffmpeg, frame_times, framelathe, has_sanitizer, refused, samples, video
from live import Daemon, free_port, wait_for, write_config

RED, LIME, BLUE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0)


def plain(name, colour, size="160x90", options="-pix_fmt yuv420p", **more):
    ffmpeg(f"-f lavfi -i color={colour}:{size}:10:0.2 {options} -c:v ffv1 {name}.mkv")
    return {"name": name, "input": {"url": f"{name}.mkv", "loop": True}, "outputs": "null:"} | more


def wall(*sources, name="wall", outputs="null:", **more):
    return {"name": name, "input": {"mosaic": list(sources), "width": 640, "height": 360, "fps": 10} | more,
            "outputs": outputs}


def has_colour(part, colour):
    return np.abs(part - colour).max() < 25


def is_card(tile):
    """Dark gray, with white words in the middle."""
    return has_colour(tile[8:40], (35, 35, 40)) and tile[60:100].max() > 180


@pytest.mark.live
@pytest.mark.threaded
def test_a_mosaic_follows_its_sources_as_they_come_and_go(own, backend):
    red = plain("red", "red", masks={"points": "0,0 0.5,0 0.5,1 0,1", "color": "blue"})
    # Another shape, depth and model, and on the CPU whatever the mosaic is on.
    square = plain("square", "lime", "90x90", "-pix_fmt gbrp12le", backend="cpu")
    away = {"name": "away", "input": f"rtsp://127.0.0.1:{free_port()}/cam", "outputs": "null:"}
    later = plain("later", "blue", enabled=False)
    mosaics = [wall("red", "square", "away", "later", outputs="wall.mkv"), wall("wall", name="outer")]
    daemon = own(Daemon([*mosaics, red, square, away, later], backend))

    def tiles(name="wall"):
        picture = samples(daemon.snapshot(name), "rgb24").reshape(2, 180, 2, 320, 3)
        return [picture[row, :, column] for row in (0, 1) for column in (0, 1)]

    def shows_the_first_two(name):
        first, second, third, fourth = tiles(name)
        return (has_colour(first[8:-8, 8:150], BLUE) and has_colour(first[8:-8, 170:-8], RED)
                and has_colour(second[8:-8, 80:240], LIME) and has_colour(second[8:-8, 260:], BLACK)
                and is_card(third) and is_card(fourth))

    for index, name in enumerate(("wall", "outer")):
        daemon.wait_for("live", index)
        wait_for(lambda: shows_the_first_two(name))
    assert daemon.reload([*mosaics, red | {"enabled": False}, square, away, later | {"enabled": True}])
    wait_for(lambda: is_card((now := tiles())[0]) and has_colour(now[3][8:-8, 8:-8], BLUE))
    assert "4 untouched" in daemon.log() and daemon.pipeline()["input"] == "mosaic:red,square,away,later"
    daemon.stop()
    assert (video("wall.mkv")["width"], video("wall.mkv")["height"]) == (640, 360)
    ticks = np.diff(frame_times("wall.mkv")) * 10
    assert ticks.round().min() >= 1 and np.abs(ticks - ticks.round()).max() < 0.02
    assert ticks.round().min() == 1 or has_sanitizer()  # It may then miss ticks throughout.


@pytest.mark.sanitized
def test_the_most_tiles_fit_the_least_room_and_an_odd_size():
    source = {"name": "a", "input": "demo:size=64x36:frames=2", "outputs": "null:"}
    config = write_config([source, wall(*["a"] * 64, outputs="a.png", width=65, height=67)])
    assert b"mosaic 65x67" in framelathe("check", config, "--probe").stdout
    framelathe("run", config)
    assert (video("a.png")["width"], video("a.png")["height"]) == (65, 67)


@pytest.mark.sanitized
def test_a_cycle_and_other_mistakes_are_refused():
    door = {"name": "door", "input": "demo:", "outputs": "null:"}
    for mosaic, says in ((wall("door", "wall"), "would show itself (wall -> wall)"),
                         (wall("dor"), "did you mean 'door'?"), (wall(), "list 1 to 64"),
                         (wall(*["door"] * 65), "list 1 to 64"), (wall(["door"]), "one value"),
                         (wall("door", url="in.mp4"), "a mosaic has no key 'url'"),
                         (wall("door", width=10), "64 to 8192")):
        refused("check", write_config([door, mosaic]), status=2, says=says)
    ring = [wall("door", "b", name="a"), wall("c", name="b"), wall("a", name="c"), wall("a", name="outside")]
    errors = framelathe("check", write_config([door, *ring]), status=2).stderr
    assert "(a -> b -> c -> a)" in errors and "outside" not in errors
    refused("check", write_config([door | {"filters": "nonsense"}, wall("door")]), status=2, says="nonsense")
