import { isDeepStrictEqual } from 'node:util';
import type { DatabaseAccess, DatabaseClaim, Website } from '@chandler/apis';
import { findCondition, keyOf, type KubeObject } from '@chandler/kube';
import type { EndDatabase, Life, Observed } from '../record.ts';

/** A longer deletion delay does not end during a run. */
const LONGEST_RUN_MS = 3_600_000;

const byKey = <T extends KubeObject>(objects: T[], key: string): T | undefined =>
  objects.find(({ metadata }) => keyOf(metadata) === key);

export const isCurrent = ({ metadata, status }: DatabaseAccess | DatabaseClaim | Website): boolean =>
  status?.observedGeneration === metadata.generation;

export function standingOf({ status }: DatabaseAccess | DatabaseClaim): string {
  const conditions = status?.conditions?.map((it) => `${it.type}=${it.status} ${it.reason} (${it.message})`);
  return conditions?.join('; ') ?? 'no status';
}

/** Whatever is not yet as its tenant asked. */
export function unconverged({ lives, end }: { lives: Life[]; end: Observed }): string[] {
  const latest = new Map(lives.map((life) => [life.claim, life]));
  const retained = new Set(lives.flatMap(({ claim, retain }) => (retain ? claim : [])));
  const faults = [
    ...latest.values().map((life) => [life.claim, claimFault(life, retained.has(life.claim), end)]),
    ...end.websites.map((site) => [keyOf(site.metadata), websiteFault(site, end)]),
    ...end.snapshots.map(({ metadata, spec, status }) => {
      const wanted = !latest.get(keyOf({ ...metadata, name: spec.claimName }))?.deleted;
      const taken = status?.phase === 'Ready' && end.awsSnapshots.includes(status.snapshotName ?? '');
      return [keyOf(metadata), wanted && !taken && `has no snapshot: ${JSON.stringify(status)}`];
    }),
    ...[...end.deployments, ...end.services, ...end.budgets].map(({ kind, metadata }) => [
      keyOf(metadata),
      !byKey(end.websites, keyOf(metadata)) && `is gone, but its ${kind} is left`,
    ]),
  ];
  return faults.filter(([, fault]) => fault).map((parts) => parts.join(' '));
}

function claimFault(life: Life, wasRetained: boolean, end: Observed): string | false {
  const claim = byKey(end.claims, life.claim);
  const standing = claim ? standingOf(claim) : '';
  const database = end.databases.find((each) => each.claim === life.claim);
  if (life.releasedAt) return claim ? `is still there: ${standing}` : leftBehind(life, database, wasRetained);
  // One that is deleted before it has its finalizer goes at once, protected or not. It must then leave no orphan.
  if (!claim) return !life.deleted && 'is gone';
  if (!isCurrent(claim)) return 'has an outdated status';

  const is = (type: string): boolean => findCondition(claim, type)?.status === 'True';
  if (life.deleted && findCondition(claim, 'Stalled')?.reason !== 'DeletionProtected')
    return `is not held back: ${standing}`;
  if (life.deleted && !database) return false;
  const { status, spec } = claim;
  const busy = status?.operation ?? status?.rotation?.previousEndsAt;
  if (!is('Ready') || (!life.deleted && (!is('Synced') || busy))) return `has not settled: ${standing}`;
  if (!end.secrets.some((secret) => secret.claim === life.claim)) return 'has no Secret';
  if (!database) return 'has no database';
  if ((database.storageGB ?? Infinity) < spec.storageGB) return 'has too little storage';
  if ((database.protected ?? life.protected) !== life.protected) return 'has the wrong protection in AWS';
  return !life.deleted && settingsFault(claim, database, end);
}

/** A claim that is deleted again before the operator has seen it leaves a retained database as it was. */
function leftBehind({ delayMs }: Life, database: EndDatabase | undefined, wasRetained: boolean): string | false {
  if (!database) return false;
  if (!wasRetained && delayMs < LONGEST_RUN_MS) return 'is gone, but its database is overdue for deletion';
  return !database.aurora && database.replicas.length > 0 && 'is gone, but its replica is left';
}

function settingsFault({ spec }: DatabaseClaim, database: EndDatabase, end: Observed): string | false {
  const { engines, tags } = end.classes.find(({ metadata }) => metadata.name === spec.className)?.spec ?? {};
  const lacks = (found: Record<string, string>, wanted: Record<string, string> = {}): boolean =>
    Object.entries(wanted).some(([name, value]) => found[name] !== value);
  if (lacks(database.parameters, { ...engines?.[spec.engine]?.parameters, ...spec.parameters }))
    return `has the parameters ${JSON.stringify(database.parameters)}`;
  if (lacks(database.tags, tags)) return "lacks its class's tags";
  return database.replicas.length < (spec.readReplicas ?? 0) && 'lacks its replica';
}

function websiteFault(site: Website, end: Observed): string | false {
  const { metadata, spec } = site;
  const key = keyOf(metadata);
  if (!isCurrent(site)) return 'has an outdated status';
  const deployment = byKey(end.deployments, key);
  const service = byKey(end.services, key);
  const { replicas, template } = deployment?.spec ?? {};
  const container = template?.spec?.containers[0];
  const found = {
    owners: [deployment, service].map((child) => child?.metadata.ownerReferences?.[0]?.uid),
    image: container?.image,
    replicas,
    ports: [container?.ports?.[0]?.containerPort, service?.spec?.ports?.[0]?.targetPort],
    budget: byKey(end.budgets, key) !== undefined,
    revision: template?.metadata?.annotations?.['web.example.com/databases']?.split(' ').at(-1),
  };
  const [bound] = spec.databases ?? [];
  const wanted = {
    owners: [metadata.uid, metadata.uid],
    image: spec.image,
    replicas: spec.replicas,
    ports: [spec.port, spec.port],
    budget: spec.replicas > 1,
    revision: bound && byKey(end.claims, keyOf({ ...metadata, name: bound.name }))?.status?.secretRevision,
  };
  return !isDeepStrictEqual(found, wanted) && `has ${JSON.stringify(found)}, not ${JSON.stringify(wanted)}`;
}
