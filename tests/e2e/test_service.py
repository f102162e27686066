"""Reloads, systemd, the HTTP routes and the status command."""

import base64
import json
import os
import re
import socket
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from harness import PROGRAM, ROOT, framelathe, refused, samples, video, write_picture
from live import (FPS, Camera, Daemon, Process, Relay, Server, assert_unbroken, free_port, need, numbers_in,
                  recorded, recording, wait_for, write_config)

pytestmark = pytest.mark.live
TINY = {"name": "tiny", "input": "demo:size=64x64", "outputs": "null:"}
LEFT, RIGHT = "0,0 0.2,0 0.2,0.4 0,0.4", "0.8,0 1,0 1,0.4 0.8,0.4"


def door(url, **more):
    return {"name": "door", "input": url, "outputs": [{"url": "door.mkv", "codec": "ffv1"}]} | more


def red_corners(path):
    """For each frame, whether its top left and top right corners are masked."""
    corners = samples(path, "rgb24").reshape(-1, 180, 320, 3)[:, 20, [20, 300]]
    return [tuple(pair) for pair in (corners[..., 0] > 200) & (corners[..., 1] < 50)]


def changes(values):
    return [value for i, value in enumerate(values) if i == 0 or value != values[i - 1]]


@pytest.mark.threaded
def test_a_reload_swaps_filters_between_two_frames_and_touches_nothing_else(own, clips, backend):
    server = own(Server())
    own(Camera(server, clips()))
    yard = {"name": "yard", "input": server.url("cam"), "outputs": [recording(), server.url("out")]}
    daemon = own(Daemon([door(server.url("cam"), masks={"points": LEFT, "color": "red"}), yard, TINY], backend))
    daemon.wait_for("live", index=1, output=1)
    daemon.wait_for_frames(10)

    moved = door(server.url("cam"), masks={"points": RIGHT, "color": "red"}, filters="skin=show=none")
    assert daemon.reload([yard, moved, TINY | {"name": "new"}])
    daemon.wait_for_frames(10, index=1)
    assert "1 untouched, 1 with new filters, 0 restarted, 1 added, 1 removed" in daemon.log()
    assert [pipeline["name"] for pipeline in daemon.status()["pipelines"]] == ["yard", "door", "new"]

    for bad in ({"masks": {"file": "absent.png"}}, {"masks": "0,0 1,1"}, {"mask": LEFT}):
        assert not daemon.reload([yard, door(server.url("cam"), **bad)])
    for text in ('@include "."', "", "pipelines = ( /* ", "a = " + "(" * 5000):
        Path("live.conf").write_text(text)
        assert not daemon.reload()
    assert daemon.status()["last_reload_refused"] and len(daemon.status()["pipelines"]) == 3

    assert daemon.reload([yard, door(server.url("cam"), filters="crop=4000:100")])
    wait_for(lambda: "the old ones stay" in (daemon.pipeline(1)["reason"] or ""))
    daemon.wait_for_frames(10, index=1)
    daemon.wait_for_total(30, index=1)
    daemon.wait_for_total(30)
    daemon.stop()
    assert_unbroken(numbers_in("door.mkv"), 30)
    assert_unbroken(recorded(), 30)
    assert changes(red_corners("door.mkv")) == [(True, False), (False, True)]
    assert server.publishings("out") == 1 and server.log.read_text().count("is reading from path 'cam'") == 2


@pytest.mark.sanitized
def test_a_reload_reads_a_changed_mask_picture_and_keeps_the_outputs_size(own, clips):
    def draw(columns):
        picture = np.zeros((18, 32))
        picture[:6, columns] = 255
        write_picture("mask.png", picture, "gray")

    draw(slice(0, 6))
    pipeline = door({"url": clips(), "live": True}, masks={"file": "mask.png", "color": "red"})
    daemon = own(Daemon([pipeline]))
    daemon.wait_for_frames(5)
    draw(slice(26, 32))
    assert daemon.reload()
    daemon.wait_for_frames(5)
    assert daemon.reload([pipeline | {"filters": "scale=640"}])
    daemon.wait_for_frames(5)
    daemon.stop()
    assert changes(red_corners("door.mkv")) == [(True, False), (False, True)]
    assert "640x360, which is fitted into the 320x180" in daemon.log()


@pytest.mark.sanitized
def test_other_changes_restart_a_pipeline_and_lose_no_file(own, clips):
    source = {"url": clips(), "live": True}
    broken = {"name": "broken", "input": "later.mp4", "outputs": "later.mkv"}
    daemon = own(Daemon([door(source), broken]))
    daemon.wait_for("failed", index=1)
    daemon.wait_for("live", output=0)
    os.link(clips(seconds=1), "later.mp4")
    assert daemon.reload([door(source | {"start": 10}), broken])
    daemon.wait_for("done", index=1)
    wait_for(Path("door_1.mkv").exists)
    assert daemon.reload([door(source, enabled=False)])
    wait_for(lambda: daemon.status()["pipelines"] == [])
    time.sleep(0.3)
    assert daemon.is_running()
    daemon.stop()
    assert (numbers_in("door.mkv")[0], numbers_in("door_1.mkv")[0]) == (0, 10 * FPS)
    assert numbers_in("later.mkv") == list(range(FPS))


