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
