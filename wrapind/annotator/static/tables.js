// The rows of this page, and a preview of the other pages.

import { button, byId, clipped, counted, element, redraw, tinted } from "./dom.js";

function header(first, fields, last) {
  const names = fields.map((field, index) => tinted(element("th", { className: "named" }, field.name), index));
  return element("thead", {}, element("tr", {}, element("th", {}, first), ...names, last && element("th")));
}

const note = (text) => [element("caption", {}, text)];

export function drawRows(screen, { strike, reveal }) {
  const { rows, fields, complete, isText, misfit } = screen;
  const count = isText ? counted(rows.flat(2).length, "value") : counted(rows.length, "row");
  byId("rows-title").textContent = `This page: ${count}${complete ? ", accepted" : ""}`;

  // One record reads better down the page, where none of its fields is out of sight.
  byId("rows").classList.toggle("single", rows.length === 1);
  byId("rows").style.setProperty("--fields", fields.length);

  const chip = (value, row, field, position) => {
    const text = button(clipped(value.text, 120), () => value.at && reveal(value.at), { tabIndex: -1 });
    const cross = button("×", () => strike({ row, field: fields[field].name, position }), {
      className: "cross",
      title: "This value is wrong",
      ariaLabel: `Strike ${clipped(value.text, 60)}`,
    });
    text.title = clipped(value.text, 1000);
    return tinted(element("span", { className: value.isLabel ? "chip label" : "chip guess" }, text, cross), field);
  };
  const line = (cells, row) => {
    const cross = button("×", () => strike({ row }), {
      className: "cross",
      title: "This is not a record",
      ariaLabel: `Strike row ${row + 1}`,
    });
    return element(
      "tr",
      {},
      element("th", {}, `${row + 1}`),
      ...cells.map((values, field) =>
        element("td", {}, element("div", { className: "chips" }, ...values.map((v, at) => chip(v, row, field, at)))),
      ),
      element("td", {}, !isText && cross),
    );
  };
  redraw(byId("rows"), [rows, fields.map((field) => field.name), complete, misfit], () => {
    if (rows.length) return [header("", fields, true), element("tbody", {}, ...rows.map(line))];
    return note(complete ? "No records." : misfit ? `No rows: ${misfit}.` : "Your labels will show here.");
  });
}

export function drawOthers({ others, fields }, names, open) {
  const lines = ({ page, rows, count, misfit }) => {
    const link = button(names[page], () => open(page), { className: "link", title: "Open this page" });
    const more = count > 1 && element("small", {}, counted(count, "row"));
    const name = element("th", { rowSpan: rows.length || 1 }, link, more);
    const cell = (texts) =>
      element("td", texts.length ? { title: texts.join("\n") } : { className: "blank" }, texts.join(" · ") || "blank");
    if (!rows.length) {
      const why = element("td", { colSpan: fields.length, className: "blank" }, misfit ?? "no rows");
      return element("tbody", {}, element("tr", {}, name, why));
    }
    return element("tbody", {}, ...rows.map((cells, row) => element("tr", {}, !row && name, ...cells.map(cell))));
  };
  redraw(byId("others"), [others, fields.map((field) => field.name)], () =>
    others.length
      ? [header("page", fields), ...others.map(lines)]
      : note(names.length > 1 ? "What is learned from your labels will show here." : "There are no other pages."),
  );
}
