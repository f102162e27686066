"""The commands that only tell."""
import json
import subprocess

from harness import NO_GPU, PROGRAM, framelathe, refused


def test_filters():
    listed = {each["name"]: each for each in json.loads(framelathe("filters", "--json").stdout)["filters"]}
    assert listed["gaussian"]["options"][0].items() >= {"name": "sigma", "min": 0.3, "max": 64, "default": 1}.items()
    assert listed["gray"]["options"] == []
    text = framelathe("filters", "gaussian").stdout.decode()
    assert "0.3 to 64" in text and "gray" not in text
    refused("filters", "blur", status=2, says="no filter 'blur'")


def test_devices_says_why_not():
    devices = json.loads(framelathe("devices", "--json", env=NO_GPU).stdout)
    assert not devices["cuda"]["available"] and devices["cuda"]["reason"]
    encoders = {each["name"]: each for each in devices["encoders"]}
    assert encoders["libx264"]["available"]
    assert all(bool(each["reason"]) != each["available"] for each in devices["decoders"] + devices["encoders"])
    assert devices["cuda"]["reason"] in framelathe("devices", env=NO_GPU).stdout.decode()


def test_help_and_version():
    assert framelathe("--version").stdout.startswith(b"framelathe 0.")
    assert b"--backend" in framelathe("convert", "--help").stdout
    assert "Commands:" in framelathe(status=2).stderr


def test_the_program_links_no_nvidia_library():
    needed = subprocess.check_output(["ldd", PROGRAM], text=True)
    assert "libavcodec" in needed and "libcuda" not in needed


def test_bench_gives_each_cost(backend):
    words = ("bench", "-f", "box=3,scale=50%", "-f", "skin", "--size", "320x240")
    env = NO_GPU if backend == "cpu" else {}
    costs = json.loads(framelathe(*words, "--json", env=env).stdout)
    side = costs[backend]
    assert [each["name"] for each in side["filters"]] == ["box", "scale", "skin"]
    assert all(each["ms"] > 0 for each in side["filters"])
    slowest = max(side["chain_ms"], side.get("upload_ms", 0), side.get("download_ms", 0))
    assert abs(side["streams_at_30_fps"] - 1000 / slowest / 30) <= 0.11
    if backend == "cuda":
        assert min(side["startup_ms"], side["upload_ms"], side["download_ms"], costs["cpu"]["chain_ms"]) > 0
    else:
        assert costs["cuda"] is None and costs["cuda_reason"]
    table = framelathe(*words, env=env).stdout.decode()
    assert "skin" in table and "streams at 30 fps" in table and ("upload" in table) == (backend == "cuda")


def test_bench_refuses():
    refused("bench", "--size", "big", status=2, says="such as 1920x1080")
    refused("bench", "-f", "scale", status=2, says="needs a width")
    refused("bench", "--device", 0, env=NO_GPU, status=1, says="cannot use GPU 0")
