// Ties the parts together, and turns gestures into actions.

import { post, request } from "./api.js";
import { askRelation, showBlank } from "./asking.js";
import { Chooser, closeBox, isChoosing } from "./chooser.js";
import { betweenClicks, byId, tell } from "./dom.js";
import { drawFields } from "./fields.js";
import { Frame } from "./frame.js";
import { drawPanel } from "./panel.js";
import { Picker, placeOfPick } from "./picking.js";
import { changedFields, hasNewGuesses, markedAt, rowStrikeOf, strikeOf, valuesOf } from "./records.js";
import { download, saveWrapper } from "./saving.js";
import { reporting, seenOn, Session } from "./session.js";
import { drawOthers, drawRows } from "./tables.js";

const pageStyles = await (await request("page.css")).text();
const session = new Session(() => betweenClicks(draw));
let shown, frame, picker; // `shown` is the screen that is drawn
let view = "auto";
let found = []; // the places of the value that was searched for
let isFinding = false;
let relating = null; // while a relation is being clicked: {head}

function draw() {
  const changed = changedFields(shown, session.screen);
  if (changed.length) tell(`The predictions of ${changed.join(", ")} have changed. Check them again.`, "notice");
  shown = session.screen;
  drawPanel(shown, session.project, openPage);
  drawFields(shown, act);
  drawRows(shown, { act, reveal, explain });
  drawOthers(shown, session.project.names, { open: openPage, explainOn });
  if (shown.page === session.page) frame?.paintValues(valuesOf(shown));
  Object.assign(document.body.dataset, { learning: shown.learning ?? "done", revision: shown.revision });
}

const openPage = reporting(async (index, asked = view) => {
  if (index < 0 || index >= session.project.names.length) return;
  dismiss();
  [frame, picker, found] = [null, null, []];
  history.replaceState(null, "", `#${index + 1}`);
  delete document.body.dataset.page;
  const address = `${session.project.frames}${index}?view=${asked}`;
  const [opened] = await Promise.all([Frame.open(byId("frame"), address, pageStyles), session.open(index)]);
  if (!opened || session.page !== index) return;
  if (asked === "auto" && opened.view === "saved" && opened.isBlank) return openPage(index, "plain");
  frame = opened;
  frame.markEmpty();
  picker = new Picker(frame, { onPick, onPress, onKey });
  byId("frame").classList.remove("loading");
  byId("pages").value = index;
  byId("view").value = frame.view;
  byId("bare").hidden = view !== "auto" || frame.view !== "plain";
  byId("bare-cause").textContent = asked === "auto" ? "was saved without its styles" : "hides itself until a script has run";
  const values = valuesOf(session.screen);
  frame.paintValues(values);
  frame.revealData();
  const first = values.find(({ value }) => value.at && frame.boxOf(value.at));
  if (first) frame.reveal(first.value.at);
  document.body.dataset.page = index;
});

// `seen` is the screen that the user acted on, which a newer one may since have replaced.
function act(action, seen = shown) {
  dismiss();
  byId("message").hidden = true;
  return session.inTurn(() => session.send(action, seen));
}

function dismiss() {
  closeBox();
  picker?.select(null);
  setRelating(null);
}

function onPress() {
  closeBox();
  picker.select(null);
  document.activeElement?.blur();
}

function reveal(at) {
  picker?.select({ at });
  frame?.reveal(at);
}

function anchorOf(pick) {
  const stage = byId("frame").getBoundingClientRect();
  const box = (pick && frame?.boxOf(placeOfPick(pick))) ?? { left: 20, top: 0, bottom: 0 };
  return { left: stage.left + box.left, top: stage.top + box.top, bottom: stage.top + box.bottom };
}

const onPick = (pick) => (relating ? relate(markedAt(shown, placeOfPick(pick))?.value) : choose(pick));

