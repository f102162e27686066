"""Debian's headless Chromium, used as a person would use it, and kept to loopback."""

import os
import subprocess

import numpy as np
import pytest
from live import free_port, need, wait_for

try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
except ImportError:
    webdriver = None

# It leads to loopback too, but Chromium trusts it no more than an address on a LAN.
LAN_HOST = "cameras.test"
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--no-proxy-server",
         f"--host-resolver-rules=MAP {LAN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]

# WebDriver's codes.
BACKSPACE, TAB, ENTER, SHIFT, CONTROL, ESCAPE = "\ue003", "\ue004", "\ue007", "\ue008", "\ue009", "\ue00c"
LEFT, UP, RIGHT, DOWN = "\ue012", "\ue013", "\ue014", "\ue015"

VISIBLE = "[...document.querySelectorAll(arguments[0])].filter((each) => each.checkVisibility())"

# Each text's colour, and the first opaque background behind it. A canvas turns any CSS colour into bytes.
TEXT_COLOURS = """
const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
const bytes = (colour) => {
  pen.reset();
  pen.fillStyle = colour;
  pen.fillRect(0, 0, 1, 1);
  return [...pen.getImageData(0, 0, 1, 1).data];
};
const behind = (each) => {
  const colour = bytes(getComputedStyle(each).backgroundColor);
  return colour[3] === 255 ? colour : behind(each.parentElement);
};
const hasText = (each) => [...each.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
return [...document.querySelectorAll("body :not(.handle)")].filter((each) => each.checkVisibility() && hasText(each))
  .map((each) => [each.textContent, bytes(getComputedStyle(each).color), behind(each)]);
"""


def luminance(colour):
    """As WCAG 2 defines it."""
    shares = np.array(colour[:3]) / 255
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4) @ [0.2126, 0.7152, 0.0722]


def contrast(*colours):
    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


class Browser:
    def __init__(self, profile):
        if not webdriver:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("selenium is missing; install python3-selenium")
        options = webdriver.ChromeOptions()
        options.binary_location = need("chromium", "install chromium")
        for flag in [*FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        options.ignore_local_proxy_environment_variables()
        service = Service(need("chromedriver", "install chromium-driver"), port=free_port())
        self.driver = webdriver.Chrome(service=service, options=options)

    def close(self):
        self.driver.quit()

    def command(self, name, **parameters):
        return self.driver.execute_cdp_cmd(name, parameters)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def emulate(self, width=1280, height=900, scheme="light", is_phone=False):
        self.command("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1,
                     mobile=is_phone)
        self.command("Emulation.setTouchEmulationEnabled", enabled=is_phone)
        self.command("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def open(self, url):
        self.driver.get(url)
        wait_for(lambda: self.text("h1"))

    def texts(self, selector):
        """Of the elements that show, with white space as one blank."""
        return [" ".join(text.split()) for text in self.run(f"return {VISIBLE}.map((e) => e.innerText)", selector)]

    def text(self, selector="body"):
        return " ".join(self.texts(selector))

    def wait_for_text(self, text, selector="body"):
        try:
            wait_for(lambda: text in self.text(selector))
        except AssertionError:
            pytest.fail(f"{text!r} is not in {self.text(selector)!r}")

    def find(self, selector, text=""):
        """The first element that shows, and holds `text`."""
        found = self.run(f"return {VISIBLE}.find((e) => e.innerText.includes(arguments[1]))", selector, text)
        assert found, f"no {selector} holds {text!r}"
        return found

    def click(self, text):
        self.find("a, button", text).click()

    def focused(self):
        """The name that a screen reader would say."""
        return self.driver.switch_to.active_element.accessible_name

    def press(self, keys, holding=""):
        strokes = [("keyDown", key) for key in holding]
        strokes += [(kind, key) for key in keys for kind in ("keyDown", "keyUp")] + [("keyUp", key) for key in holding]
        actions = [{"type": kind, "value": key} for kind, key in strokes]
        self.driver.execute("actions", {"actions": [{"type": "key", "id": "keyboard", "actions": actions}]})

    def tab_to(self, name):
        for _ in range(40):
            self.press(TAB)
            if name in self.focused():
                return
        pytest.fail(f"Tab never reaches {name!r}")

    def stroke(self, selector, *points, pointer="mouse"):
        """Presses at the first point, and lets go at the last. Points are shares of the element."""
        box = self.run("return document.querySelector(arguments[0]).getBoundingClientRect()", selector)
        first, *rest = [{"type": "pointerMove", "duration": 0, "x": round(box["x"] + x * box["width"]),
                         "y": round(box["y"] + y * box["height"])} for x, y in points]
        actions = [first, {"type": "pointerDown", "button": 0}, *rest, {"type": "pointerUp", "button": 0}]
        self.driver.execute("actions", {"actions": [
            {"type": "pointer", "id": pointer, "parameters": {"pointerType": pointer}, "actions": actions}]})

    def paste(self):
        """What the clipboard holds, as another program would get it."""
        self.run("document.body.appendChild(document.createElement('textarea')).focus()")
        self.press("v", holding=CONTROL)
        return self.run("const box = document.activeElement; box.remove(); return box.value")

    def pixels(self, element):
        """What the screen shows of it, as 64 × 36 in RGB."""
        raw = subprocess.check_output("ffmpeg -v error -i - -s 64x36 -pix_fmt rgb24 -f rawvideo -".split(),
                                      input=element.screenshot_as_png)
        return np.frombuffer(raw, np.uint8).reshape(36, 64, 3).astype(int)

    def faint_texts(self):
        return [text for text, colour, background in self.run(TEXT_COLOURS) if contrast(colour, background) < 4.5]

    def requests(self):
        return self.run("return performance.getEntriesByType('resource').map((entry) => entry.name)")

    def errors(self):
        """Exceptions, and whatever the content security policy has refused, since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["source"] != "network"]
