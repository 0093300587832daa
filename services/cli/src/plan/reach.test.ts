import { independentGroups, preview, reachAmong } from '@chandler/databases/preview';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { claim, databaseClass } from '../../test/chandler.ts';
import { objects } from '../../test/planned.ts';
import { previewInParts } from '../preview-threads.ts';
import { fleetOf } from './objects.ts';

const SEED = Number(process.env.CHANDLER_SEED ?? 1);
const NAMESPACES = ['a', 'b', 'c', 'd', 'e', 'platform'];
const namespace = fc.constantFrom(...NAMESPACES);
const name = fc.constantFrom('one', 'two');

const anyClaim = fc
  .tuple(
    name,
    namespace,
    fc.oneof(
      fc.record({ storageGB: fc.constantFrom(20, 40, 60) }),
      fc.constant({ className: 'preview' }),
      fc.record({ movedFrom: fc.record({ name, namespace }) }),
      fc.record({ className: fc.constant('preview'), restoreFrom: fc.record({ claim: name, namespace }) }),
      fc.record({ sharedWith: fc.tuple(fc.record({ namespace, allow: fc.constant(['copy', 'read-only']) })) }),
    ),
  )
  .map(([name, namespace, spec]) => claim(name, spec, { namespace }));
const anyAccess = fc.tuple(namespace, name, namespace).map(([namespace, claimName, claimNamespace]) => ({
  ...claim('reader', {}, { namespace }),
  kind: 'DatabaseAccess',
  spec: { claimName, claimNamespace, level: 'read-only' },
}));
const anyClass = fc.oneof(
  fc.constantFrom(40, 80).map((storageGB) => databaseClass({ quota: { storageGB } })),
  namespace.map((namespace) => databaseClass({ server: { namespace, name: 'one' } }, 'preview')),
);
const anyObject = fc.oneof({ arbitrary: anyClaim, weight: 5 }, anyAccess, anyClass);
const CLASSES = [databaseClass(), databaseClass({ server: { namespace: 'platform', name: 'one' } }, 'preview')];

test('an edit is forecast from the namespaces that it reaches just as from all, and changes nothing in the others', async () => {
  let narrowed = 0;
  const edit = fc.record({ object: anyObject, removed: fc.boolean() });
  await fc.assert(
    fc.asyncProperty(fc.array(anyObject, { minLength: 4, maxLength: 8 }), edit, async (given, { object, removed }) => {
      const earlier = objects([...CLASSES, ...given, ...(removed ? [object] : [])]);
      const [[id, entry]] = objects([object]);
      const later = new Map(earlier);
      if (removed) later.delete(id);
      else later.set(id, entry);
      const [before, after] = [fleetOf(earlier), fleetOf(later)];
      const only = reachAmong(before, after)([earlier, later].flatMap((side) => side.get(id)?.object ?? []));

      const [whole, part] = [await preview({ before, after }), await preview({ before, after, only })];
      const anyway = await preview({ before, after: before });
      for (const [each, forecast] of whole) {
        const reached = !each.metadata.namespace || only.has(each.metadata.namespace);
        if (!reached) narrowed++;
        expect((reached ? part : anyway).get(each)).toEqual(forecast);
      }
    }),
    { seed: SEED, numRuns: 100 },
  );
  expect(narrowed, 'objects that were left out').toBeGreaterThan(0);
});

test('independent groups of namespaces are each forecast just as they are together', async () => {
  let divided = 0;
  const some = fc.array(anyObject, { maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(some, some, some, fc.boolean(), async (kept, removed, added, assumeClasses) => {
      const sideWith = (own) => fleetOf(objects([...(assumeClasses ? [] : CLASSES), ...kept, ...own]));
      const request = { before: sideWith(removed), after: sideWith(added), assumeClasses };
      const groups = independentGroups(request);
      if (groups.length < 2) return;
      divided++;
      const parts = await Promise.all(groups.map((group) => preview({ ...request, only: new Set(group) })));
      const merged = new Map(parts.flatMap((part) => [...part]));
      for (const [each, forecast] of await preview(request)) expect(merged.get(each)).toEqual(forecast);
    }),
    { seed: SEED, numRuns: 100 },
  );
  expect(divided, 'requests that were divided').toBeGreaterThan(0);
});

test('two threads forecast what one does, a rename into another namespace included', async () => {
  const sideWith = (storageGB, namespace) =>
    fleetOf(
      objects([
        databaseClass({ quota: { storageGB: 50 } }),
        ...['a', 'b'].map((namespace) => claim('one', { storageGB }, { namespace })),
        claim('two', {}, { namespace }),
      ]),
    );
  const request = { before: sideWith(20, 'c'), after: sideWith(60, 'd') };
  expect(independentGroups(request).map((group) => group.sort())).toEqual([['a'], ['b'], ['c', 'd']]);

  const [whole, parts] = [await preview(request), await previewInParts(request, () => 2)];
  expect(parts.size).toBe(whole.size);
  for (const [each, forecast] of whole) expect(parts.get(each)).toEqual(forecast);
});

test('a claim that names an AWS resource keeps every namespace in one group', () => {
  const adopter = claim('one', { adopt: { identifier: 'legacy' } }, { namespace: 'a' });
  const fleet = fleetOf(objects([adopter, claim('one', {}, { namespace: 'b' })]));
  expect(independentGroups({ before: fleet, after: fleet })).toEqual([['a', 'b']]);
});
