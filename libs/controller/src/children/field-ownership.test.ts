import { expect, test } from 'vitest';
import { stillOwns, withSpecReclaimed } from './field-ownership.ts';

const port = 'k:{"port":80,"protocol":"TCP"}';
const metadata = { name: 'a', labels: { app: 'a' } };
const ourLabels = { 'f:metadata': { 'f:labels': { 'f:app': {} } } };
const manifest = { metadata, spec: { selector: { app: 'a' }, ports: [{ port: 80, name: 'http' }] } };
const all = { 'f:selector': {}, 'f:ports': { [port]: { '.': {}, 'f:port': {}, 'f:name': {} } } };
const entry = (manager: string, spec: object, operation = 'Apply') => ({
  manager,
  operation,
  fieldsV1: { ...ourLabels, 'f:spec': spec },
});
const live = (managedFields, spec = {}) => ({
  metadata: { name: 'a', managedFields },
  spec: { type: 'ClusterIP', selector: { app: 'a' }, ports: [{ port: 80, name: 'http', protocol: 'TCP' }], ...spec },
});

test('is not misled by defaults, even in a list’s key, or by items that others added', () => {
  const ports = [{ port: 9, protocol: 'TCP' }, ...live([]).spec.ports];
  expect(stillOwns('us', live([entry('us', all)], { ports }), manifest)).toBe(true);
});

test.each([
  ['an atomic value was taken', live([entry('us', { 'f:ports': all['f:ports'] })])],
  ['a field of an item was taken', live([entry('us', { ...all, 'f:ports': { [port]: { '.': {}, 'f:port': {} } } })])],
  ['only the shell of a list is left', live([entry('us', { ...all, 'f:ports': {} })], { ports: [{ port: 81 }] })],
  ['another manager applied it', live([entry('them', all)])],
  ['the fields came from an update', live([entry('us', all, 'Update')])],
  ['the records were cleared', live(undefined)],
])('notices when %s', (_what, object) => {
  expect(stillOwns('us', object, manifest)).toBe(false);
});

test('finds the members of a set by value', () => {
  const object = live([entry('us', { 'f:tags': { 'v:"x"': {} } })]);
  const owns = (...tags: string[]) => stillOwns('us', object, { metadata, spec: { tags } });
  expect([owns('x'), owns('x', 'y')]).toEqual([true, false]);
});

test('reclaims the spec, and leaves other managers the rest', () => {
  const labels = { 'f:metadata': { 'f:labels': {} } };
  const theirs = { manager: 'them', operation: 'Update', fieldsV1: { ...labels, 'f:spec': { 'f:ports': { x: {} } } } };
  expect(withSpecReclaimed('us', live([entry('us', all), theirs])).map(({ fieldsV1 }) => fieldsV1)).toEqual([
    { ...ourLabels, 'f:spec': { ...all, 'f:ports': { ...all['f:ports'], x: {} } } },
    labels,
  ]);
});
