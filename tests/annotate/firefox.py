"""Debian's Firefox over WebDriver BiDi, as far as `Person` needs it. Playwright cannot drive it."""

import json
import subprocess
import time
from contextlib import contextmanager
from itertools import count
from types import SimpleNamespace

from websockets.sync.client import connect

_KEYS = {"Enter": "\ue006", "Escape": "\ue00c"}
_PATIENCE = 90


@contextmanager
def firefox_tab(program, folder):
    downloads = folder / "downloads"
    downloads.mkdir()
    settings = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "network.dns.forceResolve": "127.0.0.1",  # its own background traffic stays on this machine
    }
    (folder / "user.js").write_text(
        "".join(f"user_pref({json.dumps(each)[1:-1]});\n" for each in settings.items())
    )
    words = [program, "--headless", "--no-remote", "--profile", folder, "--remote-debugging-port", "0"]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = json.loads(_written(folder, "WebDriverBiDiServer.json").read_text())["ws_port"]
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None, open_timeout=_PATIENCE) as socket:
                yield Tab(socket, downloads)
        finally:
            process.terminate()


def _written(folder, pattern):
    for _ in range(20 * _PATIENCE):
        if (found := [file for file in folder.glob(pattern) if file.stat().st_size]) and not any(
            folder.glob("*.part")
        ):
            return found[0]
        time.sleep(0.05)
    raise TimeoutError(f"Firefox never wrote {pattern}")


class Tab:
    def __init__(self, socket, downloads):
        self._socket, self._downloads, self._ids, self._on_error = socket, downloads, count(), print
        self.mouse = SimpleNamespace(click=self._click)
        self.keyboard = SimpleNamespace(type=self._type, press=lambda key: self._type(_KEYS.get(key, key)))
        self._ask("session.new", capabilities={})
        self._ask("session.subscribe", events=["log.entryAdded"])
        self._context = self._ask("browsingContext.create", type="tab")["context"]
        viewport = {"width": 1440, "height": 900}
        self._ask("browsingContext.setViewport", context=self._context, viewport=viewport)

    def _ask(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (answer := json.loads(self._socket.recv(_PATIENCE))).get("id") != number:
            if answer["params"].get("type") == "javascript" and answer["params"]["level"] == "error":
                self._on_error(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]

    def on(self, event, handle):
        assert event == "pageerror"
        self._on_error = handle

    def goto(self, url):
        self._ask("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, function, argument=None):
        call = f"(async () => JSON.stringify((await ({function})({json.dumps(argument)})) ?? null))()"
        answer = self._ask(
            "script.evaluate", expression=call, target={"context": self._context}, awaitPromise=True
        )
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])

    def _perform(self, kind, actions):
        self._ask(
            "input.performActions",
            context=self._context,
            actions=[{"type": kind, "id": kind, "actions": actions}],
        )

    def _click(self, x, y):
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._perform("pointer", [{"type": "pointerMove", "x": round(x), "y": round(y)}, *presses])

    def _type(self, text):
        self._perform("key", [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")])

    @contextmanager
    def expect_download(self):
        yield SimpleNamespace(value=SimpleNamespace(path=lambda: _written(self._downloads, "rows.*")))
