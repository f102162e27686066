"""Each allocation, back-end call and write of a short job fails in turn. The job then either gives what it gives
without the fault, or fails with the reason and leaves no file that is not whole. AddressSanitizer finds what leaks."""
import contextlib
import http.client
import json
import os
import re
import threading
import time
from pathlib import Path

import pytest
from broker import Broker, Observer, url
from faulty import Faulty
from harness import H264, ffmpeg, make_picture, pattern, tone
from live import CARD, FPS, HTTP, free_port, numbers_in, paced, recording, segments, write_config

pytestmark = pytest.mark.sanitized
CAUSES = {"allocation": "out of memory|Cannot allocate memory|cannot start a thread", "backend": "a planted failure",
          "write": "No space left on device"}
TRAPPED = "the GPU failed.*cudaErrorLaunchFailure"
# Failing every call in turn takes an hour, so only the stage 'faults' asks for that.
EVERY_CALL = "FRAMELATHE_EVERY_FAULT" in os.environ
SAMPLES = 4


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    with contextlib.chdir(tmp_path_factory.mktemp("inputs")):
        Path("in.srt").write_text("1\n00:00:00,000 --> 00:00:00,100\nHello\n")
        ffmpeg(f"{pattern(4, '64x48')} {tone(0.16)} -i in.srt {H264} -g 2 -c:a pcm_s16le in.mkv")
        os.mkdir("in")
        make_picture("in/a.png", "32x24")
        make_picture("in/b.bmp", "24x32", "pal8")
        return Path.cwd()


def video_job(inputs, backend):
    return ["convert", inputs / "in.mkv", "out.mp4", "-f", "gaussian=1,skin=window=3:threshold=0", "--backend", backend,
            "--stats", "stats.json", "--events", "events.json"]


def folder_job(inputs, backend):
    return ["convert", inputs / "in", "out", "-f", f"overlay={inputs}/in/a.png:width=8,scale=50%", "--backend", backend]


def config_job(inputs, backend):
    outputs = [recording(extension="ts", segment=1, keep_days=1),
               {"url": "hls/a.m3u8", "audio": "none"}, {"url": "%02d.jpg", "fps": 10, "filters": "gray"}]
    return ["run", write_config([{"name": "a", "input": inputs / "in.mkv", "masks": "0,0 1,0 0,0.5", "outputs": outputs,
                                  "filters": [{"type": "text", "text": "{frame}"}], "backend": backend}])]


