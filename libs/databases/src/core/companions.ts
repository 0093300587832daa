import type { Companion } from '../model/feature.ts';
import { companionNameOf } from '../model/names.ts';
import { companionsOf, servingOf, withoutResource, withResource, type ClaimRecord } from '../model/record.ts';
import type { Resource, Role } from '../model/resource.ts';
import type { Run } from '../model/run.ts';
import type { Situation, View } from '../model/situation.ts';
import { progressing, save, step, type Plan, type Step } from '../model/step.ts';
import type { Refusal } from '../model/verdict.ts';
import { planArrival } from './arrival.ts';
import { completionSteps } from './completion.ts';
import { createStep, whileCreateInFlight } from './creation.ts';
import { keepsReplaced } from './deletion-terms.ts';
import { asFormer } from './history.ts';
import { lookStep } from './observe.ts';
import { viewOf } from './ownership.ts';
import { allows, wishOf } from './permissions.ts';
import { planRemoval } from './removal.ts';
import { unhealthyVerdict } from './unhealthy.ts';

/**
 * Makes the further databases that features ask for, and removes those whose time is up. Each goes
 * through the same steps, and the same rules, as the serving one.
 */
export function companionSteps(situation: Situation): Step[] {
  const { record, installation } = situation;
  if (!record || !allows(situation, 'discard')) return [];
  const asked = installation.catalogue.features.flatMap((feature) =>
    Object.entries(feature.companions?.(situation, record) ?? {}),
  );
  const wanted = new Map(
    asked.filter(([role]) => allows(situation, 'create') || record.resources[role]?.disposable === false),
  );

  return [
    ...companionsOf(record)
      .reverse()
      .flatMap(([role, resource]) => {
        const companion = wanted.get(role);
        const goes = resource.life.phase === 'deleting' || (!companion && isDue(situation, record, resource));
        return goes ? planGoing(situation, record, role).steps : upkeepSteps(situation, record, role, companion);
      }),
    ...[...wanted].flatMap(([role, companion]) =>
      Object.hasOwn(record.resources, role)
        ? []
        : step('begin', 'create', (run) => begin(record, role, companion, run), { role }),
    ),
  ];
}

/** Before the serving database goes, all the others do. */
export function planCompanionRemoval(situation: Situation, record: ClaimRecord): Plan | undefined {
  const [role] = companionsOf(record).at(-1) ?? [];
  if (role === undefined) return undefined;
  const { steps, verdict } = planGoing(situation, record, role);
  return { steps, verdict: { ...verdict, poll: true } };
}

function isDue(situation: Situation, record: ClaimRecord, { disposable, follows, life, origin }: Resource): boolean {
  // Applications may be reading from a replica, so while there is a claim it goes only when its time is up.
  // A protected claim also keeps one that AWS is still making.
  const wish = wishOf(situation);
  if (follows && (wish === 'protected' || (life.served && wish !== 'terminating')))
    return life.phase === 'waiting' && life.until <= situation.now;
  if (disposable || origin.kind === 'restoring') return true;
  // While the serving database is missing or unseen, a replaced one may be the best that is left.
  return (
    life.phase === 'waiting' && life.until <= situation.now && !keepsReplaced(situation, record) && !!viewOf(situation)
  );
}

function upkeepSteps(situation: Situation, record: ClaimRecord, role: Role, wanted: Companion | undefined): Step[] {
  const seen = situation.seen.get(role);
  if (!seen) return [lookStep(role)];
  const view = viewOf(situation, role);
  if (view && !unhealthyVerdict(view.database, false)) return preparation(view);
  if (view) return wanted ? completionSteps(view, wanted.settings) : [];
  const { life, follows } = record.resources[role] ?? {};
  if (life?.phase === 'creating') return wanted && !wanted.waits ? [createStep(situation, record, role, wanted)] : [];
  // A replica that has vanished is forgotten, and so made again.
  return follows && !seen.database ? planGoing(situation, record, role).steps : [];
}

function preparation(view: View): Step[] {
  const { situation, role, resource } = view;
  const features = resource.disposable ? [] : situation.installation.catalogue.features;
  const { steps = [] } = features.reduce((found, feature) => found ?? feature.prepare?.(view), planArrival(view)) ?? {};
  return steps.map((each) => ({ ...each, role }));
}

function planGoing(situation: Situation, record: ClaimRecord, role: Role): Plan {
  const seen = situation.seen.get(role);
  const going = (...steps: Step[]): Plan =>
    progressing('Deleting', "Removing the claim's other databases", false, ...steps);
  if (!seen) return going(lookStep(role));
  const view = viewOf(situation, role);
  if (view) return planRemoval(view);

  // AWS has nothing of ours under that name.
  const resource = record.resources[role];
  const gone = resource
    ? asFormer(situation, resource).map((former) => ({ ...former, deletedAt: situation.now, aside: true }))
    : [];
  const forget = save('forget', withoutResource({ ...record, history: [...record.history, ...gone] }, role), { role });
  return (seen.database ? undefined : whileCreateInFlight(situation, role)) ?? going(forget);
}

async function begin(record: ClaimRecord, role: Role, companion: Companion, run: Run): Promise<Refusal | undefined> {
  const { id, unique, seen } = run.situation;
  const { location, master, subnetGroup, databaseName, adopted } = servingOf(record);
  const blank: Resource = {
    location: { ...location, identifier: companionNameOf(id, role) },
    incarnation: unique,
    life: { phase: 'creating' },
    origin: { kind: 'empty' },
    master: { phase: 'set', username: master.username, password: master.password },
    subnetGroup: seen.get(record.serving)?.database?.subnetGroup ?? subnetGroup,
    ...{ databaseName, adopted, storageGB: 0, disposable: true, features: {} },
  };
  const resource = await companion.begin(blank, run);
  if ('reason' in resource) return resource;
  await run.save(withResource(record, resource, role));
  run.ports.requests.noteCreate(id, role, 'none-sent');
  return undefined;
}
