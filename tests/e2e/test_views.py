"""Snapshots, live streams and server-sent events."""

import contextlib
import json
import selectors
import socket
import threading
from http.client import IncompleteRead
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
from harness import ffmpeg, frame_times, has_sanitizer, psnr, samples, video, write_picture
from live import (CARD, FPS, HTTP, Camera, Daemon, Server, Viewer, assert_unbroken, free_port, numbers_in, paced,
                  wait_for)

pytestmark = pytest.mark.live
MASK = {"points": "0,0 1,0 1,0.4 0,0.4", "color": "red"}


def thread_count(daemon, name):
    count = 0
    for task in Path(f"/proc/{daemon.process.pid}/task").iterdir():
        with contextlib.suppress(OSError):
            count += (task / "comm").read_text().strip() == name
    return count


def top_colours(path):
    """For each frame, the least and the most of red, green and blue in the part that MASK covers."""
    top = samples(path, "rgb24", "crop=iw:ih*0.3:0:0,scale=32:8").reshape(-1, 32 * 8, 3)
    return np.hstack([top.min(1), top.max(1)])


def assert_masked(path):
    assert np.abs(top_colours(path) - [255, 0, 0] * 2).max() < 30


@pytest.mark.sanitized
def test_a_snapshot_shows_the_picture_as_a_player_would(own, backend):
    ramps = np.stack(np.broadcast_arrays(np.linspace(0, 255, 321), np.linspace(0, 255, 181)[:, None], 60), -1)
    write_picture("ramps.png", ramps, "rgb24")
    kinds = {"bt709": "-vf scale=320:180:out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv420p",
             "deep": "-vf scale=320:180:out_color_matrix=bt2020 -colorspace bt2020nc -pix_fmt yuv444p10le",
             "narrow": "-vf scale=160:180,setsar=2 -pix_fmt yuv422p",
             'Tür "1" <b>#?+&.jpg': "-pix_fmt bgra"}
    for number, options in enumerate(kinds.values()):
        ffmpeg(f"-loop 1 -i ramps.png -frames:v 2 {options} -c:v ffv1 {number}.mkv")
    away = {"name": "away", "input": f"rtsp://admin:s3cret@127.0.0.1:{free_port()}/cam", "outputs": "null:"}
    daemon = own(Daemon([{"name": name, "input": {"url": f"{number}.mkv", "loop": True}, "outputs": "null:"}
                         for number, name in enumerate(kinds)] + [away], backend))
    for number, name in enumerate(kinds):
        daemon.wait_for_frames(3, number)
        assert daemon.pipeline(number)["frames_viewed"] == 0
        own_size = (320, 180) if number < 3 else (321, 181)
        for query, size in (("", own_size), ("?width=160", (160, 90)), ("?width=4000", own_size)):
            picture = daemon.snapshot(name, query)
            assert (video(picture)["width"], video(picture)["height"]) == size
            assert psnr(samples(picture, "rgb24"), samples("ramps.png", "rgb24", "scale=%d:%d" % size)) > 35

    viewed = daemon.pipeline()["frames_viewed"]
    daemon.wait_for_frames(3)
    assert daemon.pipeline()["frames_viewed"] == viewed >= 3
    daemon.wait_for("offline", index=4)
    for path, code, says in (("/snapshot/away.jpg", 503, "connection refused"), ("/live/away.ts", 503, "refused"),
                             ("/snapshot/nobody.jpg", 404, "no pipeline 'nobody'"), ("/snapshot/deep", 404, "NAME.jpg"),
                             ("/live/deep.avi", 404, ".mjpeg"), ("/snapshot/../0.mkv", 404, "NAME.jpg"),
                             ("/snapshot/deep.jpg?width=0", 400, "16 to 8192"), ("/api/events?after=x", 400, "id")):
        got, text = daemon.get(path)
        assert got == code and says in text and "s3cret" not in text
    daemon.stop()


