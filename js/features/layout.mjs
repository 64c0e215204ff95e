// A network's input as one vector with named parts.

/** The `vector`, each of its `parts`, and the column at which each `starts`. */
export function layOut(sizes) {
  const vector = new Float64Array(Object.values(sizes).reduce((all, size) => all + size));
  const starts = {};
  let start = 0;
  const parts = Object.entries(sizes).map(([name, size]) => {
    starts[name] = start;
    return [name, vector.subarray(start, (start += size))];
  });
  return { vector, starts, parts: Object.fromEntries(parts) };
}
