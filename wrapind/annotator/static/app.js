// Ties the parts together: keeps the screen in step with the server, and turns gestures into actions.

import { get, post, request } from "./api.js";
import { closeChooser, isChoosing, openChooser } from "./chooser.js";
import { byId, counted, element, tell } from "./dom.js";
import { Frame } from "./frame.js";
import { drawPanel } from "./panel.js";
import { Picker, placeOfPick } from "./picking.js";
import { changedFields, likeliestField, likeliestRow, markedAt } from "./records.js";
import { drawOthers, drawRows } from "./tables.js";

const pageStyles = await (await request("page.css")).text();
let project, screen, frame, picker, watcher;
let page = -1;
let view = "auto";
let reason = null; // why "Next page" came to this page
let found = []; // the places of the value that was searched for
let pending = Promise.resolve();
let turn;

const reporting = (work) => async (...given) => {
  try {
    return await work(...given);
  } catch (error) {
    if (error.name !== "AbortError") tell(error.message);
  }
};

async function loadProject() {
  project = await get("project");
  // The folders that all pages share say nothing.
  const paths = project.pages.map((name) => name.split(/(?<=[/\\])/));
  let shared = 0;
  while (paths.every((parts) => parts.length > shared + 1 && parts[shared] === paths[0][shared])) shared++;
  project.names = paths.map((parts) => parts.slice(shared).join(""));
  project.labelsName = project.labels.split(/[/\\]/).at(-1);
  byId("save").title = `Save as ${project.wrapper} ( S )`;
  if (project.hasMore) byId("download").textContent = `Download first ${counted(paths.length, "page")}`;
}

async function show(next) {
  if (next.pageCount !== project.names.length) await loadProject();
  if (next.page !== page || (screen?.page === page && next.version < screen.version)) return;
  const changed = changedFields(screen, next);
  if (changed.length) tell(`The predictions of ${changed.join(", ")} have changed. Check them again.`, "notice");
  screen = next;
  drawPanel(screen, project, reason, {
    rename: (field, to) => actInTurn("rename", { field, to }),
    remove: (field) => actInTurn("delete", { field }),
  });
  drawRows(screen, { strike: (what) => act("strike", what), reveal });
  drawOthers(screen, project.names, openPage);
  frame?.paintRows(screen.rows, screen.fields.length);
}

// The server answers when anything has changed, in this tab or another.
const watch = reporting(async () => {
  watcher?.abort();
  const { signal } = (watcher = new AbortController());
  for (let since = ""; !signal.aborted; since = `&since=${screen.version}`) {
    await show(await get(`screen?page=${page}${since}`, signal));
  }
});

const openPage = reporting(async (index, why = null) => {
  if (index < 0 || index >= project.names.length) return;
  dismiss();
  [page, reason, frame, picker, found] = [index, why, null, null, []];
  history.replaceState(null, "", `#${index + 1}`);
  delete document.body.dataset.page;
  watch();
  const opened = await Frame.open(byId("frame"), `${project.frames}${index}?view=${view}`, pageStyles);
  if (!opened) return;
  frame = opened;
  picker = new Picker(frame, { onPick: choose, onPress: dismiss, onKey });
  byId("view").value = frame.view;
  byId("bare").hidden = view !== "auto" || frame.view !== "plain";
  await show(await get(`screen?page=${index}`));
  if (frame !== opened) return;
  frame.paintRows(screen.rows, screen.fields.length);
  const first = screen.rows.flat(2).find((value) => value.at && frame.boxOf(value.at));
  frame.revealData();
  if (first) frame.reveal(first.at);
  document.body.dataset.page = index;
});

// `seen` is the screen that the user acted on, which a newer prediction may since have replaced.
function act(name, details = {}, seen = screen) {
  dismiss();
  byId("message").hidden = true;
  const send = async () => {
    const next = await post("action", { do: name, ...details, page: seen.page, revision: seen.revision, model: seen.model });
    if (name === "undo" && next.page !== page) await openPage(next.page);
    else await show(next);
  };
  return (pending = reporting(send)());
}

// For actions that name no row, and that people make faster than the server answers.
const actInTurn = (name, details) => (turn = Promise.all([turn, pending]).then(() => act(name, details)));

function dismiss() {
  closeChooser();
  picker?.select(null);
  document.activeElement?.blur();
}

function reveal(at) {
  picker?.select({ at });
  frame?.reveal(at);
}

const choose = reporting(async (pick) => {
  picker.select(pick);
  const asked = pick.offer ? [pick.offer] : post("offers", { page, at: pick.at ?? null, tags: picker.tagsOf(pick) });
  const [offers] = await Promise.all([asked, pending]);
  if (picker?.current !== pick || screen.page !== page) return;
  if (!offers.length) return dismiss();
  const [seen, place] = [screen, placeOfPick(pick)];
  const wider = !seen.isText && frame.boxOf(place) && picker.wider(pick);
  const stage = byId("frame").getBoundingClientRect();
  const box = frame.boxOf(place) ?? { left: 20, top: 0, bottom: 0 };
  openChooser({
    screen: seen,
    offers,
    row: likeliestRow(seen, frame, place),
    likely: likeliestField(seen, frame, place),
    marked: markedAt(seen, place),
    anchor: { left: stage.left + box.left, top: stage.top + box.top, bottom: stage.top + box.bottom },
    give: (what) => act("give", what, seen),
    strike: (what) => act("strike", what, seen),
    widen: wider && (() => choose(wider)),
  });
});

