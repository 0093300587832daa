import type { Edit } from './objects.ts';

const SHOWN_LENGTH = 200;
/** How much of what two long values share is shown before their first difference. */
const LEAD_LENGTH = 40;

/** One line, or for a list one for each item that comes or goes. A long value is cut around its first difference. */
export function describeEdit({ field, from, to }: Edit): string[] {
  const [had, has] = [itemsOf(from), itemsOf(to)];
  const lines = (verb: string, items: Set<string>): string[] =>
    [...items].map((item) => `${field}: ${verb} ${cut(item)}`);
  const items = had && has ? [...lines('removes', had.difference(has)), ...lines('adds', has.difference(had))] : [];
  if (items.length > 0) return items;

  const [old, next] = [textOf(from), textOf(to)];
  let shared = 0;
  while (shared < old.length && old[shared] === next[shared]) shared++;
  const start = shared + LEAD_LENGTH > SHOWN_LENGTH ? shared - LEAD_LENGTH : 0;
  return [`${field}: ${cut(old, start)} -> ${cut(next, start)}`];
}

const textOf = (value: unknown): string => (value === undefined ? 'unset' : JSON.stringify(value));

/** A list that is unset is not an empty one: it may stand for a default. */
const itemsOf = (value: unknown): Set<string> | undefined =>
  Array.isArray(value) ? new Set(value.map(textOf)) : undefined;

function cut(text: string, start = 0): string {
  const end = start + SHOWN_LENGTH;
  return `${start > 0 ? '…' : ''}${text.slice(start, end)}${text.length > end ? '…' : ''}`;
}
