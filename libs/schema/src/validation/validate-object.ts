import type { KubeObject } from '@chandler/kube';
import type { KindDefinition } from '../define-kind.ts';
import { explain, type Surroundings } from './explain.ts';
import { fieldName, type Fault } from './fault.ts';
import { metadataFaults, named, wholeSchemaOf } from './metadata.ts';
import { repeatedItems, ruleFaults } from './rules.ts';
import { violationsOf } from './structure.ts';
import { isRecord, walk, withDefaults } from './walk.ts';

/** What the API server would refuse in a new object, and the object as it would be stored. */
export function validateObject(
  kind: KindDefinition,
  given: Record<string, unknown>,
  typedAt: Surroundings['typedAt'],
): { object: Record<string, unknown>; faults: Fault[] } {
  const root = wholeSchemaOf(kind);
  const whole = withDefaults(root, given) as Record<string, unknown>;
  const metadata = isRecord(whole.metadata) ? (whole.metadata = named(whole.metadata)) : undefined;
  // A manifest's status is dropped unchecked, but not before unknown fields are looked for.
  const { status, ...object } = whole;
  const violations = violationsOf(kind, whole).filter(
    ({ path, error }) => path[0] !== 'status' || error.keyword === 'additionalProperties',
  );

  const structural = firstForEachField([
    ...violations.map((violation) => explain(violation, { root, typedAt })),
    ...(metadata ? metadataFaults(metadata, kind.scope) : []),
  ]);
  const malformed = structural.length > 0;
  const broken = walk({ schema: root, path: [], value: object }).flatMap((visit) => [
    ...repeatedItems(visit),
    ...ruleFaults(visit, { malformed }),
  ]);
  return { object, faults: [...structural, ...broken] };
}

/** What the API server would refuse in replacing one valid object with another, such as a change to an immutable field. */
export function changeFaults(kind: KindDefinition, old: KubeObject, object: KubeObject): Fault[] {
  const visits = walk({ schema: wholeSchemaOf(kind), path: [], value: object, old });
  return visits.flatMap((visit) => ruleFaults(visit, { malformed: false }));
}

/** A value of the wrong type is also outside its enum, which is no news. */
function firstForEachField(faults: Fault[]): Fault[] {
  return [...Map.groupBy(faults, ({ path }) => fieldName(path)).values()].flatMap((same) => same.slice(0, 1));
}
