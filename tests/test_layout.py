"""Dependencies point one way only, and the docs list what the program offers."""
import re
import subprocess
import sys

from harness import PROGRAM, ROOT, framelathe

LAYERS = ["daemon/cli", "daemon/http", "daemon/service", "daemon/pipeline", "daemon/media", "daemon/config",
          "kernels/chain", "kernels/filters", "kernels/common", "kernels/backend", "kernels/base"]
LIBRARIES = {"libav": {"daemon/media"}, "libsw": {"daemon/media"}, "libconfig": {"daemon/config"},
             "cuda_": {"kernels/backend", "kernels/common"}, "jansson": set(LAYERS[:6]),
             "microhttpd": {"daemon/http"}, "systemd": {"daemon/service"}, "mosquitto": {"daemon/service"},
             "freetype": {"kernels/filters"}, "hb": {"kernels/filters"}, "fontconfig": {"kernels/filters"}}


def includes():
    for top in ("daemon", "kernels"):
        for path in (ROOT / top).rglob("*"):
            if path.suffix in (".c", ".h", ".cu", ".cuh"):
                layer = "/".join(path.relative_to(ROOT).parts[:2])
                for bracket, header in re.findall(r'^#include ([<"])([^>"]+)', path.read_text(), re.M):
                    yield path, layer, header, bracket == "<"


def test_includes_point_down():
    ranks = {layer.split("/")[1]: rank for rank, layer in enumerate(LAYERS)}
    found = [(path, layer, header) for path, layer, header, is_system in includes() if not is_system]
    assert len(found) > 100
    for path, layer, header in found:
        folder = header.split("/")[0]
        assert ranks[folder] >= LAYERS.index(layer), f"{path} includes {header}"
        text = ((ROOT / LAYERS[ranks[folder]]).parent / header).read_text()
        is_private = re.search(r"Private[\s*]+to[\s*]+this[\s*]+folder", text)
        assert not is_private or layer.endswith(folder), f"{path} includes the private {header}"


def test_libraries_stay_in_their_folders():
    for path, layer, header, is_system in includes():
        for prefix, allowed in LIBRARIES.items():
            assert not (is_system and header.startswith(prefix)) or layer in allowed, f"{path} includes {header}"


def test_the_reference_has_every_command_flag_and_key():
    reference = (ROOT / "docs/reference.md").read_text()
    commands = re.findall(r"^  ([a-z]+) {2,}\S", framelathe("--help").stdout.decode(), re.M)
    assert "convert" in commands
    for command in commands:
        assert f"framelathe {command}" in reference
        for flag in re.findall(r"^  (?:-., )?(--[a-z-]+)", framelathe(command, "--help").stdout.decode(), re.M):
            assert flag in reference
    keys = re.findall(r"FL_OPTION_\w+\(\w+, (\w+)", (ROOT / "daemon/config/keys.c").read_text())
    assert len(keys) > 15
    for key in keys:
        assert re.search(rf"`(\w+\.)?{key}`", reference), key


def test_the_filter_reference_is_current():
    made = subprocess.check_output([sys.executable, ROOT / "tools/filter-reference", PROGRAM])
    assert (ROOT / "docs/filters.md").read_bytes() == made, "tools/filter-reference build/framelathe >docs/filters.md"
    for picture in re.findall(r"\]\((filters/.*)\)", made.decode()):
        assert (ROOT / "docs" / picture).exists(), "tools/filter-pictures build/framelathe docs/filters"
