import * as z from 'zod';
import { CannotProceed } from '../../model/errors.ts';
import type { ClaimId } from '../../model/names.ts';
import { ClaimRecord } from '../../model/record.ts';
import type { Catalogue } from '../../model/situation.ts';
import type { Slot } from '../../model/slot.ts';
import { Format1, fromFormat1 } from './format-1.ts';

/** `roleArn` is how a person points every database of a record at a renamed role, with `vault kv patch`. */
const Envelope = z.object({ format: z.unknown(), roleArn: z.string().optional() });

/** A record that cannot be read is an error, never a lost record. */
export function parse<T>(schema: z.ZodType<T>, data: unknown, path: string): T {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const message = `Vault: ${path} is damaged or from a later release (see ${fieldsOf(result.error)}); roll it back or upgrade`;
  throw new CannotProceed('RecordDamaged', message);
}

/** The API server lets a list pass for a formatted string, and a record that held one would never open again. */
export function readable<T>(schema: z.ZodType<T>, record: T): T {
  const { error } = schema.safeParse(record);
  if (error) throw new Error(`${fieldsOf(error)} has a value of the wrong type; correct it`);
  return record;
}

function fieldsOf({ issues }: z.ZodError): string {
  return issues.map((issue) => issue.path.join('.')).join(', ');
}

/** Zod compiles a schema at its first use, and `chandler validate` has a store for each namespace. */
const schemas = new WeakMap<Catalogue, z.ZodType<ClaimRecord>>();

export function schemaFor(catalogue: Catalogue): z.ZodType<ClaimRecord> {
  const schema = schemas.get(catalogue) ?? schemaWith(catalogue.features.flatMap(({ slot }) => slot ?? []));
  schemas.set(catalogue, schema);
  return schema;
}

/** The record's schema, with that of each feature's slot. What belongs to no known slot is kept as it is. */
function schemaWith(slots: readonly Slot[]): z.ZodType<ClaimRecord> {
  return ClaimRecord.superRefine(({ resources }, context) => {
    for (const [role, { features }] of Object.entries(resources)) {
      for (const { name, schema } of slots) {
        const issues = features[name] === undefined ? [] : (schema.safeParse(features[name]).error?.issues ?? []);
        for (const { path, message } of issues) {
          context.addIssue({ code: 'custom', message, path: ['resources', role, 'features', name, ...path] });
        }
      }
    }
  });
}

export function openRecord(schema: z.ZodType<ClaimRecord>, data: unknown, id: ClaimId, path: string): ClaimRecord {
  const { format, roleArn } = parse(Envelope, data, path);
  if (format === 1) return fromFormat1(parse(Format1, data, path), id);
  const record: ClaimRecord & { roleArn?: string } = parse(schema, data, path);
  if (!roleArn) return record;

  const former = record.resources[record.serving]?.location.roleArn;
  for (const { location } of [...Object.values(record.resources), ...record.history]) {
    if (location.roleArn === former) location.roleArn = roleArn;
  }
  delete record.roleArn;
  return record;
}
