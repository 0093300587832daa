import { isKubeError } from '@chandler/kube';
import { startControlPlane } from '@chandler/testing';
import * as fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import * as z from 'zod';
import { crdFor } from '../index.ts';
import { widget } from '../test/widget.ts';

const quarters = fc.integer({ min: -12, max: 12 }).map((n) => n / 4);
const text = (alphabet, maxLength = 4) => fc.string({ unit: fc.constantFrom(...alphabet), maxLength });
const joined = (...parts) => fc.tuple(...parts.map((part) => fc.constantFrom(...part))).map((all) => all.join(''));
const among = fc.constantFrom;
const times = joined(
  ['2024-02-29', '2024-12-31', '2023-02-29'],
  ['T', 'T', 'T', 't'],
  ['23:59:59', '00:00:00.123', '10:00:00', '24:00:00', '10:00'],
  ['Z', 'Z', '+02:00', '', '+25:00'],
);
const addresses = joined(['10.0.0.1', '256.0.0.1', '01.0.0.1', '::1', '1::2::3'], ['', '/8', '/33']);

/** Each schema with values near its limits. */
const cases = {
  integer: [z.int().gt(-2).lte(2), quarters],
  fractionalBoundsOnInteger: [z.int().gt(-1.5).lt(1.5), quarters],
  safeInteger: [z.int(), among(2 ** 53 - 1, 2 ** 53, -(2 ** 53), 0)],
  int32: [z.int32(), among(2 ** 31 - 1, 2 ** 31, -(2 ** 31), -(2 ** 31) - 1)],
  number: [z.number().gte(-1).gt(-1).lt(2).max(3), quarters],
  fractionalBounds: [z.number().min(0.5).lt(2.5), quarters],
  hugeBound: [z.number().max(1e20), among(1, 1e20, 1e22)],
  multiple: [z.number().multipleOf(2), quarters],
  length: [z.string().min(2).max(3), text('aé😀')],
  pattern: [z.string().regex(/^(?:a|\d{2})[^b]\b/), text('ab1\n')],
  affixes: [z.string().startsWith('.').includes('+').lowercase(), text('..++aA')],
  literal: [z.literal([1, 2]), quarters],
  boolean: [z.literal(true), among(true, false, 'true')],
  dateTime: [z.iso.datetime(), times],
  dateTimeWithOffset: [z.iso.datetime({ offset: true, precision: 0 }), times],
  date: [z.iso.date(), joined(['2023', '2024'], ['-02', '-12', '-13', '-1'], ['-01', '-29', '-31'])],
  uuid: [
    z.uuid(),
    fc.oneof(
      fc.uuid(),
      fc.uuid().map((id) => id.replaceAll('-', '')),
    ),
  ],
  ipv4: [z.ipv4(), addresses],
  ipv6: [z.ipv6(), addresses],
  cidrv4: [z.cidrv4(), addresses],
  cidrv6: [z.cidrv6(), addresses],
  email: [z.email(), among('a@b.co', 'A <a@b.co>', 'a@b', 'a')],
  mac: [z.mac(), among('00:1a:2b:3c:4d:5e', '00-1a-2b-3c-4d-5e', '00')],
  url: [z.url(), among('https://example.com/a?b', '/a', 'a')],
  hostname: [z.hostname(), among('example.com', 'a', '-a', 'a b')],
  base64: [z.base64(), among('YQ==', 'YWJj', 'YQ', '!')],
  list: [z.array(z.int().nullable()).min(1).max(2), fc.array(among(1, null, 'a'), { maxLength: 3 })],
  record: [
    z.record(
      z
        .string()
        .min(1)
        .max(2)
        .regex(/^[^"\\]*$/),
      z.int(),
    ),
    fc.dictionary(text('aa"\\', 3), among(1, 1, 'a'), { maxKeys: 2 }),
  ],
  enumKeys: [
    z.partialRecord(z.enum(['a', 'b']), z.int()),
    fc.dictionary(among('a', 'b', 'c'), among(1), { maxKeys: 2 }),
  ],
  intOrString: [z.union([z.int().min(0), z.string().max(1)]), fc.oneof(quarters, text('a'), fc.boolean())],
  defaults: [
    z.object({ a: z.int(), b: z.string().default('b'), c: z.object({ d: z.boolean().default(false) }).prefault({}) }),
    fc.record({ a: among(1, 2, 'a'), b: among('x'), c: among({}, { d: true }) }, { requiredKeys: [] }),
  ],
};

const spec = z.object(Object.fromEntries(Object.entries(cases).map(([name, [schema]]) => [name, schema.optional()])));
const Widget = widget({ spec, scope: 'Cluster' });
let cluster;
let count = 0;

beforeAll(async () => {
  cluster = await startControlPlane({ controllerManager: false });
  await cluster.installCrds([crdFor(Widget)]);
});
afterAll(() => cluster?.[Symbol.asyncDispose]());

/** The spec as stored, or undefined when the server refuses it. */
async function stored(given) {
  const object = { apiVersion: Widget.apiVersion, kind: Widget.kind, metadata: { name: `w${++count}` }, spec: given };
  try {
    return (await cluster.kube.create(Widget, object)).spec;
  } catch (error) {
    if (isKubeError(error, 422)) return undefined;
    throw error;
  }
}

it.each(Object.keys(cases))('Zod and the API server agree on %s', async (name) => {
  const outcomes = new Set();
  const agrees = fc.asyncProperty(cases[name][1], async (value) => {
    const { success, data } = spec.safeParse({ [name]: value });
    outcomes.add(success);
    expect(await stored({ [name]: value })).toEqual(data);
  });
  await fc.assert(agrees, { seed: 1, numRuns: 60 });
  expect(outcomes).toEqual(new Set([true, false]));
});
