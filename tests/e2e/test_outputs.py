"""Publishing and recording, and what happens when a server, a disk or an encoder fails."""

import os
import re
import shutil
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from harness import convert, frame_times, framelathe, probe, refused, tracks, video
from live import (FPS, Camera, Daemon, Relay, Server, Viewer, allowed, assert_unbroken, fill_disk, free_port, has_srt,
                  need_srt, numbers_in, paced, recorded, recording, segments, slow_filter, small_disk, wait_for,
                  write_config)

pytestmark = pytest.mark.live
# Fills a stalled link's buffers within a second or two.
HEAVY = {"codec": "libx264", "preset": "ultrafast", "bitrate": "40M",
         "codec_options": {"x264-params": "nal-hrd=cbr", "maxrate": "40M", "bufsize": "2M"}}


def keyframe_times(path):
    packets = probe(path, "-select_streams", "v", "-show_entries", "packet=pts_time,flags")["packets"]
    return np.array([float(packet["pts_time"]) for packet in packets if "K" in packet["flags"]])


@pytest.mark.sanitized
def test_one_encoder_feeds_every_kind_of_output(own, clips):
    server = own(Server(["rtmp", "srt", "udp"]))
    udp = f"udp://127.0.0.1:{free_port()}"
    outputs = [server.url("rtsp"), {"url": server.url("udp"), "transport": "udp"}, server.url("rtmp", "rtmp"),
               server.url("srt", "srt", "publish") if has_srt() else server.url("srt"),
               udp, "hls/live.m3u8", recording(), recording("mkv", "mkv")]
    viewers = [own(Viewer(udp))]
    daemon = own(Daemon([{"name": "door", "input": paced(clips()), "outputs": outputs, "stats": "stats.json"}]))
    for output in range(len(outputs)):
        daemon.wait_for("live", output=output)
    viewers += [own(Viewer(url)) for url in (*map(server.url, ("rtsp", "udp", "rtmp", "srt")), "hls/live.m3u8")]
    wait_for(lambda: all(len(viewer.frames) > FPS for viewer in viewers))
    assert server.log.read_text().count("2 tracks (H264, MPEG-4 Audio)") >= 4
    daemon.wait_for_total(3 * FPS)
    daemon.stop()
    for viewer in viewers:
        assert_unbroken(viewer.numbers()[:FPS], FPS)
    assert recorded() == recorded("mkv") == numbers_in("hls/live.m3u8")
    assert_unbroken(recorded(), 3 * FPS)
    assert '"branches": 1' in Path("stats.json").read_text()
    assert video(segments()[0])["has_b_frames"] == 0


def test_each_output_has_its_own_filters_rate_and_codec(clips):
    outputs = ["all.mkv", {"url": "few.mp4", "fps": 5, "filters": "scale=160"}, {"url": "many.ts", "fps": 50},
               {"url": "other.mkv", "codec": "mjpeg", "audio": "none"}, {"url": "rare.mp4", "fps": 0.4}]
    framelathe("run", write_config([{"name": "a", "input": paced(clips(seconds=5)), "outputs": outputs}]))
    everything = list(range(5 * FPS))
    assert numbers_in("all.mkv") == numbers_in("other.mkv") == everything
    assert numbers_in("few.mp4") == everything[2::5] and video("few.mp4")["width"] == 160
    assert numbers_in("many.ts") == sorted(everything * 2)
    assert [track["codec_name"] for track in tracks("other.mkv")] == ["mjpeg"]
    for path in ("all.mkv", "few.mp4", "many.ts"):
        assert keyframe_times(path) - keyframe_times(path)[0] == pytest.approx([0, 2, 4], abs=0.01)
    assert len(keyframe_times("rare.mp4")) == len(numbers_in("rare.mp4")) == 2