// Without a pick, it is for the one that a search is about to bring.
function choose(given) {
  picker.select(given);
  const [own, { page }] = [picker, session];
  const chooser = new Chooser(shown, anchorOf(given), { act, dismiss });
  session.inTurn(async () => {
    const pick = given ?? found.pick;
    if (!chooser.isWanted) return;
    const seen = session.screen.page === page ? session.screen : chooser.screen;
    const asked = pick && { at: pick.at ?? null, tags: own.tagsOf(pick), ...seenOn(seen) };
    const choices = asked && (await post("offers", asked).catch((error) => tell(error.message)));
    if (choices && pick.offer) choices.offers = [pick.offer];
    if (choices && !choices.offers.length && !seen.isText) choices.offers = [{ kind: "typed", text: "", at: null }];
    if (!choices?.offers.length) return chooser.isOpen && dismiss();
    if (!chooser.isWanted) return;
    const wider = chooser.isOpen && !seen.isText && frame.boxOf(placeOfPick(pick)) && own.wider(pick);
    const action = chooser.fill(seen, choices, anchorOf(pick), { widen: wider && (() => choose(wider)), relate });
    if (action) await session.send(action, seen);
  });
}

function setRelating(state) {
  relating = state;
  byId("relate").ariaPressed = Boolean(state);
}

// Takes the two ends of a relation, one after the other.
function relate(value) {
  if (!value) return tell("A relation joins two labelled or predicted values. Click one, or press Esc.", "notice");
  const head = relating?.head;
  closeBox();
  picker.select({ at: value.at });
  setRelating(head ? null : { head: value });
  if (head) askRelation(shown, head, value, anchorOf({ at: value.at }), act);
  else tell("Now click the value that it is related to.", "news");
}

function startRelating() {
  if (!shown.isText) return;
  dismiss();
  setRelating({});
  tell("Click the two values, in the order of the relation.", "news");
}

function explain(field, rows, anchor) {
  const isTypable = field.kind === "value" && !shown.isText;
  const give = (text) => act({ do: "give", field: field.id, rows, text, at: null });
  ask({ ...seenOn(shown), field: field.id, rows }, showBlank(field, anchor, isTypable ? give : undefined));
}

function explainOn(page, row, field, anchor) {
  ask({ ...seenOn(shown), page, field: field.id, row }, showBlank(field, anchor));
}

const ask = (question, answer) => session.inTurn(async () => answer(await post("explain", question)));

function find(text) {
  byId("find").blur();
  [isFinding, found] = [true, []];
  session.inTurn(async () => {
    const offers = await post("find", { ...seenOn(shown), text }).finally(() => (isFinding = false));
    // Places that can be seen come first, starting from where the user is.
    const rank = ({ at }) => {
      const box = frame.boxOf(at);
      return !box ? 2 : box.bottom < 0 ? 1 : 0;
    };
    found = offers.sort((a, b) => rank(a) - rank(b) || a.at[0] - b.at[0]);
    // Of many hidden places, the learner is the better judge of which one the other pages share.
    showFound(0, found.length > 1 && shown.rows.length < 2 && found.every(({ kind }) => kind !== "text"));
  });
}

function showFound(index, isAnywhere = false) {
  const offer = found.at(index % found.length);
  const pick = (found.pick = { at: offer.at, found: offer });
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
  const marked = picker.current && markedAt(shown, placeOfPick(picker.current));
  if (!marked) return tell("Select a labelled or predicted value first.");
  act(isWholeRow && !shown.isText ? rowStrikeOf(marked) : strikeOf(marked));
}

// Rows that are about to light up would be declared absent, so this waits for them; and those that nobody has
// seen are not accepted.
function accept() {
  const seen = shown;
  if (seen.page !== session.page) return;
  dismiss();
  if (seen.learning === "learn") tell("The page is accepted once the last label is learned.", "news");
  session.inTurn(async () => {
    await session.until(({ learning, page }) => learning !== "learn" || page !== seen.page);
    const now = session.screen.page === seen.page ? session.screen : seen;
    if (now.learning === "learn") return tell("That page was left before it could be accepted.", "notice");
    if (hasNewGuesses(seen, now)) return tell("Not accepted yet: new predictions have come. Check them, then accept.", "notice");
    if (!now.rows.length) return tell("There is nothing to accept. Label a value, or say that the page has no records.", "notice");
    byId("message").hidden = true;
    if (!now.complete) await session.send({ do: "accept" }, now);
  });
}

