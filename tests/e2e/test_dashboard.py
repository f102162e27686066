"""The dashboard of the real daemon, in a real browser."""

import json
import re
from pathlib import Path
from urllib.parse import parse_qs, quote, urlsplit
from urllib.request import Request

import numpy as np
import pytest
from browser import BACKSPACE, CONTROL, DOWN, ENTER, ESCAPE, LAN_HOST, LEFT, RIGHT, SHIFT, UP, Browser, luminance
from harness import PROGRAM, ffmpeg, framelathe, samples
from live import HTTP, Daemon, Process, free_port, slow_filter, wait_for

pytestmark = [pytest.mark.live, pytest.mark.xdist_group("browser")]  # One Chromium serves them all.

SHEET = ".sheet img"


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


@pytest.fixture
def browser(chromium):
    chromium.emulate()
    yield chromium
    page, requests = urlsplit(chromium.driver.current_url), chromium.requests()
    chromium.driver.get("about:blank")
    assert chromium.errors() == []
    assert {(url.hostname, url.port) for url in map(urlsplit, requests)} == {(page.hostname, page.port)}


def camera(name, size="160x90", fps=10, **more):
    """Its ring is deep, so that a busy machine does not make it drop frames and count as in trouble."""
    return {"name": name, "input": f"demo:size={size}:fps={fps}", "outputs": ["null:"], "ring": {"slots": 32}} | more


def address(daemon, link=""):
    return f"http://127.0.0.1:{daemon.port}/{link}"


def tile(name):
    return f'.tile:has([href="#/camera/{quote(name, safe="")}"])'


def count_pictures(browser, within=".tile"):
    return browser.run("return [...document.querySelectorAll(arguments[0])]"
                       ".filter((image) => image.checkVisibility() && image.naturalWidth).length", f"{within} img")


def wait_for_video(browser):
    def seconds():
        return browser.run("return document.querySelector('video').currentTime")
    wait_for(lambda: not browser.texts(".player .cover"))
    start = seconds()
    wait_for(lambda: seconds() > start + 0.3)


def test_video_plays_and_outlasts_the_daemon(browser, own):
    daemon = own(Daemon([camera("door", filters="motion", outputs=["door.mkv"])]))
    browser.open(address(daemon))
    browser.click("door")
    browser.wait_for_text("door", "h1")
    wait_for_video(browser)
    first = browser.pixels(browser.find("video"))
    assert first.std() > 20
    wait_for(lambda: np.abs(browser.pixels(browser.find("video")) - first).max() > 40)
    assert daemon.pipeline()["viewers"] == 1
    assert [row.split()[0].lower() for row in browser.texts(".stages li")] == list(daemon.pipeline()["stage_ms"])
    browser.wait_for_text("door.mkv Live libx264", ".outputs")
    browser.wait_for_text("Motion began", ".events")
    assert browser.texts(".events li")[-1].startswith("Online")

    dashboard = browser.driver.current_window_handle
    browser.driver.switch_to.new_window("tab")
    wait_for(lambda: daemon.pipeline()["viewers"] == 0)
    browser.driver.close()
    browser.driver.switch_to.window(dashboard)
    wait_for_video(browser)

    daemon.stop()
    browser.wait_for_text("The daemon is not answering")
    assert "Live" not in browser.texts(".label")
    Path("door.mkv").unlink()
    own(Process([PROGRAM, "run", "live.conf"]))
    wait_for(lambda: "not answering" not in browser.text())
    wait_for_video(browser)
    browser.wait_for_text("Online", ".events")

    browser.click("Cameras")
    wait_for(lambda: daemon.pipeline()["viewers"] == 0)


def test_the_grid_tells_what_is_wrong(browser, own):
    closed = f"rtsp://127.0.0.1:{free_port()}/main"
    pipelines = [camera("door", masks=["0,0 1,0 0,1"]), camera("yard", filters="motion"), camera("gate", input=closed),
                 camera("cellar", masks=["0,0 1,0 1,1 0,1"], filters="health=0.5", outputs=[closed])]
    daemon = own(Daemon(pipelines))
    browser.open(address(daemon))
    browser.wait_for_text("Offline", tile("gate"))
    assert "refused" in browser.text(tile("gate"))
    browser.wait_for_text("Motion", tile("yard"))
    browser.wait_for_text("Dark 1 output down", tile("cellar"))
    wait_for(lambda: count_pictures(browser) == 3)
    assert re.fullmatch(r"door Live [\d.]+ fps \d+ dropped Masked", browser.text(f"{tile('door')} .caption"))
    assert "No mask" in browser.text(tile("yard"))
    wait_for(lambda: "2 in trouble" in browser.driver.title)
    browser.click("Trouble")
    assert browser.texts(".tile h2") == ["gate", "cellar"]
    browser.click("All")

    browser.tab_to("yard")
    assert daemon.reload([camera("door", input=closed), *pipelines[1:]])
    browser.wait_for_text("door is offline", "[role=log]")
    assert count_pictures(browser, tile("door")) == 0
    assert not daemon.reload([camera("door", masks=["0,0"])])
    browser.wait_for_text("The last reload was refused", "[role=alert]")
    assert browser.focused().startswith("yard")
    browser.press(ENTER)
    browser.wait_for_text("yard", "h1")
    browser.driver.back()
    wait_for(lambda: browser.texts("h1") == ["Cameras"])
    assert browser.focused().startswith("yard")


