import { DatabaseClaim } from '@chandler/apis';
import { connectReadOnly, type ClusterOptions } from '../cluster.ts';
import { counted } from '../terminal.ts';
import { changesBetween } from './changes.ts';
import { compareWithCluster, type Comparison } from './live.ts';
import { fleetOf } from './objects.ts';
import { reportOf, type Report } from './report.ts';
import { departures, readSide, type Side, type SideOptions } from './sides.ts';

export interface PlanOptions extends SideOptions, ClusterOptions {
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
  const base = baseName === undefined ? undefined : await readSide(baseName, options);
  const target = await readSide(targetName, options);
  if (options.path && target.files + (base?.files ?? 0) === 0)
    throw new Error(`neither side has a manifest under ${options.path.join(', ')}`);
  // A claim that cannot be read would look like a deletion.
  if (target.faults.length > 0) return reportOf([], [], target.faults);

  const { before, after, notes } =
    base && !options.live
      ? { before: base.objects, after: target.objects, notes: [] }
      : await live(base, target, options);
  const departed = base ? await departures({ ...base, objects: before }, target, options) : [];
  const assumeClasses = !options.live && [before, after].every((objects) => fleetOf(objects).classes.length === 0);
  const changes = changesBetween(before, after, { departed, assumeClasses, installation: options.installation });

  const claims = changes.filter(({ kind }) => kind === DatabaseClaim.kind);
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
  if (claims.some(({ action }) => action === 'delete')) {
    notes.push(
      "In Chandler's Argo CD layout, a claim that leaves Git is deleted only when someone runs kubectl delete.",
    );
  }
  return reportOf(changes, notes);
}

async function live(base: Side | undefined, target: Side, options: PlanOptions): Promise<Comparison> {
  await using kube = await connectReadOnly(options);
  return await compareWithCluster(kube, { files: target.objects, base: base?.objects, prune: options.prune ?? false });
}
