import type { DatabaseClaim } from '@chandler/apis';
import type { Creation } from '../aws/provider.ts';
import { isWithin } from '../desired/versions.ts';
import type { Database, Settings } from '../observed/database.ts';
import type { Situation } from '../plan/situation.ts';
import type { Step } from '../plan/steps.ts';
import type { Effect } from './forecast.ts';

/** A step in a person's words. Bookkeeping has none. */
export function effectOf(step: Step, { claim, record, seen }: Situation): Effect | undefined {
  const { impact } = step;
  switch (step.do) {
    case 'create': {
      const { identifier, settings, from } = step.creation;
      const text = `create ${identifier} in ${String(record?.region)}, ${contentsOf(step.creation, claim)}: ${summaryOf(step.creation)}`;
      return { impact, text, call: { do: 'create', identifier, settings, from } };
    }
    case 'modify':
      return seen?.database && modification(step, seen.database);
    case 'set-password':
      return { impact, text: 'give it a password of its own', call: { do: 'set-password' } };
    case 'tag':
      return {
        impact,
        text: `set the tags ${Object.keys(step.tags).join(', ')}`,
        call: { do: 'tag', tags: step.tags },
      };
    case 'untag':
      return { impact, text: `remove the tags ${step.keys.join(', ')}`, call: { do: 'untag', keys: step.keys } };
    case 'adopt':
      return { impact, text: `adopt ${step.location.identifier}; from then on, deleting the claim deletes it` };
    case 'delete': {
      const { finalSnapshot, keepBackups } = step.deletion;
      const snapshot = finalSnapshot ? `with the final snapshot ${finalSnapshot}` : 'without a final snapshot';
      const backups = keepBackups && record?.engine !== 'redis' ? 'stay until they expire' : 'are deleted too';
      const text = `delete ${String(record?.identifier)} ${snapshot}; its automated backups ${backups}`;
      return { impact, text, call: { do: 'delete', ...step.deletion } };
    }
    case 'prune-final':
      return { impact, text: `delete the older final snapshots ${step.names.join(', ')}` };
    case 'save':
      return recorded(step);
    default:
      return undefined;
  }
}

function recorded({ id, impact, record, notice }: Extract<Step, { do: 'save' }>): Effect | undefined {
  const { task } = record.operation ?? {};
  if (task?.kind === 'rotate')
    return { impact, text: 'rotate the credential in the Secret; the old one works for the grace period' };
  if (task?.kind === 'snapshot')
    return { impact, text: `take the snapshot ${task.name}`, call: { do: 'snapshot', name: task.name } };
  if (id === 'return')
    return { impact, text: `reconnect to the retained ${record.identifier}, with its data and password` };
  if (id === 'deletion-policy')
    return {
      impact,
      text: `deleting the claim will ${record.deletionPolicy === 'Retain' ? 'keep' : 'delete'} the database`,
    };
  return (id === 'retain' || id === 'take-over') && notice ? { impact, text: notice.message } : undefined;
}

function contentsOf({ from }: Creation, { spec }: DatabaseClaim): string {
  const { snapshot, claim, time = 'the latest moment', finalSnapshotOf, awsSnapshot } = spec.restoreFrom ?? {};
  if (!from) return 'empty';
  if (claim) return `restored from ${claim} at ${time}`;
  return `restored from the ${finalSnapshotOf ? `final snapshot of ${finalSnapshotOf}` : `snapshot ${String(snapshot ?? awsSnapshot)}`}`;
}

function summaryOf({ engine, settings, from }: Creation): string {
  const { version = '', instanceClass, storageGB, multiAZ } = settings;
  const parts = [from ? engine : `${engine} ${version}`, instanceClass, !from && storageGB && `${storageGB} GB`];
  return [...parts, multiAZ && 'with a standby'].filter(Boolean).join(', ');
}

function modification(step: Extract<Step, { do: 'modify' }>, { settings: actual, pending }: Database): Effect {
  const { id, settings, immediately, impact } = step;
  const call = { do: 'modify', settings, immediately } as const;
  const fields = Object.keys(settings) as (keyof Settings)[];
  const stays = (field: keyof Settings): boolean =>
    field === 'version' ? isWithin(actual.version ?? '', settings.version ?? '') : actual[field] === settings[field];
  if (fields.every((field) => field in pending && stays(field))) {
    return { impact: 'safe', text: `call off the waiting change of ${fields.join(', ')}`, call };
  }
  const what = fields
    .map((field) => `${field} ${String(actual[field] ?? 'unset')} -> ${String(settings[field])}`)
    .join(', ');
  const waits = !immediately && (impact === 'disruptive' || id === 'storage' || id === 'availability');
  const when = waits
    ? `in the maintenance window ${actual.maintenanceWindow ?? 'that AWS chose'}${actual.maintenanceWindow ? ' UTC' : ''}`
    : 'at once';
  return { impact, text: `${what}, ${impact === 'disruptive' ? 'with downtime ' : ''}${when}`, call };
}
