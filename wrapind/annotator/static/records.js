// Finding one's way in the rows of a screen. A row has `keys`, and `cells` by the id of their field:
// values, or for a list of children further rows.

export const fieldsIn = (screen, parent) => screen.fields.filter(({ lineage }) => lineage.at(-1) === parent?.id);

// Every value, with its field and the keys of the rows that it lies in, outermost first.
export function valuesOf(screen, rows = screen.rows, parent = undefined, above = []) {
  const fields = fieldsIn(screen, parent);
  return rows.flatMap(({ keys, cells }) =>
    fields.flatMap((field) =>
      field.kind === "value"
        ? cells[field.id].map((value) => ({ field, value, rows: [...above, keys] }))
        : valuesOf(screen, cells[field.id], field, [...above, keys]),
    ),
  );
}

// The shortest labelled or predicted value that overlaps this place.
export function markedAt(screen, [start, end]) {
  const size = ({ value }) => value.at[1] - value.at[0];
  const hits = valuesOf(screen).filter(({ value }) => value.at && value.at[0] < end && start < value.at[1]);
  return hits.sort((a, b) => size(a) - size(b))[0] ?? null;
}

export const strikeOf = ({ field, value, rows }) => ({ do: "strike", field: field.id, rows, text: value.text, at: value.at });

export const rowStrikeOf = ({ field, rows }) => ({ do: "strike-row", field: field.lineage.at(-1), rows });

export const rowWith = (rows, keys) => rows?.find((row) => row.keys.slice(1).some((key) => keys?.includes(key)));

const guessesOf = (screen) => [
  ...valuesOf(screen).filter(({ value }) => value.state === "guess"),
  ...screen.relations.filter(({ state }) => state === "guess").map((value) => ({ field: { id: value.name }, value })),
];
const keyOf = ({ field, value }) => `${field.id} ${value.at} ${value.text}`;

// Would accepting `now` take in a prediction that `before` did not show?
export function hasNewGuesses(before, now) {
  const seen = new Set([...guessesOf(before), ...valuesOf(before)].map(keyOf));
  return guessesOf(now).some((guess) => !seen.has(keyOf(guess)));
}

// The fields whose predictions a newer model has replaced, and that the user may have checked already.
export function changedFields(before, after) {
  if (before?.page !== after.page || before.model === after.model || before.rows.length !== after.rows.length) return [];
  const still = new Set(valuesOf(after).map(keyOf));
  const lost = new Set(guessesOf(before).filter((guess) => !still.has(keyOf(guess))).map(({ field }) => field.id));
  return after.fields.filter(({ id }) => lost.has(id)).map(({ path }) => path);
}
