// What leaves the annotator: the wrapper with the command that runs it, and the rows.

import { post, request } from "./api.js";
import { byId, element, tell } from "./dom.js";
import { seenOn } from "./session.js";

const WOULD_REPLACE = 428;

export async function saveWrapper(seen) {
  let saved;
  try {
    saved = await post("save", seenOn(seen));
  } catch (error) {
    if (error.status !== WOULD_REPLACE) throw error;
    if (!confirm(error.message)) return;
    saved = await post("save", { ...seenOn(seen), overwrite: true });
  }
  const [wrapper, ...weights] = saved.files;
  const notes = [
    weights.length && `Its model is in ${weights.join(", ")}. Keep ${weights.length > 1 ? "these" : "this"} beside the wrapper.`,
    ...saved.commands.notes,
  ];
  byId("saved-title").textContent = `Saved ${wrapper}`;
  byId("saved-notes").replaceChildren(...notes.filter(Boolean).map((note) => element("li", {}, note)));
  byId("command").textContent = saved.commands.extract;
  byId("copy").textContent = "Copy the command";
  byId("saved").showModal();
}

byId("copy").onclick = async () => {
  getSelection().selectAllChildren(byId("command"));
  await navigator.clipboard.writeText(byId("command").textContent).then(
    () => (byId("copy").textContent = "Copied ✓"),
    () => (byId("copy").textContent = "Selected: press Ctrl+C"),
  );
};

export async function download() {
  const format = byId("format").value;
  const rows = await (await request(`rows?format=${format}`)).blob();
  const href = URL.createObjectURL(rows);
  element("a", { href, download: `rows.${format === "sqlite" ? "db" : format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  if (format === "csv" && /(^|,)"?'[-+=@]/m.test(await rows.text())) {
    tell("Values that start with + - = or @ have a ' in front, so that no spreadsheet runs them. Excel and SQLite files keep them as they are.", "news");
  }
}
