import { badValue } from '../wire/errors.ts';

/** Checks a new resource's identifier, and returns it as AWS stores it. */
export function newIdentifier(parameter: string, value: string, longest: number): string {
  if (value.length > longest || !/^[a-z](?:-?[a-z\d])*$/i.test(value)) {
    badValue(
      `The parameter ${parameter} is not a valid identifier. It takes 1 to ${longest} letters, digits and hyphens, ` +
        'starts with a letter, and has no hyphen at its end or beside another.',
    );
  }
  return value.toLowerCase();
}

/** Named for the minute, as in AWS. Tests are quicker than that, so a name in use moves on to the next minute. */
export function datedName(prefix: string, now: number, taken: ReadonlyMap<string, unknown>): string {
  for (let time = now; ; time += 60_000) {
    const name = `${prefix}-${new Date(time).toISOString().slice(0, 16).replace(/[T:]/g, '-')}`;
    if (!taken.has(name)) return name;
  }
}
