// The bar at the top and the panel at the side: where things stand, and what to do next.

import { button, byId, counted, element, keep } from "./dom.js";
import { valuesOf } from "./records.js";

function hint(screen) {
  const states = new Set(valuesOf(screen).map(({ value }) => value.state));
  if (states.has("missed") || states.has("wrong")) {
    return "The wrapper does not agree with your labels here. It misses those marked !, and gives those crossed out.";
  }
  if (screen.complete) {
    return screen.next?.why
      ? "This page is done. Another would settle a doubt: press Next page."
      : "This page is done. If the other pages look right, save the wrapper or download the rows.";
  }
  if (!states.size) {
    return screen.isText
      ? "Drag over a value in the text, and name its field."
      : "Click a value on the page, or drag over part of a text, and name its field.";
  }
  if (states.has("guess")) return "Dashed values are predictions. Strike the wrong ones, click any that are missing, then accept.";
  if (screen.isText) return "Label every value in this text, then accept it. Text needs more examples than pages do.";
  return screen.rows.length === 1
    ? "Label the other fields, then accept. On a list, click a value of the next item and choose New record."
    : "Label the other fields, then accept. If rows are missing, label the next one.";
}

function verdict({ learning, hasWrapper, doubt, next, problems }, names) {
  if (learning || !hasWrapper) return "";
  if (doubt) return `This page is in doubt: ${doubt}`;
  if (next?.why) return `${names[next.page]}: ${next.why}`;
  return problems.length ? "See the notes above." : "No doubts left.";
}

export function drawPanel(screen, project, openPage) {
  const { fields, rows, learning, next, complete, hasWrapper, isText } = screen;
  byId("hint").textContent = hint(screen);
  byId("status").textContent =
    { learn: "Learning…", check: "Checking the other pages…" }[learning] ??
    (Object.keys(screen.labelled).length ? `Labels saved in ${project.labelsName}` : "");

  // The last notes stay, faded, while the learner works, so that the panel does not jump.
  byId("problems").classList.toggle("stale", Boolean(learning));
  if (!learning) {
    const problems = screen.problems.map(({ text, page }) => ({ text, page: page === screen.page ? null : page }));
    keep(byId("problems"), problems, ({ text, page }) =>
      element("li", {}, text, page !== null && button(project.names[page], () => openPage(page), { className: "link" })),
    );
  }

  const accept = byId("accept");
  accept.textContent = complete ? "Accepted ✓" : `Accept ${isText || rows.length < 2 ? "this page" : `all ${counted(rows.length, "row")}`}`;
  accept.disabled = complete || !rows.length;
  accept.classList.toggle("primary", !accept.disabled);
  byId("next").disabled = !next;
  byId("next").classList.toggle("primary", complete && Boolean(next?.why));
  byId("save").classList.toggle("primary", complete && !learning && !next?.why && hasWrapper);
  byId("why").textContent = verdict(screen, project.names);
  byId("why").classList.toggle("doubt", Boolean(screen.doubt));
  byId("empty").hidden = (complete && !rows.length) || !fields.length;
  byId("relate").hidden = !isText || !fields.length;
  byId("details").hidden = project.isDetail || !fields.some(({ role }) => role === "detail");
  byId("back").hidden = !project.isDetail;
  byId("undo").disabled = !screen.canUndo;
  byId("save").disabled = byId("download").disabled = !hasWrapper;
  byId("save").title = `Save as ${project.wrapper} ( S )`;
  if (project.hasMore) byId("download").textContent = `Download first ${counted(project.names.length, "page")}`;
  byId("view").hidden = isText;

  const options = keep(byId("pages"), [...project.names.keys()], (value) => element("option", { value }));
  options.forEach((option, index) => {
    const mark = { true: "  ✓", false: "  •" }[screen.labelled[index]] ?? "";
    const text = `${index + 1}/${options.length}  ${project.names[index]}${mark}`;
    if (option.textContent !== text) option.textContent = text;
  });
}