const find = reporting(async (text) => {
  const offers = await post("find", { page, text });
  // Places that can be seen come first, starting from where the user is.
  const rank = ({ at }) => {
    const box = frame.boxOf(at);
    return !box ? 2 : box.bottom < 0 ? 1 : 0;
  };
  found = offers.sort((a, b) => rank(a) - rank(b) || a.at[0] - b.at[0]);
  byId("find").blur();
  // Of many hidden places, the learner is the better judge of which one the other pages share.
  showFound(0, found.length > 1 && screen.rows.length < 2 && found.every(({ kind }) => kind !== "text"));
});

function showFound(index, isAnywhere = false) {
  const offer = found.at(index % found.length);
  const pick = { at: offer.at, found: offer };
  if (offer.kind !== "text") pick.offer = { ...offer, at: isAnywhere ? null : offer.at };
  picker.select(pick);
  frame.reveal(offer.at);
  if (isAnywhere) return tell("It stands in several hidden places. Enter labels it, ↓ picks one place.", "news");
  const where = offer.kind === "text" ? "the text" : offer.kind === "script" ? "a script" : `the attribute ${offer.kind}`;
  const more = found.length > 1 ? ", ↓ goes to the next" : "";
  tell(`Place ${found.indexOf(offer) + 1} of ${found.length}, in ${where}. Enter labels it${more}.`, "news");
}

function step(direction) {
  const index = found.indexOf(picker.current?.found);
  if (index >= 0 && found.length > 1) showFound(index + direction);
  else picker.step(direction);
}

function strikeSelected(isWholeRow) {
  const marked = picker.current && markedAt(screen, placeOfPick(picker.current));
  if (!marked) return tell("Select a labelled or predicted value first.");
  const { row, field, position } = marked;
  act("strike", isWholeRow ? { row } : { row, field: screen.fields[field].name, position });
}

const saveWrapper = reporting(async () => {
  try {
    await post("save", {});
  } catch (error) {
    if (error.status !== 409) throw error;
    if (!confirm(error.message)) return;
    await post("save", { overwrite: true });
  }
  tell(`Saved ${project.wrapper}. Use it with: wrapind extract ${project.wrapper} PAGE... -o rows.csv`, "news");
});

const download = reporting(async () => {
  const href = URL.createObjectURL(await (await request("rows.csv")).blob());
  element("a", { href, download: "rows.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
});

// Which page is worth most is known only once the learner has looked at them all.
const goToNext = reporting(async () => {
  await pending;
  const from = page;
  while (page === from && screen.learning) await show(await get(`screen?page=${page}&since=${screen.version}`));
  if (page === from && screen.next) openPage(screen.next.page, screen.next.why);
});

function edit(input) {
  input?.focus();
  input?.select();
}

const press = (id) => () => byId(id).click();
const KEYS = {
  ArrowDown: () => step(1),
  ArrowUp: () => step(-1),
  ArrowRight: (event) => picker.stepWord(1, event.shiftKey),
  ArrowLeft: (event) => picker.stepWord(-1, event.shiftKey),
  Enter: () => picker.current && choose(picker.current),
  "/": () => edit(byId("find")),
  "[": press("previous"),
  "]": press("following"),
  "?": press("help"),
  a: press("accept"),
  d: press("download"),
  f: () => edit(byId("fields").querySelector("input")),
  n: press("next"),
  s: press("save"),
  u: press("undo"),
  x: (event) => strikeSelected(event.shiftKey),
};

function onKey(event) {
  if (byId("keys").open) return;
  if (event.key === "Escape") return dismiss();
  const isOwn = event.target.ownerDocument === document;
  const isTyping = isOwn && event.target.matches(event.key === "Enter" ? "input, select, button" : "input, select");
  if (isTyping || isChoosing() || !picker || event.altKey) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const handle = event.ctrlKey || event.metaKey ? key === "z" && KEYS.u : KEYS[key];
  if (!handle) return;
  event.preventDefault();
  handle(event);
}

const CLICKS = {
  previous: () => openPage(page - 1),
  following: () => openPage(page + 1),
  undo: () => actInTurn("undo"),
  accept: () => act("accept"),
  empty: () => act("empty"),
  next: goToNext,
  save: saveWrapper,
  download,
  help: () => byId("keys").showModal(),
  "close-keys": () => byId("keys").close(),
};
for (const [id, handle] of Object.entries(CLICKS)) byId(id).onclick = () => handle();
byId("pages").onchange = (event) => openPage(+event.target.value);
byId("view").onchange = (event) => {
  view = event.target.value;
  openPage(page, reason);
};
byId("find").onkeydown = ({ key, target }) => {
  if (key === "Enter" && target.value.trim() && picker) find(target.value);
};
document.addEventListener("keydown", onKey);
document.addEventListener("mousedown", (event) => isChoosing() && !event.target.closest("#chooser") && dismiss());

await reporting(async () => {
  if (!window.Highlight || !Map.groupBy) throw new Error("This browser is too old; use a current Chrome, Edge or Firefox.");
  await loadProject();
  await openPage(Math.min(Math.max(parseInt(location.hash.slice(1)) || 1, 1), project.names.length) - 1);
})();
