import functools
import json

import pytest

pytest.register_assert_rewrite("harness")


@functools.cache
def why_no_gpu():
    from harness import framelathe
    return json.loads(framelathe("devices", "--json").stdout)["cuda"]["reason"]


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and why_no_gpu():
        pytest.skip(why_no_gpu())


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def backend(request):
    return request.param
