import type { FieldSet, KubeObject, ManagedFields } from '@chandler/kube';

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}

function isEmpty(value: unknown): boolean {
  return Object.values(value ?? {}).every((member) => member === undefined);
}

function appliedBy(fieldManager: string): (entry: ManagedFields) => boolean {
  return ({ manager, operation }) => manager === fieldManager && operation === 'Apply';
}

/**
 * Whether the manager still owns every field of the manifest. Whoever changes or removes a field takes it from its
 * manager, so this finds hand edits without being misled by defaults, reformatted values or added sidecars.
 */
export function stillOwns(fieldManager: string, live: KubeObject, manifest: KubeObject): boolean {
  const { apiVersion, kind, metadata, ...content } = manifest;
  const { labels, annotations, ownerReferences } = metadata;
  const owned = live.metadata.managedFields?.find(appliedBy(fieldManager))?.fieldsV1;
  return owns(owned, { ...content, metadata: { labels, annotations, ownerReferences } }, live);
}

function owns(owned: FieldSet | undefined, wanted: unknown, live: unknown): boolean {
  if (wanted === undefined || wanted === null) return true;
  if (!isRecord(wanted)) return owned !== undefined;
  // An empty list may have no record at all. An empty object has one, and may mean something: a selector of everything.
  if (isEmpty(wanted)) return Array.isArray(wanted) || owned !== undefined || isEmpty(live);
  if (!owned) return false;

  const entries = Object.keys(owned).filter((entry) => entry !== '.');
  // Either an atomic value that is ours as a whole, or a shell whose members have all been taken.
  if (entries.length === 0) return matches(wanted, live);
  if (!Array.isArray(wanted)) {
    const inside = isRecord(live) ? live : {};
    return Object.entries(wanted).every(([name, value]) => owns(owned[`f:${name}`], value, inside[name]));
  }

  const liveItems: unknown[] = Array.isArray(live) ? live : [];
  return wanted.every((item: unknown) =>
    entries.some((entry) => {
      const key: unknown = JSON.parse(entry.slice(2));
      if (!isRecord(key) || !isRecord(item)) return key === item;
      // The server completes a key with defaults, such as a port's protocol.
      const same = Object.entries(key).every(([name, value]) => (item[name] ?? value) === value);
      const liveItem = liveItems.find((candidate) => matches(key, candidate));
      return same && owns(owned[entry], item, liveItem);
    }),
  );
}

function matches(wanted: unknown, live: unknown): boolean {
  if (wanted === undefined || wanted === null) return true;
  // The server leaves empty values out.
  if (!isRecord(wanted)) return wanted === live || (live === undefined && !wanted);
  return Object.entries(wanted).every(([name, value]) => matches(value, isRecord(live) ? live[name] : undefined));
}

/** Field records that hand the whole `spec` to the manager, whose next apply then removes whatever it does not set. */
export function withSpecReclaimed(fieldManager: string, live: KubeObject): ManagedFields[] {
  const entries = live.metadata.managedFields ?? [];
  const spec = entries.map((entry) => entry.fieldsV1?.['f:spec']).reduce(union, {});
  return entries.map((entry) => ({
    ...entry,
    fieldsV1: { ...entry.fieldsV1, 'f:spec': appliedBy(fieldManager)(entry) ? spec : undefined },
  }));
}

function union(first: FieldSet = {}, second: FieldSet = {}): FieldSet {
  const names = Object.keys({ ...first, ...second });
  return Object.fromEntries(names.map((name) => [name, union(first[name], second[name])]));
}
