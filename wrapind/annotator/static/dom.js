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

const HUES = [215, 28, 150, 320, 50, 265, 185, 0, 95, 240];
export const hueOf = (fieldIndex) => HUES[fieldIndex % HUES.length];

export function tinted(node, fieldIndex) {
  node.style.setProperty("--hue", hueOf(fieldIndex));
  return node;
}

// Drawing anew would drop the focus and any half-typed name, so it is done only when the data differ.
export function redraw(parent, data, draw) {
  const key = JSON.stringify(data);
  if (parent.drawn === key) return;
  parent.drawn = key;
  parent.replaceChildren(...draw());
}

let fading;
export function tell(message, kind = "error") {
  const text = message[0].toUpperCase() + message.slice(1);
  Object.assign(byId("message"), { textContent: text, className: kind, hidden: false });
  clearTimeout(fading);
  fading = setTimeout(() => (byId("message").hidden = true), 8000);
}