def test_odd_words_stay_text_and_fit_a_phone_in_both_schemes(browser, own):
    name = "<img src=x onerror=alert(1)>\"'#?&+" + "W" * 30
    missing = "<b>\"bold\"</b>'#\n<i>" + "W" * 80 + ".mp4"
    for refused in ("a/b", "a\nb"):
        config = f'pipelines = {{ name = {json.dumps(refused)}; input = "demo:"; outputs = "null:"; }};'
        assert "cannot be part of a path" in framelathe("check", "/dev/stdin", input=config.encode(), status=2).stderr
    daemon = own(Daemon([camera(name), camera("lost", input={"url": missing, "live": True})]))
    wait_for(lambda: daemon.pipeline(1)["reason"])
    reason = " ".join(daemon.pipeline(1)["reason"].split())
    assert '<b>"bold"</b>' in reason

    def assert_fit():
        assert browser.run("return document.querySelectorAll('[onerror], main i').length") == 0
        for scheme in ("light", "dark"):
            browser.emulate(360, 740, scheme, is_phone=True)
            assert browser.run("return document.documentElement.scrollWidth") == 360
            assert browser.faint_texts() == []
            page = re.findall(r"\d+", browser.run("return getComputedStyle(document.body).backgroundColor"))
            assert (luminance(list(map(int, page))) < 0.1) == (scheme == "dark")

    browser.open(address(daemon))
    wait_for(lambda: count_pictures(browser) == 1)
    assert browser.texts(".tile h2") == [name, "lost"]
    assert reason in browser.text(tile("lost"))
    assert_fit()
    browser.click(name)
    browser.wait_for_text("Online", ".events")
    assert browser.text("h1") == name
    wait_for_video(browser)
    assert_fit()
    browser.click("Draw a mask")
    wait_for(lambda: count_pictures(browser, ".sheet"))
    assert_fit()
    browser.open(address(daemon, "#/camera/lost"))
    browser.wait_for_text(reason, ".events")
    assert reason in browser.text(".player")
    assert_fit()
    browser.open(address(daemon, f"#/camera/{quote(missing, safe='')}"))
    browser.wait_for_text('no pipeline named “<b>"bold"</b>')
    assert_fit()


def test_64_cameras_all_get_pictures_but_only_while_in_view(browser, own):
    daemon = own(Daemon([camera(f"c{number}", "64x36", 8) for number in range(64)]))
    browser.emulate(1280, 400)
    browser.open(address(daemon))

    def asked():
        return [url for url in map(urlsplit, browser.requests()) if url.path.startswith("/snapshot/")]
    wait_for(lambda: [url.path for url in asked()].count("/snapshot/c0.jpg") >= 2)
    assert "/snapshot/c63.jpg" not in [url.path for url in asked()]
    assert max(int(parse_qs(url.query)["width"][0]) for url in asked()) < 1280 / 4
    browser.emulate(1920, 1600)
    wait_for(lambda: count_pictures(browser) == 64)
    browser.wait_for_text("64 of 64 live")
    browser.find("input").send_keys("c63")
    browser.click("c63")
    browser.wait_for_text("c63", "h1")
    wait_for_video(browser)


def test_a_slow_camera_names_its_bottleneck_and_plays_without_media_source(browser, own):
    daemon = own(Daemon([camera("slow", "320x180", 25, filters=slow_filter(), ring={"slots": 2})]))
    script = browser.command("Page.addScriptToEvaluateOnNewDocument", source="delete window.MediaSource")
    browser.open(address(daemon, "#/camera/slow"))
    browser.command("Page.removeScriptToEvaluateOnNewDocument", **script)
    browser.wait_for_text("Slow filter", ".labels")
    assert re.match(r"The bottleneck is filter, .* cannot keep up", browser.text(".verdict"))
    wait_for(lambda: count_pictures(browser, ".player") and not browser.texts(".player .cover"))
    first = browser.pixels(browser.find(".player img"))
    wait_for(lambda: np.abs(browser.pixels(browser.find(".player img")) - first).max() > 10)
    browser.click("Pause")
    wait_for(lambda: daemon.pipeline()["viewers"] == 0)


def distance_inside(corners, width, height):
    """For each pixel of a convex polygon, how far inside its nearest side it is. Negative outside."""
    y, x = np.mgrid[:height, :width] + 0.5
    points = np.array(corners) * [width, height]  # Clockwise.
    sides = zip(points, np.roll(points, -1, 0) - points)
    return np.min([(dx * (y - y0) - dy * (x - x0)) / np.hypot(dx, dy) for (x0, y0), (dx, dy) in sides], 0)


