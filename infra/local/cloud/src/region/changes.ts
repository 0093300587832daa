import { isDeepStrictEqual } from 'node:util';

/** The entries of `wanted` that are given and differ from `current`. */
export function differences<T extends object>(current: T, wanted: Partial<T>): Partial<T> {
  return Object.fromEntries(
    Object.entries(wanted).filter(
      ([key, value]) => value !== undefined && !isDeepStrictEqual(value, current[key as keyof T]),
    ),
  ) as Partial<T>;
}

export function isEmpty(values: object): boolean {
  return Object.keys(values).length === 0;
}
