export type Params = Record<string, unknown>;

interface Entry {
  path: string[];
  value: string;
}

/** Turns `Tags.Tag.1.Key=a` into `{ Tags: [{ Key: 'a' }] }`. Every leaf is still a string. */
export function decodeQuery(body: string): Params {
  return structure([...new URLSearchParams(body)].map(([key, value]) => ({ path: key.split('.'), value })));
}

function structure(entries: Entry[]): Params {
  return Object.fromEntries(branches(entries, 0).map(([name, branch]) => [name, nest(branch)]));
}

function nest(entries: Entry[]): unknown {
  const leaf = entries.find(({ path }) => path.length === 0);
  if (leaf) return leaf.value;
  // A list's items are a member name, which carries no meaning, and then a position.
  if (!entries.every(({ path }) => /^\d+$/.test(path[1] ?? ''))) return structure(entries);
  return branches(entries, 1)
    .sort(([a], [b]) => Number(a) - Number(b))
    .map(([, branch]) => nest(branch));
}

function branches(entries: Entry[], depth: number): [string, Entry[]][] {
  return [...Map.groupBy(entries, ({ path }) => path[depth] ?? '')].map(([name, group]) => [
    name,
    group.map(({ path, value }) => ({ path: path.slice(depth + 1), value })),
  ]);
}
