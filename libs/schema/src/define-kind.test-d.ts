import type { Condition, Kind, ObjectMeta, ObjectOf } from '@chandler/kube';
import { expectTypeOf } from 'vitest';
import * as z from 'zod';
import { defineKind, field, type KindDefinition } from './index.ts';

const Site = defineKind({
  group: 'test.example.com',
  version: 'v1',
  kind: 'Site',
  plural: 'sites',
  description: 'A site.',
  spec: z.object({
    engine: field(z.enum(['a', 'b']), { immutable: true }),
    replicas: field(z.int(), {}).max(3).default(1),
    note: z.string().optional(),
  }),
  status: z.object({ url: z.string().optional() }),
});
type Site = ObjectOf<typeof Site>;

expectTypeOf(Site).toExtend<Kind<Site>>();
expectTypeOf(Site).toExtend<KindDefinition>();
expectTypeOf<Site['apiVersion']>().toEqualTypeOf<'test.example.com/v1'>();
expectTypeOf<Site['kind']>().toEqualTypeOf<'Site'>();
expectTypeOf<Site['metadata']>().toEqualTypeOf<ObjectMeta>();
expectTypeOf<Site['spec']>().toEqualTypeOf<{ engine: 'a' | 'b'; replicas: number; note?: string }>();
expectTypeOf<Site['status']>().branded.toEqualTypeOf<
  { url?: string; observedGeneration?: number; conditions?: Condition[] } | undefined
>();

const names = { group: 'a.b', version: 'v1', kind: 'Bare', plural: 'bares', description: 'Bare.', spec: z.object({}) };

// The standard status is there with no fields of the kind's own.
type Standard = { observedGeneration?: number; conditions?: Condition[] } | undefined;
expectTypeOf(defineKind(names).object?.status).toEqualTypeOf<Standard>();
expectTypeOf(defineKind({ ...names, status: z.object({}) }).object?.status).toEqualTypeOf<Standard>();

// @ts-expect-error A misspelt option of a kind.
defineKind({ ...names, shortnames: ['b'] });
// @ts-expect-error A misspelt option of a column.
defineKind({ ...names, columns: [{ name: 'A', type: 'string', path: '.spec', priorty: 1 }] });
// @ts-expect-error The spec is an object.
defineKind({ ...names, spec: z.string() });
// @ts-expect-error A misspelt option of a field.
field(z.string(), { imutable: true });
// @ts-expect-error A misspelt option of a rule.
field(z.string(), { rules: [{ rule: 'true', mesage: 'a' }] });
