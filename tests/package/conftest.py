import os
import shutil
from pathlib import Path

import pytest
from chroot import bootstrap, output_of
from harness import BUILD, ROOT


@pytest.fixture(scope="session")
def package():
    return Path(os.environ.get("FRAMELATHE_DEB") or output_of(ROOT / "tools/make-deb", "--cpu-only").strip())


@pytest.fixture(scope="session")
def minimal_debian(tmp_path_factory):
    """To be copied, not changed."""
    folder = tmp_path_factory.mktemp("minimal") / "root"
    bootstrap(folder)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """Where meson install has put the tested build, under a DESTDIR."""
    destination = tmp_path_factory.mktemp("destdir")
    output_of("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", destination)
    program, = destination.glob("**/bin/framelathe")
    return program.parents[1]
