"""Live inputs, and what happens when they fail."""

import base64
import json
import os
import socket
import threading
import time
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
from harness import BUILD, beep_times, ffmpeg, frame_times, framelathe, has_sanitizer, refused, samples, tracks, video
from live import (CARD, FPS, Camera, Daemon, Relay, Server, Viewer, allowed, assert_unbroken, free_port, has_srt,
                  need_srt, numbers_in, recorded, recording, slow_filter, wait_for, write_config)

pytestmark = [pytest.mark.live, pytest.mark.sanitized]
PASSWORD = "p@ss;w/o?r#d %41&'ü+\\"


@pytest.mark.threaded
def test_viewers_stay_through_every_kind_of_outage(own, clips, backend):
    server = own(Server())
    relay = own(Relay(server.ports["rtsp"]))
    own(Camera(server, clips(), "steady"))
    daemon = own(Daemon([
        {"name": "door", "input": {"url": relay.url("cam"), "timeout": 3}, "events": "events.jsonl",
         "masks": "0,0 1,0 1,0.3 0,0.3", "filters": "text=text={name}",
         "outputs": [server.url("out"), "door.mkv", {"url": "slow.mp4", "fps": 5, "filters": "scale=160"}]},
        {"name": "yard", "input": server.url("steady"), "outputs": [recording()]}], backend))
    daemon.wait_for("offline")
    daemon.wait_for("live", index=1)
    assert "404" in daemon.pipeline()["reason"] and not Path("door.mkv").exists()

    camera = own(Camera(server, clips()))
    assert daemon.wait_for("live") < allowed(3)
    daemon.wait_for("live", output=0)
    viewer = own(Viewer(server.url("out")))
    viewer.wait_for(card=False)

    relay.cut()
    viewer.wait_for(card=True)
    time.sleep(1)
    relay.restore()
    assert viewer.wait_for(card=False) < allowed(3)

    relay.stall()
    viewer.wait_for(card=True)
    wait_for(lambda: "timed out" in daemon.pipeline()["reason"])
    relay.restore()
    assert viewer.wait_for(card=False) < allowed(3 + 3)

    camera.close()
    viewer.wait_for(card=True)
    own(Camera(server, clips("640x360")))
    assert viewer.wait_for(card=False) < allowed(3)
    daemon.wait_for_frames(FPS)
    daemon.wait_for_total(6 * FPS, index=1)

    door = daemon.pipeline()
    assert (door["state"], door["reconnects"], door["width"], door["backend"]) == ("live", 3, 640, backend)
    assert door["decoder"] == ("nvdec" if backend == "cuda" else "software")
    assert viewer.is_running() and server.publishings("out") == 1
    daemon.stop()
    assert_unbroken(recorded(), 6 * FPS)
    assert video("door.mkv")["width"] == 320
    assert np.all(np.diff(frame_times("door.mkv")) > 0)
    assert np.median(np.diff(frame_times("slow.mp4"))) == pytest.approx(0.2)
    events = [json.loads(line) for line in Path("events.jsonl").read_text().splitlines()]
    assert [event["type"] for event in events] == ["offline", "online"] * 4

    shown = np.array(numbers_in("door.mkv")) != CARD
    pictures = samples("door.mkv", "gray").reshape(-1, 180, 320)
    assert pictures[shown][:, 30:50].max() < 30, "the mask is there in every frame"
    assert np.all(pictures[~shown][:, 70:95].max(axis=(1, 2)) > 150), "and words in every card"


