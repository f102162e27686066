"""A site of cameras on loopback, and the things that happen to one over months."""
import collections
import contextlib
import http.client
import random
import time
from concurrent.futures import ThreadPoolExecutor

from live import Camera, Daemon, Relay, Server, recording, wait_for

CAMERAS = 4
# The first ones and the mosaic never start again, which would hide what grows within a run.
LASTING = 2
KINDS = [("320x180", "aac"), ("480x270", "aac"), ("256x144", "pcm_mulaw"), ("240x180", None)]
FILTERS = ["denoise", "gaussian=1.5,sharpen", "color=contrast=1.2,health", "median,clahe", "tv=0.05:4"]
PAGES = ["/live/{}.mp4", "/live/{}.ts", "/live/{}.mjpeg", "/snapshot/{}.jpg", "/snapshot/{}.jpg?width=100",
         "/api/events", "/api/status", "/metrics", "/"]
SEGMENT_SECONDS = 10


class Site:
    def __init__(self, own, clips, backend, seed):
        self.random, self.clips, self.counts = random.Random(seed), clips, collections.Counter()
        self.server = own(Server())
        self.relays = [own(Relay(self.server.ports["rtsp"])) for _ in range(CAMERAS)]
        self.outlet = own(Relay(self.server.ports["rtsp"]))
        self.cameras, self.mendings, self.views = {}, {}, []
        self.viewers = ThreadPoolExecutor(6)
        own(self)
        for number in range(CAMERAS):
            self.plug_in(number, KINDS[0])
        self.changes = [{} for _ in range(CAMERAS)]
        self.daemon = own(Daemon(self.pipelines(), backend))

    def close(self):
        self.viewers.shutdown(cancel_futures=True)
        for camera in self.cameras.values():
            camera.close()

    def plug_in(self, number, kind):
        if number in self.cameras:
            self.cameras[number].close()
        self.cameras[number] = Camera(self.server, self.clips(*kind, seconds=20), f"cam{number}")

    def pipeline(self, number):
        name = f"cam{number}"
        extras = [self.outlet.url("out"), "hls/cam1.m3u8",
                  {"url": "rec/clips/%Y%m%d-%H%M%S.mp4", "when": "motion", "pre_roll": 1, "post_roll": 1},
                  recording("rec/small", segment=SEGMENT_SECONDS, filters="scale=160", fps=5)]
        changes = self.changes[number]
        return {"name": name, "input": {"url": self.relays[number].url(name), "timeout": 3},
                "enabled": changes.get("enabled", True), "ring": {"slots": changes.get("slots", 4)},
                "masks": f"0,0 {changes.get('mask', 0.3)},0 0,0.4", "events": f"{name}.jsonl",
                "filters": f"{changes.get('filters', FILTERS[0])},motion=hold=1,text=text='{{name}} %T'",
                "outputs": [recording(f"rec/{name}", ["mp4", "mkv", "ts", "mov"][number], segment=SEGMENT_SECONDS),
                            extras[number]]}

    def pipelines(self):
        mosaic = {"mosaic": ["cam0", "cam1"], "width": 320, "height": 90, "fps": 5}
        return [*map(self.pipeline, range(CAMERAS)),
                {"name": "wall", "input": mosaic, "outputs": recording("rec/wall", segment=SEGMENT_SECONDS)}]

    def spoil(self, how, longest):
        relay = self.random.choice([*self.relays, self.outlet])
        how(relay)
        self.mendings[relay] = time.monotonic() + self.random.uniform(0, longest)

    def cut(self):
        self.spoil(Relay.cut, 4)

    def stall(self):
        self.spoil(Relay.stall, 7)

    def size_change(self):
        self.plug_in(self.random.randrange(CAMERAS), self.random.choice(KINDS))

    def reload(self):
        number = self.random.randrange(CAMERAS)
        gentle = [("filters", self.random.choice(FILTERS)), ("mask", self.random.randrange(1, 9) / 10)]
        restarting = [("slots", self.random.randrange(2, 7)), ("enabled", self.random.random() < 0.6)]
        key, value = self.random.choice(gentle + restarting * (number >= LASTING))
        self.changes[number][key] = value
        assert self.daemon.reload(self.pipelines())

    def bad_reload(self):
        assert not self.daemon.reload(self.pipelines(), no_such_key=1)

    def view(self, path, seconds, reads):
        """A pipeline that is starting again may refuse, and a viewer that does not read is cut off."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.daemon.port, timeout=30)) as link:
            link.request("GET", path)
            reply, end = link.getresponse(), time.monotonic() + seconds
            assert reply.status in (200, 404, 503), (path, reply.status)
            time.sleep(0 if reads else seconds)
            while time.monotonic() < end and reply.read1():
                pass
            return reply.status

    def viewer(self):
        path = self.random.choice(PAGES).format(self.random.choice(self.pipelines())["name"])
        self.views.append(self.viewers.submit(self.view, path, self.random.uniform(0, 4), self.random.random() < 0.8))

    def suffer(self, seconds):
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            action, = self.random.choices([self.cut, self.stall, self.size_change, self.reload, self.bad_reload,
                                           self.viewer], [3, 2, 2, 4, 1, 10])
            action()
            self.counts[action.__name__] += 1
            time.sleep(self.random.uniform(0, 1))
            for relay in [relay for relay, due in self.mendings.items() if due < time.monotonic()]:
                relay.restore()
                del self.mendings[relay]

    def is_well(self):
        return all(each["state"] == "live" for pipeline in self.daemon.status()["pipelines"]
                   for each in [pipeline, *pipeline["outputs"]])

    def calm_down(self):
        """Back to the same state each time, so that readings can be compared."""
        for relay in self.mendings:
            relay.restore()
        self.mendings.clear()
        for number in range(CAMERAS):
            self.plug_in(number, KINDS[0])
        # An output keeps the size and sound that it opens with, so those that have started again do so once more.
        for slots in (7, 4):
            self.changes = [{"slots": slots} if number >= LASTING else {} for number in range(CAMERAS)]
            assert self.daemon.reload(self.pipelines())
        while self.views:
            self.counts["served"] += self.views.pop().result() == 200
        time.sleep(1)
        wait_for(self.is_well, 60)
        for number in range(CAMERAS):
            self.daemon.wait_for_frames(25, number)
        wait_for(lambda: not any(pipeline["viewers"] for pipeline in self.daemon.status()["pipelines"]), 60)
