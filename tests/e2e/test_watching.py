"""`motion` and `health` on real footage, with walks and faults put in at known times."""
import functools
import json
from pathlib import Path

import numpy as np
import pytest
from harness import ffmpeg, framelathe, gaussian, refused, samples

WIDTH, HEIGHT, RATE = 384, 288, 10
ROWS, COLUMNS = np.mgrid[:HEIGHT, :WIDTH]
NOISE = np.random.default_rng(1).standard_normal(4 * WIDTH * HEIGHT, np.float32)
CAMERA = "-pix_fmt yuv420p -c:v libx264 -preset superfast -threads 1"


@functools.cache
def pictures(path, count=1):
    raw = ffmpeg(f"-i {path} -frames:v {count} -s {WIDTH}x{HEIGHT} -pix_fmt gray -f rawvideo -")
    return np.frombuffer(raw, np.uint8).reshape(-1, HEIGHT, WIDTH).astype(np.float32)


@pytest.fixture
def walkers(footage):
    return pictures(footage / "vtest.avi", 80)


@pytest.fixture
def yard(walkers):
    """With nobody in it."""
    return np.median(walkers[::12], 0)


def noisy(frames, sigma):
    starts = np.random.default_rng(2).choice(3 * WIDTH * HEIGHT, len(frames), replace=False)
    return [frame + sigma * NOISE[start:start + frame.size].reshape(frame.shape)
            for frame, start in zip(frames, starts)]