@pytest.mark.long
def test_a_minute_away_keeps_the_viewer_and_is_logged_once(own, clips):
    server = own(Server())
    relay = own(Relay(server.ports["rtsp"]))
    own(Camera(server, clips()))
    daemon = own(Daemon([{"name": "door", "input": relay.url("cam"), "outputs": [server.url("out")]}]))
    daemon.wait_for("live", output=0)
    viewer = own(Viewer(server.url("out")))
    viewer.wait_for(card=False)
    relay.cut()
    time.sleep(62)
    relay.restore()
    assert viewer.wait_for(card=False) < 3
    assert viewer.is_running() and server.publishings("out") == 1
    assert viewer.numbers().count(CARD) == pytest.approx(63 * FPS, abs=3 * FPS)
    assert 1 <= daemon.log().count("warning") <= 4
    gaps = np.diff(relay.refusals)
    assert gaps.max() < 2 and gaps.std() > 0.02


@pytest.mark.threaded
def test_an_outage_ends_a_motion_and_leaves_no_memory(own, backend):
    """Where it knows no earlier frame, deinterlace cannot keep the still stripes."""
    stripes = r"geq=if(lt(Y\,20)\,40+160*mod(Y\,2)\,100):128,trim=end_frame=1,loop=299:1"
    ffmpeg(f"-f lavfi -i color=gray:320x180,{stripes} -f lavfi -i color=white:40x60 -c:v libx264 -preset ultrafast "
           r"-lavfi overlay=20+mod(30*t\,240):100:shortest=1 -g 10 -crf 10 in.mp4")
    server = own(Server())
    camera = own(Camera(server, "in.mp4"))
    daemon = own(Daemon([{"name": "door", "input": server.url("cam"), "events": "events.jsonl",
                          "filters": "motion=hold=60,deinterlace=when=always:parity=tff",
                          "outputs": {"url": "out.mkv", "codec": "ffv1", "filters": "crop=8:4:0:8"}}], backend))

    def events():
        return [json.loads(line)["type"] for line in Path("events.jsonl").read_text().splitlines()]

    daemon.wait_for_frames(5)
    wait_for(lambda: "motion_start" in events())
    camera.close()
    wait_for(lambda: "motion_end" in events())
    own(Camera(server, "in.mp4"))
    wait_for(lambda: events().count("motion_start") == 2)
    daemon.stop()
    assert events() == ["online", "motion_start", "offline", "motion_end", "online", "motion_start", "motion_end"]
    contrast = np.ptp(samples("out.mkv", "gray").reshape(-1, 32), axis=1)
    assert np.sum(contrast < 10) <= 2 and contrast[-1] > 150
    if not has_sanitizer():  # Its encoder may drop just those two frames.
        assert contrast[0] < 10 and np.sum(contrast < 10) == 2


def test_a_short_stall_loses_nothing(own, clips):
    server = own(Server())
    relay = own(Relay(server.ports["rtsp"]))
    own(Camera(server, clips()))
    daemon = own(Daemon([{"name": "door", "input": relay.url("cam"), "outputs": [recording()]}]))
    daemon.wait_for_frames(FPS)
    relay.stall()
    time.sleep(0.8)
    relay.restore()
    daemon.wait_for_frames(2 * FPS)
    daemon.stop()
    assert_unbroken(recorded(), 3 * FPS)


def test_another_shape_is_padded_and_one_that_the_filters_refuse_gets_the_card(own, clips):
    server = own(Server())
    camera = own(Camera(server, clips()))
    daemon = own(Daemon([{"name": "fits", "input": server.url("cam"), "outputs": "fits.mkv"},
                         {"name": "cropped", "input": server.url("cam"), "filters": "crop=320:100",
                          "outputs": "cropped.mkv"}]))
    daemon.wait_for_frames(5, index=1)
    daemon.wait_for_frames(5)
    camera.close()
    camera = own(Camera(server, clips("120x120", seconds=20)))
    daemon.wait_for("failed", index=1)
    assert "crop" in daemon.pipeline(1)["reason"]
    daemon.wait_for_frames(10)
    camera.close()
    own(Camera(server, clips()))
    daemon.wait_for("live", index=1)
    daemon.wait_for_frames(10, index=1)
    daemon.stop()
    lines = samples("fits.mkv", "gray").reshape(-1, 180, 320)[:, 126]
    assert np.any((lines[:, :68].max(axis=1) < 10) & (lines[:, 72:83].min(axis=1) > 200))
    cropped = numbers_in("cropped.mkv")
    assert CARD not in (cropped[0], cropped[-1]) and cropped.count(CARD) > 10


