"""What only a GPU can show: NVDEC and its fallback, and the same bytes as on the CPU."""
import json
import subprocess
import sys
from pathlib import Path

import pytest
from harness import H264, convert, ffmpeg, frame_count, framelathe, make_clip, pattern, refused
from live import Daemon, assert_unbroken, numbers_in, paced, wait_for

pytestmark = pytest.mark.gpu

X265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none"


def bytes_made(name, *options):
    stats = convert(name, "out.y4m", "-f", "gaussian=2", "--overwrite", *options)
    return stats, Path("out.y4m").read_bytes()


@pytest.mark.parametrize("encoding, size", [
    (H264, "1920x1080"),
    ("-c:v libx264 -refs 16 -bf 3 -pix_fmt yuv420p", "322x242"),
    (f"{H264} -bsf:v h264_metadata=crop_top=6:crop_right=10", "320x240"),
    (f"{X265} -pix_fmt yuv420p10le", "320x240"),
    (f"{X265} -pix_fmt yuv420p12le", "320x240"),
    (f"{X265} -pix_fmt yuv444p10le", "320x240"),
    ("-c:v libvpx-vp9 -deadline realtime -pix_fmt yuv420p", "322x238"),
    ("-c:v libaom-av1 -usage realtime -cpu-used 8 -pix_fmt yuv420p", "320x240"),
])
def test_nvdec_software_and_the_cpu_give_the_same_bytes(encoding, size):
    make_clip("in.mkv", 30, size, encoding)
    for each in json.loads(framelathe("devices", "--json").stdout)["decoders"] if "aom" in encoding else []:
        if (each["codec"], each["name"], each["available"]) == ("av1", "nvdec", False):
            pytest.skip("this GPU does not decode AV1")
    _, expected = bytes_made("in.mkv", "--backend", "cpu")
    for decoder in ("nvdec", "software"):
        stats, made = bytes_made("in.mkv", "--backend", "cuda", "--decoder", decoder)
        assert (stats["backend"], stats["decoder"], stats["frames_out"]) == ("cuda", decoder, 30)
        assert made.split(b"\n", 1)[1] == expected.split(b"\n", 1)[1]
        assert decoder == "software" or stats["host_frame_copies"] == stats["frame_allocations_after_start"] == 0


@pytest.mark.parametrize("encoding, size, reason", [
    ("-c:v libx264 -pix_fmt yuv444p", "320x240", "does not take h264 yuv444p"),
    (H264, "32x16", "does not take h264 yuv420p at 32x16"),
    (f"{H264} -bsf:v h264_metadata=crop_left=6", "320x240", "cropped on the left"),
    ("-c:v libvpx-vp9 -deadline realtime -vf scale=319:239 -pix_fmt yuv420p", "320x240", "at 319x239"),
    ("-c:v ffv1", "320x240", "no NVDEC support for ffv1"),
])
def test_a_stream_that_nvdec_refuses_falls_back_and_says_why(encoding, size, reason):
    make_clip("in.mkv", 30, size, encoding)
    stats, made = bytes_made("in.mkv", "--backend", "cuda")
    assert stats["decoder"] == "software" and reason in stats["decoder_reason"]
    assert made == bytes_made("in.mkv", "--backend", "cpu")[1]
    assert reason in framelathe("convert", "in.mkv", "null:", "--backend", "cuda").stderr
    refused("convert", "in.mkv", "new.mp4", "--decoder", "nvdec", status=1, says=reason)


def test_nvdec_hands_over_in_mid_stream():
    parts = [ffmpeg(f"{pattern()} -c:v libx264 -bf 0 -pix_fmt {pixels} -f h264 -") for pixels in ("yuv420p", "yuv444p")]
    Path("in.h264").write_bytes(b"".join(parts))
    stats, made = bytes_made("in.h264", "--backend", "cuda")
    assert (stats["decoder"], frame_count("out.y4m")) == ("software", 50)
    assert made == bytes_made("in.h264", "--backend", "cpu")[1]


def test_auto_takes_the_gpu_for_a_real_job():
    stats = convert(make_clip(frames=120, size="1920x1080"), "out.mp4", "-f", "gaussian=2,gray")
    assert (stats["backend"], stats["decoder"], frame_count("out.mp4")) == ("cuda", "nvdec", 120)


def test_devices_tells_what_a_job_gets():
    devices = json.loads(framelathe("devices", "--json").stdout)
    assert devices["gpus"][0]["memory_bytes"] > 2**30
    assert {"codec": "h264", "name": "nvdec", "available": True, "reason": None} in devices["decoders"]
    first = next(each["name"] for each in devices["encoders"] if each["codec"] == "h264" and each["available"])
    assert convert("demo:frames=3", "out.mp4", "--backend", "cuda")["encoder"] == first


def test_a_gpu_that_is_not_there():
    refused("convert", "demo:frames=3", "out.mp4", "--backend", "cuda", "--device", 63, status=1, says="no GPU 63")


HOG = """
import ctypes, sys
cuda, context, size = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), 1 << 36
assert cuda.cuInit(0) == cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == cuda.cuCtxSetCurrent(context) == 0
while size >= 1 << 20:
    if cuda.cuMemAlloc_v2(ctypes.byref(ctypes.c_void_p()), ctypes.c_size_t(size)):
        size //= 2
print(flush=True)
sys.stdin.read()
"""


@pytest.mark.live
def test_a_full_gpu_fails_only_the_pipeline_that_wants_more(own, clips):
    """It takes all of the GPU's memory for a moment, so nothing else may be using that."""
    first = {"name": "first", "input": paced(clips()), "outputs": "first.mkv", "device": 0}
    late = {"name": "late", "input": {"url": make_clip("hd.mp4", 10, "1920x1080"), "loop": True}, "filters": "denoise",
            "outputs": "null:", "device": 0}
    daemon = own(Daemon([first], "cuda"))
    daemon.wait_for_frames(10)
    with subprocess.Popen([sys.executable, "-c", HOG], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hog:
        assert hog.stdout.readline()
        assert daemon.reload([first, late])
        wait_for(lambda: "out of memory" in (daemon.pipeline(1)["reason"] or ""))
        daemon.wait_for_frames(25)
    daemon.wait_for("live", index=1)
    frames = daemon.pipeline()["frames_in"]
    daemon.stop()
    assert_unbroken(numbers_in("first.mkv"), frames)
