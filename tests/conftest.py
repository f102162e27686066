import contextlib
import functools
import json
import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness", "live")


@functools.cache
def why_no_gpu():
    from harness import framelathe
    return json.loads(framelathe("devices", "--json").stdout)["cuda"]["reason"]


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and why_no_gpu():
        pytest.skip(why_no_gpu())


def pytest_collection_modifyitems(items):
    """The long ones go first, each among others, so that they get a worker each and the rest run beside them."""
    long = [item for item in items if item.get_closest_marker("long") and not item.get_closest_marker("gpu")]
    for place, item in enumerate(long):
        items.remove(item)
        items.insert(4 * place, item)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def backend(request):
    return request.param


@pytest.fixture
def own():
    """Closes what it is given, when the test ends."""
    with contextlib.ExitStack() as stack:
        yield lambda thing: stack.enter_context(contextlib.closing(thing))


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    """Gives the path of a numbered clip, each kind made once."""
    from live import make_numbered_clip

    @functools.cache
    def clip(size="320x180", sound="aac", seconds=80, keyframes=12):
        path = tmp_path_factory.mktemp("clip") / ("clip.mp4" if sound in ("aac", None) else "clip.mkv")
        make_numbered_clip(path, size, sound, seconds, keyframes)
        return path
    return clip


@pytest.fixture(scope="session")
def footage():
    """OpenCV's sample pictures, and vtest.avi: people who walk past a fixed camera."""
    folder = Path("/usr/share/doc/opencv-doc/examples/data")
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("real footage is missing; install opencv-doc")
    return folder