@pytest.mark.parametrize("protocol", ["udp", "rtmp", "srt"])
def test_other_protocols_are_read_and_come_back(own, clips, protocol):
    if protocol == "srt":
        need_srt()
    server = own(Server([protocol]))
    camera = own(Camera(server, clips()))
    is_rtsp = protocol == "udp"
    source = {"url": server.url("cam", "rtsp" if is_rtsp else protocol), "transport": "udp" if is_rtsp else "tcp"}
    daemon = own(Daemon([{"name": "door", "input": source | {"timeout": 3}, "outputs": "out.mp4"}]))
    daemon.wait_for_frames(2 * FPS)
    camera.close()
    daemon.wait_for("offline")
    time.sleep(1)
    own(Camera(server, clips()))
    daemon.wait_for("live")
    daemon.wait_for_frames(2 * FPS)  # The first come in a burst, which a busy machine may thin out.
    daemon.stop()
    numbers = numbers_in("out.mp4")
    assert_unbroken(numbers[:numbers.index(CARD)], 2 * FPS)
    assert_unbroken(numbers[-FPS:], FPS)
    assert [track["codec_name"] for track in tracks("out.mp4")] == ["h264", "aac"]
    assert protocol != "udp" or "with UDP" in server.log.read_text()
    assert all(line.startswith(("door: ", "framelathe: ")) for line in daemon.log().splitlines())


