import type * as z from 'zod';

/** A kind's definition asks for something that its CRD could not enforce. */
export class DefinitionError extends Error {
  override readonly name = 'DefinitionError';

  /** @param path Where the mistake is, such as `Website.spec.ports[*].name`. */
  constructor(path: string, problem: string) {
    super(`${path}: ${problem}`);
  }
}

/** Repeats at run time what the compiler checks only in object literals. */
export function parseOptions<T>(schema: z.ZodType<T>, options: unknown, path: string): T {
  const result = schema.safeParse(options);
  if (result.success) return result.data;
  const problems = result.error.issues.map((issue) => [issue.path.join('.'), issue.message].filter(Boolean).join(': '));
  throw new DefinitionError(path, problems.join('; '));
}
