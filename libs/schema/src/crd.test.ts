import { startControlPlane } from '@chandler/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { crdFor } from './index.ts';
import { Gadget, widget } from './test/widget.ts';

const Global = widget({ scope: 'Cluster' });
let cluster;
let count = 0;

beforeAll(async () => {
  cluster = await startControlPlane({ controllerManager: false });
  await cluster.installCrds([crdFor(Gadget), crdFor(Global)]);
});
afterAll(() => cluster?.[Symbol.asyncDispose]());

function create(spec, name = `g${++count}`) {
  const { apiVersion, kind } = Gadget;
  const metadata = { name, namespace: 'default' };
  return cluster.kube.create(Gadget, { apiVersion, kind, metadata, spec: spec && { image: 'web', ...spec } });
}

const port = (name, more) => ({ name, number: 80, ...more });
const configMap = { apiVersion: 'v1', kind: 'ConfigMap', data: { a: 'b' } };

describe('on creation, the API server', () => {
  it.each([
    ['required fields', 'image', 'x', undefined, 'spec.image: Required'],
    ['lengths', 'image', 'x', '', 'at least 1 chars'],
    ['inclusive minima', 'replicas', 1, 0, 'greater than or equal to 1'],
    ['inclusive maxima', 'replicas', 10, 11, 'less than or equal to 10'],
    ['exclusive minima', 'ratio', 0.1, 0, 'greater than 0'],
    ['exclusive maxima', 'ratio', 0.9, 1, 'less than 1'],
    ['multiples', 'step', 10, 11, 'multiple of 5'],
    ['enums', 'engine', 'b', 'c', 'Unsupported value'],
    ['nullable types', 'note', null, 1, 'must be of type string'],
    ['the first pattern', 'code', 'a.z', 'abz', 'should match'],
    ['further patterns', 'code', 'a.z', 'a.y', 'should match'],
    ["Zod's formats", 'since', '2024-02-29T00:00:00Z', '2023-02-29T00:00:00Z', 'date-time'],
    ['its own formats', 'timeout', '5m', 'soon', 'duration'],
    ['shortest lists', 'ports', [port('a')], [], 'at least 1 items'],
    ['longest lists', 'ports', [port('a'), port('b')], [port('a'), port('b'), port('c')], 'at most 2 items'],
    ['list keys', 'ports', [port('a'), port('b')], [port('a'), port('a', { number: 1 })], 'Duplicate value'],
    ['sets', 'tags', ['a', 'b'], ['a', 'a'], 'Duplicate value'],
    ['rules on items', 'tags', ['yes'], ['yes', 'no'], 'not no'],
    ['key lengths', 'labels', { abcd: '' }, { abcde: '' }, 'keys must have at most 4'],
    ['key patterns', 'labels', { a_b: '' }, { 'a-b': '' }, 'keys must match'],
    ['record values', 'labels', { a: 'abc' }, { a: 'abcd' }, 'Too long'],
    ['smallest records', 'labels', { a: '' }, {}, 'at least 1 properties'],
    ['largest records', 'labels', { a: '', b: '' }, { a: '', b: '', c: '' }, 'at most 2'],
    ['the integer of an int-or-string', 'surge', 0, -1, 'greater than or equal to 0'],
    ['the string of an int-or-string', 'surge', '5%', '5', 'should match'],
    ['known fields beside preserved ones', 'extra', { other: [1] }, { known: 'x' }, 'must be of type integer'],
    ['unknown fields elsewhere', 'backup', { days: 1 }, { dais: 1 }, 'unknown field'],
    ['embedded resources', 'template', configMap, { data: {} }, 'kind: Required'],
    ['transition rules with optionalOldSelf', 'size', 10, 11, 'starts at 10 or less'],
    ['rules with a message expression', 'size', 6, 7, 'unlucky'],
  ])('enforces %s', async (_, name, good, bad, message) => {
    expect((await create({ [name]: good })).spec[name]).toEqual(good);
    await expect(create({ [name]: bad })).rejects.toThrow(message);
  });

  it('fills in defaults, nested ones and the status included', async () => {
    const { spec, status } = await cluster.kube.get(Gadget, (await create({})).metadata);
    expect(spec).toEqual({ image: 'web', replicas: 1, engine: 'a', backup: { days: 7 } });
    expect(status).toEqual({ observedGeneration: -1 });
  });

  it.each([[null], [1], [{ a: [{ b: null }] }]])('keeps %j in a field of unknown type', async (anything) => {
    expect((await create({ anything })).spec.anything).toEqual(anything);
  });

  it('requires a spec', () => expect(create(undefined)).rejects.toThrow('spec: Required'));

  it.each(['1st', 'a'.repeat(21)])('refuses the name %s', (name) =>
    expect(create({}, name)).rejects.toThrow('metadata.name'),
  );

  it('runs rules on the whole object, and blames the field they name', () =>
    expect(create({}, 'web')).rejects.toThrow(/spec\.image: .*is the name/));

  it('keeps a cluster-scoped object outside namespaces', async () => {
    const object = { apiVersion: Global.apiVersion, kind: Global.kind, metadata: { name: 'a' }, spec: {} };
    expect((await cluster.kube.create(Global, object)).metadata.namespace).toBeUndefined();
  });
});