@pytest.mark.threaded
@pytest.mark.parametrize("protocol", ["rtsp", "rtmp"])
def test_a_dead_or_stalled_server_costs_the_recording_nothing(own, clips, backend, protocol):
    server = own(Server(["rtmp"]))
    relay = own(Relay(server.ports[protocol]))
    server.close()
    published = {"url": relay.url("out", protocol), "timeout": 1.5}
    daemon = own(Daemon([{"name": "door", "input": paced(clips()), "outputs": [published, recording()]}], backend))

    def comes_back_after(mend):
        daemon.wait_for("offline", output=0)
        time.sleep(1)
        before = server.publishings("out") if server.is_running() else 0
        mend()
        published_after = wait_for(lambda: server.publishings("out") > before)
        assert published_after + own(Viewer(server.url("out"))).wait_for(False) < allowed(6)
        daemon.wait_for("live", output=0)

    comes_back_after(server.start)
    server.close()
    comes_back_after(server.start)
    relay.stall()
    comes_back_after(relay.restore)
    assert [output["reconnects"] for output in daemon.pipeline()["outputs"]] == [2, 0]
    daemon.wait_for_total(5 * FPS)
    daemon.stop()
    assert_unbroken(recorded(), 5 * FPS)
    assert recorded()[0] == 0


def test_an_srt_server_that_goes_without_a_word_is_noticed(own, clips):
    need_srt()
    server = own(Server(["srt"]))
    daemon = own(Daemon([{"name": "door", "input": paced(clips()), "outputs": server.url("out", "srt", "publish")}]))
    daemon.wait_for("live", output=0)
    server.close()
    server.start()
    assert wait_for(lambda: server.publishings("out")) < 6


@pytest.mark.sanitized
def test_a_stop_is_quick_with_every_link_stalled(own, clips, backend):
    server = own(Server(["rtmp"]))
    own(Camera(server, clips()))
    relays = [own(Relay(server.ports[protocol])) for protocol in ("rtsp", "rtsp", "rtmp", "rtsp")]
    relays[3].stall()
    slow = {"timeout": 60}
    daemon = own(Daemon([
        {"name": "door", "input": {"url": relays[0].url("cam")} | slow, "outputs": [
            {"url": relays[1].url("a")} | slow | HEAVY, {"url": relays[2].url("b", "rtmp")} | slow | HEAVY,
            {"url": relays[3].url("c")} | slow, recording(), "whole.mkv"]},
        {"name": "never", "input": {"url": relays[3].url("cam")} | slow, "outputs": "never.mp4"}], backend))
    daemon.wait_for("live", output=0)
    daemon.wait_for("live", output=1)
    relays[1].stall()
    relays[2].stall()
    daemon.wait_for_frames(3 * FPS)
    relays[0].stall()
    time.sleep(0.3)
    frames = daemon.pipeline()["frames_in"]
    assert daemon.stop() < 3
    assert "not stopped in time" not in daemon.log()
    assert_unbroken(recorded(), frames)
    assert float(probe("whole.mkv", "-show_format")["format"]["duration"]) == pytest.approx(frames / FPS, abs=0.5)


def test_a_stop_does_not_wait_for_a_pipe_that_nobody_reads(own, clips):
    os.mkfifo("pipe.y4m")
    daemon = own(Daemon([{"name": "door", "input": paced(clips()), "outputs": ["pipe.y4m", recording()]}]))
    daemon.wait_for_frames(2 * FPS)
    frames = daemon.pipeline()["frames_in"]
    assert daemon.stop() < 3
    assert_unbroken(recorded(), frames)


def test_a_kill_loses_under_two_seconds_and_every_file_plays(own, clips, backend):
    outputs = [recording(), recording("mkv", "mkv", segment=60), recording("ts", "ts"), "one/file.mp4"]
    daemon = own(Daemon([{"name": "door", "input": paced(clips()), "outputs": outputs}], backend))
    daemon.wait_for_frames(int(5.9 * FPS))
    frames = daemon.pipeline()["frames_in"]
    daemon.process.kill()
    daemon.process.wait()
    for folder in ("rec", "mkv", "ts", "one"):
        assert_unbroken(recorded(folder), frames - 2 * FPS)


