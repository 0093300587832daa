import * as z from 'zod';
import { type Input, integer, list, optional, text } from './action.ts';
import { badValue, checkRange } from './errors.ts';

export const paging = optional({ MaxRecords: integer, Marker: text });
export const filtering = optional({ Filters: list(z.object({ Name: text, Values: list(text) })) });

const MARKER_PREFIX = 'after:';

/** One page, in key order. The marker names the last key served, so deletions between pages skip nothing. */
export function page<T>(
  all: readonly T[],
  keyOf: (item: T) => string | undefined,
  { MaxRecords, Marker }: Input<typeof paging>,
  largest = 100,
): { items: T[]; Marker?: string } {
  checkRange('MaxRecords', MaxRecords, 20, largest);
  const after = Marker ? Buffer.from(Marker, 'base64url').toString() : MARKER_PREFIX;
  if (!after.startsWith(MARKER_PREFIX)) badValue('The Marker is not one that an earlier page gave.');

  const rest = all
    .map((item) => ({ item, key: MARKER_PREFIX + (keyOf(item) ?? '') }))
    .filter(({ key }) => key > after)
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  const served = rest.slice(0, MaxRecords ?? largest);
  const last = served.length < rest.length ? served.at(-1) : undefined;
  return { items: served.map(({ item }) => item), Marker: last && Buffer.from(last.key).toString('base64url') };
}

/** Keeps the items that match any value of every filter. `known` gives, by filter name, what an item answers to. */
export function filter<T>(
  all: readonly T[],
  filters: Input<typeof filtering>['Filters'] = [],
  known: Record<string, (item: T) => (string | undefined)[]>,
): readonly T[] {
  return filters.reduce((items, { Name, Values }) => {
    const valuesOf = Object.hasOwn(known, Name) ? known[Name] : undefined;
    if (!valuesOf) badValue(`Unrecognized filter name: ${Name}`);
    if (Values.length === 0) badValue(`The filter ${Name} needs at least one value.`);
    const wanted = new Set(Values.map((value) => value.toLowerCase()));
    return items.filter((item) => valuesOf(item).some((value) => value && wanted.has(value.toLowerCase())));
  }, all);
}

/** True when the parameter was left out or names this value. */
export function selects(wanted: string | undefined, actual: string | undefined): boolean {
  return wanted === undefined || wanted.toLowerCase() === actual?.toLowerCase();
}
