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
  return lostFields(fieldManager, live, manifest).length === 0;
}

/** The entries that lead to a field in a `FieldSet`. */
export type FieldPath = readonly string[];

/** The fields of the manifest that others have changed or removed. */
export function lostFields(fieldManager: string, live: KubeObject, manifest: KubeObject): FieldPath[] {
  const { apiVersion, kind, metadata, ...content } = manifest;
  const { labels, annotations, ownerReferences } = metadata;
  const owned = live.metadata.managedFields?.find(appliedBy(fieldManager))?.fieldsV1;
  return lost(owned, { ...content, metadata: { labels, annotations, ownerReferences } }, live, []);
}

function lost(owned: FieldSet | undefined, wanted: unknown, live: unknown, path: FieldPath): FieldPath[] {
  if (owns(owned, wanted, live)) return [];
  const inside = membersOf(owned, wanted, live)
    .filter((member) => !matches(member.wanted, member.live))
    .flatMap((member) => lost(owned?.[member.entry], member.wanted, member.live, [...path, member.entry]));
  return inside.length > 0 ? inside : [path];
}

function membersOf(owned: FieldSet | undefined, wanted: unknown, live: unknown): Member[] {
  if (Array.isArray(wanted)) return wanted.flatMap((item: unknown) => keyedItems(owned ?? {}, item, live));
  if (!isRecord(wanted)) return [];
  const inside = isRecord(live) ? live : {};
  return Object.entries(wanted).map(([name, value]) => ({ entry: `f:${name}`, wanted: value, live: inside[name] }));
}

interface Member {
  entry: string;
  wanted: unknown;
  live: unknown;
}

/** The entries of a list's record that could be this item's. */
function keyedItems(owned: FieldSet, item: unknown, live: unknown): Member[] {
  const liveItems: unknown[] = Array.isArray(live) ? live : [];
  return Object.keys(owned).flatMap((entry) => {
    if (!entry.startsWith('k:') || !isRecord(item)) return [];
    const key = JSON.parse(entry.slice(2)) as Record<string, unknown>;
    // The server completes a key with defaults, such as a port's protocol.
    if (!Object.entries(key).every(([name, value]) => (item[name] ?? value) === value)) return [];
    return [{ entry, wanted: item, live: liveItems.find((candidate) => matches(key, candidate)) }];
  });
}

/** Those who own the field, a part of it, or an atomic value around it. */
export function managersOf(live: KubeObject, path: FieldPath): string[] {
  const reaches = (owned: FieldSet | undefined, [entry, ...rest]: FieldPath): boolean =>
    owned !== undefined && (entry === undefined || isEmpty(owned) || reaches(owned[entry], rest));
  return (live.metadata.managedFields ?? [])
    .filter(({ fieldsV1 }) => reaches(fieldsV1, path))
    .map(({ manager }) => manager);
}

/** Such as `.spec.containers[{"name":"web"}].image`. */
export function describeField(path: FieldPath): string {
  return path.map((entry) => (entry.startsWith('f:') ? `.${entry.slice(2)}` : `[${entry.slice(2)}]`)).join('');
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
  const isOwned = (member: Member): boolean => owns(owned[member.entry], member.wanted, member.live);
  if (!Array.isArray(wanted)) return membersOf(owned, wanted, live).every(isOwned);
  return wanted.every((item: unknown) =>
    isRecord(item)
      ? keyedItems(owned, item, live).some(isOwned)
      : entries.some((entry) => JSON.parse(entry.slice(2)) === item),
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
