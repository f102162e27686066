"""Interlaced video, made by weaving pairs of progressive frames, so that the right answer is known."""

import numpy as np
import pytest
from harness import (LOSSLESS, convert, ffmpeg, frame_times, framelathe, luma, make_clip, pattern, psnr, refused,
                     samples, tone, tracks, video)
from live import write_config

WEAVE = {"tff": "tinterlace=interleave_top", "bff": "tinterlace=interleave_bottom"}


def interlaced(name, order, encoding="-c:v ffv1"):
    """12 frames at 25 a second. Returns the 24 pictures that they were made of."""
    ffmpeg(f"{pattern(24, rate=50)} -c:v ffv1 truth.mkv")
    ffmpeg(f"-i truth.mkv {tone(0.48)} -vf {WEAVE[order]} -top {int(order == 'tff')} {encoding} {name}")
    return luma("truth.mkv")


@pytest.mark.long
@pytest.mark.parametrize("order", ["tff", "bff"])
def test_real_footage_is_within_half_a_decibel_of_bwdif(footage, order):
    def pictures(path, filters="null"):
        raw = ffmpeg("-i", path, "-vf", f"{filters},extractplanes=y", "-vsync", "passthrough", "-f", "rawvideo", "-")
        return np.frombuffer(raw, np.uint8).reshape(-1, 576, 768).astype(np.float32)

    ffmpeg("-ss 48 -i", footage / "vtest.avi", "-frames:v", 60, "truth.y4m")
    ffmpeg(f"-i truth.y4m -vf {WEAVE[order]} in.y4m")
    truth, peer = pictures("truth.y4m"), pictures("in.y4m", f"bwdif=send_field:{order}")
    convert("in.y4m", "field.y4m", "-f", "deinterlace=field", "--backend", "cpu")
    convert("in.y4m", "frame.y4m", "-f", "deinterlace", "--backend", "cpu")
    assert psnr(pictures("field.y4m"), truth) > psnr(peer, truth) - 0.5
    assert psnr(pictures("frame.y4m"), truth[::2]) > psnr(peer[::2], truth[::2]) - 0.5


@pytest.mark.parametrize("order, name, codec", [("tff", "in.ts", "libx264"), ("bff", "in.mkv", "mpeg2video")])
def test_each_field_becomes_a_frame_at_its_own_time(backend, order, name, codec):
    truth = interlaced(name, order, f"-c:v {codec} -flags +ildct+ilme -q:v 2 -c:a mp2")
    stats = convert(name, "out.mkv", "-f", "deinterlace=field", "--backend", backend, *LOSSLESS)
    assert (stats["frames_in"], stats["frames_out"], stats["frame_allocations_after_start"]) == (12, 24, 0)
    assert np.diff(frame_times("out.mkv")) == pytest.approx(0.02, abs=1e-3)
    assert (video("out.mkv")["avg_frame_rate"], video("out.mkv")["field_order"]) == ("50/1", "progressive")
    assert len(tracks("out.mkv")) == 2
    woven, out, first = luma(name), luma("out.mkv"), int(order == "bff")
    assert psnr(out[0::2, first::2], woven[:, first::2]) > 55 < psnr(out[1::2, 1 - first::2], woven[:, 1 - first::2])
    ffmpeg(f"-i {name} -vf bwdif -vsync passthrough peer.y4m")
    assert psnr(out, truth) > psnr(luma("peer.y4m"), truth) - 1


def test_what_stands_still_comes_out_exactly():
    ffmpeg(f"{pattern(1)},noise=alls=60 still.y4m")
    ffmpeg("-stream_loop 5 -i still.y4m -vf setfield=tff in.y4m")
    convert("in.y4m", "out.y4m", "-f", "deinterlace=field", "--backend", "cpu")
    woven, out = samples("in.y4m", "yuv420p").reshape(6, -1), samples("out.y4m", "yuv420p").reshape(12, -1)
    assert np.all(out[2:] == woven[0]) and np.any(out[1] != woven[0])


