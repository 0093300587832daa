import { isDeepStrictEqual } from 'node:util';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { frozenSharing } from './sharing.ts';

const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('null', '0', '"a"', '"0"'),
    fc.array(tie('json'), { maxLength: 2 }).map((items) => `[${items}]`),
    fc
      .array(fc.tuple(fc.constantFrom('0', 'a', 'length', '__proto__'), tie('json')), { maxLength: 2 })
      .map((entries) => `{${entries.map(([key, value]) => `"${key}":${value}`)}}`),
  ),
}));
const frozen = (value) =>
  Object.isFrozen(value) && (typeof value !== 'object' || Object.values(value ?? {}).every(frozen));

test('gives an equal, frozen value whatever it is shared with', async () => {
  await fc.assert(
    fc.property(json, json, (text, other) => {
      const result = frozenSharing(JSON.parse(text), frozenSharing(JSON.parse(other), undefined));

      expect(isDeepStrictEqual(result, JSON.parse(text))).toBe(true);
      expect(frozen(result)).toBe(true);
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test('holds equal parts once', () => {
  const first = frozenSharing({ name: 'a', spec: { ports: [{ port: 80 }] } }, undefined);

  expect(frozenSharing({ name: 'b', spec: { ports: [{ port: 80 }] } }, first).spec).toBe(first.spec);
});
