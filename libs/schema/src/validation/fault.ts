import { distance } from 'fastest-levenshtein';

export type Path = readonly (string | number)[];

export interface Fault {
  path: Path;
  problem: string;
  fix: string;
}

export interface FileFault extends Omit<Fault, 'path'> {
  line: number;
  column: number;
  /** Such as `DatabaseClaim orders`. Missing, like `field`, for a fault in the YAML itself. */
  object?: string;
  field?: string;
}

const SHOWN_LENGTH = 60;

/** Such as `spec.env[0].name` or `metadata.labels["app.kubernetes.io/name"]`. */
export function fieldName(path: Path): string {
  const steps = path.map((step) =>
    typeof step === 'string' && /^[\w-]{1,60}$/.test(step) ? `.${step}` : `[${shown(step)}]`,
  );
  return steps.join('').replace(/^\./, '');
}

export function shown(value: unknown): string {
  const long = typeof value === 'string' && value.length > SHOWN_LENGTH;
  return JSON.stringify(long ? `${value.slice(0, SHOWN_LENGTH)}…` : value);
}

/** The candidate that `word` is most likely a slip for, if any is near enough. */
export function meantBy(word: string, candidates: readonly string[]): string | undefined {
  const typed = word.slice(0, SHOWN_LENGTH).toLowerCase();
  const gap = (candidate: string): number => distance(typed, candidate.toLowerCase());
  const nearest = candidates.toSorted((a, b) => gap(a) - gap(b));
  const begins = (candidate: string): boolean =>
    typed.length > 3 && (candidate.toLowerCase().startsWith(typed) || typed.startsWith(candidate.toLowerCase()));
  return nearest.find((each) => gap(each) <= Math.min(2, typed.length / 2)) ?? nearest.find(begins);
}
