"""Cameras, servers, viewers and a link that can be cut, all on loopback, and the daemon between them."""

import base64
import contextlib
import functools
import hashlib
import itertools
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import threading
import time
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

import numpy as np
import pytest
from harness import PROGRAM, ROOT, ffmpeg, framelathe, has_sanitizer

FPS = 25
BITS = 11
CARD = -1
HTTP = urllib.request.build_opener(urllib.request.ProxyHandler({}))
# Below the range of outgoing connections, so that none takes a port while its server is down.
PORTS = itertools.count(10000 + 500 * int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]), 2)


def free_port():
    """The next one is free too, as RTP wants."""
    for port in PORTS:
        with contextlib.suppress(OSError), socket.socket() as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
            tcp.bind(("127.0.0.1", port))
            udp.bind(("127.0.0.1", port))
            return port


def wait_for(condition, seconds=30):
    """Returns how long it took."""
    started = time.monotonic()
    while not condition():
        assert time.monotonic() - started < seconds, f"still not so after {seconds} s"
        time.sleep(0.02)
    return time.monotonic() - started


def allowed(seconds):
    """A limit is the release build's to keep. A sanitizer's build only has to get there."""
    return seconds * 5 if has_sanitizer() else seconds


def need(program, how="install micromamba and run tools/test, or put it on the PATH"):
    found = shutil.which(program, path=f"{os.environ['PATH']}:{ROOT}/build-tools/bin")
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is missing; {how}")
    return found


def has_srt():
    """Not every build of FFmpeg has it."""
    config = b'pipelines = { name = "a"; input = "srt://127.0.0.1:1"; outputs = "null:"; };'
    return b"cannot read 'srt" not in subprocess.run([PROGRAM, "check", "/dev/stdin"], input=config,
                                                     capture_output=True).stderr


def need_srt():
    if not has_srt():
        pytest.skip("this FFmpeg has no SRT")


# Sample rates and packet lengths as cameras have them.
SOUNDS = {"aac": "s=48000", "pcm_mulaw": "s=8000:n=160"}


def make_numbered_clip(path, size, sound, seconds, keyframes):
    """Each frame shows its number in bars. Each second starts with a beep."""
    numbers = np.arange(seconds * FPS)[:, None]
    bars = np.hstack([np.ones_like(numbers), numbers >> np.arange(BITS) & 1]) * 255
    beeps = f"-f lavfi -i aevalsrc=sin(2*PI*1000*t)*lt(mod(t\\,1)\\,0.1)*0.8:{SOUNDS[sound]}" if sound else ""
    subprocess.run(f"ffmpeg -v error -f rawvideo -pix_fmt gray -s {BITS + 1}x1 -r {FPS} -i - {beeps} -t {seconds} "
                   f"-vf scale={size}:flags=neighbor -pix_fmt yuv420p -c:v libx264 -preset ultrafast -g {keyframes} "
                   f"-c:a {sound or 'aac'}".split() + [path], input=bars.astype(np.uint8).tobytes(), check=True)


# A line through the bars, below any card's words.
READ_BARS = f"crop=iw:2:0:ih*0.7,scale={4 * (BITS + 1)}:1:flags=neighbor,format=gray"


def number_of(line):
    bars = np.frombuffer(line, np.uint8)[2::4] > 128
    return int(bars[1:] @ (1 << np.arange(BITS))) if bars[0] else CARD


def numbers_in(path):
    """Fails unless the file decodes without an error."""
    raw = ffmpeg("-xerror -i", f"file:{path}", "-an", "-vf", READ_BARS, "-vsync", "passthrough",
                 "-enc_time_base", "1:90000", "-f", "rawvideo", "-")
    return [number_of(line) for line in np.frombuffer(raw, np.uint8).reshape(-1, 4 * (BITS + 1))]


def paced(clip):
    return {"url": clip, "live": True}


def small_disk(folder):
    """A wrapper that gives a command a file system of its own at the folder."""
    wrapper = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c",
               f'mount -t tmpfs -o size=4m disk {folder} && exec "$@"', "sh"]
    os.mkdir(folder)
    if subprocess.run([*wrapper, "true"], stderr=subprocess.DEVNULL).returncode:
        pytest.skip("a full disk needs user namespaces, which this host does not allow")
    return wrapper


def fill_disk(filler):
    with pytest.raises(OSError, match="No space"), open(filler, "wb", buffering=0) as file:
        while True:
            file.write(bytes(4096))


def recording(folder="rec", extension="mp4", **more):
    return {"url": f"{folder}/%Y%m%d-%H%M%S.{extension}", "segment": 2} | more


def segments(folder="rec"):
    return sorted(path for path in Path(folder).rglob("*") if path.is_file())


def recorded(folder="rec"):
    each = [numbers_in(path) for path in segments(folder)]
    assert all(each)
    return sum(each, [])