class MjpegCamera:
    """Sends ten pictures a second, with no times."""

    def __init__(self, clip, login):
        self.pictures = ffmpeg("-i", clip, "-frames:v", 200, "-f", "mjpeg", "-").split(b"\xff\xd8")[1:]
        self.port, self.login = free_port(), base64.b64encode(login.encode())
        self.listener = socket.create_server(("127.0.0.1", self.port))
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        while self.listener.fileno() >= 0:
            try:
                with self.listener.accept()[0] as client:
                    if self.login not in client.recv(4096):
                        client.sendall(b'HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm="cam"\r\n\r\n')
                        continue
                    client.sendall(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=cut\r\n\r\n")
                    started = time.monotonic()
                    for n, picture in enumerate(self.pictures[:30]):
                        time.sleep(max(started + n / 10 - time.monotonic(), 0))
                        client.sendall(b"--cut\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n\xff\xd8%s\r\n"
                                       % (len(picture) + 2, picture))
            except OSError:
                pass

    def close(self):
        Relay.hang_up(self.listener)
        self.listener.close()


def test_mjpeg_over_http_is_timed_by_its_arrival(own, clips):
    Path("secret").write_text(f"{PASSWORD}:")
    camera = own(MjpegCamera(clips(), f"a@b:{PASSWORD}:"))
    daemon = own(Daemon([{"name": "door", "outputs": "out.mkv", "input": {
        "url": f"http://127.0.0.1:{camera.port}/video", "user": "a@b", "password_file": "secret"}}]))
    wait_for(lambda: daemon.pipeline()["reconnects"] == 1)
    daemon.stop()
    numbers = numbers_in("out.mkv")
    count = numbers.index(29) + 1
    assert_unbroken(numbers[:count], 10)
    assert np.median(np.diff(frame_times("out.mkv")[:count])) == pytest.approx(0.1, abs=0.01)


def on_fake_v4l2(clip, pixels, **settings):
    """The driver is played by tests/support/fake_v4l2.c."""
    form = "-f mjpeg" if pixels == "mjpeg" else "-pix_fmt yuyv422 -f rawvideo"
    ffmpeg("-ss 0.2 -i", clip, "-frames:v", 1, *form.split(), "frame")
    env = {"LD_PRELOAD": str(BUILD / "tests/libfake_v4l2.so"),
           "ASAN_OPTIONS": os.environ["ASAN_OPTIONS"] + ":verify_asan_link_order=0"}
    return Daemon([{"name": "usb", "input": "/dev/video-fake", "outputs": "out.mkv"} | settings], env=env)


@pytest.mark.parametrize("pixels", ["mjpeg", "yuyv"])
def test_a_v4l2_camera_is_read_and_may_be_unplugged(own, clips, pixels):
    daemon = own(on_fake_v4l2(clips(), pixels))
    daemon.wait_for_frames(FPS)
    os.rename("frame", "unplugged")
    wait_for(lambda: "plugged in" in (daemon.pipeline()["reason"] or ""))
    os.rename("unplugged", "frame")
    daemon.wait_for_frames(5)
    daemon.stop()
    numbers = numbers_in("out.mkv")
    assert set(numbers) == {5, CARD} and numbers[-1] == 5
    assert f"is live: {'mjpeg' if pixels == 'mjpeg' else 'rawvideo'} 320x180" in daemon.log()


def test_frames_in_the_ring_outlive_their_v4l2_camera(own, clips):
    daemon = own(on_fake_v4l2(clips(), "yuyv", filters=slow_filter(), ring={"slots": 4}, outputs="%d.png"))
    wait_for(lambda: daemon.pipeline()["frames_dropped"] > 0)
    os.rename("frame", "unplugged")
    daemon.wait_for("offline")
    wait_for(Path("5.png").exists)  # On a busy machine the ring takes longer to drain than a stop waits.
    daemon.stop()
    assert [numbers_in(f"{n}.png") for n in range(1, 5)] == [[5]] * 4


def test_a_looped_file_is_paced_and_has_no_seam(clips):
    started = time.monotonic()
    framelathe("convert", clips(seconds=1), "out.mp4", "--loop", "--frames", 3 * FPS)
    assert time.monotonic() - started > 2.9
    assert numbers_in("out.mp4") == list(range(FPS)) * 3
    assert np.diff(frame_times("out.mp4")) == pytest.approx(1 / FPS, abs=1e-4)


@pytest.mark.parametrize("way", ["file", "escaped", "typed"])
def test_a_password_may_hold_any_character(own, clips, way):
    password = "se/cr et@#?ü" if way == "typed" else PASSWORD
    server = own(Server(user="admin", password=password))
    own(Camera(server, clips()))
    Path("secret").write_text(f"\ufeff{password}\r\n")

    def endpoint(path):
        if way == "file":
            return {"url": server.url(path), "user": "admin", "password_file": "secret"}
        return server.url(path).replace("//", f"//admin:{quote(password, '') if way == 'escaped' else password}@")
    daemon = own(Daemon([{"name": "door", "input": endpoint("cam"), "outputs": [endpoint("out")]}], log_level="debug"))
    daemon.wait_for("live", output=0)
    shown = daemon.log() + daemon.get("/api/status")[1] + framelathe("check", "live.conf", "--probe").stdout.decode()
    assert "h264 320x180" in shown
    assert password[:5] not in shown and quote(password, "")[:7] not in shown


def test_a_wrong_password_is_named_but_never_shown(own, clips):
    server = own(Server(["srt", "rtmp"], user="admin", password="right"))
    own(Camera(server, clips()))
    url = server.url("cam").replace("//", "//admin:hunter2@")
    daemon = own(Daemon([
        {"name": "door", "input": url, "events": "events.jsonl", "outputs": "null:"},
        {"name": "demo", "input": "demo:size=64x64", "outputs": [
            server.url("a").replace("//", "//admin:hunter2@"), server.url("b?user=admin&pass=hunter2", "rtmp"),
            *[server.url("c:admin:hunter2", "srt", "publish") + "&passphrase=hunter2hunter2"] * has_srt()]}],
        log_level="debug"))
    daemon.wait_for("offline")
    for output in range(2 + has_srt()):
        daemon.wait_for("offline", index=1, output=output)
    assert "password is wrong" in daemon.pipeline()["reason"]
    assert "password is wrong" in daemon.pipeline(1)["outputs"][0]["reason"]
    shown = [daemon.get("/api/status")[1], daemon.get("/metrics")[1], Path("events.jsonl").read_text(),
             framelathe("status", "--address", f"127.0.0.1:{daemon.port}", status=1).stdout.decode(),
             framelathe("check", "live.conf").stdout.decode(),
             framelathe("convert", url, "null:", "-v", status=1).stderr]
    daemon.stop()
    for text in [*shown, daemon.log()]:
        assert text and "hunter2" not in text
    assert daemon.log().count("door: warning") == 1


@pytest.mark.parametrize("source, says", [
    ("rtsp://admin:12/34@127.0.0.1/cam", "unclear where the URL's password ends"),
    ({"url": "rtsp://127.0.0.1/cam", "password_file": "long"}, "no user"),
    ({"url": "rtsp://127.0.0.1/cam", "user": "a", "password_file": "absent"}, "cannot read 'absent'"),
    ({"url": "rtsp://127.0.0.1/cam", "user": "a", "password_file": "long"}, "at most 127"),
    ({"url": "rtsp://a:34@127.0.0.1/cam", "user": "a"}, "keep one"),
    ({"url": "rtmp://127.0.0.1/cam", "transport": "udp"}, "only rtsp://"),
    ({"url": "rtsp://127.0.0.1/cam", "loop": True}, "cannot loop"),
    ("rstp://127.0.0.1/cam", "cannot read 'rstp://"),
])
def test_an_input_that_could_never_work_is_refused(source, says):
    Path("long").write_text("34#" * 30)
    message = refused("check", write_config([{"name": "a", "input": source, "outputs": "null:"}]), status=2, says=says)
    assert message.startswith("live.conf:1: ") and "34" not in message


def test_convert_and_probe_give_up_on_a_camera_that_is_not_there():
    url = f"rtsp://127.0.0.1:{free_port()}/cam"
    refused("convert", url, "out.mp4", status=1, says="connection refused")
    refused("check", write_config([{"name": "a", "input": url, "outputs": "out.mp4"}]), "--probe", status=1,
            says="connection refused")


def beep_lags(path):
    """For each beep, how long after the frame that starts its second it sounds."""
    beeps = beep_times(path)
    numbers = np.array(numbers_in(path))
    follows_camera = np.roll(numbers, 5) != CARD
    seconds = frame_times(path)[(numbers % FPS == 0) & follows_camera & (np.roll(numbers, -5) != CARD)][1:-1]
    return np.array([min(beeps - second, key=abs) for second in seconds])


@pytest.mark.parametrize("first, later", [pytest.param("aac", "pcm_mulaw", marks=pytest.mark.long),
                                          ("pcm_mulaw", "aac")])
def test_sound_stays_in_step_across_reconnects_and_changes_of_codec(own, clips, first, later):
    server = own(Server())
    camera = own(Camera(server, clips(sound=first)))
    daemon = own(Daemon([{"name": "door", "input": server.url("cam"), "outputs": ["out.mp4", "out.mkv", "out.ts"]}]))
    for sound in (first, None, later):
        daemon.wait_for_frames(2 * FPS + 10)
        camera.close()
        daemon.wait_for("offline")
        time.sleep(0.7)
        camera = own(Camera(server, clips(sound=sound)))
    daemon.wait_for_frames(4 * FPS)
    daemon.stop()
    for path, codec in (("out.mp4", "aac"), ("out.mkv", first), ("out.ts", "aac")):
        assert tracks(path)[1]["codec_name"] == codec
        lags = beep_lags(path)
        heard = lags[np.abs(lags) < 0.5]
        assert len(heard) >= 5 and len(lags) - len(heard) <= 3, (path, lags)
        assert np.abs(heard).max() < 0.15, (path, lags)