def calls_to_fail(clean):
    """The seed moves the samples."""
    assert clean.status == 0 and clean.calls > 0
    step = 1 if EVERY_CALL else max(clean.calls // SAMPLES, 1)
    return range(1 + int(os.environ.get("FRAMELATHE_TEST_SEED", step // 2)) % step, clean.calls + 1, step)


def shape_of(value):
    if isinstance(value, dict):
        return {key: shape_of(item) for key, item in value.items()}
    return [shape_of(item) for item in value] if isinstance(value, list) else None


def results(run):
    """Without what the clock decides: segments' names, and the values in reports."""
    return {re.sub(r"\d{8}-\d{6}", "TIME", name): [shape_of(json.loads(line)) for line in content.splitlines()]
            if name.endswith(".json") else content for name, content in run.files.items()}


def plays(name, content, known=set()):
    if content not in known and b"\n0," in ffmpeg("-xerror -i", f"run/{name}", "-map", "0:v", "-f", "framecrc", "-"):
        known.add(content)
    return content in known


def is_kept_aside(run, name):
    return re.search(rf"it is kept as '(\./)?{re.escape(name)}'", run.log)


def complaint_about_failure(run, kind):
    if run.status != 1 and not (run.status == 3 and "file failed" in run.log):
        return "that is the wrong status"
    if not re.search(f"error: (.*[ ']+)?({CAUSES.get(kind, TRAPPED)})", run.log) or "damaged" in run.log:
        return "it does not tell the cause"


def complaint_about(run, kind, clean):
    made, whole = results(run), results(clean)
    if run.status == 0:
        return made != whole and "it succeeded with other results"
    for name, content in run.files.items():
        # Recordings grow by whole fragments, and events by whole lines. What is printed cannot be taken back.
        if not (content in clean.files.values() or name in ("events.json", "stdout") or is_kept_aside(run, name) or
                (plays(name, content) if name.startswith(("rec/", "hls/")) else made[name] == whole.get(name))):
            return f"{name} is left, and is not whole"
    return complaint_about_failure(run, kind)


def assert_no_complaints(complaints):
    print(len(complaints), "runs")
    wrong = [f"{complaint}: {run}" for run, complaint in complaints if complaint]
    assert not wrong, "\n".join(wrong)


def fail_each_call(faulty, kind, lastings):
    clean = faulty.run(kind, 0)
    runs = (faulty.run(kind, nth, lasts) for lasts in lastings for nth in calls_to_fail(clean))
    complaints = [(run, complaint_about(run, kind, clean)) for run in runs]
    assert_no_complaints(complaints)
    assert any(run.status for run, _ in complaints)


@pytest.mark.parametrize("kind", CAUSES)
@pytest.mark.parametrize("job", [video_job, folder_job, config_job])
def test_a_job_of_files(own, inputs, job, kind):
    fail_each_call(own(Faulty(*job(inputs, "cpu"))), kind, (False, True))


@pytest.mark.gpu
@pytest.mark.parametrize("job, kind", [(video_job, "backend"), (folder_job, "backend"), (video_job, "kernel")])
def test_a_job_on_the_gpu(own, inputs, job, kind):
    fail_each_call(own(Faulty(*job(inputs, "cuda"))), kind, (False,))


@pytest.mark.parametrize("kind", ["allocation", "write"])
def test_a_listing(own, kind):
    fail_each_call(own(Faulty("filters", "scale", "--json")), kind, (False,))


class Visitor:
    """Asks for each page in turn, as long as the test lasts. Any request may be refused or cut off."""

    PAGES = ["/api/status", "/snapshot/a.jpg", "/live/a.mp4", "/metrics", "/api/events?after=0"]

    def __init__(self, port):
        self.port, self.statuses, self.goes_on = port, [], True
        self.thread = threading.Thread(target=self.visit)
        self.thread.start()

    def visit(self):
        while self.goes_on:
            time.sleep(0.01)
            for page in self.PAGES:
                with contextlib.suppress(OSError, http.client.HTTPException):
                    with HTTP.open(f"http://127.0.0.1:{self.port}{page}", timeout=10) as reply:
                        if page == "/api/status":
                            self.statuses.append(reply.read())

    def close(self):
        self.goes_on = False
        self.thread.join()


@pytest.mark.live
@pytest.mark.parametrize("kind", CAUSES)
def test_a_camera_that_is_watched(own, inputs, kind):
    """It may skip frames, or start again, so what it records need only play."""
    port = free_port()
    camera = {"name": "a", "input": paced(inputs / "in.mkv") | {"loop": True, "frames": 6}, "filters": "motion",
              "outputs": recording(), "events": "events.json", "backend": "cpu"}
    broker = own(Broker())
    observer = own(Observer(broker))
    faulty = own(Faulty("run", write_config([camera], http={"listen": f"127.0.0.1:{port}"},
                                            mqtt={"url": url(broker.port), "discovery": True})))
    visitor = own(Visitor(port))

    def complaint(run):
        results(run)
        broken = [name for name, content in run.files.items() if name.startswith("rec/") and not plays(name, content)]
        return f"{broken} do not play" if broken else run.status and complaint_about_failure(run, kind)

    clean = faulty.run(kind, 0)
    assert any(name.startswith("rec/") for name in clean.files)
    assert_no_complaints([(run, complaint(run)) for run in (faulty.run(kind, nth) for nth in calls_to_fail(clean))])
    pipelines = [pipeline for status in visitor.statuses for pipeline in json.loads(status)["pipelines"]]
    assert len({json.dumps(shape_of(pipeline)) for pipeline in pipelines}) == 1
    # No sensor is ever cleared, or announced in part.
    assert [topic for topic, text in observer.messages if not text] == []
    assert len({text for topic, text in observer.messages if topic.endswith("a-motion/config")}) == 1


@pytest.mark.gpu
@pytest.mark.live
@pytest.mark.parametrize("decoder", ["nvdec", "software"])
def test_a_kernel_that_traps_ends_the_daemon_with_playable_files(own, clips, decoder):
    cameras = [{"name": name, "input": paced(clips()) | {"decoder": decoder}, "filters": "gaussian=0.5",
                "outputs": recording(f"run-{name}", extension)} for name, extension in zip("abc", ("mp4", "mkv", "ts"))]
    run = own(Faulty("run", write_config(cameras, defaults={"backend": "cuda"}))).run("kernel", 60 * FPS)
    assert run.status == 1 and "the GPU is lost to this process" in run.log, run
    for name in "abc":
        numbers = [number for path in segments(f"run/run-{name}") for number in numbers_in(path) if number != CARD]
        assert len(numbers) > 2 * FPS and numbers == sorted(set(numbers))
