import { expect, it } from 'vitest';
import * as z from 'zod';
import { field } from './index.ts';
import { widget } from './test/widget.ts';

const spec = z.object({ replicas: z.int(), ports: z.array(z.object({ name: z.string() })), free: z.looseObject({}) });
const column = (path, type = 'string') => ({ spec, columns: [{ name: 'A', type, path }] });
const status = (shape) => ({ status: z.object(shape) });

it('tells a client where objects live', () => {
  expect(widget()).toMatchObject({ apiVersion: 'test.example.com/v1', plural: 'widgets', scope: 'Namespaced' });
});

it.each([
  '.spec.ports[0].name',
  '.spec.ports[*].name',
  '.spec.free.any.thing',
  '.metadata.labels.app\\.kubernetes\\.io/name',
  '.status.conditions[?(@.type == "Ready")].reason',
])('accepts a column at %s, and appends Age', (path) => {
  expect(widget(column(path)).columns.map(({ name }) => name)).toEqual(['A', 'Age']);
});

it.each([
  ['a misspelt option', { shortnames: ['w'] }, 'Widget: unknown option shortnames'],
  ['a plural in capitals', { plural: 'Widgets' }, 'plural: must be lower-case'],
  ['a group without a dot', { group: 'test' }, 'group: must be a domain'],
  ['an optional spec', { spec: spec.optional() }, 'Widget.spec: must be a z.object()'],
  ['a name that is no string', { name: z.int() }, 'Widget.metadata.name'],
  ['a required status field', status({ phase: z.string() }), 'Widget.status.phase: a new object'],
  ['a standard status field', status({ conditions: z.string().optional() }), 'Widget.status.conditions'],
  ['an immutable status field', status({ id: field(z.int(), { immutable: true }).optional() }), 'Widget.status.id'],
  ['a column of a missing field', column('.spec.replica'), 'nothing at .replica; use one of replicas'],
  ['a column that filters on a missing field', column('.status.conditions[?(@.typ=="A")].status'), 'nothing at .typ'],
  ['a column without its leading dot', column('spec.replicas'), 'cannot read'],
  ['a column of the wrong type', column('.spec.replicas', 'date'), 'use integer'],
  ['a second Age', { columns: [{ name: 'Age', type: 'date', path: '.metadata.creationTimestamp' }] }, 'taken'],
  [
    'scaling by a missing field',
    { spec, scale: { specReplicas: '.spec.replicas', statusReplicas: '.status.n' } },
    'nothing at .n',
  ],
  [
    'scaling with status in spec',
    { spec, scale: { specReplicas: '.spec.replicas', statusReplicas: '.spec.replicas' } },
    'under .status.',
  ],
])('refuses %s', (_, options, message) => {
  expect(() => widget(options)).toThrow(message);
});
