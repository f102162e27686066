"""The daemon and a real mosquitto, with mosquitto_sub to say what arrives."""
import json
import re
import socket
import subprocess
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
from broker import HOW, Broker, Observer, url
from harness import ffmpeg, framelathe, refused
from live import Daemon, Relay, need, wait_for, write_config
from shards import Shard, mosaic, name_on

pytestmark = pytest.mark.live
PASSWORD = "s3cret @/#:%"
STATUS = "framelathe/status"


def camera(name="door", **more):
    return {"name": name, "input": "demo:size=64x48:fps=25", "outputs": "null:"} | more


def walks(count, name="walks"):
    """A pipeline that is not live, so each of its motions lasts well under a millisecond."""
    frames = np.full((12, 48, 64), 60, np.uint8)
    for step in range(5):
        frames[2 + step, 16:32, 10 * step:10 * step + 12] = 220
    Path("walks.y4m").write_bytes(b"YUV4MPEG2 W64 H48 F10:1 Cmono\n"
                                  + count * b"".join(b"FRAME\n" + frame.tobytes() for frame in frames))
    return camera(name, input="walks.y4m", filters="motion=hold=0.2", events=f"{name}.jsonl")


def logged_events(name):
    return [json.loads(line) for line in Path(f"{name}.jsonl").read_text().splitlines()]


def sensors(retained):
    return {topic: json.loads(text) for topic, text in retained.items() if topic.endswith("/config")}


@pytest.mark.threaded
def test_state_outlasts_a_restart_and_follows_a_reload(own):
    broker = own(Broker())
    mqtt = {"url": url(broker.port), "discovery": True}
    door = camera(filters="motion=threshold=255,health=after=600")
    daemon = own(Daemon([door, camera("yard")], mqtt=mqtt))
    for name in ("door", "yard"):
        broker.wait_for(f"framelathe/{name}/state", "live")
    broker.wait_for(STATUS, "online")
    before = broker.retained()
    assert (before["framelathe/door/motion"], before["framelathe/door/health"]) == ("OFF", "ok")
    assert sorted((s["device"]["name"], s["device_class"], s["state_topic"]) for s in sensors(before).values()) == [
        ("door", "connectivity", "framelathe/door/state"), ("door", "motion", "framelathe/door/motion"),
        ("door", "problem", "framelathe/door/health"), ("yard", "connectivity", "framelathe/yard/state")]
    for sensor in sensors(before).values():
        assert sensor["availability"][0] == {"topic": STATUS} and sensor["availability_mode"] == "all"
        assert all(condition["topic"] in before for condition in sensor["availability"])

    broker.close()
    wait_for(lambda: "cannot connect to the broker" in daemon.log())
    broker.start()
    wait_for(lambda: broker.retained() == before)

    assert daemon.reload([camera(filters="health=after=600")])
    kept = {topic for topic in before if "yard" not in topic and "motion" not in topic}
    wait_for(lambda: broker.retained().keys() == kept)
    assert len(broker.logins()) == 1

    assert daemon.reload([door], mqtt=mqtt | {"prefix": "house/cams"})
    broker.wait_for("house/cams/status", "online")
    assert not any("framelathe" in topic for topic in broker.retained())
    daemon.stop()
    assert [broker.retained()[f"house/cams/{topic}"] for topic in ("status", "door/state")] == ["offline", "done"]


def test_a_short_motion_shows_and_a_stop_sends_the_last_events(own):
    broker = own(Broker())
    observer = own(Observer(broker))
    ffmpeg("-f lavfi -i color=0xe0ac8c:size=64x48:rate=50:duration=1 skin.y4m")
    face = camera("face", input={"url": "skin.y4m", "loop": True}, filters="health=after=1,skin",
                  events="face.jsonl")
    walks(1)
    door = camera(input={"url": "walks.y4m", "loop": True}, filters="motion=hold=60", events="door.jsonl",
                  outputs={"url": "clips/%H%M%S.mp4", "when": "motion"})
    daemon = own(Daemon([door, face], mqtt={"url": url(broker.port)}))
    observer.wait_for("framelathe/door/motion", "ON")
    assert daemon.reload([door, face, walks(1)])
    observer.wait_for("framelathe/walks/motion", "ON", "OFF")
    wait_for(lambda: len(observer.events("face")) > 2 and observer.texts("framelathe/face/health")[-1] != "ok")
    wait_for(lambda: any(Path().glob("clips/*")))
    daemon.stop()
    observer.wait_for(STATUS, "online", "offline")

    assert observer.messages[-1][0] == STATUS and observer.texts("framelathe/door/motion")[-1] == "OFF"
    assert observer.events("door") == logged_events("door")
    assert observer.texts("framelathe/door/event/motion_end")
    assert Path(json.loads(observer.texts("framelathe/door/event/clip")[0])["path"]).exists()
    reasons = [json.loads(text)["reason"] for text in observer.texts("framelathe/face/event/health")]
    assert observer.texts("framelathe/face/health")[:2] == ["ok", reasons[0]]
    seconds = [[event["time"][:19] for event in events if event["type"] == "skin"]
               for events in (observer.events("face"), logged_events("face"))]
    assert seconds[0] == sorted(set(seconds[1])) != seconds[1]
    assert not any("event" in topic or "homeassistant" in topic for topic in broker.retained())


