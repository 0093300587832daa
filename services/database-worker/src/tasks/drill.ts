import {
  drillMarks,
  findScratch,
  healthOf,
  isAwsFault,
  logsIn,
  openSession,
  removeScratch,
  scratchIdentifier,
  type ClaimRecord,
  type Credentials,
  type Database,
  type Task,
} from '@chandler/databases';
import { describeError } from '@chandler/telemetry';
import type { Progress, Turn } from '../turn.ts';

type DrillTask = Extract<Task, { kind: 'drill' }>;
/** Undefined while there is nothing to tell yet. */
type Finding = { passed: boolean; message: string } | undefined;

/** A scratch database costs money, so one that never comes up is given up on. */
const PATIENCE_MS = 12 * 3_600_000;
const CATALOGUE = 'SELECT count(*) FROM information_schema.tables';

/** Restores the latest backup to a scratch database, checks it, and removes it whatever was found. */
export async function drill(turn: Turn, task: DrillTask): Promise<Progress> {
  const { id, record, provider, signal, parts } = turn;
  if (!record.drill) return turn.save({ drill: { startedAt: Date.now() } });
  const { startedAt, outcome } = record.drill;
  if (outcome) {
    return (await removeScratch(provider, id, signal)) ? turn.finish({ drill: undefined, lastDrill: outcome }) : 'wait';
  }

  const finding =
    Date.now() - startedAt > PATIENCE_MS ? failed('the restore took over 12 hours') : await examine(turn, task);
  if (!finding) return 'wait';
  const found = { ...finding, at: Date.now(), seconds: Math.round((Date.now() - startedAt) / 100) / 10 };
  const progress = await turn.save({ drill: { startedAt, outcome: found } });
  parts.metrics.drilled(record.engine, found);
  return progress;
}

const failed = (message: string): Finding => ({ passed: false, message });

async function examine(turn: Turn, task: DrillTask): Promise<Finding> {
  const { id, provider, signal } = turn;
  try {
    const scratch = await findScratch(provider, id, signal);
    return scratch ? await inspect(turn, scratch, task) : await restore(turn, task);
  } catch (error) {
    if (isAwsFault(error, 'refused') || isAwsFault(error, 'not-found')) return failed(error.message);
    throw error;
  }
}

async function restore(turn: Turn, { placement }: DrillTask): Promise<Finding> {
  const { id, record, provider, signal } = turn;
  const { engine, username, password } = record;
  const { instanceClass, version } = (await turn.database()).settings;
  const from = await latestBackup(turn);
  if (!from) return failed('there is no backup to restore yet');

  const { tags, description } = drillMarks(id);
  const cache = engine === 'redis' && {
    description,
    version: version?.split('.', 2).join('.'),
    backupRetentionDays: 0,
  };
  const settings = {
    instanceClass,
    securityGroups: placement.securityGroups,
    multiAZ: false,
    deletionProtection: false,
    ...cache,
  };
  const { subnetGroup } = placement;
  const creation = { identifier: scratchIdentifier(id), engine, username, subnetGroup, settings, from };
  await provider.create({ ...creation, tags: { ...record.classTags, ...tags } }, password, signal);
  return undefined;
}

async function latestBackup({ record, provider, signal }: Turn): Promise<ClaimRecord['restore']> {
  if (record.engine !== 'redis') return { resourceId: String(record.resourceId) };
  // Earlier databases of the same name may have left snapshots too. A group's resource id is its time of creation.
  const since = Date.parse(String(record.resourceId)) || 0;
  const [latest] = (await provider.snapshots.of(record.identifier, signal))
    .filter(({ status, takenAt }) => status === 'available' && Number(takenAt) >= since)
    .sort((a, b) => Number(b.takenAt) - Number(a.takenAt));
  return latest && { snapshot: latest.name };
}

async function inspect(turn: Turn, scratch: Database, { check }: DrillTask): Promise<Finding> {
  const { master, provider, signal } = turn;
  const { advice, passing } = healthOf(scratch);
  if (advice) return failed(`the restored database is ${scratch.status}`);
  if (passing || scratch.passwordPending || !scratch.endpoint) return undefined;

  const login = { ...master, ...scratch.endpoint };
  const finding = await checked(login, check).catch((error: unknown) => failed(describeError(error)));
  // The backup is older than the last change of the master password.
  if (!finding) await provider.setPassword(scratch, master.password, signal);
  return finding;
}

async function checked(login: Credentials, check: string | undefined): Promise<Finding> {
  if (!(await logsIn(login))) return undefined;
  using session = await openSession(login);
  const redis = login.engine === 'redis';
  const value = (await session.run(redis ? 'DBSIZE' : (check ?? CATALOGUE)))[0]?.[0];
  if (redis) return { passed: true, message: `The restored database has ${Number(value)} keys` };
  // The value itself may be a tenant's data, and is not shown.
  return Number(value)
    ? { passed: true, message: 'The restored database passed its check' }
    : failed('the check found nothing');
}
