import type * as z from 'zod';
import { DefinitionError } from '../definition-error.ts';
import { checksOf, lengthLimits } from './checks.ts';
import { literalPattern, portablePattern } from './pattern.ts';
import type { OpenApiSchema } from './schema.ts';

/** The options of all Zod's string formats together. */
type FormatCheck = z.core.$ZodCheckStringFormatDef &
  Partial<Record<'prefix' | 'suffix' | 'includes', string>> &
  Partial<Record<'offset' | 'local' | 'normalize', boolean>> &
  Partial<Record<'hostname' | 'protocol', RegExp>> & { position?: number; precision?: number | null; fn?: unknown };

type Format = Pick<OpenApiSchema, 'format' | 'pattern'>;

/** The server's formats of these names are looser than Zod's, so Zod's pattern goes along. */
const narrowed: Record<string, string> = {
  cidrv4: 'cidr',
  email: 'email',
  guid: 'uuid',
  ipv4: 'ipv4',
  mac: 'mac',
  uuid: 'uuid',
};

const fixed: Record<string, Format> = {
  base64: { format: 'byte' },
  cidrv6: { format: 'cidr', pattern: ':' },
  date: { format: 'date' },
  hostname: { format: 'hostname' },
  ipv6: { format: 'ipv6' },
};

/** Zod checks these with their pattern and nothing else. */
const patternOnly = [
  'regex',
  'lowercase',
  'uppercase',
  'time',
  'ulid',
  'nanoid',
  'ksuid',
  'xid',
  'cuid2',
  'e164',
  'hex',
];

export function stringSchema(schema: z.core.$ZodType, path: string): OpenApiSchema {
  const checks = checksOf(schema, path);
  const { min, max } = lengthLimits(
    checks.filter(({ check }) => check !== 'string_format'),
    path,
  );
  const formats = checks.filter((check) => check.check === 'string_format').map((check) => formatOf(check, path));
  const [format, second] = new Set(formats.flatMap((each) => each.format ?? []));
  if (second) throw new DefinitionError(path, 'a string can have one format; use .regex() for the other');
  const [pattern, ...more] = new Set(formats.flatMap((each) => each.pattern ?? []));
  const allOf = more.length > 0 ? more.map((each) => ({ pattern: each })) : undefined;
  return { type: 'string', format, minLength: min, maxLength: max, pattern, allOf };
}

function formatOf(check: FormatCheck, path: string): Format {
  const { format, pattern, prefix, suffix, includes } = check;
  if (prefix !== undefined) return { pattern: `^${literalPattern(prefix)}` };
  if (suffix !== undefined) return { pattern: `${literalPattern(suffix)}$` };
  if (includes !== undefined && !check.position) return { pattern: literalPattern(includes) };
  if (format === 'datetime') return dateTime(check, path);
  if (format === 'url' && !check.hostname && !check.protocol && !check.normalize) {
    // The server's `uri` would also take a bare path.
    return { format: 'uri', pattern: '^[a-zA-Z][a-zA-Z0-9+.-]*:' };
  }
  if (fixed[format]) return fixed[format];
  if (pattern && (narrowed[format] ?? patternOnly.includes(format))) {
    return { format: narrowed[format], pattern: portablePattern(pattern, path) };
  }
  throw new DefinitionError(
    path,
    `the API server cannot check Zod's ${format} format as written; use .regex(), field(z.string(), { format }) or a CEL rule`,
  );
}

/** The format checks the calendar, which leaves a far shorter pattern than Zod's to check the layout. */
function dateTime({ local, offset, precision }: FormatCheck, path: string): Format {
  if (local || precision === -1) {
    throw new DefinitionError(path, 'a date-time needs seconds and a zone; use z.iso.datetime({ offset: true })');
  }
  const fraction = typeof precision !== 'number' ? '(\\.\\d+)?' : precision > 0 ? `\\.\\d{${precision}}` : '';
  const zone = offset ? '(Z|[+-]([01]\\d|2[0-3]):[0-5]\\d)' : 'Z';
  return { format: 'date-time', pattern: `^[\\d-]{10}T[\\d:]{8}${fraction}${zone}$` };
}