def test_the_latest_events_wait_for_a_broker_that_stalls(own):
    broker = own(Broker())
    observer, relay = own(Observer(broker)), own(Relay(broker.port))
    daemon = own(Daemon([camera()], mqtt={"url": url(relay.port), "timeout": 1}))
    observer.wait_for("framelathe/door/state", "live")
    for outage, (name, count) in enumerate([("few", 2), ("many", 600)], 1):
        wait_for(lambda: daemon.log().count("connected to the broker") == outage)
        relay.stall()
        assert daemon.reload([camera(), walks(count, name)])
        daemon.wait_for("done", index=1)
        wait_for(lambda: daemon.log().count("has not answered for 1 s") == outage)
        daemon.wait_for_frames(2)
        relay.drop_connections()  # What was under way is lost.
        relay.restore()
        events = logged_events(name)
        wait_for(lambda: observer.events(name)[-1:] == events[-1:])
        assert observer.events(name) == events[-1024:]
        assert observer.texts(f"framelathe/{name}/motion") == ["OFF"]
    assert f"{len(events) - 1024} events have missed the broker" in daemon.log()
    assert daemon.pipeline()["frames_dropped"] == 0

    relay.stall()
    assert daemon.stop() < 3
    relay.restore()
    observer.wait_for(STATUS, "offline")


def test_a_connect_that_hangs_holds_nothing_up(own):
    """The kernel leaves a connect unanswered while the listener's queue is full."""
    broker = own(Broker())
    full = own(socket.create_server(("127.0.0.1", 0), backlog=0))
    own(socket.create_connection(full.getsockname()))
    hanging = {"url": url(full.getsockname()[1]), "timeout": 60}
    daemon = own(Daemon([camera()], mqtt=hanging))

    def is_dialling():
        return "fl-mqtt-dial" in subprocess.getoutput(f"cat /proc/{daemon.process.pid}/task/*/comm")
    daemon.wait_for_frames(5)
    assert is_dialling()
    assert daemon.reload([camera()], mqtt={"url": url(broker.port)})
    broker.wait_for("framelathe/door/state", "live")
    assert daemon.reload([camera()], mqtt=hanging)
    broker.wait_for(STATUS, "offline")
    assert is_dialling() and daemon.stop() < 3


def test_the_will_the_birth_and_what_an_earlier_run_left(own):
    broker = own(Broker())
    mqtt = {"url": url(broker.port), "discovery": True, "discovery_prefix": "ha"}
    first = own(Daemon([camera(), camera("yard")], mqtt=mqtt))
    broker.wait_for(STATUS, "online")
    first.process.kill()
    broker.wait_for(STATUS, "offline")
    foreign = ["lamp/state", "ha/binary_sensor/other/door-online/config"]
    for topic in foreign:
        broker.publish(topic, "{}", "--retain")
    listed = json.loads(broker.retained()["framelathe/topics"])
    broker.publish("framelathe/topics", json.dumps([*foreign, "framelathe/#", 1, *listed]), "--retain")

    daemon = own(Daemon([camera()], mqtt=mqtt))
    sensor = "ha/binary_sensor/framelathe/door-online/config"
    wait_for(lambda: broker.retained().keys() == {*foreign, sensor, STATUS, "framelathe/topics",
                                                  "framelathe/door/state"})
    observer = own(Observer(broker))
    broker.publish("ha/status", "online")
    observer.wait_for(sensor, observer.retained[sensor])
    broker.publish(STATUS, "offline", "--retain")  # As a will that comes late.
    observer.wait_for(STATUS, "offline", "online")

    del daemon.settings["mqtt"]
    assert daemon.reload([camera()])
    wait_for(lambda: broker.retained().keys() == set(foreign))
    assert "warning" not in daemon.log()


