import {
  chooseUpgrade,
  disableAppLogins,
  isWithin,
  masterOf,
  removeScratch,
  WORKER_TURN_TIMEOUTS,
  type Refusal,
} from '@chandler/databases';
import { planned, type Pass } from '../pass.ts';

const notYet = (message: string): Refusal => ({ reason: 'Deleting', message, passes: true });

/** A restored database has its source's application logins, whose passwords are not its own. */
export async function sealRestore({ situation, services }: Pass): Promise<undefined> {
  const record = planned(situation.record);
  await disableAppLogins(masterOf(record, services.authoritiesFor(record)), undefined, services.assertLeading);
}

export async function pickUpgrade(
  versions: { floor: string; running: string },
  pass: Pass,
): Promise<Refusal | undefined> {
  const { situation, context } = pass;
  const record = planned(situation.record);
  const allowed = situation.policy?.spec.engines?.[record.engine]?.versions;
  const targets = await pass.siteOf(record).provider.upgradeTargets(record.engine, versions.running, context.signal);
  const possible = targets.filter((target) => allowed?.some((family) => isWithin(target, family)) ?? true);
  const upgrade = chooseUpgrade(situation, record, versions, possible);
  if ('reason' in upgrade) return upgrade;
  await pass.save({ ...record, upgrade });
  return undefined;
}

export async function clearScratch(pass: Pass): Promise<Refusal | undefined> {
  const { situation, services, context } = pass;
  const record = planned(situation.record);
  // A worker may start a restore until its turn ends, and that takes up to one more timeout to show.
  const quiet = Date.now() - (record.stoppedAt ?? 0) > (WORKER_TURN_TIMEOUTS + 1) * services.config.timeoutMs;
  const gone = await removeScratch(pass.siteOf(record).provider, situation.id, context.signal);
  if (!gone || !quiet) return notYet("Removing a restore drill's scratch database");
  await pass.save({ ...record, drill: undefined });
  return undefined;
}

export async function pruneFinalSnapshots(
  { newest, names }: { newest: string; names: string[] },
  pass: Pass,
): Promise<Refusal | undefined> {
  const { signal } = pass.context;
  const { snapshots } = pass.siteOf(planned(pass.situation.record)).provider;
  if ((await snapshots.find(newest, signal))?.status !== 'available') return notYet(`${newest} is not available`);
  for (const name of names) await snapshots.delete(name, signal);
  return undefined;
}
