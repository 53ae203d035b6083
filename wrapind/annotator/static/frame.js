// The saved page in its frame, and the map between what is shown there and the page's source.
// A place is [start, end] in characters of the source.

import { hueOf } from "./dom.js";

const MARKER = /\ufdd0(\d+),(\d+)\ufdd1/;

export class Frame {
  // Resolves once the page is parsed; its images may still be loading.
  static async open(iframe, address, baseStyles) {
    iframe.classList.add("loading");
    const before = iframe.contentDocument;
    const mine = (iframe.opening = Symbol());
    iframe.contentWindow.location.replace(address);
    const isReady = (doc) => doc && doc !== before && doc.URL.endsWith(address) && doc.readyState !== "loading";
    while (!isReady(iframe.contentDocument)) {
      await new Promise((resolve) => setTimeout(resolve, 15));
      if (iframe.opening !== mine) return null;
    }
    const frame = new Frame(iframe, baseStyles);
    iframe.classList.remove("loading");
    return frame;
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
    this.runs = this.#takeMarkers();
    this.runOf = new Map(this.runs.map((run) => [run.node, run]));
    this.tags = [...this.doc.querySelectorAll("[data-wrapind]")]
      .map((node) => ({ node, start: placeOfTag(node)[0], end: placeOfTag(node)[1] }))
      .sort((a, b) => a.start - b.start);
    this.outlined = new Map();
    this.colours = new this.window.CSSStyleSheet();
    const base = new this.window.CSSStyleSheet();
    base.replaceSync(baseStyles);
    this.doc.adoptedStyleSheets = [base, this.colours];
  }

  #takeMarkers() {
    const walker = this.doc.createTreeWalker(this.doc, NodeFilter.SHOW_TEXT);
    const marked = [];
    while (walker.nextNode()) if (MARKER.test(walker.currentNode.data)) marked.push(walker.currentNode);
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
    return node?.nodeType === Node.TEXT_NODE ? node.parentElement : node;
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
    const found = places.map((place) => this.locate(place)).filter(Boolean);
    const highlight = new this.window.Highlight();
    highlight.priority = priority;
    for (const range of found.filter((each) => !each.nodeType)) highlight.add(range);
    this.window.CSS.highlights.set(name, highlight);
    for (const node of this.outlined.get(name) ?? []) node.removeAttribute(`data-wrapind-${name}`);
    this.outlined.set(name, found.filter((each) => each.nodeType));
    for (const node of this.outlined.get(name)) node.setAttribute(`data-wrapind-${name}`, "");
  }

  paintRows(rows, fieldCount) {
    const rules = [];
    this.painted = Math.max(this.painted ?? 0, fieldCount);
    for (let field = 0; field < this.painted; field++) {
      const values = rows.flatMap((row) => row[field] ?? []).filter((value) => value.at);
      const ink = `hsl(${hueOf(field)} 80% 42%)`;
      for (const [kind, isLabel, light, line] of [["label", true, 76, "solid"], ["guess", false, 91, "dashed"]]) {
        const name = `${kind}${field}`;
        this.paint(name, values.filter((value) => value.isLabel === isLabel).map((value) => value.at));
        rules.push(
          `::highlight(${name}) { background: hsl(${hueOf(field)} 95% ${light}%); color: #111;
             text-decoration: underline 2px ${line} ${ink} }`,
          `[data-wrapind-${name}] { outline: 2px ${line} ${ink} !important; outline-offset: 1px !important }`,
          `img[data-wrapind-${name}] { outline-offset: -2px !important }`,
        );
      }
    }
    const text = rules.join("\n");
    if (text !== this.rules) this.colours.replaceSync((this.rules = text));
  }
}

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