function undo() {
  const seen = shown;
  dismiss();
  session.inTurn(async () => {
    const { page } = await session.send({ do: "undo" }, seen);
    if (page !== session.page) await openPage(page);
  });
}

// Which page is worth most is known only once the learner has looked at them all.
const goToNext = reporting(async () => {
  const from = session.page;
  await session.inTurn(() => {});
  await session.until(({ learning, page }) => !learning || page !== from);
  if (session.page === from && session.screen.next) openPage(session.screen.next.page);
});

function openDetails() {
  tell("Reading the first detail pages…", "news");
  session.inTurn(async () => {
    await post("details", seenOn(shown));
    location.assign("detail/");
  });
}

function save() {
  const seen = shown;
  session.inTurn(() => saveWrapper(seen));
}

function edit(input) {
  input?.focus();
  input?.select();
}

const CLICKS = {
  previous: () => openPage(session.page - 1),
  following: () => openPage(session.page + 1),
  undo,
  accept,
  empty: () => act({ do: "empty" }),
  relate: () => (relating ? dismiss() : startRelating()),
  details: openDetails,
  next: goToNext,
  save,
  download: () => session.inTurn(download),
  help: () => byId("keys").showModal(),
};
// These need no page under them, and so work while one loads.
const KEYS = {
  "[": CLICKS.previous,
  "]": CLICKS.following,
  "?": CLICKS.help,
  a: accept,
  d: CLICKS.download,
  f: () => edit(byId("fields").querySelector(".name")),
  n: goToNext,
  s: save,
  u: undo,
};
const PAGE_KEYS = {
  ArrowDown: () => step(1),
  ArrowUp: () => step(-1),
  ArrowRight: (event) => picker.stepWord(1, event.shiftKey),
  ArrowLeft: (event) => picker.stepWord(-1, event.shiftKey),
  Enter: () => (isFinding ? choose(null) : picker.current && onPick(picker.current)),
  "/": () => edit(byId("find")),
  r: startRelating,
  x: (event) => strikeSelected(event.shiftKey),
};

function onKey(event) {
  if (document.querySelector("dialog[open]") || !shown) return;
  if (event.key === "Escape") {
    dismiss();
    return document.activeElement?.blur();
  }
  const isOwn = event.target.ownerDocument === document;
  const isTyping = isOwn && event.target.matches(event.key === "Enter" ? "input, select, button, a" : "input:not([type=checkbox]), select");
  // By now the box that the key was typed in may have closed.
  if (isTyping || isChoosing() || event.defaultPrevented) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  // Many keyboards need Alt, or AltGr (which is Ctrl with Alt), for brackets and slashes.
  const isSign = /^[^a-z]$/.test(key) && event.altKey && !event.metaKey;
  const isModified = !isSign && (event.altKey || event.ctrlKey || event.metaKey);
  const handle = isModified ? key === "z" && !event.altKey && undo : (KEYS[key] ?? (picker && PAGE_KEYS[key]));
  if (!handle) return;
  event.preventDefault();
  handle(event);
}

for (const [id, handle] of Object.entries(CLICKS)) byId(id).onclick = () => handle();
byId("pages").onchange = ({ target }) => {
  target.blur();
  openPage(+target.value);
};
byId("view").onchange = ({ target }) => {
  view = target.value;
  target.blur();
  openPage(session.page);
};
byId("find").onkeydown = (event) => {
  if (event.key !== "Enter" || !event.target.value.trim() || !picker) return;
  event.preventDefault();
  find(event.target.value);
};
byId("stopped").onclose = () => document.title !== "wrapind" && byId("stopped").showModal();
for (const close of document.querySelectorAll("dialog .close")) close.onclick = () => close.closest("dialog").close();
document.addEventListener("keydown", onKey);
document.addEventListener("mousedown", (event) => isChoosing() && !event.target.closest("#chooser") && dismiss());

await reporting(async () => {
  if (!window.Highlight || !Map.groupBy) throw new Error("This browser is too old; use a current Chrome, Edge or Firefox.");
  await session.loadProject();
  await openPage(Math.min(Math.max(parseInt(location.hash.slice(1)) || 1, 1), session.project.names.length) - 1);
})();