@functools.cache
def slow_filter():
    """A chain that takes some 0.15 s for a frame of a numbered clip, on this machine and in this build."""
    timed = json.loads(framelathe("bench", "--size", "320x180", "-f", "box=2:20", "--json").stdout)
    iterations = round(20 * 150 / timed["cpu"]["chain_ms"]) + 1
    links = iterations // 1000 + 1
    return ",".join([f"box=2:{iterations // links}"] * links)


def assert_unbroken(numbers, at_least):
    """`at_least` is a count that the test has waited for, not one that it expects of the time gone by."""
    if has_sanitizer():  # It is then too slow to keep every frame.
        assert numbers and numbers == sorted(set(numbers))
        return
    assert len(numbers) >= at_least
    assert numbers == list(range(numbers[0], numbers[0] + len(numbers)))


class Process:
    def __init__(self, command, **options):
        self.process = subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, **options)

    def is_running(self):
        return self.process.poll() is None

    def close(self):
        self.process.kill()
        self.process.wait()


class Server(Process):
    """MediaMTX, with only the protocols that are asked for."""

    def __init__(self, protocols=(), user="any", password=""):
        self.program = need("mediamtx")
        self.ports = {name: free_port() for name in ("rtsp", *protocols)}
        address = {name: f"127.0.0.1:{port}" for name, port in self.ports.items()}
        settings = {"logLevel": "info", "hls": False, "webrtc": False, "paths": {"all_others": {}},
                    "rtspAddress": address["rtsp"], "rtspTransports": ["tcp"]}
        for name in ("rtmp", "srt"):
            settings |= {name: True, f"{name}Address": address[name]} if name in address else {name: False}
        if "udp" in address:
            settings |= {"rtspTransports": ["tcp", "udp"], "rtpAddress": address["udp"],
                         "rtcpAddress": f"127.0.0.1:{self.ports['udp'] + 1}"}
        if password:
            digest = base64.b64encode(hashlib.sha256(password.encode()).digest()).decode()
            settings["authInternalUsers"] = [
                {"user": "any", "permissions": [{"action": "publish", "path": "cam"}]},
                {"user": user, "pass": f"sha256:{digest}", "permissions": [{"action": "read"}, {"action": "publish"}]}]
        self.config = Path(f"mediamtx-{self.ports['rtsp']}.yml")
        self.config.write_text(json.dumps(settings))
        self.start()

    def start(self):
        self.log = self.config.with_suffix(".log")
        with self.log.open("w") as log:
            super().__init__([self.program, self.config], stdout=log, stderr=log)
        wait_for(lambda: self.log.read_text().count("listener opened") >= len(self.ports.keys() - {"udp"}))

    def url(self, path, protocol="rtsp", mode="read"):
        if protocol == "srt":
            return f"srt://127.0.0.1:{self.ports['srt']}?streamid={mode}:{path}"
        return f"{protocol}://127.0.0.1:{self.ports[protocol]}/{path}"

    def publishings(self, path):
        return len(re.findall(rf"is publishing to path '{path}'", self.log.read_text()))


class Camera(Process):
    def __init__(self, server, clip, path="cam"):
        before = server.publishings(path)
        super().__init__(["ffmpeg", "-v", "fatal", "-re", "-stream_loop", -1, "-i", clip, "-c", "copy",
                          "-muxdelay", 0, "-rtsp_transport", "tcp", "-f", "rtsp", server.url(path)])
        wait_for(lambda: server.publishings(path) > before)


class Viewer(Process):
    """Never reconnects. Notes when each frame came, and its number."""

    def __init__(self, url, *options):
        tcp = ["-rtsp_transport", "tcp", "-analyzeduration", 1, "-probesize", 32] if url.startswith("rtsp") else []
        super().__init__(["ffmpeg", "-v", "fatal", "-threads", 1, "-analyzeduration", 500000, *tcp, *options, "-i", url,
                          "-map", "0:v", "-vf", READ_BARS, "-vsync", "passthrough", "-threads", 1, "-flush_packets", 1,
                          "-f", "rawvideo", "-"], stdout=subprocess.PIPE)
        self.frames = []
        threading.Thread(target=self.watch, daemon=True).start()

    def watch(self):
        with self.process.stdout as pipe:
            while len(line := pipe.read(4 * (BITS + 1))) == 4 * (BITS + 1):
                self.frames.append((time.monotonic(), number_of(line)))

    def numbers(self):
        return [number for _, number in self.frames]

    def wait_for(self, card, seconds=30):
        """How long until the next card, or the next frame of the camera."""
        seen = len(self.frames)
        return wait_for(lambda: any((number == CARD) == card for _, number in self.frames[seen:]), seconds)