@pytest.mark.sanitized
def test_a_reload_moves_the_socket_unless_the_new_one_is_taken(own):
    daemon = own(Daemon([TINY]))
    with socket.create_server(("127.0.0.1", free_port())) as taken:
        write_config([TINY], http={"listen": f"127.0.0.1:{taken.getsockname()[1]}"})
        daemon.process.send_signal(1)
        wait_for(lambda: "the old one stays" in daemon.log())
    assert daemon.status()["reloads_refused"] == 1
    daemon.port = free_port()
    write_config([TINY], http={"listen": f"localhost:{daemon.port}"})
    daemon.process.send_signal(1)
    wait_for(lambda: "reloaded" in daemon.log())
    assert daemon.status()["reloads"] == 1


@pytest.mark.long
def test_200_reconnects_and_200_reloads_leave_nothing_behind(own, clips, backend):
    server = own(Server())
    relay = own(Relay(server.ports["rtsp"]))
    own(Camera(server, clips(keyframes=1)))

    def pipelines(n):
        return [{"name": "door", "input": relay.url("cam"), "outputs": [server.url("out"), recording()],
                 "masks": LEFT if n % 2 else RIGHT, "filters": f"text=text=round{n},gaussian={1 + n % 3}"},
                {"name": f"short{n % 2}", "input": "demo:size=64x64", "outputs": server.url(f"short{n % 2}")},
                TINY | {"ring": {"slots": 2 + n % 2}}]

    daemon = own(Daemon(pipelines(0), backend))
    daemon.wait_for("live", output=0)

    def resources_over(rounds):
        """Memory is the mean: with CUDA, single readings scatter over 9 MiB as the heap grows and is trimmed."""
        memory = []
        for n in rounds:
            relay.drop_connections()
            assert daemon.reload(pipelines(n))
            wait_for(lambda: daemon.pipeline()["reconnects"] >= n)
            memory.append(daemon.resources()["memory"])
        time.sleep(1)
        return daemon.resources() | {"memory": np.mean(memory)}

    _warm_up, before, _between, after = map(resources_over,
                                            (range(1, 21), range(21, 61), range(61, 221), range(221, 261)))
    print(before, after)
    assert after["threads"] <= before["threads"] + 1 and after["descriptors"] <= before["descriptors"] + 1
    assert after["memory"] - before["memory"] < 6 << 20
    assert server.publishings("out") == 1
    daemon.stop()
    assert recorded()


class Systemd:
    """The socket on which systemd listens to a service."""

    def __init__(self, watchdog_seconds):
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        name = f"framelathe-test-{os.getpid()}-{free_port()}"
        self.socket.bind("\0" + name)
        self.socket.setblocking(False)
        self.env = {"NOTIFY_SOCKET": "@" + name, "WATCHDOG_USEC": str(int(watchdog_seconds * 1e6))}
        self.lines = []

    def heard(self):
        try:
            while True:
                self.lines += self.socket.recv(4096).decode().splitlines()
        except BlockingIOError:
            return self.lines

    def pings_within(self, seconds):
        before = self.heard().count("WATCHDOG=1")
        ends = time.monotonic() + seconds
        wait_for(lambda: self.heard() and time.monotonic() > ends)
        return self.lines.count("WATCHDOG=1") - before

    def close(self):
        self.socket.close()


def test_systemd_hears_of_start_reloads_and_stop(own):
    systemd = own(Systemd(2))
    away = {"name": "away", "input": f"rtsp://127.0.0.1:{free_port()}/cam", "outputs": "null:"}
    daemon = own(Daemon([TINY, away], env=systemd.env))
    wait_for(lambda: "STATUS=1 of 2 pipelines live; away is offline" in systemd.heard())
    assert systemd.pings_within(3) >= 3, "a camera that is away is no reason to be restarted"
    before = time.monotonic()
    assert daemon.reload([TINY]) and systemd.heard()
    assert not daemon.reload([{"name": "no input"}])
    wait_for(lambda: "STATUS=1 of 1 pipelines live; the last reload was refused" in systemd.heard())
    daemon.stop()
    states = [line for line in systemd.heard() if not line.startswith(("STATUS", "WATCHDOG"))]
    reload = ["RELOADING", "MONOTONIC_USEC", "READY"]
    assert [line.split("=")[0] for line in states] == ["READY", *reload, *reload, "STOPPING"]
    assert before < int(states[2].split("=")[1]) / 1e6 < time.monotonic()


