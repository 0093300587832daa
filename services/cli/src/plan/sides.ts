import { join, resolve } from 'node:path';
import { classNameOf, DatabaseClaim } from '@chandler/apis';
import type { Departure } from '@chandler/databases/preview';
import { keyOf, type KubeObject } from '@chandler/kube';
import { checkFiles, type Checked, type Finding } from '../manifests/check.ts';
import { exists, readPaths, type SourceFile } from '../manifests/files.ts';
import { commitOf, commitsBeforeEdits, readCommit } from '../manifests/git.ts';
import { fleetOf, idOf, type Objects } from './objects.ts';

/** How many earlier commits that touch a new claim's name are read. */
const HISTORY = 20;

export interface SideOptions {
  path?: string[];
  namespace?: string;
  tenantPrefix: string;
}

/** One side of a comparison. */
export interface Side {
  objects: Objects;
  faults: Finding[];
  files: number;
  commit?: string;
}

/** Reads a file, a folder or `-` or, if there is none of that name, a Git revision. */
export async function readSide(given: string, options: SideOptions): Promise<Side> {
  const { path: paths } = options;
  if (given !== '-' && !(await exists(given))) {
    const commit = await commitOf(given);
    return { ...sideOf(await checkFiles(readCommit(commit, paths ?? ['.'], given)), options), commit };
  }
  // A path that only the other side has is being added or removed.
  const present: string[] = [];
  for (const path of paths ?? []) if (await exists(join(given, path))) present.push(join(given, path));
  return sideOf(await checkFiles(readPaths(paths && given !== '-' ? present : [given])), options);
}

function sideOf({ manifests, faults, files }: Checked, options: SideOptions): Side {
  const objects: Objects = new Map();
  for (const { kind, object: given, file, path, line } of manifests) {
    const namespace = kind.scope === 'Cluster' ? undefined : namespaceOf(given, path, options);
    const object = { ...given, metadata: { ...given.metadata, namespace } };
    const place = `${file}:${line}`;
    const twin = objects.get(idOf(object));
    if (twin) {
      const problem = `is also defined at ${String(twin.place)}`;
      const fix = 'keep one; if they are for different clusters, plan each by itself with --path';
      faults.push({ file, line, column: 1, object: `${kind.kind} ${keyOf(object.metadata)}`, problem, fix });
    } else objects.set(idOf(object), { kind, object, place });
  }
  return { objects, faults, files };
}

/** In the Argo CD layout, a manifest's folder decides. */
function namespaceOf({ metadata }: KubeObject, path: string, { namespace, tenantPrefix }: SideOptions): string {
  const folders = resolve(path).split(/[/\\]/).slice(0, -1);
  const tenant = folders.includes('tenants') ? folders[folders.lastIndexOf('tenants') + 1] : undefined;
  return [metadata.namespace, namespace, tenant && tenantPrefix + tenant].find(Boolean) ?? 'default';
}

/** The claims that the history of `before` had and lost, as far as a new claim has their name or restores from them. */
export async function departures(before: Side, after: Side, options: SideOptions): Promise<Departure[]> {
  const isKnown = (metadata: KubeObject['metadata']): boolean =>
    before.objects.has(idOf({ kind: DatabaseClaim.kind, metadata }));
  const wanted = new Map(
    fleetOf(after.objects)
      .claims.filter(({ metadata }) => !isKnown(metadata))
      .flatMap(({ metadata, spec }) => [
        metadata,
        { ...metadata, name: spec.restoreFrom?.finalSnapshotOf ?? metadata.name },
      ])
      .filter((metadata) => !isKnown(metadata))
      .map((metadata) => [keyOf(metadata), metadata.name]),
  );
  if (!before.commit || wanted.size === 0) return [];
  const [paths, names] = [options.path ?? ['.'], [...wanted.values()]];
  const found: Departure[] = [];
  for (const commit of await commitsBeforeEdits(before.commit, paths, names, HISTORY)) {
    const files = mentioning([...names, 'DatabaseClass'], readCommit(commit, paths, commit));
    const { claims, classes } = fleetOf(sideOf(await checkFiles(files), options).objects);
    for (const claim of claims.filter(({ metadata }) => wanted.delete(keyOf(metadata)))) {
      found.push({ claim, policy: classes.find(({ metadata }) => metadata.name === classNameOf(claim)) });
    }
    if (wanted.size === 0) break;
  }
  return found;
}

async function* mentioning(words: string[], files: AsyncIterable<SourceFile>): AsyncGenerator<SourceFile> {
  for await (const file of files) {
    const text = Buffer.from(file.bytes).toString();
    if (words.some((word) => text.includes(word))) yield file;
  }
}
