import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Caches } from './caches.ts';
import { Store } from './store.ts';

const object = (name: string, version: number, { uid = name, ...rest } = {}) => ({
  apiVersion: 'v1',
  kind: 'Thing',
  metadata: { name, uid, resourceVersion: String(version) },
  ...rest,
});
const a = { name: 'a' };

function list(store, objects, version: number, meanwhile = () => {}) {
  store.beginListing();
  meanwhile();
  store.endListing(objects, String(version));
}

function changesOf(store) {
  const changes: string[] = [];
  const show = (held) => (held ? `${held.metadata.uid}@${held.metadata.resourceVersion}` : 'none');
  store.subscribe(({ previous, current }) => changes.push(`${show(previous)} -> ${show(current)}`));
  return changes;
}

test('keeps its own write while the watch catches up, comparing versions as numbers', () => {
  const store = new Store();
  const changes = changesOf(store);
  store.record(object('a', 10));
  store.observe('ADDED', object('a', 9));
  store.observe('MODIFIED', object('a', 10));
  store.observe('MODIFIED', object('a', 11));
  expect(changes).toEqual(['none -> a@10', 'a@10 -> a@11']);
});

test('does not let a late reply bring back an object that the watch saw deleted', () => {
  const store = new Store();
  store.observe('ADDED', object('a', 1));
  store.observe('DELETED', object('a', 2));
  store.record(object('a', 1));
  expect(store.get(a)).toBeUndefined();
});

test('does not let a lagging watch bring back an object that a reply showed gone', () => {
  const store = new Store();
  store.observe('ADDED', object('a', 1));
  const changes = changesOf(store);
  store.forget(object('a', 1));
  store.observe('MODIFIED', object('a', 2));
  store.observe('DELETED', object('a', 3));
  store.observe('ADDED', object('a', 4, { uid: 'new' }));
  expect(changes).toEqual(['a@1 -> none', 'none -> new@4']);
});

test('announces only the difference after a listing', () => {
  const store = new Store();
  list(store, [object('same', 1), object('edited', 2), object('deleted', 3), object('replaced', 4)], 4);
  const changes = changesOf(store);
  list(store, [object('same', 1), object('edited', 5), object('replaced', 7, { uid: 'new' }), object('added', 8)], 9);
  expect(changes).toEqual(['edited@2 -> edited@5', 'deleted@3 -> none', 'replaced@4 -> new@7', 'none -> added@8']);
});

test('keeps what replies showed while a listing was on its way', () => {
  const store = new Store();
  list(store, [object('gone', 1)], 1);
  list(store, [object('gone', 1)], 2, () => {
    store.record(object('a', 3));
    store.forget(object('gone', 1));
  });
  expect(store.list()).toEqual([object('a', 3)]);
});

test('goes back with a restored etcd, even where a version is given out again', () => {
  const store = new Store();
  list(store, [object('a', 50), object('b', 7), object('deleted', 6)], 50);
  store.record(object('c', 60));
  store.forget(object('deleted', 6));
  const restored = [object('a', 5), object('b', 7, { text: 'other' }), object('deleted', 6)];

  list(store, restored, 7);
  expect(store.list()).toEqual(restored);

  store.record(object('a', 8));
  expect(store.get(a)).toEqual(object('a', 8));
});

test('keeps an index current, and refuses an unknown one', () => {
  const store = new Store();
  store.addIndex('tag', ({ tags }) => tags);
  const tagged = (tag: string) => store.indexed('tag', tag).map(({ metadata }) => metadata.name);
  list(store, [object('a', 1, { tags: ['x', 'y'] }), object('b', 2, { tags: ['x'] })], 2);
  expect(tagged('x')).toEqual(['a', 'b']);
  store.observe('MODIFIED', object('a', 3, { tags: ['y', 'z'] }));
  store.observe('DELETED', object('b', 4));
  expect(['x', 'y', 'z'].map(tagged)).toEqual([[], ['a'], ['a']]);
  expect(() => store.indexed('typo', 'x')).toThrow('no index is named typo');
});