def test_the_watchdog_starves_while_a_stage_is_stuck(own):
    os.mkfifo("pipe.y4m")
    systemd = own(Systemd(2))
    daemon = own(Daemon([TINY | {"outputs": "pipe.y4m"}], env=systemd.env))
    wait_for(lambda: systemd.heard() and "the write stage of tiny has been stuck" in daemon.log())
    assert systemd.pings_within(1.5) == 0 and daemon.get("/healthz")[0] == 503
    reader = subprocess.Popen(["cat", "pipe.y4m"], stdout=subprocess.DEVNULL)
    assert systemd.pings_within(2) > 0 and daemon.get("/healthz")[0] == 200
    daemon.stop()
    assert reader.wait() == 0


def test_under_systemd_paths_start_at_its_folders_and_lines_have_priorities(own, clips):
    server = own(Server(user="admin", password="right"))
    own(Camera(server, clips()))
    for folder, password in (("etc", "wrong"), ("credentials", "right"), ("state", "")):
        os.mkdir(folder)
        Path(folder, "secret").write_text(password)
    source = {"url": server.url("cam"), "user": "admin", "password_file": "secret", "frames": 5}
    write_config([{"name": "door", "input": source, "outputs": ["{name}/a.mp4", "a.jpg"]}], "etc/live.conf")
    with open("journal", "w") as journal:
        about = os.fstat(journal.fileno())
        env = {"STATE_DIRECTORY": f"{Path.cwd()}/state:/elsewhere",
               "CREDENTIALS_DIRECTORY": f"{Path.cwd()}/credentials",
               "JOURNAL_STREAM": f"{about.st_dev}:{about.st_ino}"}
        subprocess.run([PROGRAM, "run", "etc/live.conf"], stderr=journal, env=os.environ | env, check=True, timeout=60)
    assert_unbroken(numbers_in("state/door/a.mp4"), 5)
    assert {line[:9] for line in Path("journal").read_text().splitlines()} == {"<4>door: ", "<6>door: "}
    assert not framelathe("check", "absent.conf", status=2, env=env).stderr.startswith("<")


def test_the_unit_is_clean_and_tight():
    analyze = need("systemd-analyze", "install systemd")
    unit = (ROOT / "systemd/framelathe.service").read_text()
    Path("framelathe.service").write_text(re.sub(r"(?m)^(Exec\w+=)framelathe ", rf"\1{PROGRAM} ", unit))
    verified = subprocess.run([analyze, "verify", "--man=no", "./framelathe.service"], capture_output=True, text=True)
    assert (verified.returncode, verified.stdout + verified.stderr) == (0, "")
    subprocess.run([analyze, "security", "--offline=true", "--threshold=20", "./framelathe.service"], check=True,
                   stdout=subprocess.DEVNULL)


@pytest.mark.sanitized
def test_status_metrics_and_probes_agree(own):
    name = 'Tür "1" <b>#'
    away = {"name": "away", "input": f"rtsp://127.0.0.1:{free_port()}/cam", "outputs": "null:"}
    daemon = own(Daemon([TINY | {"name": name, "outputs": "{name}.mp4"}, away]))
    daemon.wait_for("live", output=0)
    daemon.wait_for("offline", index=1)
    daemon.wait_for_frames(30)
    wait_for(lambda: daemon.pipeline()["fps"] == pytest.approx(30, rel=0.2))
    status = daemon.pipeline()
    assert status.keys() >= {"name", "state", "reason", "fps", "frames_in", "frames_dropped", "reconnects",
                             "latency_ms", "stage_ms", "bottleneck", "backend", "decoder", "outputs"}
    assert status["name"] == name and 0 < status["latency_ms"] < 500
    assert status["outputs"][0].items() >= {"url": f"{name}.mp4", "state": "live", "reason": None, "encoder": "libx264",
                                            "reconnects": 0}.items()
    assert [daemon.get(path)[0] for path in ("/healthz", "/readyz", "/nothing")] == [200, 200, 404]
    assert daemon.get("/api/status", method="POST")[0] == 405

    address = ("--address", f"127.0.0.1:{daemon.port}")
    table = framelathe("status", *address, status=1, env={"http_proxy": "http://127.0.0.1:1"}).stdout.decode()
    assert re.search(r"^away +offline .*\n.*connection refused", table, re.M)
    metrics = daemon.get("/metrics")[1]
    assert 'framelathe_pipeline_up{pipeline="away"} 0\n' in metrics
    assert 'framelathe_output_up{pipeline="Tür \\"1\\" <b>#",output="1"} 1\n' in metrics
    assert int(re.search(r'frames_in_total\{pipeline="T.*\} (\d+)', metrics)[1]) >= status["frames_in"] >= 30

    assert daemon.reload([away])
    assert [daemon.get(path)[0] for path in ("/healthz", "/readyz")] == [200, 503]
    assert daemon.reload([TINY])
    daemon.wait_for("live")
    assert json.loads(framelathe("status", *address, "--json").stdout)["pipelines"][0]["name"] == "tiny"
    daemon.stop()
    refused("status", *address, status=1, says="no daemon answers")
    promtool = need("promtool", "run tools/test, or install Prometheus")
    subprocess.run([promtool, "check", "metrics"], input=metrics.encode(), check=True)


