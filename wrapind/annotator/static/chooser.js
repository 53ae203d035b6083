// The box that opens at a selection: which value is meant, and which field and record it goes to.
// It opens at once, so that what is typed next lands in it, and is filled when the server has answered.

import { button, byId, clipped, element, tell, tinted } from "./dom.js";
import { markedAt, rowStrikeOf, rowWith, strikeOf } from "./records.js";

const box = byId("chooser");
const [NEW_RECORD, HEADING] = ["new", "heading"];
const USUAL_KINDS = ["text", "link", "image", "alt", "title"];
const STEP_DOWN = /(?<=[\p{L}\p{N}_])\.(?=[\p{L}_])/u;

export const isChoosing = () => !box.hidden;

export function closeBox() {
  box.hidden = true;
  box.replaceChildren();
  delete box.dataset.ready;
}

// Below the anchor or else above it, and always inside the window.
export function showBox(parts, { left, top, bottom }) {
  box.append(...parts.filter(Boolean));
  box.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = box;
  const y = bottom + 8 + height <= innerHeight ? bottom + 8 : top - 8 - height;
  box.style.left = `${Math.max(8, Math.min(left, innerWidth - width - 8))}px`;
  box.style.top = `${Math.max(8, Math.min(y, innerHeight - height - 8))}px`;
}

export function textInput(ariaLabel, placeholder, onEnter) {
  const input = element("input", { ariaLabel, placeholder, autocomplete: "off", spellcheck: false });
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    onEnter(input.value.trim());
  };
  return input;
}

export class Chooser {
  #early = []; // what stood in the name box each time that Enter came before the server's answer

  constructor(screen, anchor, { act, dismiss }) {
    Object.assign(this, { screen, act, dismiss });
    const placeholder = screen.fields.length ? "Field: name or number" : "Name the field, such as title";
    this.name = textInput("Field name", placeholder, (typed) => this.#enter(typed));
    this.name.oninput = () => this.#explainName();
    this.naming = element("div", { className: "naming" }, this.name);
    closeBox();
    showBox([this.naming], anchor);
    this.name.focus();
  }

  get isOpen() {
    return this.name.isConnected;
  }

  get isWanted() {
    return this.isOpen || this.#early.length > 0;
  }

  // Returns the action that the keys have asked for meanwhile, if any.
  fill(screen, { offers, places }, anchor, { widen, relate }) {
    Object.assign(this, { screen, offers, places, offer: offers[0] });
    this.record = this.#recordMenu();
    if (this.#early.length) {
      const ways = this.#waysFor(this.#early[0]);
      if (ways && (ways.length === 1 || this.#early.length > 1)) {
        if (this.isOpen) this.dismiss();
        return usualOf(ways).action;
      }
      if (!this.isOpen) return tell("That value was not labelled, as its field has one already. Click it again.");
    }
    this.marked = element("div");
    this.preview = element("p", { className: "value" });
    this.typed = textInput("Value", "The value, such as 4 or yes", () => this.name.focus());
    this.typed.oninput = () => this.#show({ kind: "typed", text: this.typed.value, at: null });
    this.targets = element("ul", { className: "targets" });
    this.note = element("p", { className: "quiet" });
    this.relate = relate;
    if (this.record) this.naming.append(this.record);
    const parts = [this.note, this.#kinds(widen), this.preview, this.typed, this.targets, this.#linkBar(), this.marked];
    this.#show(this.offer);
    this.#explainName();
    showBox(parts, anchor);
    box.dataset.ready = "";
    if (this.#early.length) this.#enter(this.#early[0]);
  }

  #enter(typed) {
    if (!this.offers) {
      this.#early.push(typed);
      if (typed && !this.#fieldFor(typed)) this.dismiss();
      return;
    }
    // A field that already has a value needs a second key, to say what becomes of the first.
    const ways = this.#waysFor(typed);
    if (ways?.length === 1) this.#do(ways[0].action);
    else if (ways) this.targets.querySelector(`[data-field="${ways[0].action.field}"] .usual`).focus();
  }

  #do(action) {
    if (action.do === "give" && !action.text.trim()) return this.typed.focus();
    this.act(action, this.screen);
  }

  #fieldFor(typed) {
    const { fields } = this.screen;
    if (!typed) return fields.find(({ id }) => id === this.offer?.likely);
    const named = fields.find(({ path }) => path.toLowerCase() === typed.toLowerCase());
    return named ?? (/^\d+$/.test(typed) ? fields[typed - 1] : undefined);
  }

  #waysFor(typed) {
    const field = this.#fieldFor(typed);
    if (field) return this.#fits(field) ? this.#ways(field) : [{ action: this.#action(field.id, []) }];
    if (!typed) return null;
    const lists = typed.split(STEP_DOWN).slice(0, -1).map((_, depth, names) => names.slice(0, depth + 1).join("."));
    const lineage = lists.map((path) => this.#fieldFor(path)?.id);
    return [{ action: this.#action(typed, this.#rowsDownTo(lineage).map((row) => row?.keys ?? null)) }];
  }

  #explainName() {
    if (!this.note) return;
    const typed = this.name.value.trim();
    const names = this.screen.isText || this.#fieldFor(typed) ? [] : typed.split(STEP_DOWN);
    this.note.textContent = names.length > 1 ? `A new field “${names.pop()}” of the child records “${names.join(".")}”` : "";
  }

  #fits(field) {
    return !field.isPair && field.kind === (this.offer.isTable ? "table" : "value");
  }

  // The record, its child, and so on down these lists; undefined stands for a new one.
  #rowsDownTo(lineage) {
    const choice = this.record?.value;
    const isOwn = choice === undefined || choice === HEADING;
    const rows = [isOwn ? rowWith(this.screen.rows, this.places[""]?.keys) : this.screen.rows[choice]];
    for (const id of lineage) rows.push(rowWith(rows.at(-1)?.cells[id], this.places[id]?.keys));
    return rows;
  }

  #action(field, rows, how = "set") {
    const { text, at, isTable } = this.offer;
    if (isTable) return { do: "pairs", field, rows, at };
    const isHeading = (this.record?.value === HEADING && rows.length === 1) || this.#placeOf(field)?.how === HEADING;
    return { do: "give", field, rows, text, at, how: isHeading && at ? "heading" : how };
  }