test('lets no namespace’s watch speak for another', () => {
  const store = new Store();
  const inside = (namespace, version) => ({
    metadata: { name: 'a', namespace, uid: namespace, resourceVersion: String(version) },
  });
  store.endListing([], '1', 'shop');
  store.endListing([], '1', 'shop-2');
  store.observe('ADDED', inside('shop-2', 9), 'shop-2');

  store.beginListing('shop');
  store.record(inside('shop', 5));
  store.record(inside('unwatched', 20));
  store.beginListing('shop-2');
  store.endListing([], '4', 'shop');

  expect(store.list()).toEqual([inside('shop-2', 9), inside('shop', 5)]);
});

test('holds objects trimmed, frozen and without other managers’ field records', () => {
  const store = new Caches('us').storeFor({ kind: 'Thing' }, { trim: (held) => ({ ...held, big: undefined }) });
  const ours = { manager: 'us', operation: 'Apply' };
  const given = object('a', 1, { big: 'x', spec: { list: [] } });
  given.metadata.managedFields = [{ manager: 'them', operation: 'Apply' }, { ...ours, operation: 'Update' }, ours];

  store.observe('ADDED', given);

  expect(store.get(a)).toMatchObject({ big: undefined, metadata: { managedFields: [ours] } });
  expect(() => store.get(a).spec.list.push(1)).toThrow(TypeError);
});

test('never goes back on a reply, and ends up like the server, however the watch lags', async () => {
  const actions = ['our write', 'their write', 'our delete', 'their delete', 'deliver', 'begin list', 'end list'];
  const step = fc.tuple(fc.constantFrom(...actions), fc.constantFrom('a', 'b'));
  const property = fc.property(fc.array(step, { maxLength: 60, size: 'max' }), (steps) => {
    const store = new Store();
    const server = new Map();
    const history = [];
    /** By name, the version below which the store may show nothing. */
    const floor = new Map();
    let delivered = 0;
    let listing;
    function endListing() {
      store.endListing(listing.objects, String((delivered = listing.version)));
      listing = undefined;
    }

    for (const [action, name] of steps) {
      const version = history.length + 1;
      const held = server.get(name);
      const next = object(name, version, { uid: held?.metadata.uid ?? `${name}${version}` });
      if (action.endsWith('write')) {
        server.set(name, next);
        history.push([held ? 'MODIFIED' : 'ADDED', next]);
        if (action === 'our write') {
          store.record(next);
          floor.set(name, version);
          expect(store.get({ name })).toEqual(next);
        }
      } else if (action.endsWith('delete') && held) {
        server.delete(name);
        history.push(['DELETED', next]);
        if (action === 'our delete') {
          // As finalizing does: a direct read, then the write that lets the object go.
          store.record(held);
          store.forget(held);
          floor.set(name, version);
        }
      } else if (action === 'begin list' && !listing) {
        store.beginListing();
        listing = { objects: [...server.values()], version: history.length };
      } else if (action === 'end list' && listing) endListing();
      else if (action === 'deliver' && !listing && delivered < history.length) store.observe(...history[delivered++]);

      for (const { metadata } of store.list()) {
        expect(Number(metadata.resourceVersion)).toBeGreaterThanOrEqual(floor.get(metadata.name) ?? 0);
        floor.set(metadata.name, Number(metadata.resourceVersion));
      }
    }
    if (listing) endListing();
    for (const event of history.slice(delivered)) store.observe(...event);
    expect(new Set(store.list())).toEqual(new Set(server.values()));
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('knows its own write when the watch brings it before the reply, and hides no other change', async () => {
  const store = new Store();
  const [writer, heard] = [{}, []];
  store.subscribe((change) => heard.push([change.current.metadata.resourceVersion, change.writer === writer]));
  await store.write(a, writer, async () => {
    store.observe('ADDED', object('a', 1));
    store.observe('MODIFIED', object('a', 2));
    return object('a', 1);
  });
  const failing = store.write(a, writer, async () => {
    store.observe('MODIFIED', object('a', 3));
    throw new Error('conflict');
  });
  await expect(failing).rejects.toThrow('conflict');
  expect(heard).toEqual([
    ['1', true],
    ['2', false],
    ['3', false],
  ]);
});
