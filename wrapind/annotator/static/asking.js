// Two small boxes: the name of a relation, and why a cell is blank.

import { closeBox, showBox, textInput } from "./chooser.js";
import { button, byId, clipped, element } from "./dom.js";

export function askRelation({ relationNames }, head, tail, anchor, act) {
  const relate = (name) => name && act({ do: "relate", name, head: head.at, tail: tail.at });
  const placeholder = relationNames.length ? `Enter for ${relationNames.at(-1)}, or a new name` : "Name the relation, such as works_for";
  const name = textInput("Relation", placeholder, (typed) => relate(typed || relationNames.at(-1)));
  const ends = element("p", { className: "value" }, `${clipped(head.text, 80)} → ${clipped(tail.text, 80)}`);
  const known = element("div", { className: "kinds" }, ...relationNames.map((each) => button(each, () => relate(each))));
  closeBox();
  showBox([name, ends, relationNames.length > 0 && known], anchor);
  byId("chooser").dataset.ready = "";
  name.focus();
}

// Returns a function that takes the explanation. `give` takes a typed value, where one can be given.
export function showBlank(field, anchor, give) {
  const steps = element("ul", { className: "explanation" }, "…");
  const value = give && textInput("Value", "Type its value, such as 4 or yes", (typed) => typed && give(typed));
  closeBox();
  showBox([element("b", {}, `Why ${field.path} is blank`), steps, value], anchor);
  value?.focus();
  const line = ({ rule, result, failed, nearest }) =>
    element(
      "li",
      { className: failed ? "failed" : "" },
      rule && element("code", {}, rule),
      result,
      nearest && element("div", { className: "quiet" }, `Nearest: ${nearest}`),
    );
  return (explanation) => {
    if (!steps.isConnected) return;
    steps.replaceChildren(...explanation.map(line));
    showBox([], anchor);
    byId("chooser").dataset.ready = "";
  };
}
