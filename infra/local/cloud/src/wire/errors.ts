const STATUSES: Partial<Record<string, number>> = {
  AccessDenied: 403,
  MissingAuthenticationToken: 403,
  InternalFailure: 500,
  ServiceUnavailable: 503,
  CacheSubnetGroupNotFoundFault: 400,
};

/** A refusal, under its code on the wire. The SDK's `error.name` often adds a suffix to that code. */
export class AwsError extends Error {
  readonly code: string;
  readonly status: number;

  constructor(code: string, message: string, status?: number) {
    super(message);
    this.code = code;
    this.status = status ?? STATUSES[code] ?? (code.includes('NotFound') ? 404 : 400);
  }
}

export function refuse(code: string, message: string): never {
  throw new AwsError(code, message);
}

export function badValue(message: string): never {
  refuse('InvalidParameterValue', message);
}

export function badCombination(message: string): never {
  refuse('InvalidParameterCombination', message);
}

export function checkRange(name: string, value: number | undefined, min: number, max: number): void {
  if (value !== undefined && (value < min || value > max)) badValue(`${name} must be ${min} to ${max}, not ${value}.`);
}