def test_drawn_masks_pass_check_and_cover_what_was_drawn(browser, own):
    """With a token, and at an address that has no navigator.clipboard."""
    ffmpeg("-f lavfi -i color=white:s=320x180:r=10:d=2 -pix_fmt yuv420p white.y4m")
    white = {"url": "white.y4m", "live": True, "loop": True}
    daemon = own(Daemon([camera("plain", input=white), camera("turned", input=white, filters=["rotate=90"])],
                        token="s3cret"))

    def open_tool(name):
        browser.open(f"http://anyone:s3cret@{LAN_HOST}:{daemon.port}/#/camera/{name}/mask")
        browser.wait_for_text(name, ".back")
        wait_for(lambda: count_pictures(browser, ".sheet"))

    def apply(after, separator=""):
        browser.wait_for_text("Copied.")
        config = Path("live.conf").read_text()
        assert config.count(after) == 1
        Path("live.conf").write_text(config.replace(after, after + separator + browser.paste()))
        framelathe("check", "live.conf")
        assert daemon.reload()

    def assert_covered(index, size, *polygons):
        wait_for(lambda: daemon.pipeline(index)["filters"].count("mask") == len(polygons))
        daemon.wait_for_frames(2, index)
        url = address(daemon, f"snapshot/{daemon.pipeline(index)['name']}.jpg")
        with HTTP.open(Request(url, headers={"Authorization": "Bearer s3cret"})) as reply:
            Path("seen.jpg").write_bytes(reply.read())
        seen = samples("seen.jpg", "gray").reshape(size[::-1])
        inside = np.max([distance_inside(corners, *size) for corners in polygons], 0)
        assert seen[inside > 1].max() < 64
        assert seen[inside < -4].min() > 192

    # By mouse. Presses just beyond the picture, and just short of its edge, land on the edge.
    open_tool("plain")
    assert browser.run("return navigator.clipboard") is None
    for point in (0.6, -0.02), (1.01, -0.02), (0.995, 0.5), (0.3, 0.9):
        browser.stroke(SHEET, point)
    browser.click("Undo")
    browser.stroke(SHEET, (0.6, 0))
    browser.stroke(SHEET, (0.8, 0.25), (0.75, 0.3), (0.7, 0.4))
    browser.stroke(SHEET, (0.6, 0), (0.55, 0.1), (0.5, 0.005))
    for point in (0.1, 0.1), (0.3, 0.1), (0.2, 0.4):
        browser.stroke(SHEET, point)
    browser.click("Copy lines")
    assert re.search(r'"0\.\d+,0 1,0 1,0\.\d+ ', browser.paste())
    apply('name = "plain";')
    by_mouse = [(0.5, 0), (1, 0), (1, 0.5), (0.7, 0.4)], [(0.1, 0.1), (0.3, 0.1), (0.2, 0.4)]
    assert_covered(0, (320, 180), *by_mouse)

    # By keyboard, for a pipeline that has masks by now. They must stay.
    browser.driver.refresh()
    open_tool("plain")
    browser.tab_to("Drawing area")
    for far in DOWN, DOWN * 9, LEFT * 9, UP * 4, UP:
        browser.press(far, holding=SHIFT)
        browser.press(ENTER)
    browser.press("z", holding=CONTROL)
    browser.press(ESCAPE)
    browser.tab_to("corner 4")
    browser.press(BACKSPACE)
    browser.press(RIGHT * 10)
    browser.tab_to("Copy lines")
    browser.press(ENTER)
    apply("masks = (")
    assert_covered(0, (320, 180), *by_mouse, [(0.5, 0.6), (0.5, 1), (0.1, 1)])

    # By touch, on a picture that the filters have turned.
    browser.emulate(390, 800, is_phone=True)
    open_tool("turned")
    for point in (-0.03, -0.02), (0.9, -0.02), (0.2, 0.3):
        browser.stroke(SHEET, point, pointer="touch")
    browser.wait_for_text("3 corners")
    browser.stroke(SHEET, (0.2, 0.3), (0.1, 0.4), (-0.03, 0.5), pointer="touch")
    assert "rotate" in browser.text(".config")
    browser.click("Copy lines")
    apply('"rotate=90"', ",")
    assert_covered(1, (180, 320), [(0, 0), (0.9, 0), (0, 0.5)])
    browser.find("select").send_keys("Blur")
    assert 'style = "blur"' in browser.find("textarea").get_property("value")

    # The same filters with other options move the picture, so the one to draw on must follow.
    def size():
        return browser.run("const { naturalWidth, naturalHeight } = document.querySelector(arguments[0]);"
                           "return [naturalWidth, naturalHeight]", SHEET)
    wait_for(lambda: sum("/snapshot/turned" in url for url in browser.requests()) >= 2)  # One came for the mask.
    wait_for(lambda: size() == [180, 320])
    Path("live.conf").write_text(Path("live.conf").read_text().replace("rotate=90", "rotate=180"))
    assert daemon.reload()
    wait_for(lambda: size() == [320, 180])
