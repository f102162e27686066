"""The README's first commands, by a user with sudo in a minimal Debian without CUDA. It clones what is committed."""
import json

from chroot import Debian, output_of
from harness import ROOT, frame_count, video

LIVE = """cd ~/framelathe
tools/demo --live >&2 &
timeout 300 sh -c 'until build/framelathe status >/dev/null 2>&1; do sleep 0.2; done'
sleep 3
build/framelathe status --json
kill $!
wait $!
"""


def test_the_demos_set_up_build_and_run(minimal_debian, tmp_path, own):
    system = own(Debian(minimal_debian, tmp_path / "root"))
    system.apt("install git sudo")
    output_of("git", "clone", "--bare", f"file://{ROOT}", system / "srv/framelathe.git")
    system.run("useradd -m user && chown -R user /srv/framelathe.git && "
               "echo 'user ALL=NOPASSWD: ALL' >/etc/sudoers.d/user")

    said = system.run("cd && git clone file:///srv/framelathe.git && cd framelathe && tools/demo", user="user")
    assert "made by the back end cpu" in said
    results = system / "home/user/framelathe/demo-output"
    assert (video(results / "scene-filtered.mp4")["height"], frame_count(results / "scene-filtered.mp4")) == (1080, 300)

    status = json.loads(system.run(LIVE, user="user", offline=True))
    assert {each["name"]: each["state"] for each in status["pipelines"]} == {"door": "live", "yard": "live"}
    assert sum(map(frame_count, (results / "out/door").glob("2*.mp4"))) >= 10
    assert system.run("cd ~/framelathe && git status --porcelain", user="user") == ""

    system.run("meson install -C /home/user/framelathe/build && rm -r /home/user/framelathe", offline=True)
    system.run("cd && /usr/local/bin/framelathe convert demo:size=320x240:frames=20 out.mp4 -f text", user="user")
    assert frame_count(system / "home/user/out.mp4") == 20
