// The rows of this page, and a preview of the other pages.

import { button, byId, clipped, counted, cross, element, keep, tinted } from "./dom.js";
import { fieldsIn, strikeOf, valuesOf } from "./records.js";

const SIDE_BY_SIDE_FIELDS = 4;
const STATES = { missed: "The wrapper does not give this label", wrong: "Wrong, but the wrapper still gives it" };

function header(first, fields, last) {
  const names = fields.map((field) => tinted(element("th", { className: "named" }, field.name), field));
  return element("thead", {}, element("tr", {}, element("th", {}, first), ...names, last && element("th")));
}

function chip(value, onclick, strike) {
  const shown = value.typed !== undefined && value.typed !== value.text ? `${value.text} → ${value.typed}` : value.text;
  const text = button(clipped(shown, 120), onclick, { tabIndex: -1, title: clipped(shown, 1000) });
  const remove = value.state !== "wrong" && cross(strike, "This value is wrong", `Strike ${clipped(value.text, 60)}`);
  return element("span", { className: `chip ${value.state}`, title: STATES[value.state] ?? "" }, text, remove);
}

// A table is made anew only when its columns change, and a row only when its values do.
function frame(holder, columns, make) {
  return keep(holder, [columns], () => element("table", {}, ...make()))[0];
}

export function drawRows(screen, { act, reveal, explain }) {
  const { rows, complete, isText, misfit, relations } = screen;
  const fields = fieldsIn(screen);
  const count = isText ? counted(valuesOf(screen).length, "value") : counted(rows.length, "row");
  byId("rows-title").textContent = `This page: ${count}${complete ? ", accepted" : ""}`;
  // One record reads better down the page, where none of its fields is out of sight.
  byId("tables").className = rows.length === 1 ? "single" : rows.length && fields.length > SIDE_BY_SIDE_FIELDS ? "wide" : "";
  byId("tables").style.setProperty("--fields", fields.length);

  function cell(field, values, trail) {
    if (!values.length) {
      const onclick = (event) => explain(field, trail, event.target.getBoundingClientRect());
      return button("blank", onclick, { className: "blank", ariaLabel: `Why is ${field.path} blank?`, title: "Why?" });
    }
    if (field.kind === "value") {
      const make = (value) => chip(value, () => value.at && reveal(value.at), () => act(strikeOf({ field, value, rows: trail })));
      return tinted(element("div", { className: "chips" }, ...values.map(make)), field);
    }
    const lines = values.map((row, index) => line(row, index, field, trail));
    const names = field.kind === "records" && header("", fieldsIn(screen, field), true);
    return element("table", { className: "children" }, names, element("tbody", {}, ...lines));
  }

  function line({ keys, cells }, index, list, above) {
    const trail = [...above, keys];
    const strike = () => act({ do: "strike-row", field: list?.id, rows: trail });
    const own = fieldsIn(screen, list).map((field) => element("td", {}, cell(field, cells[field.id], trail)));
    const remove = !isText && cross(strike, "This is not a record", `Strike ${list?.path ?? "row"} ${index + 1}`);
    return element("tr", {}, element("th", {}, `${index + 1}`), ...own, element("td", {}, remove));
  }

  const note = complete ? "No records." : misfit ? `No rows: ${misfit}.` : "Your labels will show here.";
  const columns = rows.length ? screen.fields.map(({ id, path }) => [id, path]) : note;
  const table = frame(byId("rows"), columns, () =>
    rows.length ? [header("", fields, true), element("tbody")] : [element("caption", {}, note)],
  );
  if (rows.length) keep(table.tBodies[0], [...rows.entries()], ([index, row]) => line(row, index, undefined, []));
  keep(byId("relations"), relations, (relation) => {
    const { name, head, tail } = relation;
    const strike = () => act({ do: "relate", name, head, tail, holds: false });
    const span = [Math.min(head[0], tail[0]), Math.max(head[1], tail[1])];
    return element("li", {}, element("b", {}, name), chip(relation, () => reveal(span), strike));
  });
}

export function drawOthers(screen, names, { open, explainOn }) {
  const { others } = screen;
  const fields = fieldsIn(screen);
  const lines = ({ page, rows, count, misfit }) => {
    const link = button(names[page], () => open(page), { className: "link", title: "Open this page" });
    const more = count > 1 && element("small", {}, count > rows.length ? `${rows.length} of ${counted(count, "row")}` : counted(count, "row"));
    const name = element("th", { rowSpan: rows.length || 1 }, link, more);
    if (!rows.length) {
      const why = element("td", { colSpan: fields.length, className: "blank" }, misfit ?? "no rows");
      return element("tbody", {}, element("tr", {}, name, why));
    }
    const cell = (row) => (texts, column) => {
      const onclick = (event) => explainOn(page, row, fields[column], event.target.getBoundingClientRect());
      const blank = button("blank", onclick, { className: "blank", title: "Why?" });
      return element("td", { title: texts.join("\n") }, texts.length ? texts.join(" · ") : blank);
    };
    return element("tbody", {}, ...rows.map((cells, row) => element("tr", {}, !row && name, ...cells.map(cell(row)))));
  };
  const note = names.length > 1 ? "What is learned from your labels will show here." : "There are no other pages.";
  const table = frame(byId("others"), others.length ? fields.map(({ id, name }) => [id, name]) : note, () => []);
  keep(table, ["head", ...others], (item) => {
    if (item !== "head") return lines(item);
    return others.length ? header("page", fields) : element("caption", {}, note);
  });
}

// Dragging the bar above the tables gives them more or less room.
byId("divider").onpointerdown = ({ pointerId, target }) => {
  target.setPointerCapture(pointerId);
  target.onpointermove = ({ clientY }) => {
    document.body.style.setProperty("--tables", `${Math.max(80, Math.min(innerHeight - clientY, innerHeight - 160))}px`);
  };
  target.onlostpointercapture = () => (target.onpointermove = null);
};
