"""A headless Chromium, driven through a pipe, that opens local files and can resolve no host."""

import base64
import json
import os
import subprocess
from contextlib import contextmanager
from itertools import count

_FLAGS = (
    "--headless --no-sandbox --disable-gpu --remote-debugging-pipe --no-first-run --no-proxy-server "
    "--disable-background-networking --disable-component-update --disable-sync"
)


class Browser:
    def __init__(self, commands, replies):
        self._commands, self._replies, self._unread = commands, replies, b""
        self._ids, self._session, self.events = count(1), {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")
        self.resize(1280, 1000)

    def call(self, method, **params):
        request = {"id": next(self._ids), "method": method, "params": params, **self._session}
        os.write(self._commands, json.dumps(request).encode() + b"\0")
        while (message := self._receive()).get("id") != request["id"]:
            pass
        assert "error" not in message, message
        return message["result"]

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def open(self, path):
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self._receive()

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def value(self, expression):
        """After the next frame has been drawn."""
        later = f"new Promise(requestAnimationFrame).then(() => {expression})"
        answer = self.call("Runtime.evaluate", expression=later, awaitPromise=True, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def box(self, selector):
        self.value(f"document.querySelector('{selector}').scrollIntoView({{block: 'center'}})")
        return self.value(f"document.querySelector('{selector}').getBoundingClientRect().toJSON()")

    def mouse(self, kind, x, y, **params):
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, **params)

    def drag(self, from_x, to_x, y):
        for kind, x in (("mousePressed", from_x), ("mouseMoved", to_x), ("mouseReleased", to_x)):
            self.mouse(kind, x, y, button="left", clickCount=1)

    def click(self, selector):
        box = self.box(selector)
        self.drag(box["x"] + 5, box["x"] + 5, box["y"] + 5)

    def capture(self, method, **params):
        return base64.b64decode(self.call(method, **params)["data"])

    def _receive(self):
        while b"\0" not in self._unread:
            data = os.read(self._replies, 1 << 20)
            assert data, "the browser has ended"
            self._unread += data
        line, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(line)
        if "method" in message:
            self.events.append(message)
        return message


@contextmanager
def chromium(program, profile):
    flags = [*_FLAGS.split(), f"--user-data-dir={profile}", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", program, *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield Browser(process.stdin.fileno(), process.stdout.fileno())
        finally:
            process.terminate()
