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