class Download:
    """Saves a stream until it ends."""

    def __init__(self, daemon, path):
        self.path = Path(path).name
        self.reply = HTTP.open(daemon.url(path), timeout=30)
        self.thread = threading.Thread(target=self.save, daemon=True)
        self.thread.start()

    def save(self):
        with contextlib.suppress(IncompleteRead), self.reply, open(self.path, "wb") as file:
            while part := self.reply.read1():
                file.write(part)


@pytest.mark.threaded
def test_viewers_share_an_encoder_that_runs_only_for_them_and_is_always_masked(own, clips, backend):
    """Through an outage, a return at another size, and a restart of the pipeline."""
    server = own(Server())
    camera = own(Camera(server, clips()))
    door = {"name": "door", "input": server.url("cam"), "masks": MASK, "outputs": "null:"}
    daemon = own(Daemon([door], backend))
    daemon.wait_for("live")
    assert thread_count(daemon, "fl-broadcast") == 0
    first = Viewer(daemon.url("/live/door.ts"))
    first.wait_for(card=False)
    first.close()
    wait_for(lambda: thread_count(daemon, "fl-broadcast") == 0 and daemon.pipeline()["viewers"] == 0)

    viewer = own(Viewer(daemon.url("/live/door.mp4")))
    viewer.wait_for(card=False)
    threads = thread_count(daemon, "fl-broadcast")
    downloads = [Download(daemon, f"/live/door.{extension}") for extension in ("mp4", "ts")]
    assert thread_count(daemon, "fl-broadcast") == threads
    downloads.append(Download(daemon, "/live/door.mjpeg"))
    assert [download.reply.headers.get_content_type() for download in downloads] == [
        "video/mp4", "video/mp2t", "multipart/x-mixed-replace"]
    assert daemon.pipeline()["viewers"] == 4
    assert_masked(daemon.snapshot("door"))
    daemon.wait_for_frames(10)

    camera.close()
    viewer.wait_for(card=True)
    assert numbers_in(daemon.snapshot("door")) == [CARD]
    own(Camera(server, clips("640x360", seconds=40)))
    viewer.wait_for(card=False)
    assert video(daemon.snapshot("door"))["width"] == 640
    assert_masked(daemon.snapshot("door"))
    assert daemon.reload([door | {"ring": {"slots": 3}}]) and "1 restarted" in daemon.log()
    wait_for(lambda: daemon.log().count("is live") == 3)
    daemon.wait_for_frames(10)
    viewer.wait_for(card=False)
    assert daemon.stop() < 3 or has_sanitizer()

    for download in downloads:
        download.thread.join(30)
    parts = Path("door.mjpeg").read_bytes().split(b"--frame\r\n")[1:-1]
    Path("door.mjpeg").write_bytes(b"".join(part.partition(b"\r\n\r\n")[2][:-2] for part in parts))
    for download in downloads:
        numbers = np.array(numbers_in(download.path))
        assert numbers[0] != CARD and CARD in numbers and numbers[-1] != CARD
        assert np.abs(top_colours(download.path)[numbers != CARD] - [255, 0, 0] * 2).max() < 30
    steps = np.diff(frame_times("door.mp4"))
    assert steps.min() > 0 and (has_sanitizer() or np.median(steps) == pytest.approx(1 / FPS, abs=0.002))


def connect(daemon, path):
    link = socket.socket()
    link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16384)
    link.connect(("127.0.0.1", daemon.port))
    link.sendall(f"GET {path} HTTP/1.0\r\n\r\n".encode())
    return link


