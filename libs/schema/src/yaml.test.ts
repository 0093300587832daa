import { expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { crdFor, toYaml } from './index.ts';
import { Gadget } from './test/widget.ts';

it.each(['1.1', '1.2'])('reads back the same as YAML %s', (version) => {
  const objects = [crdFor(Gadget), { on: ['no', 'y', '1_000', '0o7', '12:30', '2024-01-01'] }];
  expect(parseAllDocuments(toYaml(objects), { version }).map((document) => document.toJS())).toEqual(objects);
});

it('writes a shared value twice, without anchors', () => {
  const shared = { c: 1 };
  expect(toYaml([{ a: shared, b: shared }])).toBe('a:\n  c: 1\nb:\n  c: 1\n');
});