  #placeOf(id) {
    const list = this.screen.fields.find((field) => field.id === id)?.lineage.at(-1);
    return list === undefined ? undefined : this.places[list];
  }

  #ways(field) {
    const rows = this.#rowsDownTo(field.lineage);
    const keys = rows.map((row) => row?.keys ?? null);
    const set = { label: "Replace", action: this.#action(field.id, keys) };
    const values = (rows.at(-1)?.cells[field.id] ?? []).filter(({ state }) => state !== "wrong");
    if (this.screen.isText || field.kind !== "value" || !values.length || set.action.how === "heading") return [set];
    const noun = field.lineage.length ? "child" : "record";
    const isInside = (this.#placeOf(field.id) ?? this.places[""]).how === "inside" || !this.offer.at;
    const isSame = values.some(({ at }) => at && this.offer.at && at[0] < this.offer.at[1] && this.offer.at[0] < at[1]);
    const usual = field.repeats && !isSame ? "Add" : values[0].state === "guess" || isSame || isInside ? "Replace" : `New ${noun}`;
    return [
      { label: `New ${noun}`, title: `Start another ${noun} with this value`, action: this.#action(field.id, keys.with(-1, null)) },
      { label: "Add", title: `This ${noun} has several; their like neighbours are added too`, action: this.#action(field.id, keys, "add") },
      { ...set, title: `In place of “${clipped(values[0].text, 60)}”` },
    ].map((way) => ({ ...way, isUsual: way.label === usual }));
  }

  // All that depends on which value is meant.
  #show(offer) {
    this.offer = offer;
    this.preview.textContent = clipped(offer.text, 240);
    [this.preview.hidden, this.typed.hidden] = [offer.kind === "typed", offer.kind !== "typed"];
    const marked = offer.at && !offer.isTable && markedAt(this.screen, offer.at);
    this.marked.replaceChildren(...(marked ? [this.#markedBar(marked)] : []));
    this.targets.replaceChildren(...this.screen.fields.filter((field) => this.#fits(field)).map((field) => this.#target(field)));
  }

  #target(field) {
    const label = [element("kbd", {}, `${this.screen.fields.indexOf(field) + 1}`), element("span", {}, field.path)];
    const ways = this.#ways(field);
    const onclick = (way) => () => this.#do(way.action);
    const parts =
      ways.length === 1
        ? [element("button", { type: "button", className: "field usual", onclick: onclick(ways[0]) }, ...label)]
        : [
            element("span", { className: "field" }, ...label),
            ...ways.map((way) =>
              button(way.label, onclick(way), { title: way.title, className: way.isUsual ? "usual" : "", ariaLabel: `${field.path}: ${way.label}` }),
            ),
          ];
    const line = element("li", { className: field.id === this.offer.likely ? "likely" : "" }, ...parts);
    line.dataset.field = field.id;
    return tinted(line, field);
  }

  #kinds(widen) {
    const bar = element("div", { className: "kinds" });
    const typed = this.screen.isText ? [] : [{ kind: "typed", text: "", at: null }];
    const isUsual = (offer, index) => !index || offer.isTable || offer === typed[0] || (USUAL_KINDS.includes(offer.kind) && index < 5);
    const buttons = [...this.offers, ...typed].map((offer, index) => {
      const choose = () => {
        buttons.forEach((each, other) => (each.ariaPressed = other === index));
        this.#show(offer === typed[0] ? { ...offer, text: this.typed.value } : offer);
        (offer === typed[0] ? this.typed : this.name).focus();
      };
      const title = offer === typed[0] ? "A value that the page does not write out" : clipped(offer.text, 300);
      return button(clipped(offer.kind, 22), choose, { title, hidden: !isUsual(offer, index), ariaPressed: !index });
    });
    const more = button("…", () => {
      const first = buttons.find((each) => each.hidden);
      for (const each of buttons) each.hidden = false;
      first.focus();
      more.remove();
    }, { ariaLabel: "More attributes" });
    bar.append(...buttons, ...(buttons.some((each) => each.hidden) ? [more] : []));
    if (widen) bar.append(button("Wider", widen, { className: "link", title: "Take in more of the text around" }));
    return bar;
  }

  #recordMenu() {
    const { rows, isText } = this.screen;
    if (isText || !rows.length) return null;
    const options = [...rows.keys()].map((index) => [index, `in record ${index + 1}`]);
    options.push([NEW_RECORD, "in a new record"], [HEADING, "over the records below"]);
    const menu = element("select", { ariaLabel: "Record" }, ...options.map(([value, text]) => element("option", { value }, text)));
    const place = this.places[""];
    const index = place ? rows.indexOf(rowWith(rows, place.keys)) : 0;
    menu.value = place?.how === HEADING ? HEADING : index < 0 ? NEW_RECORD : index;
    menu.onchange = () => this.#show(this.offer);
    return menu;
  }

  #linkBar() {
    const link = this.offers.find(({ kind }) => kind === "link");
    if (!link) return null;
    const { screen } = this;
    const give = (role, name, how) => () => {
      const marked = markedAt(screen, link.at);
      if (marked && !marked.field.lineage.length) return this.#do({ do: "change", field: marked.field.id, role });
      let free = name;
      for (let number = 2; this.#fieldFor(free); number++) free = `${name}_${number}`;
      const field = screen.fields.find((each) => each.role === role)?.id ?? free;
      this.#do({ do: "give", field, role, how, text: link.text, at: link.at, rows: [this.#rowsDownTo([])[0]?.keys ?? null] });
    };
    return element(
      "div",
      { className: "roles" },
      element("span", { className: "quiet" }, "The link leads to"),
      button("the next page", give("next", "next", "page")),
      button("this record's page", give("detail", "link", "set")),
    );
  }

  #markedBar(marked) {
    const { field, value, rows } = marked;
    const confirm = { do: "give", field: field.id, rows, how: field.repeats ? "add" : "set", text: value.text, at: value.at };
    const state = { guess: "Predicted ", wrong: "Wrongly extracted as " }[value.state] ?? "Labelled ";
    const isOneOfMany = field.lineage.length > 0 || this.screen.rows.length > 1;
    const bar = element(
      "div",
      { className: "marked" },
      element("span", {}, state, element("b", {}, field.path)),
      ["guess", "wrong"].includes(value.state) && !field.isPair && button("Right", () => this.#do(confirm)),
      value.state !== "wrong" && button("Wrong", () => this.#do(strikeOf(marked))),
      isOneOfMany && !field.isPair && button("Not a record", () => this.#do(rowStrikeOf(marked))),
      this.screen.isText && button("Relate to…", () => this.relate(value)),
    );
    return tinted(bar, field);
  }
}

const usualOf = (ways) => ways.find(({ isUsual }) => isUsual) ?? ways[0];

box.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
  const isEditing = event.target.matches("input") && /Left|Right/.test(event.key);
  if (!step || isEditing || event.target.matches("select")) return;
  const stops = [...box.querySelectorAll(":is(button, input):not([hidden])")];
  stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
  event.preventDefault();
});