describe('on update, the API server', () => {
  const update = async (before, spec) => cluster.kube.patch(Gadget, (await create(before)).metadata, { spec });
  const disk = { 'storage-class': 'fast' };

  it.each([
    ['changing a defaulted field', {}, { engine: 'b' }],
    ['changing an optional field', { zone: 'a' }, { zone: 'b' }],
    ['adding an optional field', {}, { zone: 'a' }],
    ['removing an optional field', { zone: 'a' }, { zone: null }],
    ['setting a null field named like a CEL keyword', { namespace: null }, { namespace: 'a' }],
    ['adding the object around a field', {}, { disk }],
    ['removing the object around a field', { disk }, { disk: null }],
    ["changing an item's field", { ports: [port('a')] }, { ports: [port('a', { number: 81 })] }],
    ["adding an item's field", { ports: [port('a')] }, { ports: [port('a', { protocol: 'UDP' })] }],
  ])('refuses %s that is immutable', (_, before, after) => expect(update(before, after)).rejects.toThrow('immutable'));

  it.each([
    ['changing what is beside immutable fields', { zone: 'a', disk }, { image: 'new', disk: { size: 1 } }],
    ['replacing an item that has immutable fields', { ports: [port('a')] }, { ports: [port('b', { number: 81 })] }],
    ['what a transition rule allows', { size: 5 }, { size: 50 }],
  ])('accepts %s', async (_, before, after) => expect((await update(before, after)).spec).toMatchObject(after));

  it('refuses what a transition rule forbids, with its reason', () =>
    expect(update({ size: 5 }, { size: 4 })).rejects.toThrow('spec.size: Forbidden: cannot shrink'));

  it('takes one condition of each type through the status subresource', async () => {
    const ready = { type: 'Ready', status: 'True', reason: 'Up', message: '', lastTransitionTime: new Date() };
    const gadget = await create({});
    const write = (conditions) => cluster.kube.replaceStatus(Gadget, { ...gadget, status: { conditions } });
    await expect(write([ready, ready])).rejects.toThrow('Duplicate value');
    expect((await write([ready])).status).toMatchObject({ observedGeneration: -1, conditions: [{ type: 'Ready' }] });
  });
});

describe('kubectl', () => {
  it('shows the columns, by short name and by category', async () => {
    await create({}, 'shown');
    expect(await cluster.kubectl('get', 'gd', 'shown')).toMatch(/^NAME +IMAGE +AGE\nshown +web/);
    expect(await cluster.kubectl('get', 'toys', '-o', 'wide')).toMatch(/^NAME +IMAGE +READY +AGE\n/);
  });

  it('scales', async () => {
    const { metadata } = await create({}, 'scaled');
    await cluster.kubectl('scale', 'gadget/scaled', '--replicas=3');
    expect((await cluster.kube.get(Gadget, metadata)).spec.replicas).toBe(3);
  });
});
