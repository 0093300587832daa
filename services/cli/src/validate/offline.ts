import { dirname } from 'node:path';
import { classNameOf, DatabaseClaim, DatabaseClass, POSTGRES_ANNOTATIONS, PostgresCluster } from '@chandler/apis';
import { PAUSED_ANNOTATION } from '@chandler/controller';
import { accessForecasts, type Forecast, type PreviewRequest } from '@chandler/databases/preview';
import { keyOf } from '@chandler/kube';
import { fieldName, type Fault, type Path } from '@chandler/schema/validation';
import type { Finding } from '../manifests/check.ts';
import { fleetOf } from '../plan/objects.ts';
import { previewEach } from '../preview-threads.ts';
import type { Forecasts } from '../previews.ts';
import { cronOf } from '../schedules.ts';
import { duplicatesAmong, idOf, objectsIn, type NamespaceOptions, type OwnObject } from '../tree/objects.ts';
import type { Batch } from '../tree/reading.ts';

/** The operator's refusals that the files alone decide. The others depend on what exists already. */
const KNOWN_OFFLINE =
  /NotAllowed$|^Invalid|Mismatch$|^LaxerThanClass$|^TooLarge$|^QuotaExceeded$|^ClassNotFound$|^NotOnSharedServer$/;
const NOTHING = { classes: [], claims: [], snapshots: [] };

/** What Argo CD or an operator would refuse, of objects that the API server takes. */
export async function offlineFaults(batches: Batch[], options: NamespaceOptions): Promise<Finding[]> {
  const { own, others } = objectsIn(batches, options);
  const faults = [...own, ...others].flatMap(({ object, refusal, file, line }): Finding[] =>
    refusal ? [{ file, line, column: 1, object: idOf(object), problem: refusal.message, fix: refusal.fix }] : [],
  );

  const deployed = own.filter(({ refusal }) => !refusal);
  // An overlay is for some cluster, whose classes may lie beside it.
  const looseClasses = deployed.filter(({ kind, batch }) => kind === DatabaseClass && !batch.environment);
  for (const objects of Map.groupBy(deployed, ({ batch }) => batch.cluster).values()) {
    const classes = objects.filter(({ kind }) => kind === DatabaseClass);
    const inTree = objects.some(({ batch }) => batch.environment);
    const shared = inTree
      ? []
      : looseClasses.filter((each) => looseClasses.filter(isNamed(each.object.metadata.name)).length === 1);
    const hasEveryClass = inTree && classes.length > 0 && batches.every((batch) => batch.faults.length === 0);
    faults.push(...accessFaults(objects));
    const questions = [...Map.groupBy(objects, destinationOf).values()].map((together) => ({
      together,
      ...operatorQuestion(together, [...shared, ...classes], hasEveryClass),
    }));
    const forecasts = await previewEach(questions.map(({ request }) => request));
    for (const { together, faultsIn } of questions) {
      faults.push(
        ...duplicatesAmong(together, 'keep one; if they are for different clusters, validate each by itself'),
      );
      faults.push(...faultsIn(forecasts));
    }
  }
  const isNew = ({ object, field }: Finding): boolean =>
    !faults.some((said) => said.object === object && said.field === field);
  const more = own.flatMap((each) => [...annotationFaults(each), ...scheduleFaults(each)].map(located(each)));
  return [...faults, ...more.filter(isNew)];
}

const isNamed = (name: string) => (each: OwnObject) => each.object.metadata.name === name;

/** Folders whose manifests name no namespace may each go to another. */
function destinationOf({ object, namespaceIsGuess, path }: OwnObject): string | undefined {
  const { namespace } = object.metadata;
  return namespaceIsGuess && namespace === 'default' ? `${dirname(path)}/` : namespace;
}

function located({ object, locate }: OwnObject): (fault: Fault) => Finding {
  return ({ path, ...fault }) => ({ ...locate(path), object: idOf(object), field: fieldName(path), ...fault });
}

