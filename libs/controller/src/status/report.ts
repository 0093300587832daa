import { isDeepStrictEqual } from 'node:util';
import { findCondition, type KubeClient, type Live } from '@chandler/kube';
import type { Controller } from '../definition.ts';
import type { EventReport } from '../events/event-recorder.ts';
import { foreignStatusPatch } from './foreign-status.ts';
import { pausedStatus, statusAfter } from './next-status.ts';
import type { Outcome, Reconciled, StandardStatus } from './outcome.ts';
import type { StatusWrites } from './status-writes.ts';

interface Parts {
  controller: Controller;
  statusWrites: StatusWrites;
  kube: KubeClient;
  signal: AbortSignal;
}

/** Writes the status, if it has changed. The write fails rather than go over a newer version of the object. */
export async function reportOutcome(object: Live<Reconciled>, outcome: Outcome, parts: Parts): Promise<void> {
  const { controller, statusWrites, kube, signal } = parts;
  const { for: kind } = controller;
  if (kind.status === 'standard') return replaceStatus(object, statusAfter(object, outcome, new Date()), parts);

  const status = foreignStatusPatch(object, outcome, new Date());
  if (!status) return;
  if (!controller.writesStatus)
    throw new Error(`the ${kind.kind} controller needs \`writesStatus\` to return a status`);
  const patch = { metadata: { resourceVersion: object.metadata.resourceVersion }, status };
  await statusWrites.send(object, () => kube.patchStatus(kind, object.metadata, patch, { signal }));
}

export async function reportPause(object: Live<Reconciled>, parts: Parts): Promise<void> {
  if (parts.controller.for.status === 'standard') await replaceStatus(object, pausedStatus(object, new Date()), parts);
}

/** Without the standard conditions, an Event is the only place where the object's owner can see a fault. */
export function warningsFor(
  object: Reconciled,
  { state, reason, message }: Outcome,
  controller: Controller,
): EventReport[] {
  const news =
    controller.for.status === 'standard'
      ? state === 'stalled' && findCondition(object, 'Stalled')?.reason !== reason
      : state === 'stalled' || state === 'retrying';
  return news ? [{ type: 'Warning', reason, message }] : [];
}

async function replaceStatus(object: Live<Reconciled>, status: StandardStatus, parts: Parts): Promise<void> {
  const { controller, statusWrites, kube, signal } = parts;
  if (isDeepStrictEqual(JSON.parse(JSON.stringify(status)), object.status)) return;
  const next: Reconciled = { ...object, metadata: { ...object.metadata, managedFields: undefined }, status };
  await statusWrites.send(object, () => kube.replaceStatus(controller.for, next, { signal }));
}
