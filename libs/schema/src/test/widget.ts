import * as z from 'zod';
import { defineKind, field } from '../index.ts';

/** A small kind, with whichever options a test changes. */
export function widget(options = {}) {
  return defineKind({
    group: 'test.example.com',
    version: 'v1',
    kind: 'Widget',
    plural: 'widgets',
    description: 'A widget.',
    spec: z.object({}),
    ...options,
  });
}

/** The CRD schema of `spec.value`. */
export function convert(value: z.ZodType) {
  return widget({ spec: z.object({ value }) }).openApi.properties?.spec?.properties?.value;
}

const port = z.object({
  name: z.string().max(15),
  number: field(z.int().min(1).max(65535), { immutable: true }),
  protocol: field(z.enum(['TCP', 'UDP']).optional(), { immutable: true }),
});

/** Uses every feature. */
export const Gadget = defineKind({
  group: 'test.example.com',
  version: 'v1alpha1',
  kind: 'Gadget',
  plural: 'gadgets',
  description: 'Uses every feature.',
  shortNames: ['gd'],
  categories: ['toys'],
  name: z
    .string()
    .max(20)
    .regex(/^[a-z][a-z0-9-]*$/),
  spec: z.object({
    image: z.string().min(1).describe('Runs as <name>, or `<name>` | nothing.'),
    replicas: z.int().min(1).max(10).default(1),
    engine: field(z.enum(['a', 'b']).default('a'), { immutable: true }),
    zone: field(z.string(), { immutable: true }).optional(),
    disk: z.object({ 'storage-class': field(z.string(), { immutable: true }), size: z.int().optional() }).optional(),
    namespace: field(z.string().nullable().optional(), { immutable: true }),
    backup: z.object({ days: z.int().default(7) }).prefault({}),
    note: z.string().nullable().optional().meta({ title: 'Note.', example: 'hello' }),
    ratio: z.number().gt(0).lt(1).optional(),
    step: z.int().multipleOf(5).optional(),
    code: z.string().startsWith('a.').endsWith('z').optional(),
    since: z.iso.datetime().optional(),
    timeout: field(z.string(), { format: 'duration' }).optional(),
    ports: field(z.array(port).min(1).max(2), { listType: 'map', listKeys: ['name'] }).optional(),
    tags: field(z.array(field(z.string().max(8), { rules: [{ rule: "self != 'no'", message: 'not no' }] })).max(4), {
      listType: 'set',
    }).optional(),
    labels: field(z.record(z.string().max(4).regex(/^\w+$/), z.string().max(3)), {
      minProperties: 1,
      maxProperties: 2,
      mapType: 'atomic',
    }).optional(),
    surge: z.union([z.int().min(0), z.string().regex(/^\d+%$/)]).optional(),
    extra: z.looseObject({ known: z.int().optional() }).optional(),
    anything: z.unknown().optional(),
    template: field(z.looseObject({}), { embeddedResource: true }).optional(),
    size: field(z.int().optional(), {
      rules: [
        { rule: 'self >= oldSelf', message: 'cannot shrink', reason: 'FieldValueForbidden' },
        { rule: 'oldSelf.hasValue() || self <= 10', optionalOldSelf: true, message: 'starts at 10 or less' },
        { rule: 'self != 7', messageExpression: "'un' + 'lucky'" },
      ],
    }),
  }),
  status: z.object({ replicas: z.int().optional(), selector: z.string().optional() }),
  rules: [{ rule: 'self.metadata.name != self.spec.image', message: 'is the name', fieldPath: '.spec.image' }],
  columns: [
    { name: 'Image', type: 'string', path: '.spec.image', description: 'What runs.' },
    { name: 'Ready', type: 'string', path: '.status.conditions[?(@.type=="Ready")].status', priority: 1 },
  ],
  scale: { specReplicas: '.spec.replicas', statusReplicas: '.status.replicas', selector: '.status.selector' },
});
