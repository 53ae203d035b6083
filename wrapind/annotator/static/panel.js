// The bar at the top and the panel at the side: where things stand, and what to do next.

import { button, byId, counted, element, redraw, tinted } from "./dom.js";

function hint(screen, reason) {
  const values = screen.rows.flat(2);
  const hasGuesses = values.some((value) => !value.isLabel);
  if (screen.complete) {
    return screen.next?.why
      ? "This page is done. Another would settle a doubt: press Next page."
      : "This page is done. If the other pages look right, save the wrapper or download the rows.";
  }
  if (!values.length) {
    const how = screen.isText
      ? "Drag over a value in the text, and name its field."
      : "Click a value on the page, or drag over part of a text, and name its field.";
    return reason ? `You are here because of ${reason}. ${how}` : how;
  }
  if (hasGuesses) {
    const lead = reason ? `You are here because of ${reason}. ` : "";
    return `${lead}Dashed values are predictions. Strike the wrong ones, click any that are missing, then accept.`;
  }
  if (screen.isText) return "Label every value in this text, then accept it. Text needs more examples than pages do.";
  return screen.rows.length === 1
    ? "Label the other fields, then accept. On a list, click a value of the very next item and choose New record."
    : "Label the other fields, then accept. If rows are missing, label the next one.";
}

export function drawPanel(screen, project, reason, { rename, remove }) {
  const { fields, rows, learning, next } = screen;
  byId("hint").textContent = hint(screen, reason && `a doubt (${reason})`);
  byId("status").textContent =
    { learn: "Learning…", check: "Checking the other pages…" }[learning] ??
    (Object.keys(screen.labelled).length ? `Labels saved in ${project.labelsName}` : "");
  Object.assign(document.body.dataset, { learning: learning ?? "done", revision: screen.revision });

  redraw(byId("fields"), fields.map((field) => field.name), () =>
    fields.length
      ? fields.map((field, index) => fieldLine(field.name, index, rename, remove))
      : [element("li", { className: "quiet" }, "None yet.")],
  );
  byId("fields").querySelectorAll("small").forEach((share, index) => {
    const { fill } = fields[index];
    share.textContent = fill === null ? "" : `${Math.floor(fill * 100)}%`;
  });
  const problems = learning ? [] : screen.problems;
  redraw(byId("problems"), problems, () => problems.map((problem) => element("li", {}, problem)));

  const accept = byId("accept");
  const what = screen.isText || rows.length < 2 ? "this page" : `all ${counted(rows.length, "row")}`;
  accept.textContent = screen.complete ? "Accepted ✓" : `Accept ${what}`;
  // Rows that are about to light up would otherwise be declared absent.
  accept.disabled = screen.complete || !rows.length || (learning === "learn" && !screen.isText);
  accept.classList.toggle("primary", !accept.disabled);
  byId("next").disabled = !next;
  byId("next").classList.toggle("primary", screen.complete && Boolean(next?.why));
  byId("save").classList.toggle("primary", screen.complete && !learning && !next?.why && screen.hasWrapper);
  const allClear = problems.length ? "See the notes above." : "No doubts left.";
  byId("why").textContent =
    learning || !screen.isLearned ? "" : next?.why ? `${project.names[next.page]}: ${next.why}` : allClear;
  byId("empty").hidden = screen.complete || !fields.length;
  byId("undo").disabled = !screen.canUndo;
  byId("save").disabled = byId("download").disabled = !screen.hasWrapper;
  byId("view").hidden = screen.isText;

  redraw(byId("pages"), [project.names.length, screen.labelled], () =>
    project.names.map((name, index) => {
      const mark = { true: "  ✓", false: "  •" }[screen.labelled[index]] ?? "";
      return element("option", { value: index }, `${index + 1}/${project.names.length}  ${name}${mark}`);
    }),
  );
  byId("pages").value = screen.page;
}

function fieldLine(name, index, rename, remove) {
  const input = element("input", { value: name, ariaLabel: `Rename ${name}`, title: "Type to rename" });
  input.spellcheck = false;
  input.onchange = async () => {
    await rename(name, input.value);
    input.value = name; // stays only if the new name was refused
  };
  input.onkeydown = (event) => {
    if (event.key === "Escape") input.value = name;
    if (event.key === "Enter") input.blur();
  };
  const line = element(
    "li",
    {},
    element("kbd", {}, index < 9 && `${index + 1}`),
    input,
    element("small", { title: "Filled in this share of the other pages' rows" }),
    button("×", () => remove(name), { className: "cross", title: "Delete", ariaLabel: `Delete ${name}` }),
  );
  return tinted(line, index);
}
