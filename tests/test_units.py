"""Runs the cmocka programs, so that one command covers every test from built binaries alone."""
import shutil
import subprocess

import pytest
from harness import BUILD, ROOT, has_sanitizer

pytestmark = pytest.mark.sanitized
PROGRAMS = sorted(source.stem for source in (ROOT / "tests").rglob("test_*.c"))
GPU_ONLY, CPU_ONLY = {"test_gpu_fault"}, {"test_captions", "test_mqtt_state", "test_text"}
THREADED = {"test_backend", "test_loading", "test_pipeline", "test_plan"}
KERNELS = ["test_convert", "test_filters", "test_pipeline", "test_plan", "test_repack", "test_sequences",
           "test_turning", "test_watching"]


def assert_passes(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=900)
    assert done.returncode == 0, done.stdout[-4000:]
    assert "[  PASSED  ]" in done.stdout


@pytest.mark.parametrize("program", [pytest.param(name, marks=[pytest.mark.threaded] * (name in THREADED))
                                     for name in PROGRAMS if name not in GPU_ONLY])
def test_on_cpu(program):
    is_slow = program in ("test_filters", "test_pipeline") and has_sanitizer()
    assert_passes(BUILD / "tests" / program, "cpu", *["few"] * is_slow)


@pytest.mark.gpu
@pytest.mark.parametrize("program", [name for name in PROGRAMS if name not in CPU_ONLY])
def test_on_cuda(program):
    assert_passes(BUILD / "tests" / program, "cuda")


@pytest.mark.gpu
@pytest.mark.parametrize("program, tool", [(name, "memcheck") for name in KERNELS]
                         + [("test_filters", "racecheck"), ("test_filters", "synccheck")])
def test_under_compute_sanitizer(program, tool):
    sanitizer = shutil.which("compute-sanitizer") or shutil.which("/usr/local/cuda/bin/compute-sanitizer")
    if not sanitizer:
        pytest.skip("compute-sanitizer is not installed")
    assert_passes(sanitizer, "--tool", tool, "--error-exitcode", "98", BUILD / "tests" / program, "cuda",
                  *["few"] * (tool == "racecheck"))