@pytest.mark.long
def test_fifty_viewers_cost_the_recording_nothing_and_the_stalled_are_dropped(own, clips):
    ffmpeg(f"-i {clips()} -t 40 -an -vf noise=alls=20:allf=t -c:v libx264 -preset ultrafast -crf 25 noisy.mp4")
    output = {"url": "door.mkv", "preset": "ultrafast"}
    daemon = own(Daemon([{"name": "door", "input": paced("noisy.mp4"), "outputs": output}]))
    daemon.wait_for("live")
    links = [own(connect(daemon, f"/live/door.{('mp4', 'ts', 'mjpeg')[number % 3]}")) for number in range(50)]
    wait_for(lambda: daemon.pipeline()["viewers"] == 50)
    readers = own(selectors.DefaultSelector())
    for link in links[10:]:
        readers.register(link, selectors.EVENT_READ)

    def read_and_count_viewers():
        for key, _ in readers.select(0):
            assert key.fileobj.recv(1 << 20)
        return daemon.pipeline()["viewers"]

    wait_for(lambda: read_and_count_viewers() == 40)
    listeners = [own(connect(daemon, "/api/events")) for _ in range(160)]
    assert all(link.recv(12).endswith(b"200") for link in listeners) and read_and_count_viewers() == 40
    code, text = daemon.get("/live/door.mp4")
    assert code == 503 and "200 streams" in text
    status = daemon.pipeline()
    assert status["frames_dropped"] == 0 and daemon.get("/healthz")[0] == 200
    assert daemon.stop() < 3
    assert_unbroken(numbers_in("door.mkv"), status["frames_in"])


def read_events(reply, count):
    """Their ids, and the events."""
    ids, events = [], []
    while len(events) < count:
        field, _, value = reply.readline().decode().partition(": ")
        assert field, "the stream has ended"
        if field in ("id", "data"):
            (ids if field == "id" else events).append(json.loads(value))
    return ids, events


@pytest.mark.threaded
def test_events_come_as_they_happen_and_can_be_caught_up_with(own):
    name = 'Tür "1" <b>#'
    quiet = {"name": "quiet", "input": "demo:size=64x64:fps=5", "outputs": "null:"}
    busy = {"name": name, "input": "demo:size=320x180:fps=15", "filters": "motion,health", "outputs": "null:",
            "events": "events.jsonl"}
    daemon = own(Daemon([quiet]))
    daemon.wait_for("live")
    assert (daemon.pipeline()["motion"], daemon.pipeline()["health"]) == (None, None)
    fresh = own(HTTP.open(daemon.url("/api/events"), timeout=30))
    assert fresh.headers.get_content_type() == "text/event-stream"
    assert daemon.reload([quiet, busy])
    ids, events = read_events(fresh, 2)
    assert ids == [2, 3] and [event["type"] for event in events] == ["online", "motion_start"]
    assert events == [json.loads(line) for line in Path("events.jsonl").read_text().splitlines()]
    assert daemon.pipeline(1).items() >= {"motion": True, "health": "ok", "filters": ["motion", "health"]}.items()
    assert [line[-1] for line in daemon.get("/metrics")[1].splitlines()
            if line.startswith(("framelathe_motion", "framelathe_pipeline_healthy"))] == ["1", "1"]

    for query, last_id, expected in (("?after=0", None, [1, 2, 3]), ("?after=0", "2", [3]), ("", "99", [1, 2, 3]),
                                     (f"?after=0&pipeline={quote(name)}", None, [2, 3])):
        with daemon.open(f"/api/events{query}", {"Last-Event-ID": last_id} if last_id else {}) as reply:
            assert read_events(reply, len(expected))[0] == expected
    assert daemon.reload([quiet, busy | {"filters": "mask=0 0 1 0 1 1,color=brightness=-1,health=after=0.2"}])
    assert [event["type"] for event in read_events(fresh, 2)[1]] == ["motion_end", "health"]
    status = daemon.pipeline(1)
    assert status["motion"] is None and status["health"] != "ok" and status["filters"][0] == "mask"
    assert 'framelathe_pipeline_healthy{pipeline="Tür \\"1\\" <b>#"} 0\n' in daemon.get("/metrics")[1]
    daemon.stop()