@pytest.mark.sanitized
def test_a_token_guards_all_but_the_probes(own):
    daemon = own(Daemon([TINY], token="s3cret"))
    daemon.wait_for("live")

    def basic(login):
        return {"Authorization": "Basic " + base64.b64encode(login.encode()).decode()}

    for path in ("/api/status", "/metrics", "/", "/dashboard/a.js", "/api/events", "/snapshot/tiny.jpg",
                 "/live/tiny.mp4", "/live/tiny.ts", "/live/tiny.mjpeg", "/healthz/../snapshot/tiny.jpg"):
        for headers in ({}, {"Authorization": "Bearer s3cre"}, {"Authorization": "Bearer s3crets3cret"},
                        {"Authorization": "Bearer "}, basic("s3cret:")):
            assert daemon.get(path, headers)[0] == 401
    assert daemon.get("/metrics", basic("anyone:s3cret") | {"Host": "nvr.example"})[0] == 200
    assert video(daemon.snapshot("tiny"))["width"] == 64
    assert daemon.get("/healthz", {}) == daemon.get("/readyz", {}) == (200, "ok\n")
    address = ("--address", f"127.0.0.1:{daemon.port}")
    refused("status", *address, status=1, says="--token-file")
    framelathe("status", *address, "--token-file", "token")
    assert "s3cret" not in daemon.log() + daemon.get("/api/status")[1]


def test_without_a_token_only_loopback_is_served(own):
    daemon = own(Daemon([TINY]))
    for host, code in (("localhost", 200), ("[::1]:80", 200), ("127.0.0.1:1", 200), ("nvr.example", 403),
                       ("127.0.0.1.example", 403), ("localhost.example:80", 403)):
        assert daemon.get("/api/status", {"Host": host})[0] == code
    assert daemon.get("/snapshot/tiny.jpg", {"Host": "nvr.example"})[0] == 403
    for listen, says in (("0.0.0.0:8750", "add a token_file"), ("[::]:8750", "add a token_file"),
                         ("8750", "IP address"), ("127.0.0.1:87500", "IP address")):
        refused("check", write_config([TINY], "other.conf", http={"listen": listen}), status=2, says=says)
    framelathe("run", "live.conf", status=1)


def test_the_live_examples_work(own, clips):
    """With this test's addresses in place of theirs."""
    server = own(Server(user="admin", password="right"))
    own(Camera(server, clips()))
    Path("camera.password").write_text("right\n")
    for example, results in (("cameras", ["door/*.mp4", "yard/*.mp4", "door/clips/*.mp4"]),
                             ("live-demo", ["out/yard/live.m3u8", "out/door/*.mp4"])):
        text = (ROOT / f"config/{example}.conf").read_text().replace(":8750", ":0").replace("1280x720", "320x180")
        text = re.sub(r"rtsp://192\.0\.2\.\d+/main", server.url("cam"), text)
        Path("example.conf").write_text(text.replace("127.0.0.1:8554", f"admin:right@127.0.0.1:{server.ports['rtsp']}"))
        example = own(Process([PROGRAM, "run", "example.conf"]))
        wait_for(lambda: all(any(Path().glob(result)) for result in results))
        example.process.terminate()
        assert example.process.wait(30) == 0
        assert all(numbers_in(path) for result in results for path in Path().glob(result))
    assert '"type": "online"' in Path("door/events.jsonl").read_text()
    assert [server.publishings(path) for path in ("door", "door-small", "yard", "yard-small", "both")] == [1] * 5


def test_probe_prints_the_plan_and_writes_nothing(clips, backend):
    outputs = [f"rtsp://127.0.0.1:{free_port()}/a", {"url": "small.mp4", "filters": "mask=0 0 1 0 1 1,scale=80"}]
    write_config([{"name": "a", "input": clips(), "filters": "scale=160", "outputs": outputs, "events": "events",
                   "backend": backend}])
    done = framelathe("check", "live.conf", "--probe")
    for part in ("h264 320x180, 8 bits, 25 fps, live", f"on {backend}", "scale (160x90) -> 2 encoders",
                 "80x46) -> small"):
        assert part in done.stdout.decode()
    assert float(re.search(r"([\d.]+) MiB pinned", done.stdout.decode())[1]) > 0
    assert "covers that output alone" in done.stderr and os.listdir() == ["live.conf"]
