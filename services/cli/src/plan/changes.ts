import { isDeepStrictEqual } from 'node:util';
import {
  CLAIM_ANNOTATIONS,
  classNameOf,
  DatabaseClaim,
  DatabaseClass,
  KINDS_WITH_DATA,
  PostgresCluster,
} from '@chandler/apis';
import { PAUSED_ANNOTATION } from '@chandler/controller';
import { exposuresBetween, reachAmong, type Forecast, type PreviewRequest } from '@chandler/databases/preview';
import { keyOf, type KubeObject } from '@chandler/kube';
import { changeFaults, fieldName } from '@chandler/schema/validation';
import { previewInParts } from '../preview-threads.ts';
import { editsBetween, fleetOf, type Edit, type Entry, type Objects } from './objects.ts';
import { backupsLost } from './postgres-backups.ts';
import { editsAcrossRename, originsAmong } from './renames.ts';

/** The gravest first. `retain`: the object goes and its data stays. */
export const ACTIONS = ['delete', 'refused', 'downtime', 'retain', 'create', 'change'] as const;

export interface Change extends Forecast {
  kind: string;
  namespace?: string;
  name: string;
  action: (typeof ACTIONS)[number];
  /** The file and line. */
  place?: string;
  edits: Edit[];
}

/** What replacing `before` with `after` does to each object, for those to which it does anything. */
export async function changesBetween(
  before: Objects,
  after: Objects,
  options: Omit<PreviewRequest, 'before' | 'after' | 'only'>,
): Promise<Change[]> {
  const editsOf = new Map<string, Edit[]>();
  for (const [id, { object }] of after) {
    const old = before.get(id);
    if (old) editsOf.set(id, editsBetween(old.object, object));
  }
  const isUntouched = (id: string): boolean => editsOf.get(id)?.length === 0;
  const rejections = new Map(
    after.entries().map(([id, entry]) => [id, isUntouched(id) ? undefined : rejectionOf(before.get(id), entry)]),
  );
  const accepted: Objects = new Map(
    after.entries().map(([id, entry]) => [id, rejections.get(id) ? (before.get(id) ?? entry) : entry]),
  );
  const [was, willBe] = [fleetOf(before), fleetOf(accepted)];
  const reachOf = reachAmong(was, willBe);
  const objectsWhere = (test: (id: string) => boolean): KubeObject[] =>
    [...before, ...accepted].flatMap(([id, { object }]) => (test(id) ? object : []));
  const only = reachOf(objectsWhere((id) => !isUntouched(id)));
  const forecasts = await previewInParts({ ...options, before: was, after: willBe, only });
  // What would happen anyway is not this change's doing.
  const bystanders = objectsWhere(isUntouched).filter(({ metadata }) => only.has(metadata.namespace ?? ''));
  const anyway = await previewInParts({
    ...options,
    before: was,
    after: was,
    only: reachOf(bystanders).intersection(only),
  });

  const originOf = originsAmong(was.claims);
  const changes: Change[] = [];
  for (const [id, entry] of new Map([...before, ...after])) {
    const [old, next] = [before.get(id), after.get(id)];
    const { kind, object, place } = entry;
    const origin = !old && kind === DatabaseClaim ? originOf(object as DatabaseClaim) : undefined;
    const edits = editsOf.get(id) ?? (origin ? editsAcrossRename(origin, object as DatabaseClaim) : []);
    const foreseen = forecasts.get((accepted.get(id) ?? entry).object);
    const untouched = old && next && edits.length === 0;
    if (untouched && isDeepStrictEqual(gistOf(foreseen), gistOf(anyway.get(old.object)))) continue;

    const refusal = rejections.get(id) ?? pauseOf(entry);
    const forecast: Forecast = refusal
      ? { effects: [], notes: [], refusal }
      : (foreseen ?? plainForecast(entry, old, next));
    if (untouched && kind === DatabaseClaim) forecast.notes.unshift(causeOf(object as DatabaseClaim, before, after));
    const earlier = origin ?? old?.object;
    // A paused object's consent counts all the same, because it is others that read it.
    if (earlier && next && !rejections.get(id) && (kind === DatabaseClaim || kind === PostgresCluster))
      forecast.effects.push(...exposuresBetween(earlier as DatabaseClaim, object as DatabaseClaim));
    if (earlier && next && kind === DatabaseClaim && losesRetain(earlier, object as DatabaseClaim, after))
      forecast.notes.push('From now on, deleting the claim will delete its database.');
    const { namespace, name } = object.metadata;
    changes.push({
      kind: kind.kind,
      namespace,
      name,
      action: actionOf(forecast, old, next, edits),
      place,
      edits,
      ...forecast,
    });
  }
  noteClassUsers(changes, after);
  return inOrder(changes);
}