def film(frames, encoding=None, rate=RATE, name="in.y4m"):
    with open(name, "wb") as file:
        file.write(f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F{rate}:1 Cmono XCOLORRANGE=FULL\n".encode())
        for frame in frames:
            file.write(b"FRAME\n" + np.clip(frame + 0.5, 0, 255).astype(np.uint8).tobytes())
    if not encoding:
        return name
    ffmpeg(f"-i {name} {encoding} in.mkv")
    return "in.mkv"


def watch(clip, chain, backend="cpu", output="null:"):
    done = framelathe("convert", clip, output, "-f", chain, "--events", "-", "--backend", backend)
    return [json.loads(line) for line in done.stdout.splitlines()]


def assert_story(events, *expected, within=0.25):
    assert [event.get("reason", event["type"]) for event in events] == [name for name, _ in expected]
    assert [event["pts"] for event in events] == pytest.approx([time for _, time in expected], abs=within)


def with_box(background, x, y=200, width=30, height=50):
    return np.where((COLUMNS >= x) & (COLUMNS < x + width) & (ROWS >= y) & (ROWS < y + height), 220, background)


def two_walks(walkers, yard):
    return [yard] * 10 + list(walkers[:20]) + [yard] * 20 + list(walkers[60:]) + [yard] * 5


TWO_WALKS = ("motion_start", 1.2), ("motion_end", 3.9), ("motion_start", 5.2), ("motion_end", 7.4)


def test_each_walk_starts_and_ends_once(walkers, yard, backend):
    """The input's end closes the second."""
    clip = film(noisy(two_walks(walkers, yard), 10), f"{CAMERA} -crf 28 -g 10")
    assert_story(watch(clip, "motion=hold=1", backend), *TWO_WALKS)


@pytest.mark.long
@pytest.mark.parametrize("change", ["-vf scale=1280:720 -pix_fmt yuv420p10le", "-vf fps=50 -pix_fmt gbrp",
                                    "-vf scale=191:143,fps=5 -pix_fmt gray16le"])
def test_size_depth_and_rate_change_no_walk(walkers, yard, change):
    ffmpeg(f"-i {film(noisy(two_walks(walkers, yard), 2))} {change} -c:v rawvideo in.nut")
    assert_story(watch("in.nut", "motion=hold=1"), *TWO_WALKS, within=0.35)
    Path("in.nut").unlink()


def light_show(scene):
    """Each light is switched on and off, and then turned up and down."""
    spot = np.exp(-((COLUMNS - 200) ** 2 + (ROWS - 150) ** 2) / (2 * 40**2)).astype(np.float32)
    side = np.clip((COLUMNS - 170) / 40, 0, 1).astype(np.float32)
    dim = 0.6 * scene
    lights = dim, 60, dim * spot, dim * side
    shares = [0] * 2 + [1] * 4 + [0] * 2 + [0.25, 0.5, 0.75, 1, 1, 0.75, 0.5, 0.25]
    fade = np.abs(np.linspace(-1, 1, 50, dtype=np.float32))
    return [dim + share * light for light in lights for share in shares] + [dim * share for share in fade]


def test_light_and_fades_are_not_motion(yard):
    assert watch(film(noisy(light_show(yard), 2)), "motion") == []


@pytest.mark.parametrize("sigma, encoding", [(10, None), (25, None), (10, f"{CAMERA} -crf 35 -g 5")])
def test_noise_and_keyframes_are_not_motion(yard, sigma, encoding):
    assert watch(film(noisy([yard] * 30, sigma), encoding), "motion") == []


def test_what_leaves_or_stays_does_not_go_on_moving(yard):
    """One box is there at first and leaves; another comes in and stops."""
    leaves = [with_box(yard, 300 + 10 * max(i - 5, 0)) for i in range(35)]
    stays = [with_box(yard, min(10 * i, 100) - 25) for i in range(35)]
    assert_story(watch(film(leaves + stays), "motion=hold=1"),
                 ("motion_start", 0.8), ("motion_end", 2.3), ("motion_start", 3.7), ("motion_end", 5.5))


def test_options_choose_what_counts(yard):
    clip = film([yard] + [with_box(yard, 12 * i) for i in range(32)])
    right = "0.5,0,1,0,1,1,0.5,1"
    assert_story(watch(clip, f"motion=zone={right}"), ("motion_start", 1.7), ("motion_end", 3.2))
    assert_story(watch(clip, f"motion=ignore={right}:hold=1"), ("motion_start", 0.3), ("motion_end", 2.6))
    assert watch(clip, "motion=min_area=0.02,motion=threshold=240,motion=zone=0,0,1,0,1,0.5,0,0.5") == []
    assert len(watch(clip, "motion=min_area=0.01")) == 2


def test_boxes_are_reported_and_drawn(yard, backend):
    clip = film([yard] + [with_box(yard, 24 * i, 192, 24, 48) for i in range(5)])
    start, end = watch(clip, "motion=show=boxes", backend, "out.y4m")
    scale = [WIDTH, HEIGHT] * 2
    assert np.rint(np.multiply(start["boxes"], scale)).tolist() == [[48, 192, 24, 48]]
    assert np.rint(np.multiply(end["boxes"], scale)).tolist() == [[48, 192, 72, 48]]
    expected = samples(clip, "gray").reshape(-1, HEIGHT, WIDTH)
    for i in range(2, 5):
        expected[i + 1, 192:240, 24 * i:24 * i + 24] = np.pad(np.full((44, 20), 220), 2, constant_values=255)
    assert np.array_equal(samples("out.y4m", "gray"), expected.ravel())


@pytest.mark.parametrize("chain, says", [
    ("motion=zone=0,0,640,0,640,480", "motion.zone has '640'; use shares of the frame"),
    ("motion=ignore=0,0,1,1", "motion.ignore has too few corners"),
    ("motion=zone=0,0,0.5,0,0,0.5:ignore=0,0,1,0,0,1", "nothing left to watch"),
    ("health=after=-1", "health.after"),
])
def test_bad_options_are_refused(chain, says):
    refused("convert", "demo:size=64x48:frames=1", "null:", "-f", chain, "--backend", "cpu", status=2, says=says)


def faults(scene):
    """A hand lets some light through."""
    hand = 60 + 40 * np.exp(-((COLUMNS - 150) ** 2 + (ROWS - 100) ** 2) / (2 * 120**2))
    return {"covered": hand, "dark": 0.1 * scene, "defocused": gaussian(scene, 2.5, (0, 1))}


@pytest.mark.parametrize("sigma, encoding", [(0, None), (6, f"{CAMERA} -crf 26 -g 8")])
def test_each_fault_is_named_and_passes(walkers, sigma, encoding, backend):
    sound = list(walkers[:15])
    frames = noisy(sound + [frame for fault in faults(walkers[0]).values() for frame in [fault] * 20 + sound], sigma)
    clip = film(frames + frames[-1:] * 20 + sound, encoding)
    assert_story(watch(clip, "health=after=1.5", backend), ("covered", 3), ("ok", 4.5), ("dark", 6.5), ("ok", 8),
                 ("defocused", 10), ("ok", 11.5), ("frozen", 13.4), ("ok", 15))


def test_faults_from_the_first_frame_are_found_in_each_file(yard):
    Path("in").mkdir()
    for name, fault in faults(yard).items():
        film(noisy([fault] * 12, 4), name=f"in/{name}.y4m")
    film([yard] * 12, name="in/frozen.y4m")
    events = sorted((event["input"], event["reason"], event["pts"]) for event in watch("in", "health=1"))
    assert events == [(f"in/{name}.y4m", name, 1) for name in ("covered", "dark", "defocused", "frozen")]


def test_lesser_faults_show_against_the_usual_view(walkers):
    """The camera's caption stays sharp, and a fault shorter than `after` is not reported."""
    caption = np.where((COLUMNS // 2 + ROWS // 3) % 2, 255, 0)
    parts = [walkers[:5], [walkers[0] * 0.1] * 5, walkers[:8], [np.where(COLUMNS < 300, 70, walkers[0])] * 12,
             walkers[:12], gaussian(walkers[:12], 1.3)]
    frames = [np.where((ROWS < 12) & (COLUMNS < 120), caption, frame) for part in parts for frame in part]
    assert_story(watch(film(noisy(frames, 2)), "health=1"), ("covered", 2.8), ("ok", 4), ("defocused", 5.2))


@pytest.mark.long
def test_still_scenes_are_healthy_and_do_not_move(footage):
    """Between keyframes the encoder repeats many frames exactly."""
    names = "building.jpg stuff.jpg basketball1.png board.jpg apple.jpg home.jpg leuvenA.jpg smarties.png".split()
    frames = [frame for name in names for frame in [pictures(footage / name)[0]] * 40]
    clip = film(noisy(frames, 1.5), f"{CAMERA} -crf 30 -g 10")
    assert np.mean(~np.diff(samples(clip, "gray", "trim=end_frame=40").reshape(40, -1), axis=0).any(1)) > 0.3
    assert watch(clip, "health=2,motion") == []


@pytest.mark.long
def test_rare_keyframes_give_one_false_freeze_at_most(yard):
    frames = [frame for keyframe in noisy([yard] * 4, 1) for frame in [keyframe] * 30]
    assert_story(watch(film(frames), "health=2"), ("frozen", 2), ("ok", 4))