/** Asks the operator's own planner what it would say to these objects in an empty cluster. */
function operatorQuestion(
  objects: OwnObject[],
  classes: OwnObject[],
  hasEveryClass: boolean,
): { request: PreviewRequest; faultsIn: (forecasts: Forecasts) => Finding[] } {
  const anyNamespace = objects.some(({ namespaceIsGuess, kind }) => namespaceIsGuess && kind === DatabaseClaim);
  const asked = new Map(
    [...classes, ...objects.filter(({ kind }) => kind === DatabaseClaim)].map((each) => {
      const { spec } = each.object as DatabaseClaim | DatabaseClass;
      const open = {
        restoreFrom: undefined,
        expiresAfter: undefined,
        adopt: undefined,
        ...(anyNamespace && { namespaces: undefined }),
      };
      return [idOf(each.object), { ...each.object, spec: { ...spec, ...open } }];
    }),
  );
  const all = <T>(kind: string): T[] => [...asked.values()].filter((object) => object.kind === kind) as T[];
  const claims = all<DatabaseClaim>(DatabaseClaim.kind);
  const names = new Set([...claims.map(classNameOf), ...objects.map(({ object }) => object.metadata.name)]);
  const after = {
    ...NOTHING,
    claims,
    classes: all<DatabaseClass>(DatabaseClass.kind).filter(({ metadata }) => names.has(keyOf(metadata))),
  };
  const faultsIn = (forecasts: Forecasts): Finding[] =>
    objects.flatMap((each) => {
      const object = asked.get(idOf(each.object));
      const refusal = object && forecasts.get(object)?.refusal;
      if (refusal && KNOWN_OFFLINE.test(refusal.reason)) return located(each)(faultOf(each, refusal));
      return expiryFaults(each, after.classes).map(located(each));
    });
  return { request: { before: NOTHING, after, assumeClasses: !hasEveryClass }, faultsIn };
}

function expiryFaults({ kind, object }: OwnObject, classes: DatabaseClass[]): Fault[] {
  const claim = object as DatabaseClaim;
  if (kind !== DatabaseClaim || !claim.spec.expiresAfter) return [];
  const { time, restoredServer } = claim.spec.restoreFrom ?? {};
  const databaseClass = classes.findLast(({ metadata }) => metadata.name === classNameOf(claim));
  if (!(time ?? restoredServer) && (!databaseClass || databaseClass.spec.server)) return [];
  const fix = 'remove it, or give restoreFrom.claim with no time, and a class that has a server';
  return [{ path: ['spec', 'expiresAfter'], problem: 'only a branch can expire', fix }];
}

/** An access and its database may be in different namespaces, so only those that are known count. */
function accessFaults(objects: OwnObject[]): Finding[] {
  const placed = objects.filter(({ namespaceIsGuess }) => !namespaceIsGuess);
  const after = fleetOf(new Map(placed.map((each) => [idOf(each.object), each])));
  const forecasts = new Map<unknown, Forecast>(accessForecasts(NOTHING, after));
  return placed.flatMap((each) => {
    const refusal = forecasts.get(each.object)?.refusal;
    return refusal ? located(each)(faultOf(each, refusal)) : [];
  });
}

/** A refusal names its field first, and ends with what to do. */
function faultOf({ object }: OwnObject, { reason, message }: NonNullable<Forecast['refusal']>): Fault {
  const [, problem = message, fix = `see ${reason} in the runbook`] = /^(.*); (.*)$/s.exec(message) ?? [];
  const paths: Path[] = [
    ...Object.keys(object.metadata.annotations ?? {}).map((key) => ['metadata', 'annotations', key]),
    ...Object.keys((object as DatabaseClaim).spec).map((key) => ['spec', key]),
  ];
  const words = `${reason.replace(/(?=[A-Z])/g, ' ').toLowerCase()} ${problem}`.split(/[\s,:]+(?:spec\.)?/);
  const named = words.flatMap((word) => paths.filter((path) => path.at(-1) === word));
  return { path: named[0] ?? ['spec'], problem, fix };
}

/** Only the database operator checks annotations for itself. */
function annotationFaults({ kind, object }: OwnObject): Fault[] {
  const known = [PAUSED_ANNOTATION, ...(kind === PostgresCluster ? Object.values(POSTGRES_ANNOTATIONS) : [])];
  const prefixOf = (key: string): string => key.slice(0, key.indexOf('/') + 1);
  return Object.entries(object.metadata.annotations ?? {}).flatMap(([key, value]): Fault[] => {
    const path = ['metadata', 'annotations', key];
    if (key === PAUSED_ANNOTATION && !['true', 'false'].includes(value))
      return [{ path, problem: 'must be true or false', fix: 'only "true" pauses' }];
    const siblings = known.filter((each) => prefixOf(each) === prefixOf(key));
    if (siblings.length === 0 || siblings.includes(key)) return [];
    return [
      { path, problem: 'is not an annotation of ours', fix: `check its prefix, or choose from ${siblings.join(', ')}` },
    ];
  });
}

function scheduleFaults({ kind, object }: OwnObject): Fault[] {
  if (kind !== PostgresCluster) return [];
  const { backups } = (object as PostgresCluster).spec;
  return (['schedule', 'differentialSchedule'] as const)
    .filter((field) => backups[field] && !cronOf(backups[field]))
    .map((field) => ({
      path: ['spec', 'backups', field],
      problem: 'is not a cron expression that ever fires',
      fix: 'correct it',
    }));
}