@pytest.mark.parametrize("mode", ["frame", "field"])
def test_progressive_frames_are_left_alone(mode):
    convert(make_clip(), "out.y4m", "-f", f"deinterlace={mode}", "--backend", "cpu")
    assert np.array_equal(samples("out.y4m", "yuv420p"), samples("in.mp4", "yuv420p"))
    assert video("out.y4m")["avg_frame_rate"] == "25/1"


def test_the_pixels_tell_the_order_whatever_the_flag_says(backend):
    """The order changes half way, under a flag that says top first throughout."""
    for order in WEAVE:
        interlaced(f"{order}.mkv", order)
    ffmpeg("-i bff.mkv -i tff.mkv -i tff.mkv -lavfi concat=3,setfield=tff -an in.y4m")
    convert("in.y4m", "out.y4m", "-f", "deinterlace=field:always", "--backend", backend)
    woven, firsts = luma("in.y4m"), luma("out.y4m")[::2]
    is_top_first = np.all(firsts[:, ::2] == woven[:, ::2], axis=(1, 2))
    is_bottom_first = np.all(firsts[:, 1::2] == woven[:, 1::2], axis=(1, 2))
    assert is_bottom_first[1:12].all() and is_top_first[20:].all() and not (is_top_first & is_bottom_first).any()


def test_fields_are_the_stored_rows_of_a_turned_clip():
    interlaced("plain.mp4", "tff", "-c:v libx264 -flags +ildct")
    ffmpeg("-i plain.mp4 -c copy -metadata:s:v rotate=90 turned.mp4")
    for name in ("plain", "turned"):
        convert(f"{name}.mp4", f"{name}.y4m", "-f", "deinterlace=field", "--backend", "cpu")
    assert np.array_equal(luma("turned.y4m", 240, 320), np.rot90(luma("plain.y4m"), axes=(1, 2)))
    convert("turned.mp4", "both.y4m", "-f", "deinterlace=field", "--compare", "side", "--backend", "cpu")
    both = luma("both.y4m", 480, 320)
    assert np.array_equal(both[..., 240:], luma("turned.y4m", 240, 320))
    assert np.array_equal(both[::2, :, :240], np.rot90(luma("plain.mp4"), axes=(1, 2)))


def test_cuts_count_the_inputs_frames_and_outputs_keep_their_own_rates():
    interlaced("in.mkv", "tff")
    convert("in.mkv", "all.y4m", "-f", "deinterlace=field", "--backend", "cpu")
    outputs = ["fields.y4m", {"url": "frames.y4m", "fps": 25}, {"url": "again.y4m", "filters": "deinterlace"}]
    source = {"url": "in.mkv", "start": 0.2, "frames": 4}
    pipeline = {"name": "a", "input": source, "filters": "deinterlace=field", "outputs": outputs}
    framelathe("run", write_config([pipeline]))
    fields = luma("fields.y4m")
    assert len(fields) == 8 and np.array_equal(fields[2:], luma("all.y4m")[12:18])
    assert np.array_equal(luma("again.y4m"), fields) and np.array_equal(luma("frames.y4m"), fields[::2])


@pytest.mark.threaded
def test_a_live_input_is_split_too():
    interlaced("in.mkv", "bff")
    convert("in.mkv", "file.y4m", "-f", "deinterlace=field", "--backend", "cpu")
    convert("in.mkv", "live.mkv", "-f", "deinterlace=field,crop=64:64:0:0", "--loop", "--frames", 4, "--backend", "cpu",
            *LOSSLESS)
    assert np.array_equal(luma("live.mkv", 64, 64), luma("file.y4m")[:8, :64, :64])
    assert np.diff(frame_times("live.mkv")) == pytest.approx(0.02, abs=1e-3)


def test_mistakes_are_named():
    interlaced("in.mkv", "tff")
    assert "put deinterlace first" in framelathe("convert", "in.mkv", "null:").stderr
    assert "interlaced" not in framelathe("convert", "in.mkv", "null:", "-f", "deinterlace").stderr
    output = {"url": "a.mp4", "filters": "deinterlace=field"}
    config = write_config([{"name": "a", "input": "in.mkv", "outputs": output}])
    refused("check", config, status=2, says="move deinterlace to the pipeline's filters")
