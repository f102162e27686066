"""Who runs what under --shard, and how a shard behaves. test_mqtt.py has shards that share a broker."""
import collections
import re
from pathlib import Path

import pytest
from harness import framelathe, refused
from live import free_port, wait_for, write_config
from shards import Shard, camera, fnv1a, mosaic, name_on, place, splitmix64


def listed(shard, *words, **options):
    out = framelathe("check", "live.conf", "--shard", shard, *words, **options).stdout.decode()
    return re.findall(r"^  (\S.*?)(?: \(not enabled\))?: ", out, re.M)


def places(pipelines, count):
    write_config(pipelines)
    found = [(name, index) for index in range(count) for name in listed(f"{index}/{count}")]
    assert sorted(name for name, _ in found) == sorted(each["name"] for each in pipelines)
    return dict(found)


def test_names_fall_where_they_always_have_and_few_move():
    assert (fnv1a(b"a"), splitmix64(0, 0)) == (0xaf63dc4c8601ec8c, 0xe220a8397b1dcdaf)  # Their known answers.
    names = [f"cam{number}" for number in range(1, 201)]
    three = places([camera(name) for name in names], 3)
    assert three == {name: place(name, 3) for name in names}
    assert "".join(str(three[name]) for name in names[:24]) == "211121012021120101021022"

    more = ["Tür", "front door", "x" * 64, *reversed(names)]
    assert places([camera(name) for name in more], 3) == {name: place(name, 3) for name in more[:3]} | three
    assert "Tür" in listed(f"{place('Tür', 1024)}/1024")

    four = places([camera(name) for name in names], 4)
    assert {four[name] for name in names if four[name] != three[name]} == {3}
    for found, count in ((three, 3), (four, 4)):
        sizes = collections.Counter(found.values())
        assert all(abs(sizes[index] * count / len(names) - 1) < 0.25 for index in range(count)), sizes


def test_a_mosaic_keeps_its_sources_and_its_place():
    a, b, c, d, alone = (name_on(stem, (0, 2)) for stem in "abcde")
    first, second, outer = name_on("m", (1, 2)), name_on("n", (0, 2)), name_on("o", (0, 2))
    cameras = [camera(name) for name in (a, b, c, d, alone)]

    def beside_the_first(*pipelines):
        write_config(list(pipelines))
        return set(listed("1/2"))
    assert beside_the_first(*cameras, mosaic(first, b)) == {first, b}
    assert beside_the_first(mosaic(first, a, b), *cameras) == {first, a, b}
    assert beside_the_first(mosaic(outer, second, d), mosaic(second, c, b), *cameras, mosaic(first, b)) == {
        first, second, outer, b, c, d}
    assert beside_the_first(camera(a), camera(b, enabled=False), mosaic(second, a, b),
                            mosaic(first, b, enabled=False)) == {first, second, a, b}


@pytest.mark.sanitized
def test_bad_values_are_refused():
    write_config([camera("door")])
    for text, says in {"3/3": "count from 0; use 0/3 to 2/3", "0/0": "1 to 1024", "0/1025": "1 to 1024",
                       f"{2**64}/2": "count from 0", f"0/{2**32 + 1}": "1 to 1024", "": "is empty",
                       **dict.fromkeys(["1", "/3", "1/", "-1/3", "1/3/", "$(INDEX)/3"], "use I/N")}.items():
        assert "--shard is " in refused("run", "live.conf", "--shard", text, status=2, says=says)
    refused("check", "live.conf", "--shard=1/1", status=2, says="count from 0")
    refused("run", "live.conf", "--listen", "8750", status=2, says="--listen is '8750'; use an IP address")
    refused("run", "live.conf", "--listen", "0.0.0.0:8750", status=2, says="add a token_file")


@pytest.mark.sanitized
def test_a_shard_checks_all_of_a_config_but_touches_only_its_own():
    own, other = name_on("own", (0, 3)), name_on("other", (1, 3))
    write_config([camera(own), camera(other, filters="gausian")])
    refused("run", "live.conf", "--shard", "0/3", status=2, says="gaussian")
    write_config([camera(name, outputs="one.y4m") for name in (own, other)])
    refused("run", "live.conf", "--shard", "0/3", status=2, says="two things would be written")
    write_config([camera(own), camera(other, input="absent.mp4")])
    assert listed("0/3", "--probe") == [own]
    assert listed("1/3", "--probe", status=1) == [other]

    # A job that ends does so on every shard, the empty one too, and one's result is not in another's way.
    write_config([camera(name, input="demo:size=16x16:frames=2", outputs="{name}.y4m") for name in (own, other)])
    for index, made in enumerate([{own}, {own, other}, {own, other}]):
        framelathe("run", "live.conf", "--shard", f"{index}/3")
        assert {path.stem for path in Path().glob("*.y4m")} == made
    refused("run", "live.conf", "--shard", "0/3", status=2, says=f"{own}.y4m")


@pytest.mark.live
@pytest.mark.threaded
def test_shards_stay_up_and_ready_and_follow_a_reload(own):
    door, dead, job = name_on("door", (0, 2)), name_on("dead", (1, 2)), name_on("job", (1, 2))
    wall = name_on("wall", (1, 2))
    unused = {"listen": f"127.0.0.1:{free_port()}"}
    first, second = own(Shard("0/2", [camera(door)], http=unused)), own(Shard("1/2"))
    first.wait_for("live")
    assert [shard.status()["shard"] for shard in (first, second)] == [{"index": i, "count": 2} for i in (0, 1)]
    assert "shard 1/2 runs 0 of the config's 1 pipelines" in second.log() and "warning" not in second.log()
    assert "This is shard 1/2" in framelathe("status", "--address", f"127.0.0.1:{second.port}").stdout.decode()
    assert second.get("/readyz") == second.get("/healthz") == (200, "ok\n")
    taken = framelathe("run", "live.conf", "--shard=1/2", f"--listen=127.0.0.1:{first.port}", status=1)
    assert "needs its own --listen" in taken.stderr

    for pipeline, state in ((camera(job, input="demo:size=16x16:frames=2"), "done"),
                            (camera(dead, input=f"rtsp://127.0.0.1:{free_port()}/"), "offline")):
        assert second.reload([camera(door), pipeline])
        wait_for(lambda: second.states() == {pipeline["name"]: state})
        assert second.get("/readyz") == second.get("/healthz") == (200, "ok\n")

    assert first.reload([camera(door), mosaic(wall, door)]) and second.reload()
    wait_for(lambda: second.states() == {door: "live", wall: "live"})
    assert first.states() == {}
    assert not first.reload([camera(door), mosaic(wall, "absent")])
    first.stop()
    second.stop()
