// The box that opens at a selection: which value is meant, and which field and record it goes to.

import { button, byId, clipped, element, tinted } from "./dom.js";

const box = byId("chooser");
const NEW_RECORD = "new";
const USUAL_KINDS = ["text", "link", "image", "alt", "title"];

export const isChoosing = () => !box.hidden;

export function closeChooser() {
  box.hidden = true;
  box.replaceChildren();
}

// `offers` are the values on offer, `row` and `likely` the likeliest record and field, and `marked` a value
// that is already there.
export function openChooser({ screen, offers, row, likely, marked, anchor, give, strike, widen }) {
  let offer = offers[0];
  const preview = element("p", { className: "value" });
  const fields = element("ul", { className: "targets" });
  const name = element("input", {
    placeholder: screen.fields.length ? "Number, or a new name" : "Name the field, such as title",
    ariaLabel: "Field name",
    autocomplete: "off",
    spellcheck: false,
  });
  const record = recordMenu(screen, row, () => drawFields());
  const target = () => (record.value === NEW_RECORD ? null : +record.value);
  const valuesIn = (field) => (screen.isText ? [] : (screen.rows[target()]?.[field] ?? []));
  const send = (field, how, to = target()) => give({ field, how, row: to, text: offer.text, at: offer.at });

  function drawFields() {
    fields.replaceChildren(
      ...screen.fields.map((field, index) => {
        const values = valuesIn(index);
        const label = [element("kbd", {}, index < 9 && `${index + 1}`), element("span", {}, field.name)];
        if (!values.length) {
          const only = button(label[0], () => send(field.name, "set"), { className: "field usual" });
          only.append(label[1]);
          return tinted(element("li", {}, only), index);
        }
        const usual = field.repeats ? "Add" : values[0].isLabel ? "New record" : "Replace";
        const ways = [
          ["New record", "Start another record with this value", () => send(field.name, "set", null)],
          ["Add", "This record has several values of the field; their like neighbours are added too", () => send(field.name, "add")],
          ["Replace", `In place of “${clipped(values[0].text, 60)}”`, () => send(field.name, "set")],
        ].map(([way, title, onclick]) =>
          button(way, onclick, { title, className: way === usual ? "usual" : "", ariaLabel: `${field.name}: ${way}` }),
        );
        return tinted(element("li", {}, element("span", { className: "field" }, ...label), ...ways), index);
      }),
    );
    fields.children[likely]?.classList.add("likely");
  }

  // A field that already has a value needs a second key, to say what becomes of the first.
  function choose(index) {
    const usual = fields.children[index].querySelector(".usual");
    if (valuesIn(index).length) usual.focus();
    else usual.click();
  }

  name.onkeydown = (event) => {
    const typed = name.value.trim();
    if (event.isComposing) return;
    if (!typed && /^[1-9]$/.test(event.key) && event.key <= screen.fields.length) choose(event.key - 1);
    else if (event.key === "Enter" && !typed && likely >= 0) choose(likely);
    else if (event.key === "Enter" && typed) {
      const index = screen.fields.findIndex((field) => field.name.toLowerCase() === typed.toLowerCase());
      if (index < 0) send(typed, "set");
      else choose(index);
    } else return;
    event.preventDefault();
  };

  const kinds = offerButtons(offers, (chosen) => {
    offer = chosen;
    preview.textContent = clipped(offer.text, 240);
    name.focus();
  });
  if (widen) kinds.append(button("Wider", widen, { className: "link", title: "Take in more of the text around" }));
  const form = element("div", { className: "naming" }, name, !screen.isText && screen.rows.length > 0 && record);
  drawFields();
  box.replaceChildren(...[marked && markedBar(screen, marked, give, strike), kinds, preview, fields, form].filter(Boolean));
  box.hidden = false;
  kinds.firstChild.click();
  place(anchor);
}

function offerButtons(offers, onChoose) {
  const bar = element("div", { className: "kinds" });
  const shown = Math.min(Math.max(offers.filter((offer) => USUAL_KINDS.includes(offer.kind)).length, 1), 5);
  const buttons = offers.map((offer, index) =>
    button(
      clipped(offer.kind, 22),
      () => {
        buttons.forEach((each, other) => (each.ariaPressed = other === index));
        onChoose(offer);
      },
      { title: clipped(offer.text, 300), hidden: index >= shown },
    ),
  );
  bar.append(...buttons);
  if (offers.length > shown) {
    const showAll = () => {
      for (const each of buttons) each.hidden = false;
      buttons[shown].focus();
      more.remove();
    };
    const more = button("…", showAll, { ariaLabel: "More attributes" });
    bar.append(more);
  }
  return bar;
}

function recordMenu(screen, row, onchange) {
  const options = screen.rows.map((_, index) => element("option", { value: index }, `in record ${index + 1}`));
  const menu = element("select", { ariaLabel: "Record", onchange }, ...options);
  menu.append(element("option", { value: NEW_RECORD }, "in a new record"));
  menu.value = row ?? NEW_RECORD;
  return menu;
}

function markedBar(screen, { row, field, position, value }, give, strike) {
  const { name, repeats } = screen.fields[field];
  const confirm = () => give({ field: name, how: repeats ? "add" : "set", row, text: value.text, at: value.at });
  const bar = element(
    "div",
    { className: "marked" },
    element("span", {}, value.isLabel ? "Labelled " : "Predicted ", element("b", {}, name)),
    !value.isLabel && button("Right", confirm),
    button("Wrong", () => strike({ row, field: name, position })),
    screen.rows.length > 1 && button("Not a record", () => strike({ row })),
  );
  return tinted(bar, field);
}

// Below the selection or else above it, and always inside the window.
function place({ left, top, bottom }) {
  const { offsetWidth: width, offsetHeight: height } = box;
  const y = bottom + 8 + height <= innerHeight ? bottom + 8 : top - 8 - height;
  box.style.left = `${Math.max(8, Math.min(left, innerWidth - width - 8))}px`;
  box.style.top = `${Math.max(8, Math.min(y, innerHeight - height - 8))}px`;
}

box.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
  const isEditing = event.target.matches("input") && /Left|Right/.test(event.key);
  if (!step || isEditing || event.target.matches("select")) return;
  const stops = [...box.querySelectorAll("button:not([hidden]), input")];
  stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
  event.preventDefault();
});
