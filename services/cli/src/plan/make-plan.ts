import { normalize } from 'node:path';
import { DatabaseClaim } from '@chandler/apis';
import { connectReadOnly, type ClusterOptions } from '../cluster.ts';
import { startRenderer } from '../render/renderer.ts';
import { counted } from '../terminal.ts';
import type { ReadOptions } from '../tree/options.ts';
import { changesBetween, inOrder } from './changes.ts';
import { compareWithCluster, runningOperators, type Comparison } from './live.ts';
import { fleetOf } from './objects.ts';
import { elsewhereChanges, platformChanges, platformOf, type Platform } from './platform.ts';
import { argocdRefusals, asArgocdApplies } from './refusals.ts';
import { reportOf, type Report } from './report.ts';
import { departures, readSide, type Side } from './sides.ts';

export interface PlanOptions extends ReadOptions, ClusterOptions {
  path?: string[];
  live?: boolean;
  prune?: boolean;
  installation?: string;
}

/** Without a `base`, the comparison is with the cluster alone. Notes never hold users' text. */
export async function makePlan(
  baseName: string | undefined,
  targetName: string,
  options: PlanOptions,
): Promise<Report> {
  using renderer = await startRenderer(options.allowNetwork);
  const base = baseName === undefined ? undefined : await readSide(renderer, baseName, options);
  const target = await readSide(renderer, targetName, { ...options, formerParts: base?.tree.parts });
  const sides = base ? [base, target] : [target];
  const batches = sides.flatMap(({ tree }) => tree.batches);
  if (options.path && batches.every(({ files }) => files.length === 0) && target.tree.elsewhere.size === 0)
    throw new Error(`neither side has a manifest under ${options.path.join(', ')}`);
  const unused = options.values?.find((file) => !sides.some(({ tree }) => tree.parts.includes(normalize(file))));
  if (unused) throw new Error(`neither side has the file ${unused}`);

  // A claim that cannot be read would look like a deletion, and what the base hides could be deleted unseen.
  const elsewhere = elsewhereChanges(base, target);
  const hidden = base?.tree.batches.flatMap(({ unrendered, faults }) => (unrendered ? faults : [])) ?? [];
  const faults = [target.faults, hidden, elsewhere.faults].find((each) => each.length > 0);
  if (faults) return reportOf([], [], faults);

  const comparison =
    base && !options.live
      ? { before: base.objects, after: target.objects, notes: [], platform: platformOf(base) }
      : await live(base, target, options);
  asArgocdApplies(comparison, base, target);
  const { before, after, platform } = comparison;
  const departed = base ? await departures(renderer, { ...base, objects: before }, after, options) : [];
  const assumeClasses = !options.live && [before, after].every((objects) => fleetOf(objects).classes.length === 0);
  const changes = inOrder([
    ...(await changesBetween(before, after, { departed, assumeClasses, installation: options.installation })),
    ...argocdRefusals(base, target),
    ...platformChanges(platform, platformOf(target), before),
    ...elsewhere.changes,
  ]);

  const notes = [...comparison.notes, ...target.tree.notes];
  const claims = changes.filter(({ kind }) => kind === DatabaseClaim.kind);
  const unread = [...target.tree.elsewhere.values()].filter((each) => each.unread).length;
  if (unread > 0)
    notes.push(`Not planned, since they lie elsewhere or are generated: ${counted(unread, 'source')} of Applications.`);
  if (base?.faults.length)
    notes.push(`The base has ${counted(base.faults.length, 'fault')}, and objects with a fault were left out of it.`);
  if (assumeClasses && claims.length > 0)
    notes.push('No DatabaseClass is among the files, so the built-in defaults and no quota were assumed.');
  if (!base?.commit && claims.some(({ action }) => action === 'create')) {
    notes.push(
      'With no Git history, a new claim is taken to have no retained database or final snapshot from an earlier one.',
    );
  }
  if (claims.some(({ refusal }) => refusal?.reason === 'QuotaExceeded')) {
    notes.push('Where several claims compete for a quota, whichever is reconciled first gets it.');
  }
  if (changes.some(({ kind, action }) => action === 'delete' && [DatabaseClaim.kind, 'Namespace'].includes(kind))) {
    notes.push(
      "In Chandler's Argo CD layout, a claim that leaves Git is deleted only when someone runs kubectl delete, unless it is a branch that expires.",
    );
  }
  return reportOf(changes, notes);
}

async function live(
  base: Side | undefined,
  target: Side,
  options: PlanOptions,
): Promise<Comparison & { platform: Platform }> {
  await using kube = await connectReadOnly(options);
  const comparison = await compareWithCluster(kube, {
    files: target.objects,
    base: base?.objects,
    prune: options.prune ?? false,
  });
  const platform = await runningOperators(kube, platformOf(base ?? target), comparison.notes);
  return { ...comparison, platform };
}
