// The saved page in its frame, and the map between what is shown there and the page's source.
// A place is [start, end] in characters of the source.

import { HUES } from "./dom.js";

const MARKER = /\ufdd0(\d+),(\d+)\ufdd1/;

// All are there from the start: a change of style sheet has the browser style the whole page again.
const COLOURS = HUES.flatMap((hue, index) =>
  [["label", 76, "solid"], ["guess", 91, "dashed"]].map(([kind, light, line]) => {
    const [name, ink] = [`${kind}${index}`, `hsl(${hue} 80% 42%)`];
    const rules = `
      ::highlight(${name}) { background: hsl(${hue} 95% ${light}%); color: #111; text-decoration: underline 2px ${line} ${ink} }
      [data-wrapind-${name}] { outline: 2px ${line} ${ink} !important; outline-offset: 1px !important }
      img[data-wrapind-${name}] { outline-offset: -2px !important }`;
    return { name, rules };
  }),
);

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export class Frame {
  // Resolves once the page has its styles; its images may still be loading. Null if another was opened since.
  static async open(iframe, address, baseStyles) {
    iframe.classList.add("loading");
    const before = iframe.contentDocument;
    const mine = (iframe.opening = Symbol());
    iframe.contentWindow.location.replace(address);
    const isReady = (doc) => doc && doc !== before && doc.URL.endsWith(address) && doc.readyState !== "loading";
    while (!isReady(iframe.contentDocument)) {
      await pause(15);
      if (iframe.opening !== mine) return null;
    }
    const frame = new Frame(iframe, baseStyles);
    await frame.styled();
    return iframe.opening === mine ? frame : null;
  }

  constructor(iframe, baseStyles) {
    this.iframe = iframe;
    this.window = iframe.contentWindow;
    this.doc = iframe.contentDocument;
    // A page can hide the document's own properties behind elements of the same name.
    for (const named of Document.prototype.querySelectorAll.call(this.doc, "img[name]")) {
      named.removeAttribute("name");
    }
    this.view = this.doc.documentElement.dataset.wrapindView;
    this.roots = [this.doc];
    for (const root of this.roots) {
      for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot) this.roots.push(shadowRoot);
    }
    this.runs = this.#takeMarkers();
    this.runOf = new Map(this.runs.map((run) => [run.node, run]));
    this.tags = this.#all("[data-wrapind]")
      .map((node) => ({ node, start: placeOfTag(node)[0], end: placeOfTag(node)[1] }))
      .sort((a, b) => a.start - b.start);
    this.outlined = new Map();
    this.painted = new Map();
    const base = new this.window.CSSStyleSheet();
    base.replaceSync(baseStyles + COLOURS.map(({ rules }) => rules).join(""));
    for (const root of this.roots) root.adoptedStyleSheets = [base];
  }

  #all(selector) {
    return this.roots.flatMap((root) => [...root.querySelectorAll(selector)]);
  }

  // Resolves once the page's styles have come, or have had their time.
  async styled() {
    const sheets = this.#all("link");
    for (let tries = 0; tries < 60 && this.doc.readyState !== "complete" && sheets.some((link) => !link.sheet); tries++) {
      await pause(25);
    }
  }

  // Links and titled elements that hold nothing get a mark to click, where the page gives them no size.
  markEmpty() {
    const empty = this.#all("a[href], [title], [aria-label]").filter(
      (node) => !node.textContent.trim() && !node.matches("img, input, link, svg, :has(img, svg, [title])"),
    );
    const isFlat = (node) => {
      const { width, height } = node.getBoundingClientRect();
      return width * height < 16;
    };
    this.empty = new Set(empty);
    for (const node of empty.filter(isFlat)) node.setAttribute("data-wrapind-empty", "");
  }

  // Pages hide or cover themselves until a script has run, and here none does.
  get isBlank() {
    const texts = this.runs.filter(({ node }) => node.data.trim() && !node.parentElement?.closest("title, noscript, option"));
    const sample = texts.filter((_, index) => index % Math.ceil(texts.length / 300) === 0);
    const seen = sample.filter(({ node, start, end }) => {
      const holder = holderOf(node);
      const box = holder.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && this.boxOf([start, end]);
      return box && !this.#isCovered(holder);
    });
    const size = (runs) => runs.reduce((sum, { node }) => sum + node.data.trim().length, 0);
    return size(seen) < (size(sample) > 2000 ? 0.03 : 0.2) * size(sample);
  }

  #isCovered(node) {
    if (this.cover === undefined) {
      const { innerWidth: width, innerHeight: height } = this.window;
      this.cover = this.doc.elementsFromPoint(width / 2, height / 2).find((each) => {
        const [box, style] = [each.getBoundingClientRect(), this.window.getComputedStyle(each)];
        const isOpaque = style.backgroundColor.startsWith("rgb(") && style.opacity === "1";
        return style.position === "fixed" && +style.zIndex > 0 && isOpaque && box.width * box.height > 0.9 * width * height;
      }) ?? null;
    }
    return this.cover && !this.cover.contains(node);
  }

  // All that lies at a point, from the top down and through shadow roots.
  stackAt(x, y, root = this.doc) {
    const own = root.elementsFromPoint(x, y).filter((node) => node.getRootNode() === root);
    return own.flatMap((node) => [...(node.shadowRoot ? this.stackAt(x, y, node.shadowRoot) : []), node]);
  }

  #takeMarkers() {
    const marked = [];
    for (const root of this.roots) {
      const walker = this.doc.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      while (walker.nextNode()) if (MARKER.test(walker.currentNode.data)) marked.push(walker.currentNode);
    }
    const runs = [];
    for (const whole of marked) {
      const [lead, ...parts] = whole.data.split(MARKER);
      const nodes = this.doc.createDocumentFragment();
      nodes.append(lead);
      for (let i = 0; i < parts.length; i += 3) {
        const [start, end, text] = [+parts[i], +parts[i + 1], parts[i + 2]];
        const node = this.doc.createTextNode(text.slice(0, Math.max(end - start, 2)));
        // White space that stood between two tags has no marker, and ends up behind the run before it.
        nodes.append(node, text.slice(node.length));
        runs.push({ node, start, end, isEven: node.length === end - start });
      }
      whole.replaceWith(nodes);
    }
    return runs.sort((a, b) => a.start - b.start);
  }

  // The index of the first run that ends after this offset.
  runAfter(offset) {
    return firstWhere(this.runs, (run) => run.end > offset);
  }

  offsetAt(node, index) {
    const run = this.runOf.get(node);
    if (!run) return null;
    return run.isEven ? run.start + index : index ? run.end : run.start;
  }

  // From the first to the last text in these nodes.
  placeOf(nodes) {
    let [start, end] = [Infinity, -1];
    for (const node of nodes) {
      const walker = this.doc.createTreeWalker(node, NodeFilter.SHOW_TEXT);
      for (let text = node; text; text = walker.nextNode()) {
        const run = this.runOf.get(text);
        if (run) [start, end] = [Math.min(start, run.start), Math.max(end, run.end)];
      }
    }
    return end < 0 ? null : [start, end];
  }

  // A Range for a place in the text, the Element for one in an attribute, null for one in a script.
  locate([start, end]) {
    const first = this.runs[this.runAfter(start)];
    if (!first || first.start >= end) {
      const tag = this.tags[firstWhere(this.tags, (each) => each.end > start)];
      return tag && tag.start <= start ? tag.node : null;
    }
    const last = this.runs[firstWhere(this.runs, (run) => run.start >= end) - 1];
    const range = this.doc.createRange();
    range.setStart(first.node, first.isEven ? Math.max(start - first.start, 0) : 0);
    range.setEnd(last.node, last.isEven ? Math.min(end, last.end) - last.start : last.node.length);
    return range;
  }

  elementAt(place) {
    const found = place && this.locate(place);
    const node = found?.commonAncestorContainer ?? found;
    return node && holderOf(node);
  }

  boxOf(place) {
    const box = this.locate(place)?.getBoundingClientRect();
    return box && box.width + box.height > 0 ? box : null;
  }

  reveal(place) {
    const isInView = (box) => box.top >= 0 && box.bottom <= this.window.innerHeight;
    let box = this.boxOf(place);
    if (!box || isInView(box)) return;
    this.elementAt(place).scrollIntoView({ block: "center", behavior: "instant" });
    box = this.boxOf(place);
    if (!isInView(box)) this.window.scrollBy({ top: box.top - this.window.innerHeight / 3, behavior: "instant" });
  }

  // Past the menus, if the server knows where they end.
  revealData() {
    const start = +this.doc.documentElement.dataset.wrapindStart;
    const top = start && this.boxOf([start, this.runs[this.runAfter(start)]?.end])?.top;
    if (top > this.window.innerHeight / 2) this.window.scrollBy({ top: top - 80, behavior: "instant" });
  }

  // Light up these places, in place of all that was lit under this name.
  paint(name, places, priority = 0) {
    if ((this.painted.get(name) ?? "") === `${places}`) return;
    this.painted.set(name, `${places}`);
    const found = places.map((place) => this.locate(place)).filter(Boolean);
    const highlight = new this.window.Highlight();
    highlight.priority = priority;
    for (const range of found.filter((each) => !each.nodeType)) highlight.add(range);
    this.window.CSS.highlights.set(name, highlight);
    for (const node of this.outlined.get(name) ?? []) node.removeAttribute(`data-wrapind-${name}`);
    this.outlined.set(name, found.filter((each) => each.nodeType));
    for (const node of this.outlined.get(name)) node.setAttribute(`data-wrapind-${name}`, "");
  }

  // `values` are those of `valuesOf`. A missed label is lit as a label, and a wrong value not at all.
  paintValues(values) {
    const placed = values.filter(({ value }) => value.at && value.state !== "wrong");
    const lit = Map.groupBy(placed, ({ field, value }) => `${value.state === "guess" ? "guess" : "label"}${field.id % HUES.length}`);
    for (const { name } of COLOURS) this.paint(name, (lit.get(name) ?? []).map(({ value }) => value.at));
  }
}

// The nearest element at or above a node; above a shadow root, that is its host.
export const holderOf = (node) => (node.nodeType === Node.ELEMENT_NODE ? node : holderOf(node.parentNode ?? node.host));

export const placeOfTag = (node) => node.getAttribute("data-wrapind")?.split(",").map(Number);

function firstWhere(sorted, holds) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(sorted[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}