def test_no_two_names_or_daemons_share_a_topic_or_an_id(own):
    broker = own(Broker())
    observer = own(Observer(broker))
    names = ["a b", "a_b", "a-b", "a_20b", "a+b", "#", "$SYS", "<b>\"x'", "Tür", "{{ 1 }}", "b"]
    prefixes = {"x": names, "x-a": ["b"], "x/a": ["b"]}
    for prefix, own_names in prefixes.items():
        own(Daemon([camera(name, input="demo:size=16x16:fps=5") for name in own_names],
                   mqtt={"url": url(broker.port), "discovery": True, "prefix": prefix}))
    levels = {f"{prefix}/{quote(name)}": name for prefix in prefixes for name in prefixes[prefix]}
    for level, name in levels.items():
        wait_for(lambda: observer.texts(f"{level}/event/online"))
        assert json.loads(observer.texts(f"{level}/event/online")[0])["pipeline"] == name

    found = sensors(broker.retained())
    assert {s["state_topic"].removesuffix("/state"): s["device"]["name"] for s in found.values()} == levels
    assert all(re.fullmatch(r"homeassistant/binary_sensor/[\w-]+/[\w-]+/config", topic, re.A) for topic in found)
    assert len({s["unique_id"] for s in found.values()}) == len(levels)
    assert len({s["device"]["identifiers"][0] for s in found.values()}) == len(levels)
    assert len(broker.logins()) == len(set(broker.logins())) == len(prefixes)

    twin = own(Daemon([camera()], mqtt={"url": url(broker.port), "prefix": "x"}))
    broker.wait_for("x/door/state", "live")
    twin.stop()
    assert "give each its own mqtt.prefix" in twin.log() and sensors(broker.retained()) == found


def owners(broker):
    """Each camera's state, and the status on which its sensors depend."""
    retained = broker.retained()
    return {(s["device"]["name"], retained.get(s["state_topic"].rsplit("/", 1)[0] + "/state"),
             s["availability"][0]["topic"].removeprefix(STATUS)) for s in sensors(retained).values()}


def cleared(observer):
    return {topic for topic, text in observer.messages if not text}


@pytest.mark.threaded
def test_shards_hand_a_camera_over_in_either_order(own):
    broker = own(Broker())
    observer = own(Observer(broker))
    mqtt = {"url": url(broker.port), "discovery": True}
    door, yard, wall = name_on("door", (0, 2)), name_on("yard", (1, 2)), name_on("wall", (1, 2))
    cameras = [camera(door, filters="motion=threshold=255"), camera(yard)]
    first, second = own(Shard("0/2", cameras, mqtt=mqtt)), own(Shard("1/2", mqtt=mqtt))

    def wait_for_door(state, shard):
        wait_for(lambda: {each for each in owners(broker) if each[0] != wall} == {(door, state, shard),
                                                                                  (yard, "live", "/1")})
    wait_for_door("live", "/0")
    assert first.reload([*cameras, mosaic(wall, door)])
    wait_for_door("offline", "/0")
    assert second.reload()
    wait_for_door("live", "/1")
    broker.wait_for("framelathe/topics/0", "[]")

    # Now the new owner is first, and the old one has the last word.
    assert first.reload(cameras)
    wait_for_door("live", "/0")
    second.stop()
    observer.wait_for(f"framelathe/{door}/state", "done", "live")
    assert not cleared(observer)
    assert [broker.retained().get(STATUS + leaf) for leaf in ("", "/0", "/1")] == [None, "online", "offline"]

    second = own(Shard("1/2", mqtt=mqtt))
    wait_for(lambda: owners(broker) == {(door, "live", "/0"), (yard, "live", "/1")})
    wait_for(lambda: not any(wall in topic for topic in broker.retained()))
    assert all(wall in topic for topic in cleared(observer))
    first.process.kill()
    broker.wait_for(f"{STATUS}/0", "offline")
    assert broker.retained()[f"{STATUS}/1"] == "online" and "warning" not in first.log() + second.log()


def test_another_count_of_shards_leaves_nothing_behind(own):
    broker = own(Broker())
    observer = own(Observer(broker))
    mqtt = {"url": url(broker.port), "discovery": True}
    door, gone, later = name_on("door", (1, 2)), name_on("gone", (1, 2)), name_on("later", (1, 2))
    whole = own(Shard(None, [camera(door), camera(gone)], mqtt=mqtt))
    broker.wait_for(STATUS, "online")
    whole.stop()

    def topics(leaf, *names):
        return {STATUS + leaf, f"framelathe/topics{leaf}", *(f"framelathe/{name}/state" for name in names),
                *(f"homeassistant/binary_sensor/framelathe/{name}-online/config" for name in names)}
    first = own(Shard("0/2", [camera(door), camera(later)], mqtt=mqtt))
    wait_for(lambda: broker.retained().keys() == topics("/0", door))
    assert owners(broker) == {(door, "offline", "/0")}
    second = own(Shard("1/2"))
    wait_for(lambda: owners(broker) == {(door, "live", "/1"), (later, "live", "/1")})
    broker.publish(f"{STATUS}/1", "", "--retain")  # As a shard would that still counts only one.
    observer.wait_for(f"{STATUS}/1", "", "online")

    first.stop()
    own(Shard("0/1", [camera(door)], mqtt=mqtt))
    wait_for(lambda: owners(broker) == {(door, "live", "/0"), (later, "live", "/1")})
    second.process.kill()
    wait_for(lambda: broker.retained().keys() == topics("/0", door))
    assert owners(broker) == {(door, "live", "/0")} and not any(door in topic for topic in cleared(observer))