export function inOrder(changes: Change[]): Change[] {
  const order = (change: Change): string => `${ACTIONS.indexOf(change.action)} ${change.kind} ${keyOf(change)}`;
  return changes.sort((a, b) => order(a).localeCompare(order(b), 'en'));
}

function losesRetain(earlier: KubeObject, claim: DatabaseClaim, after: Objects): boolean {
  const retains = ({ metadata }: KubeObject): boolean =>
    metadata.annotations?.[CLAIM_ANNOTATIONS.deletionPolicy] === 'Retain';
  if (!retains(earlier) || retains(claim) || claim.spec.adopt?.observeOnly) return false;
  const databaseClass = after.get(`${DatabaseClass.kind} ${classNameOf(claim)}`)?.object as DatabaseClass | undefined;
  return databaseClass?.spec.deletionPolicy !== 'Retain';
}

/** For the kinds whose operators have no planner. */
function plainForecast({ kind }: Entry, old: Entry | undefined, next: Entry | undefined): Forecast {
  const losses = [
    ...(!next && KINDS_WITH_DATA.includes(kind) ? ['deleting it can delete its data'] : []),
    ...(old && next && kind === PostgresCluster
      ? backupsLost(old.object as PostgresCluster, next.object as PostgresCluster)
      : []),
  ];
  const effects: Forecast['effects'] = losses.map((text) => ({ impact: 'destructive', text }));
  const majorOf = ({ object }: Entry): number => Number.parseInt((object as PostgresCluster).spec.version);
  if (old && next && kind === PostgresCluster && majorOf(next) > majorOf(old))
    effects.push({
      impact: 'disruptive',
      text: `it stops for an upgrade to PostgreSQL ${majorOf(next)}, which cannot be undone`,
    });
  return { effects, notes: [] };
}

const gistOf = (forecast: Forecast | undefined): unknown => [forecast?.effects ?? [], forecast?.refusal?.reason];

function rejectionOf(old: Entry | undefined, { kind, object }: Entry): Forecast['refusal'] {
  const faults = old ? changeFaults(kind, old.object, object) : [];
  const said = faults.map(({ path, problem, fix }) => `${fieldName(path)} ${problem}; ${fix}`).join('. ');
  const reason = said.includes('immutable') ? 'ImmutableField' : 'InvalidChange';
  return said ? { reason, message: `the API server refuses the whole edit: ${said}` } : undefined;
}

/** A class is read by its claims, paused or not. */
function pauseOf({ kind, object }: Entry): Forecast['refusal'] {
  if (kind === DatabaseClass || object.metadata.annotations?.[PAUSED_ANNOTATION] !== 'true') return undefined;
  return { reason: 'Paused', message: `nothing happens until the annotation ${PAUSED_ANNOTATION} is removed` };
}

function actionOf(
  { effects, refusal }: Forecast,
  old: Entry | undefined,
  next: Entry | undefined,
  edits: Edit[],
): Change['action'] {
  const has = (wanted: string): boolean => effects.some(({ impact, call }) => impact === wanted || call?.do === wanted);
  // All that a new claim deletes is the scratch instance of its restore.
  if (old && has('delete')) return 'delete';
  if (refusal) return 'refused';
  if (!next) return effects.length > 0 && !has('destructive') ? 'retain' : 'delete';
  if ((old !== undefined || edits.length > 0) && has('disruptive')) return 'downtime';
  return !old || has('create') ? 'create' : 'change';
}

function causeOf(claim: DatabaseClaim, before: Objects, after: Objects): string {
  const id = `${DatabaseClass.kind} ${classNameOf(claim)}`;
  const sameClass = isDeepStrictEqual(before.get(id)?.object.spec, after.get(id)?.object.spec);
  return `The claim is not edited: this follows from ${sameClass ? 'the other claims of its namespace' : `the change to ${id}`}.`;
}

function noteClassUsers(changes: Change[], after: Objects): void {
  const changed = new Set(changes.filter(({ kind }) => kind === DatabaseClaim.kind).map(keyOf));
  const users = Map.groupBy(fleetOf(after).claims, classNameOf);
  for (const { name, edits, notes } of changes.filter(({ kind }) => kind === DatabaseClass.kind)) {
    const keys = (users.get(name) ?? []).map(({ metadata }) => keyOf(metadata));
    const [affected, spared] = [keys.filter((key) => changed.has(key)), keys.filter((key) => !changed.has(key))];
    if (affected.length > 0) notes.push(`Claims of this class in this plan: ${affected.join(', ')}.`);
    if (spared.length > 0) notes.push(`Nothing changes now for: ${spared.join(', ')}.`);
    const placing = edits
      .map(({ field }) => field)
      .filter((field) => /^spec\.(region|roleArn|subnetGroup|kmsKey)$/.test(field));
    if (placing.length > 0) notes.push(`Only new databases follow ${placing.join(', ')}.`);
  }
}