@pytest.mark.sanitized
def test_a_full_disk_stops_only_the_recording_and_only_for_as_long(own, clips, backend):
    server = own(Server())
    outputs = [server.url("out"), recording("disk/mp4", segment=60), recording("disk/mkv", "mkv"), "disk/hls/a.m3u8"]
    daemon = own(Daemon([{"name": "door", "input": paced(clips()), "outputs": outputs, "events": "disk/events"}],
                        backend, wrapper=small_disk("disk")))
    disk = os.open(f"/proc/{daemon.process.pid}/cwd/disk", os.O_RDONLY)
    inside = Path(f"/proc/{os.getpid()}/fd/{disk}")
    for output in range(4):
        daemon.wait_for("live", output=output)
    viewer = own(Viewer(server.url("out")))
    viewer.wait_for(card=False)
    fill_disk(inside / "filler")
    for output in (1, 2, 3):
        daemon.wait_for("offline", output=output)
    assert "No space" in daemon.pipeline()["outputs"][1]["reason"]
    time.sleep(2)
    (inside / "filler").unlink()
    assert daemon.wait_for("live", output=1) + daemon.wait_for("live", output=2) < 3
    daemon.wait_for("live", output=3)
    frames = daemon.pipeline()["frames_in"]
    wait_for(lambda: viewer.numbers()[-1] > frames)
    daemon.stop()
    shutil.copytree(inside, "copy")
    os.close(disk)

    assert_unbroken(viewer.numbers(), frames - viewer.numbers()[0])
    assert 3 <= daemon.log().count("No space") <= 6
    for folder in ("copy/mp4", "copy/mkv"):
        numbers = recorded(folder)
        assert numbers[0] == 0 and numbers[-1] >= viewer.numbers()[-1] and max(np.diff(numbers)) > FPS
    assert numbers_in("copy/hls/a.m3u8") and all(path.stat().st_size for path in segments("copy/hls"))


def test_a_slow_encoder_drops_frames_and_holds_up_no_other(own, clips, backend):
    slow = {"url": "slow.mkv", "filters": "pad=1280:720", "codec": "libx264", "preset": "placebo",
            "codec_options": {"threads": 1, "x264-params": "merange=128"}}
    daemon = own(Daemon([{"name": "door", "input": paced(clips()), "outputs": [slow, recording()]}], backend))
    daemon.wait_for_frames(3 * FPS)
    # x264 grows until it has its 16 references.
    wait_for(lambda: (door := daemon.pipeline())["frames_in"] - door["frames_dropped"] > 25)
    early = daemon.resources()["memory"]
    daemon.wait_for_frames(5 * FPS)
    door = daemon.pipeline()
    assert daemon.resources()["memory"] < 1.5 * early
    assert door["bottleneck"] == "encode" and door["latency_ms"] < 500 + 3 * door["stage_ms"]["encode"]
    assert door["frames_dropped"] == door["outputs"][0]["frames_dropped"] > FPS
    assert daemon.stop() < 3
    assert_unbroken(recorded(), 8 * FPS)
    assert frame_times("slow.mkv")[-1] > 6


@pytest.mark.sanitized
def test_slow_filters_drop_frames_and_stay_fresh(own, clips):
    server = own(Server())
    own(Camera(server, clips()))
    daemon = own(Daemon([{"name": "door", "input": server.url("cam"), "filters": slow_filter(),
                          "outputs": "out.mkv", "ring": {"slots": 1}}], wrapper=["nice"]))
    wait_for(lambda: daemon.pipeline()["frames_dropped"] > 2 * FPS and daemon.pipeline()["bottleneck"] == "filter")
    wait_for(lambda: daemon.pipeline()["fps"] == pytest.approx(FPS, rel=0.25))  # It is read as fast as it sends.


@pytest.mark.parametrize("extension", ["mp4", "mkv", "ts"])
def test_a_file_is_cut_into_segments_that_replace_nothing(clips, extension):
    """A pattern without seconds gives the same name again, as any does when the clock goes back."""
    for _ in range(2):
        framelathe("convert", clips(seconds=12), f"50%%/%Y.{extension}", "--segment", 5, "--audio", "aac")
    files = segments("50%")
    assert [path.stem[4:] for path in files] == ["", "_1", "_2", "_3", "_4", "_5"]
    assert [numbers_in(path)[0] for path in files] == [0, 123, 246] * 2
    assert recorded("50%") == list(range(12 * FPS)) * 2
    sound = sum(int(tracks(path)[1]["nb_read_frames"]) for path in files[:3])
    assert sound * 1024 / 48000 == pytest.approx(12, abs=0.07)


def test_a_recording_of_one_small_frame_is_recognised(clips):
    framelathe("convert", clips(), "%s.ts", "--segment", 5, "--frames", 1, "--audio", "none")
    assert recorded(".") == [0]