class Relay:
    """A TCP link that can be cut, or that can stall without a word."""

    def __init__(self, port):
        self.target, self.port = port, free_port()
        self.sockets, self.is_cut, self.flows = set(), False, threading.Event()
        self.refusals = []
        self.flows.set()
        self.listener = socket.create_server(("127.0.0.1", self.port))
        self.listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 8192)
        threading.Thread(target=self.accept, daemon=True).start()

    def url(self, path, protocol="rtsp"):
        return f"{protocol}://127.0.0.1:{self.port}/{path}"

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                near = self.listener.accept()[0]
                try:
                    far = socket.create_connection(("127.0.0.1", self.target)) if not self.is_cut else None
                except OSError:
                    far = None
                if not far:
                    self.refusals.append(time.monotonic())
                    near.close()
                    continue
                self.sockets |= {near, far}
                for pair in ((near, far), (far, near)):
                    pair[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                    threading.Thread(target=self.pump, args=pair, daemon=True).start()

    def pump(self, source, sink):
        with contextlib.suppress(OSError):
            while (data := source.recv(65536)) and self.flows.wait():
                sink.sendall(data)
        self.flows.wait()
        self.hang_up(sink)
        self.sockets.discard(source)
        source.close()

    @staticmethod
    def hang_up(end):
        with contextlib.suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)

    def drop_connections(self):
        for end in list(self.sockets):
            self.hang_up(end)

    def cut(self):
        self.is_cut = True
        self.drop_connections()

    def stall(self):
        self.flows.clear()

    def restore(self):
        self.is_cut = False
        self.flows.set()

    def close(self):
        self.hang_up(self.listener)
        self.listener.close()
        self.flows.set()
        self.drop_connections()


def libconfig(value):
    if isinstance(value, dict):
        return "{ " + " ".join(f"{key} = {libconfig(item)};" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "( " + ", ".join(map(libconfig, value)) + " )"
    return json.dumps(str(value) if isinstance(value, Path) else value, ensure_ascii=False)


def write_config(pipelines, path="live.conf", **more):
    settings = more | {"pipelines": pipelines}
    Path(f"{path}.new").write_text("".join(f"{key} = {libconfig(item)};\n" for key, item in settings.items()))
    os.replace(f"{path}.new", path)
    return path


class Daemon(Process):
    def __init__(self, pipelines, backend="cpu", env=None, wrapper=(), token=None, **more):
        self.port, self.token = free_port(), token
        self.settings = {"http": {"listen": f"127.0.0.1:{self.port}"}, "defaults": {"backend": backend}} | more
        if token:
            Path("token").write_text(token + "\n")
            self.settings["http"]["token_file"] = "token"
        write_config(pipelines, **self.settings)
        self.log_path = Path(f"daemon-{self.port}.log")
        with self.log_path.open("w") as log:
            super().__init__([*wrapper, PROGRAM, "run", "live.conf"], stderr=log, env=os.environ | (env or {}))
        wait_for(lambda: "/api/status" in self.log() or not self.is_running())
        assert self.is_running(), self.log()
        wait_for(lambda: len(self.status()["pipelines"]) == sum(each.get("enabled", True) for each in pipelines))

    def log(self):
        return self.log_path.read_text(errors="replace")

    def url(self, path):
        return f"http://127.0.0.1:{self.port}{path}"

    def open(self, path, headers=None, method="GET"):
        own = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return HTTP.open(urllib.request.Request(self.url(path), None, own if headers is None else headers,
                                                method=method), timeout=30)

    def snapshot(self, name, query=""):
        """The file that it is saved in."""
        with self.open(f"/snapshot/{urllib.parse.quote(name)}.jpg{query}") as reply:
            assert reply.headers.get_content_type() == "image/jpeg"
            Path("snapshot.jpg").write_bytes(reply.read())
        return "snapshot.jpg"

    def get(self, path, headers=None, method="GET"):
        """The status and the body."""
        try:
            with self.open(path, headers, method) as reply:
                return reply.status, reply.read().decode()
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read().decode()

    def status(self):
        return json.loads(self.get("/api/status")[1])

    def pipeline(self, index=0):
        return self.status()["pipelines"][index]

    def wait_for(self, state="live", index=0, output=None):
        def has_state():
            pipeline = self.pipeline(index)
            return (pipeline if output is None else pipeline["outputs"][output])["state"] == state
        return wait_for(has_state)

    def wait_for_frames(self, count, index=0):
        self.wait_for_total(self.pipeline(index)["frames_in"] + count, index)

    def wait_for_total(self, count, index=0):
        wait_for(lambda: self.pipeline(index)["frames_in"] >= count, 30 + count / FPS)

    def reload(self, pipelines=None, **more):
        """Returns whether it was applied."""
        before = self.status()
        if pipelines:
            write_config(pipelines, **self.settings | more)
        self.process.send_signal(signal.SIGHUP)
        wait_for(lambda: any(self.status()[key] > before[key] for key in ("reloads", "reloads_refused")))
        return self.status()["reloads"] > before["reloads"]

    def resources(self):
        facts = Path(f"/proc/{self.process.pid}")
        return {"memory": int(re.search(r"VmRSS:\s+(\d+)", (facts / "status").read_text())[1]) * 1024,
                "threads": len(os.listdir(facts / "task")), "descriptors": len(os.listdir(facts / "fd"))}

    def stop(self):
        """Returns how long that took."""
        started = time.monotonic()
        self.process.terminate()
        assert self.process.wait(30) == 0, self.log()
        return time.monotonic() - started

    def close(self):
        super().close()
        print(self.log())
