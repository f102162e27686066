"""The package's life in a minimal Debian that has never seen the source."""
import contextlib
import json
import shutil

import numpy as np
import pytest
from chroot import Debian, output_of, repack
from harness import ROOT, frame_count, gaussian, luma, make_clip, psnr, video

CONFIG = "etc/framelathe/framelathe.conf"
RECORDING = """http = { listen = "127.0.0.1:8750"; };
pipelines = ( { name = "door"; input = "demo:size=320x240:fps=10";
                outputs = ( { url = "{name}/%H%M%S.mp4"; segment = 60; } ); } );
"""
# As the unit does it, until the daemon has been live for two seconds.
SERVE = """export STATE_DIRECTORY=/var/lib/framelathe
$(sed -n 's/^ExecStart=//p' /usr/lib/systemd/system/framelathe.service) &
timeout 60 sh -c 'until framelathe status >/dev/null 2>&1; do sleep 0.2; done'
sleep 2
framelathe status --json
/bin/kill $!
wait $!
"""
BOOTED = """config=/etc/framelathe/framelathe.conf
show() { systemctl show --value -p "$1" framelathe; }
await() { timeout 60 sh -c "until framelathe status | grep -q '^$1 *live'; do sleep 0.2; done"; }
upgrade() { dpkg --force-confold -i /srv/next.deb; }

upgrade
test "$(show ActiveState)" = inactive
systemctl enable --now framelathe
await scene
first=$(show MainPID)
test "$(ps -o user:20= "$first")" = framelathe

echo nonsense >$config
if systemctl reload framelathe; then exit 1; fi
cp /srv/recording.conf $config
systemctl reload framelathe
await door
test "$(show MainPID)" = "$first"
sleep 2

upgrade
await door
test "$(show MainPID)" != "$first"
sleep 2
systemctl stop framelathe
test "$(show Result) $(show ExecMainStatus)" = "success 0"
upgrade
test "$(show ActiveState)" = inactive

systemctl start framelathe
await door
sleep 2
dpkg --remove framelathe
test -z "$(pgrep -u framelathe)"
dpkg --purge framelathe
"""


@pytest.fixture(scope="module")
def with_package(minimal_debian, package, tmp_path_factory):
    with contextlib.closing(Debian(minimal_debian, tmp_path_factory.mktemp("installed") / "root")) as system:
        shutil.copy(package, system / "srv/first.deb")
        repack(package, "999", "# New in this release.\n", system / "srv/next.deb")
        system.apt("install /srv/first.deb")
        system.apt("clean")
        yield system.root


@pytest.fixture
def system(with_package, tmp_path, own):
    return own(Debian(with_package, tmp_path / "root"))


def serve(system):
    status = json.loads(system.run(SERVE, user="framelathe", offline=True))
    return {pipeline["name"]: pipeline["state"] for pipeline in status["pipelines"]}


def access(system, path):
    return system.run(f"stat -c '%U:%G %a' /{path}").strip()


def test_it_converts(system):
    make_clip(system / "tmp/in.mp4")
    system.run("cd /tmp && framelathe convert in.mp4 out.mp4 -f gaussian=2,gray", user="framelathe", offline=True)
    assert (video(system / "tmp/out.mp4")["codec_name"], frame_count(system / "tmp/out.mp4")) == ("h264", 25)
    assert psnr(luma(system / "tmp/out.mp4"), gaussian(luma(system / "tmp/in.mp4"), 2)) > 40


def test_what_it_loads_while_running_is_there(system):
    system.run("cd /tmp && framelathe convert demo:size=320x240:frames=1 plain.y4m && "
               "framelathe convert plain.y4m stamped.y4m -f text=timezone=Europe/Berlin", offline=True)
    assert np.count_nonzero(luma(system / "tmp/plain.y4m") != luma(system / "tmp/stamped.y4m")) > 200
    # Only with libavdevice does it get as far as looking for the camera.
    assert "plugged in" in system.run("framelathe convert /dev/video0 null: 2>&1", offline=True, status=1)


def test_as_shipped_it_is_off_private_and_harmless(system):
    assert not list((system / "etc/systemd").rglob("framelathe.service"))
    assert access(system, "etc/framelathe") == "root:framelathe 750"
    assert access(system, CONFIG) == "root:framelathe 640"
    assert serve(system) == {"scene": "live"}
    assert not list((system / "var/lib/framelathe").iterdir())


def test_an_upgrade_replaces_an_untouched_config(system):
    system.apt("install /srv/next.deb")
    assert "New in this release" in (system / CONFIG).read_text()
    assert access(system, CONFIG) == "root:framelathe 640"


def test_an_edited_config_and_recordings_outlast_the_package(system):
    (system / CONFIG).write_text(RECORDING)
    system.apt("install /srv/next.deb")
    assert system.run("dpkg-query -W -f '${Version}' framelathe") == "999"
    assert (system / CONFIG).read_text() == RECORDING
    assert "New in this release" in (system / f"{CONFIG}.dpkg-dist").read_text()
    assert access(system, CONFIG) == "root:framelathe 640"

    assert serve(system) == {"door": "live"}
    recording, = (system / "var/lib/framelathe/door").iterdir()
    assert video(recording)["width"] == 320 and frame_count(recording) >= 10
    recorded = recording.read_bytes()

    system.apt("remove framelathe")
    assert not (system / "usr/bin/framelathe").exists()
    assert (system / CONFIG).read_text() == RECORDING
    assert recording.read_bytes() == recorded

    system.apt("purge framelathe")
    assert system.run("find / -xdev -name '*framelathe*'; dpkg-statoverride --list | grep framelathe || true") == \
        "/var/lib/framelathe\n"
    assert recording.read_bytes() == recorded
    assert access(system, "var/lib/framelathe") == "framelathe:framelathe 750"


def test_under_systemd_it_starts_reloads_and_is_restarted_only_if_running(system):
    (system / "srv/recording.conf").write_text(RECORDING)
    system.boot(BOOTED)
    assert [frame_count(path) >= 10 for path in (system / "var/lib/framelathe/door").iterdir()] == [True] * 3
    assert not list((system / "etc/systemd").rglob("framelathe.service"))
    assert not (system / "var/cache/framelathe").exists()


def test_make_deb_refuses_an_unknown_option():
    assert "usage: tools/make-deb [--cpu-only]" in output_of(ROOT / "tools/make-deb", "--gpu", status=2)