@pytest.mark.sanitized
def test_retention_deletes_only_its_own_oldest_files(clips):
    def old_file(name, days, size=1000):
        path = Path("a[1]%d*", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(size))
        os.utime(path, (time.time() - days * 86400,) * 2)
        return path

    gone = [old_file("age/20200101/cam-101010.mp4", 9), old_file("age/20200102/cam-101010_1.mp4", 8),
            old_file("size/20200105/cam-101010.mp4", 5, 600000)]
    kept = [old_file("age/20200102/cam-111111.mp4", 6), old_file("age/20200102/cam2-101010.mp4", 99),
            old_file("age/20200102/cam-101010.mp4.keep", 99), old_file("age/20200102/cam-1010101.mp4", 99),
            old_file("age/saved/cam-101010.mp4", 99), old_file("size/20200101/cam-101010.mp4", 4, 600000),
            old_file("size/20200101/notes.txt", 99, 2000000)]
    outputs = [{"url": "age/%Y%m%d/{name}-%H%M%S.mp4", "segment": 1, "keep_days": 7},
               {"url": "size/%Y%m%d/{name}-%H%M%S.mp4", "segment": 1, "keep_gb": 0.001}]
    framelathe("run", write_config([{"name": "cam", "input": clips(seconds=5), "outputs": outputs}], "a[1]%d*/c.conf"))
    assert [path for path in gone + kept if path.exists()] == kept
    assert not Path("a[1]%d*/age/20200101").exists()
    assert len(list(Path("a[1]%d*/size").rglob("*.mp4"))) == 1 + 5


@pytest.mark.sanitized
def test_a_live_playlist_rolls_and_a_restart_leaves_no_strays(own, clips):
    pipelines = [{"name": "door", "input": paced(clips()), "outputs": {"url": "a:b%d/live.m3u8", "segment": 0.5}}]

    def sequence():
        return int(re.search(r"SEQUENCE:(\d+)", Path("a:b%d/live.m3u8").read_text())[1])

    daemon = own(Daemon(pipelines))
    daemon.wait_for_frames(6 * FPS)
    daemon.process.send_signal(signal.SIGKILL)
    daemon.process.wait()
    first_run, last_number = set(Path("a:b%d").glob("*.ts")), sequence()
    assert 6 <= len(first_run) <= 10
    daemon = own(Daemon(pipelines))
    daemon.wait_for_frames(FPS)
    daemon.stop()
    assert sequence() > last_number + 5 and not first_run & set(Path("a:b%d").glob("*"))


def test_a_file_becomes_a_whole_playlist(clips):
    convert(clips(seconds=12), "out.m3u8", "--segment", 4)
    assert numbers_in("out.m3u8") == list(range(12 * FPS))
    assert re.findall(r"EXTINF:(\d+)", Path("out.m3u8").read_text()) == ["4"] * 3
    refused("convert", clips(seconds=12), "out.m3u8", status=2, says="exists")


@pytest.mark.parametrize("output, says", [
    ({"url": "rec.mp4", "segment": 60}, "put a time in it"),
    ({"url": "%Y%m%d-%H%M%S.mp4"}, "add segment = 60"),
    ({"url": "%Y-%c.mp4", "segment": 60}, "has the field %c"),
    ({"url": "%H%M.avi", "segment": 60}, "cannot be cut"),
    ({"url": "rec.mp4", "keep_days": 7}, "has none"),
    ({"url": "rtmp://127.0.0.1/a", "codec": "ffv1"}, "cannot hold ffv1"),
    ("http://127.0.0.1/a", "an output is a file"),
    (["rtsp://127.0.0.1/a", "rtsp://127.0.0.1/a"], "two things"),
])
def test_an_output_that_could_never_work_is_refused(output, says):
    refused("run", write_config([{"name": "a", "input": "demo:", "outputs": output}]), status=2, says=says)


def test_an_output_with_a_wrong_option_fails_alone(own, clips):
    bad = recording("bad", format_options={"movflag": "x"})
    daemon = own(Daemon([{"name": "door", "input": paced(clips()), "outputs": [bad, recording()]}]))
    daemon.wait_for("failed", output=0)
    daemon.wait_for("live", output=1)
    assert "no option 'movflag'" in daemon.pipeline()["outputs"][0]["reason"]
    daemon.stop()
    assert not Path("bad").exists() and recorded()