def test_logins_and_certificates(own):
    subprocess.run([need("mosquitto_passwd", HOW), "-c", "-b", "users", "cam", PASSWORD], check=True)
    subprocess.run([need("openssl", "install it"), *"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
                    "-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem".split()],
                   check=True, capture_output=True)
    broker = own(Broker("password_file users\ncertfile cert.pem\nkeyfile key.pem"))
    address = f"127.0.0.1:{broker.guarded_port}"
    Path("password").write_text(PASSWORD + "\n")
    good = {"url": f"mqtts://{address}", "user": "cam", "password_file": "password", "ca_file": "cert.pem"}
    daemon = own(Daemon([camera()], mqtt={"url": f"mqtts://cam:s3cret-not@{address}", "ca_file": "cert.pem"}))
    wait_for(lambda: broker.log().count("not authorised") > 1)
    assert daemon.log().count("refuses the login") == 1

    for mqtt, says in [({"url": good["url"]}, "certificate verify failed"),
                       (good | {"url": f"mqtts://localhost:{broker.guarded_port}"}, "host name verification failed"),
                       ({"url": f"mqtt://{address}"}, "whether it wants mqtt:// or mqtts://")]:
        assert daemon.reload([camera()], mqtt=mqtt)
        wait_for(lambda: says in daemon.log())
    assert not broker.logins()
    assert daemon.reload([camera()], mqtt=good)
    broker.wait_for(STATUS, "online")
    assert "s3cret" not in daemon.log() + daemon.get("/api/status")[1] + str(broker.retained())

    # A job that is over at once, with the login in its URL and the certificate among the system's.
    observer = own(Observer(broker))
    job = {"url": f"mqtts://cam:{quote(PASSWORD, safe='')}@{address}/", "prefix": "job"}
    framelathe("run", write_config([walks(1)], "job.conf", mqtt=job), env={"SSL_CERT_FILE": "cert.pem"})
    observer.wait_for("job/status", "online", "offline")
    assert observer.texts("job/walks/event/motion_end")


def test_check_refuses_what_cannot_work():
    local = {"url": "mqtt://127.0.0.1"}
    urls = {"cam:s3cret@127.0.0.1": "start it with mqtt://", "ws://127.0.0.1": "start it with mqtt://",
            "mqtt://": "no host", "mqtt://::1": "no host", "mqtt://[::1": "no host", "mqtt://[door]": "no host",
            "mqtt://cam:s3cret": "bad port", "mqtt://127.0.0.1:0": "bad port", "mqtt://127.0.0.1:65536": "bad port",
            "mqtt://cam:s3cret@127.0.0.1/topic": "name topics with prefix", "mqtt://a b": "end it there"}
    prefixes = ["a/#", "a+", "$SYS", "/a", "a/", "a//b", "a\nb", "<a>", "a" * 65]
    for mqtt, says in [*(({"url": text}, says) for text, says in urls.items()),
                       *((local | {"prefix": prefix}, "cannot start a topic") for prefix in prefixes),
                       (local | {"discovery_prefix": "#"}, "mqtt.discovery_prefix is '#'"),
                       (local | {"prefix": "homeassistant"}, "Home Assistant's own"),
                       (local | {"password_file": "absent"}, "but no user"),
                       (local | {"ca_file": "absent"}, "use mqtts://"),
                       ({"url": "mqtts://127.0.0.1", "ca_file": "absent"}, "cannot read"),
                       (local | {"discover": True}, "discovery"), ({}, "has no url"), (local["url"], "is a group")]:
        message = refused("check", write_config([camera()], mqtt=mqtt), status=2, says=says)
        assert message.startswith("live.conf:1: ") and "s3cret" not in message
    refused("check", write_config([camera("token=1")], mqtt=local), status=2, says="live.conf:2: error: this name")
    Path("live.conf").write_bytes(Path("live.conf").read_bytes().replace(b"token=1", b"T\xfcr"))
    refused("check", "live.conf", status=2, says="not UTF-8")
    for text in ("mqtt://[::1]:1884", "MQTTS://cam@broker.lan/"):
        framelathe("check", write_config([camera()], mqtt={"url": text}))
