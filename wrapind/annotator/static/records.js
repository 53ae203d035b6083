// Which row of the table a place on the page has to do with.

const valuesOf = (screen) =>
  screen.rows.flatMap((cells, row) =>
    cells.flatMap((values, field) => values.map((value, position) => ({ row, field, position, value }))),
  );

// The shortest labelled or predicted value that overlaps this place.
export function markedAt(screen, [start, end]) {
  const size = ({ value }) => value.at[1] - value.at[0];
  const hits = valuesOf(screen).filter(({ value }) => value.at && value.at[0] < end && start < value.at[1]);
  return hits.sort((a, b) => size(a) - size(b))[0] ?? null;
}

// The row that shares the smallest element with this place; among equals, the last that starts before it.
export function likeliestRow(screen, frame, place) {
  if (screen.rows.length < 2) return screen.rows.length ? 0 : null;
  const heights = new Map();
  for (let node = frame.elementAt(place); node; node = node.parentElement) heights.set(node, heights.size);
  const placed = valuesOf(screen).filter(({ value }) => value.at);
  const uses = Map.groupBy(placed, ({ field, value }) => `${field}:${value.at}`);
  let best = { row: 0, rank: [Infinity] };
  for (const [{ row, value }, isShared] of uses.values()) {
    if (isShared) continue;
    let node = frame.elementAt(value.at);
    while (node && !heights.has(node)) node = node.parentElement;
    const distance = place[0] - value.at[0];
    const rank = [heights.get(node) ?? heights.size, distance < 0 ? 1 : 0, Math.abs(distance)];
    const differs = rank.findIndex((part, index) => part !== best.rank[index]);
    if (rank[differs] < best.rank[differs]) best = { row, rank };
  }
  return best.row;
}

// The field whose values are marked up most like this place, or -1.
export function likeliestField(screen, frame, place) {
  const here = frame.elementAt(place);
  if (screen.isText || !here) return -1;
  const rank = (node) => [...(node.parentElement?.children ?? [])].indexOf(node);
  const likeness = (node) =>
    node?.localName === here.localName &&
    `${node.classList}` === `${here.classList}` &&
    node.parentElement?.localName === here.parentElement?.localName
      ? 1 + 2 * (`${node.parentElement?.classList}` === `${here.parentElement?.classList}`) + (rank(node) === rank(here))
      : 0;
  let best = { field: -1, score: 0 };
  for (const { field, value } of valuesOf(screen).slice(0, 200)) {
    const score = likeness(frame.elementAt(value.at));
    if (score > best.score) best = { field, score };
  }
  return best.field;
}

// The fields whose predictions a newer model has replaced, and that the user may have checked already.
export function changedFields(before, after) {
  const isComparable =
    before?.page === after.page && before.rows.length === after.rows.length && before.fields.length === after.fields.length;
  if (!isComparable || before.model === after.model) return [];
  const guesses = (screen, field) =>
    screen.rows.map((cells) => cells[field].filter((value) => !value.isLabel).map((value) => value.text));
  const isChanged = (_, field) => {
    const [old, now] = [guesses(before, field), guesses(after, field)];
    return old.some((texts, row) => texts.length && `${texts}` !== `${now[row]}`);
  };
  return after.fields.filter(isChanged).map((field) => field.name);
}
