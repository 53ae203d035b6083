// Small helpers. Strings only ever become text nodes, so nothing from a page can turn into markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const button = (label, onclick, properties = {}) =>
  element("button", { type: "button", onclick, ...properties }, label);

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const clipped = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

export const HUES = [215, 28, 150, 320, 50, 265, 185, 0, 95, 240];
const hueOf = ({ id }) => HUES[id % HUES.length];

export function tinted(node, field) {
  node.style.setProperty("--hue", hueOf(field));
  return node;
}

// A double click is one click: by its second, something else may stand under the pointer.
export const cross = (onclick, title, ariaLabel) =>
  button("×", (event) => event.detail < 2 && onclick(), { className: "cross", title, ariaLabel });

// Makes `parent` hold a node for each item. One whose key was there before stays as it is, with its focus and
// whatever is half typed or half clicked in it.
export function keep(parent, items, make, keyOf = JSON.stringify) {
  const old = Map.groupBy(parent.children, (node) => node.key);
  const nodes = items.map((item) => {
    const key = keyOf(item);
    return old.get(key)?.shift() ?? Object.assign(make(item), { key });
  });
  for (const node of [...old.values()].flat()) node.remove();
  let next = parent.firstElementChild;
  for (const node of nodes) {
    if (node === next) next = next.nextElementSibling;
    else parent.insertBefore(node, next);
  }
  return nodes;
}

// Runs `draw` now or, while a mouse button is down, once the click is over.
let held = null;
export const betweenClicks = (draw) => (held ? (held.draw = draw) : draw());
function release() {
  const draw = held?.draw;
  clearTimeout(held?.timer);
  held = null;
  draw?.();
}
// An open menu keeps the end of the click to itself, hence the timer.
addEventListener("pointerdown", () => (held ??= { timer: setTimeout(release, 2000) }), true);
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => setTimeout(release), true);

let fading;
export function tell(message, kind = "error") {
  const text = message[0].toUpperCase() + message.slice(1);
  Object.assign(byId("message"), { textContent: text, className: kind, hidden: false });
  clearTimeout(fading);
  fading = setTimeout(() => (byId("message").hidden = true), 8000);
}
