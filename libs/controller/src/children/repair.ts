import { hash } from 'node:crypto';
import type { KubeObject, Live } from '@chandler/kube';
import type { EventReport } from '../events/event-recorder.ts';
import type { Contention } from './contention.ts';
import { describeField, lostFields, managersOf } from './field-ownership.ts';

export interface RepairOptions {
  contention: Contention;
  fieldManager: string;
  event: (report: EventReport) => void;
  /** Reconciles the owner again. */
  wake: () => void;
}

/**
 * Asks leave to put back the fields that others have changed. Gives undefined if that must wait, and otherwise a
 * function to call once it is done. `reread` is needed because the cache keeps no record of other managers.
 */
export async function beginRepair(
  live: Live,
  manifest: KubeObject,
  reread: () => Promise<Live | undefined>,
  { contention, fieldManager, event, wake }: RepairOptions,
): Promise<(() => void) | undefined> {
  // With the whole manifest in the key, a new value of ours never waits, even in a Secret, whose digest leaves it out.
  const prefix = `${live.metadata.uid}/${hash('sha256', JSON.stringify(manifest))}`;
  const fields = lostFields(fieldManager, live, manifest).map((path) => ({ path, key: prefix + path.join('/') }));
  const keys = fields.map(({ key }) => key);
  if (contention.postpones(keys, wake)) return undefined;

  const contested = fields.filter(({ key }) => contention.isContested(key)).map(({ path }) => path);
  const current = contested.length > 0 ? await reread() : undefined;
  return () => {
    for (const key of keys) contention.repaired(key);
    if (!current) return;
    const rivals = new Set(contested.flatMap((path) => managersOf(current, path)));
    rivals.delete(fieldManager);
    // Kubernetes does not record who removed a field.
    const who = [...rivals].sort().join(' or ') || 'Another writer';
    const what = `${contested.map(describeField).join(', ')} of ${live.kind} ${live.metadata.name}`;
    const message = `${who} keeps changing ${what}, so it is put back less and less often; stop that writer, or ask for the same value here`;
    event({ type: 'Warning', reason: 'FieldContested', message });
  };
}
