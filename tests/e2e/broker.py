"""A real mosquitto on loopback, and mosquitto_sub to say what arrives at it."""
import getpass
import json
import re
import shutil
import subprocess
import threading
from pathlib import Path

from live import Process, free_port, need, wait_for

HOW = "install mosquitto and mosquitto-clients"


class Broker(Process):
    """Keeps nothing over a restart. `guarded` holds the settings of a second port."""

    def __init__(self, guarded=None):
        self.program = shutil.which("mosquitto", path="/usr/sbin") or need("mosquitto", HOW)
        self.port, self.guarded_port = free_port(), free_port()
        self.config = Path(f"mosquitto-{self.port}.conf")
        self.config.write_text(f"per_listener_settings true\nuser {getpass.getuser()}\nmax_queued_messages 0\n"
                               f"listener {self.port} 127.0.0.1\nallow_anonymous true\n"
                               + (f"listener {self.guarded_port} 127.0.0.1\n{guarded}\n" if guarded else ""))
        self.start()

    def start(self):
        with self.config.with_suffix(".log").open("w") as log:
            super().__init__([self.program, "-c", self.config], stderr=log)
        wait_for(lambda: " running" in self.log())

    def log(self):
        return self.config.with_suffix(".log").read_text()

    def logins(self):
        return re.findall(r"New client connected .* as (framelathe\w+)", self.log())

    def publish(self, topic, text, *options):
        subprocess.run([need("mosquitto_pub", HOW), "-L", f"{url(self.port)}/{topic}", "-m", text, "-q", "1", *options],
                       check=True)

    def retained(self):
        observer = Observer(self)
        observer.close()
        return observer.retained

    def wait_for(self, topic, text):
        wait_for(lambda: self.retained().get(topic) == text)


class Observer(Process):
    def __init__(self, broker):
        # The broker's version is retained, and so marks the end of what the first subscription brings.
        super().__init__([need("mosquitto_sub", HOW), "-h", "127.0.0.1", "-p", broker.port, "-t", "#",
                          "-t", "$SYS/broker/version", "-F", "%r %t %p"], stdout=subprocess.PIPE, text=True)
        self.retained, self.messages, self.is_ready = {}, [], threading.Event()
        threading.Thread(target=self.watch, daemon=True).start()
        assert self.is_ready.wait(30)

    def watch(self):
        with self.process.stdout as pipe:
            for line in pipe:
                is_retained, topic, text = line.rstrip("\n").split(" ", 2)
                if topic.startswith("$SYS"):
                    self.is_ready.set()
                elif is_retained == "1":
                    self.retained[topic] = text
                else:
                    self.messages.append((topic, text))

    def texts(self, topic):
        return [text for each, text in self.messages if each == topic]

    def events(self, name):
        return [json.loads(text) for topic, text in self.messages if topic.startswith(f"framelathe/{name}/event/")]

    def wait_for(self, topic, *texts):
        wait_for(lambda: self.texts(topic)[-len(texts):] == list(texts))


def url(port):
    return f"mqtt://127.0.0.1:{port}"
