"""denoise and clahe, on real footage and over time."""
import functools
from pathlib import Path

import numpy as np
import pytest
from harness import convert, ffmpeg, psnr, refused, samples, write_picture


def write_clip(name, frames):
    """4:2:0 without colour, so that FFmpeg's filters see the very same luma."""
    height, width = frames.shape[1:]
    chroma = bytes([128]) * (width * height // 2)
    Path(name).write_bytes(f"YUV4MPEG2 W{width} H{height} F10:1 Ip C420mpeg2\n".encode() + b"".join(
        b"FRAME\n" + frame.astype(np.uint8).tobytes() + chroma for frame in frames))


def lumas(width, height, *words):
    raw = np.frombuffer(ffmpeg("", *words, "-pix_fmt", "yuv420p", "-f", "rawvideo", "-"), np.uint8)
    return raw.reshape(-1, height * 3 // 2, width)[:, :height].astype(np.float32)


def filtered(frames, chain, backend="cpu"):
    write_clip("in.y4m", frames)
    convert("in.y4m", "out.y4m", "-f", chain, "--backend", backend, "--overwrite")
    return lumas(frames.shape[2], frames.shape[1], "-i", "out.y4m")


def with_noise(frames, sigma):
    noise = np.random.default_rng(1).standard_normal(frames.shape, np.float32)
    return np.clip(np.rint(frames + sigma * noise), 0, 255)


def walkers(footage, frames):
    """The middle of the scene, where people walk."""
    return lumas(384, 256, "-i", footage / "vtest.avi", "-frames:v", frames, "-vf", "crop=384:256:240:120")


def best_of_hqdn3d(clean):
    """Climbs from one setting to its best neighbour, on in.y4m, until none is better."""
    @functools.cache
    def score(setting):
        return psnr(lumas(768, 576, "-i", "in.y4m", "-vf", "hqdn3d={}:1:{}:1".format(*setting)), clean)

    space, time = 24, 30
    while True:
        best = max([(space, time), (space - 4, time), (space + 4, time), (space, time - 6), (space, time + 6)],
                   key=score)
        if best == (space, time):
            return score(best)
        space, time = best


@pytest.mark.long
def test_denoise_beats_hqdn3d_at_its_best(footage):
    clean = lumas(768, 576, "-i", footage / "vtest.avi", "-frames:v", 30)
    ours = psnr(filtered(with_noise(clean, 10), "denoise"), clean)
    theirs = best_of_hqdn3d(clean)
    assert theirs > 33.5
    assert ours >= theirs + 1


def test_denoise_helps_where_people_move_and_leaves_no_ghost(footage, backend):
    clean = walkers(footage, 20)
    noisy = with_noise(clean, 10)
    out = filtered(noisy, "denoise", backend)
    steps = np.diff(clean, axis=0, prepend=clean[:1])
    moving = np.abs(steps) > 20
    assert psnr(out[moving], clean[moving]) > psnr(noisy[moving], clean[moving]) + 2
    assert psnr(out[0], clean[0]) > psnr(noisy[0], clean[0]) + 4
    assert psnr(out[-1], clean[-1]) > psnr(out[0], clean[0]) + 3
    # A ghost is an error towards what was there a frame ago, which a little blur around the walker is not.
    flat = np.hypot(*np.gradient(clean, axis=(1, 2))) < 3
    for least, most, ghost in (15, 40, 1.5), (40, 255, 0.4):
        uncovered = flat & (steps > least) & (steps <= most)
        assert uncovered.sum() > 2000
        assert abs(np.mean((out - clean)[uncovered])) < ghost


def test_denoise_spares_clean_footage(footage):
    clean = walkers(footage, 12)
    assert psnr(filtered(clean, "denoise"), clean) > 48


def test_denoise_does_not_take_a_pan_for_noise(footage):
    cloth = lumas(1282, 1110, "-i", footage / "aloeL.jpg")[0]
    clean = np.array([cloth[n:n + 240, 2 * n:2 * n + 320] for n in range(24)])
    noisy = with_noise(clean, 10)
    assert psnr(filtered(noisy, "denoise")[-1], clean[-1]) > psnr(noisy[-1], clean[-1]) + 2


def test_denoise_measures_a_deep_photo_between_black_bars(footage):
    clean = 257 * walkers(footage, 1)[0].astype(float)
    noisy = np.clip(clean + np.random.default_rng(1).normal(0, 2570, clean.shape), 0, 65535)
    write_picture("in.png", np.pad(noisy, ((100, 100), (0, 0))), "gray16le")
    convert("in.png", "out.png", "-f", "denoise", "--backend", "cpu")
    out = samples("out.png", "gray16le").reshape(-1, 384)[100:-100]
    assert psnr(out / 257, clean / 257) > psnr(noisy / 257, clean / 257) + 4


def test_the_least_settings_change_nothing(footage):
    noisy = with_noise(walkers(footage, 3), 10)
    assert np.array_equal(filtered(noisy, "denoise=0,clahe=1"), noisy)


def test_clahe_does_not_flicker(footage, backend):
    """A lamp blinks in a scene that is otherwise still. What lies around it must not blink with it."""
    frames = np.repeat(64 + walkers(footage, 1) // 2, 30, axis=0)
    frames[::2, 100:160, 150:230] = 230
    around = frames[0] == frames[1]

    def flicker(out):
        return np.abs(out[-1] - out[-2])[around].max()

    out = filtered(frames, "clahe", backend)
    assert flicker(filtered(frames, "clahe=smoothing=1")) >= 6
    assert flicker(out) <= 1
    assert np.abs(np.diff(out[-1])).mean() > 1.5 * np.abs(np.diff(frames[-1])).mean()


def test_clahe_settles_after_a_cut(footage):
    scene = walkers(footage, 1)[:, :96, :128]
    after = 16 + scene // 3
    out = filtered(np.concatenate([scene] * 12 + [after] * 60), "clahe")
    assert np.abs(out[-1] - filtered(after, "clahe")[0]).max() <= 1


def test_clahe_makes_no_bands_in_a_deep_ramp():
    ramp = np.tile(20480 + np.arange(4096), (8, 1))
    write_picture("in.png", ramp, "gray16le")
    convert("in.png", "out.png", "-f", "clahe=limit=4:tiles=1", "--backend", "cpu")
    steps = np.diff(samples("out.png", "gray16le").reshape(ramp.shape))
    assert 3 <= steps.min() and steps.max() <= 5


def test_clahe_keeps_the_hues_of_rgb(footage):
    def hues(pixels):
        return np.exp(2j * np.pi * np.arange(3) / 3) @ pixels.T

    ffmpeg("-i", footage / "fruits.jpg", "-pix_fmt", "rgb24", "in.png")
    convert("in.png", "out.png", "-f", "clahe=4", "--backend", "cpu")
    before, after = (samples(name, "rgb24").reshape(-1, 3) for name in ("in.png", "out.png"))
    coloured = np.abs(hues(after)) > 30
    assert coloured.mean() > 0.5 and np.abs(after - before).mean() > 10
    assert np.abs(np.angle(hues(after)[coloured] / hues(before)[coloured], deg=True)).max() < 2


@pytest.mark.parametrize("chain, says", [("denoise=1.5", "0 to 1"), ("clahe=tiles=33", "1 to 32")])
def test_settings_out_of_range_are_refused(chain, says):
    refused("convert", "demo:frames=1", "out.y4m", "-f", chain, status=2, says=says)
