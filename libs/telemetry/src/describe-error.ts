/** An error's message followed by its causes', and none of its other properties: clients keep credentials there. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return typeof error === 'string' ? error : 'unknown error';
  // A connection refused on several addresses has no message of its own.
  const own = error instanceof AggregateError ? error.errors.map(describeError).join('; ') : error.message;
  return error.cause === undefined ? own : `${own}: ${describeError(error.cause)}`;
}
