const MIB = 1024 * 1024;

/** For each file. */
export const LIMITS = {
  bytes: 4 * MIB,
  nesting: 100,
  /** What all its aliases together may stand for. */
  aliasedBytes: MIB,
} as const;

export const inMiB = (bytes: number): string => `${bytes / MIB} MiB`;

/** The file cannot be read beyond this point. */
export class Unreadable extends Error {
  readonly offset: number;
  readonly fix: string;

  constructor(offset: number, problem: string, fix: string) {
    super(problem);
    this.offset = offset;
    this.fix = fix;
  }
}

export function tooDeep(offset: number): Unreadable {
  return new Unreadable(offset, `values are nested more than ${LIMITS.nesting} deep`, 'nest them less deeply');
}
