"""A person at the page in a real headless Chromium, a bare page, and a proxy to put between."""

import contextlib
import html
import json
import re
import secrets
import shutil
import socket
import subprocess
import threading

from online_support import KYUURI, PATIENCE
from support import ROOT
from websockets.sync.client import connect

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
AXE = ROOT / "node_modules/axe-core/axe.min.js"
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "google-chrome", "chrome"))), None)
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Every screen is still shown, but none waits for a person to read it.
_HURRIED = """{
    const later = setTimeout;
    window.setTimeout = (act, ms) => later(act, `${act}`.includes("#next") ? 0 : ms);
}"""


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        local = ["--no-proxy-server", "--host-resolver-rules=MAP *.example 127.0.0.1"]
        yield driver.chromium.launch(executable_path=CHROMIUM, args=[*_QUIET, *local])


@contextlib.contextmanager
def own_table(*arguments, port=0):
    """Yields the link that `kyuuri play --web` prints."""
    command = map(str, [*KYUURI, "play", *arguments, "--web", "--port", port])
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


class Person:
    def __init__(self, browser, url, device=PHONE, hurried=True, **more):
        self.context = browser.new_context(**device, **more)
        self.context.set_default_timeout(1000 * PATIENCE)
        if hurried:
            self.context.add_init_script(_HURRIED)
        self.page, self._taps = self.context.new_page(), device.get("has_touch")
        # All that it asked for, all that came over its sockets, and every complaint of the browser.
        self.urls, self.received, self.errors = [], [], []
        self.page.on("request", lambda request: self.urls.append(request.url))
        self.page.on("websocket", self._listen)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        self.page.goto(url)

    def _listen(self, socket):
        self.urls.append(socket.url)
        socket.on("framereceived", lambda frame: self.received.append(json.loads(frame)))

    def press(self, control):
        """By its name as a screen reader says it, or a locator."""
        if isinstance(control, str):
            control = self.page.get_by_role("button", name=control, exact=True)
        (control.tap if self._taps else control.click)(force=control.is_disabled())

    def name(self, name):
        self.page.locator("#name").fill(name)

    def pick(self, policy):
        self.press(self.page.locator(f'.tile:has([value="{policy}"])'))

    def at(self, screen):
        self.page.wait_for_selector(f"[data-screen={screen}]")

    def sees(self, text):
        self.page.get_by_text(text).filter(visible=True).first.wait_for()

    @property
    def text(self):
        return self.page.locator("main").inner_text()

    @property
    def moves(self):
        return self.page.locator("[data-move]")

    @property
    def is_done(self):
        return bool(self.page.locator("[data-screen=result]").count())

    def next_turn(self):
        """False at the result."""
        self.page.wait_for_selector("[data-move], [data-screen=result]")
        return not self.is_done

    def move(self, how=None):
        """It returns once the server has answered."""
        self.page.evaluate("""() => { window.answered = new Promise((done) => {
            const watcher = new MutationObserver(() => { watcher.disconnect(); done(); });
            watcher.observe(document.querySelector(".dock"), { attributeFilter: ["class"] });
            watcher.observe(document.getElementById("screen"), { childList: true });
        }) }""")
        how() if how else self.press(self.moves.first)
        self.page.evaluate("answered")

    def play(self, moves=10_000, how=None):
        for _ in range(moves):
            if not self.next_turn():
                return
            self.move(how)

    def faults(self):
        """What axe finds against WCAG 2.2 AA, and what sticks out of the screen."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE.read_text())
        self.page.evaluate("Promise.all(document.getAnimations().map((each) => each.finished))")
        tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
        found = self.page.evaluate("(runOnly) => axe.run({ runOnly, preload: false })", tags)
        faults = [(each["id"], each["nodes"][0]["html"]) for each in found["violations"]]
        width = self.page.evaluate("document.documentElement.scrollWidth")
        return faults + [("width", width)] * (width > self.page.viewport_size["width"])


class BarePage:
    """It does what the script does, with no browser."""

    def __init__(self, url, name=None, token=None, first=None):
        self.url, self.name = url, name or secrets.token_hex(6)
        self.token, self.frames, self.html = token or secrets.token_hex(24), [], ""
        origin = f"http{url.removeprefix('ws')}"
        self.socket = connect(
            f"{url}/kyuuri-page", origin=origin, proxy=None, max_queue=None
        ).__enter__()
        self.send("hello", protocol=1, name=self.name, token=self.token)
        self.socket.send(json.dumps(first or {"type": "return"}))

    def send(self, kind, **values):
        self.socket.send(json.dumps({"type": kind, **values}))

    def next(self):
        self.frames.append(message := json.loads(self.socket.recv(PATIENCE)))
        for screen in message.get("screens", ()):
            self.html = screen["html"]
        return message

    def until(self, *texts):
        """The next screen that holds one of them."""
        while True:
            message = self.next()
            assert message["type"] != "notice", message
            if message.get("screens") and any(each in self.html for each in texts):
                return message

    def notice(self):
        while (message := self.next())["type"] != "notice":
            pass
        return message["text"]

    @property
    def moves(self):
        found = re.findall(r'data-send="([^"]*)" data-move', self.html)
        return [json.loads(html.unescape(each)) for each in found]

    def play_out(self):
        while self.until("data-move", 'data-screen="result"') and self.moves:
            self.send("action", action=self.moves[0]["action"])

    def again(self):
        self.socket.close()
        places = [each["place"] for each in self.frames if "place" in each]
        return BarePage(self.url, self.name, self.token, places[-1])


class Relay:
    """A forwarded port. With a `path`, it is a reverse proxy that serves the target under that."""

    def __init__(self, target, path=None):
        self._target, self._path, self.heads = target, path, []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port, self._lines = self._listener.getsockname()[1], []
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._listener.close()

    def fall_silent(self):
        """Its present connections stay open, and carry nothing more."""
        self._lines.clear()

    def _accept(self):
        with contextlib.suppress(OSError):
            while near := self._listener.accept()[0]:
                far = socket.create_connection(("127.0.0.1", self._target))
                self._lines += [near, far]
                for ends in ((near, far, True), (far, near, False)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink, is_request):
        with contextlib.suppress(OSError):
            while data := source.recv(2**16):
                if is_request:
                    self.heads.append(data.decode())
                    data, is_request = self._forwarded(data) if self._path else data, False
                if source in self._lines:
                    sink.sendall(data)
            if source in self._lines:
                sink.shutdown(socket.SHUT_WR)

    def _forwarded(self, head):
        if not head.startswith(f"GET {self._path}/".encode()):
            raise OSError
        passed = b"X-Forwarded-For: 192.0.2.7\r\nHost: 127.0.0.1:%d\r\nX-Forwarded-Host:"
        return head.replace(self._path.encode(), b"", 1).replace(b"Host:", passed % self._target, 1)
