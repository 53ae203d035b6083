"""A person at the annotator, played by Playwright with a real mouse and keyboard."""

import csv
import io
import json
from pathlib import Path

# Chromium's own background traffic has nothing to do with the page under test.
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

_BOXES = """([text, nth]) => {
  const doc = document.getElementById("frame").contentDocument;
  const walker = doc.createTreeWalker(doc.body, NodeFilter.SHOW_TEXT);
  const nodes = [];
  let all = "";
  while (walker.nextNode()) {
    nodes.push([all.length, walker.currentNode]);
    all += walker.currentNode.data;
  }
  const box = (offset) => {
    const [start, node] = nodes.findLast(([start]) => start <= offset);
    const range = doc.createRange();
    range.setStart(node, offset - start);
    range.setEnd(node, offset - start + 1);
    return [node, range.getBoundingClientRect()];
  };
  for (let at = all.indexOf(text); at >= 0; at = all.indexOf(text, at + 1)) {
    if (!box(at)[1].height || nth-- > 0) continue;
    const { top, bottom } = box(at)[1];
    const isOut = top < 0 || bottom > doc.defaultView.innerHeight;
    if (isOut) box(at)[0].parentElement.scrollIntoView({ block: "center" });
    const frame = document.getElementById("frame").getBoundingClientRect();
    return [box(at)[1], box(at + text.length - 1)[1]].map(
      (r) => [frame.left + r.left, frame.left + r.right, frame.top + (r.top + r.bottom) / 2]);
  }
  throw new Error(`not on the page: ${text}`);
}"""
_TABLE = """(selector) => [...document.querySelectorAll("#rows tbody tr")].map((row) =>
  [...row.querySelectorAll("td")].slice(0, -1).map((cell) =>
    [...cell.querySelectorAll(selector)].map((chip) => chip.firstChild.title).join("|")))"""

_LIT = """(name) =>
  [...document.getElementById("frame").contentWindow.CSS.highlights.get(name)].map(String)"""
# Playwright's own waiting polls, at last only twice a second.
_UNTIL = """(selector) => new Promise((resolve, reject) => {
  const look = () => document.querySelector(selector) && (observer.disconnect(), resolve());
  const observer = new MutationObserver(look);
  observer.observe(document, { attributes: true, childList: true, subtree: true });
  setTimeout(() => reject(new Error(`never came: ${selector}`)), 60_000);
  look();
})"""


def saved_labels():
    return [json.loads(line) for line in Path("labels.jsonl").read_text("utf-8").splitlines()]


def as_csv(rows):
    """Rows as our CSV spells them."""

    def cell(value):
        is_list = isinstance(value, list)
        return json.dumps(value, ensure_ascii=False, separators=(",", ":")) if is_list else value or ""

    return [{name: cell(value) for name, value in row.items()} for row in rows]


class Person:
    def __init__(self, tab, url):
        self.tab = tab
        self.errors = []
        tab.on("pageerror", lambda error: self.errors.append(error))
        tab.goto(url)
        self.wait_for_page()

    @property
    def frame(self):
        return self.tab.frame_locator("#frame")

    def wait_for(self, selector):
        self.tab.evaluate(_UNTIL, selector)

    def wait_for_page(self, index=None):
        self.wait_for("body[data-page]" if index is None else f"body[data-page='{index}']")

    def wait_for_preview(self):
        self.wait_for("body:not([data-learning='learn'])")

    def wait_for_learning(self):
        self.wait_for("body[data-learning='done']")

    def click(self, text, nth=0):
        (left, right, y), _ = self.tab.evaluate(_BOXES, [text, nth])
        self.tab.mouse.click((left + right) / 2, y)
        self.wait_for("#chooser:not([hidden])")

    def drag(self, text, nth=0):
        (left, _, top), (_, right, bottom) = self.tab.evaluate(_BOXES, [text, nth])
        # Playwright's own drag waits on a timer in each frame, and no timer runs in the saved page's.
        devtools = self.tab.context.new_cdp_session(self.tab)
        for kind, x, y in [
            ("mousePressed", left + 1, top),
            ("mouseMoved", right - 1, bottom),
            ("mouseReleased", right - 1, bottom),
        ]:
            event = {"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}
            devtools.send("Input.dispatchMouseEvent", event)
        devtools.detach()
        self.wait_for("#chooser:not([hidden])")

    def acting(self, gesture):
        """Do something that changes the labels, and wait until the screen shows the answer."""
        with self.tab.expect_response("**/action") as answer:
            gesture()
        result = answer.value.json()
        if "revision" in result:
            self.wait_for(f"body[data-revision='{result['revision']}']")
        return result

    def press(self, label):
        return self.acting(self.tab.get_by_role("button", name=label).first.click)

    def name(self, field):
        """Give the selection to a field by typing its name."""
        self.tab.keyboard.type(field)
        return self.acting(lambda: self.tab.keyboard.press("Enter"))

    def label(self, text, field, way=None, nth=0):
        self.click(text, nth)
        return self.press(f"{field}: {way}") if way else self.name(field)

    def keys(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)

    def find(self, text):
        """Select a value by searching for it."""
        self.tab.evaluate("document.getElementById('message').hidden = true")
        self.keys("/")
        self.tab.keyboard.type(text)
        self.keys("Enter")
        self.wait_for("#message.news:not([hidden])")

    def choose(self, kind):
        self.tab.locator("#chooser").get_by_role("button", name=kind, exact=True).click()

    def lit(self, name):
        """The texts that are lit up on the page under this name, such as `guess0`."""
        return self.tab.evaluate(_LIT, name)

    def accept(self):
        self.wait_for_learning()
        self.acting(lambda: self.tab.click("#accept"))

    def open(self, index):
        self.tab.select_option("#pages", str(index))
        self.wait_for_page(index)

    def table(self, selector=".chip"):
        """This page's rows; the values of one cell are joined by bars."""
        return self.tab.evaluate(_TABLE, selector)

    def download(self):
        self.wait_for_learning()
        with self.tab.expect_download() as download:
            self.tab.click("#download")
        return list(csv.DictReader(io.StringIO(Path(download.value.path()).read_text("utf-8-sig"))))
