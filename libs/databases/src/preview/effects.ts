import type { DatabaseClaim } from '@chandler/apis';
import { backendAt } from '../core/placement.ts';
import { describeValue, type Database, type Settings } from '../model/database.ts';
import { changesDisk } from '../model/disks.ts';
import { planned } from '../model/errors.ts';
import type { Creation } from '../model/provider.ts';
import type { Source } from '../model/resource.ts';
import { servingRole, type Situation } from '../model/situation.ts';
import type { Impact, Step, Write } from '../model/step.ts';
import { isWithin } from '../model/versions.ts';
import { UNKNOWN, type Effect } from './forecast.ts';

/** A step in a person's words. Bookkeeping has none. */
export function effectOf(step: Step, situation: Situation): Effect | undefined {
  const { write, says, impact = 'safe', role = servingRole(situation) } = step;
  if (!write) return says === undefined ? undefined : { impact, text: says };
  const { location, follows } = planned(situation.record?.resources[role]);
  const where = follows ? `on the read replica ${location.identifier}, ` : '';
  switch (write.do) {
    case 'create': {
      const { identifier, settings, from, replicaOf } = write.creation;
      const call = { do: 'create', identifier, settings, from: from && shownSource(from) } as const;
      if (backendAt(situation, location).shared) {
        return { impact, text: `create the database ${identifier} on the server ${location.region}`, call };
      }
      if (replicaOf)
        return { impact, text: `create ${identifier} in ${location.region}, as a read replica of ${replicaOf}`, call };
      const text = `create ${identifier} in ${location.region}, ${role === servingRole(situation) ? contentsOf(write.creation, situation.claim) : 'as a copy beside the live database'}: ${summaryOf(write.creation)}`;
      return { impact, text, call };
    }
    case 'modify': {
      const attaches = 'parameterGroup' in write.settings && !('version' in write.settings);
      // A reboot that need not wait for the window is a step of its own.
      const reboots =
        attaches && backendAt(situation, location).parameters?.needsReboot && !situation.claim.spec.applyImmediately;
      const effect = modification(write, reboots ? 'disruptive' : impact, planned(situation.seen.get(role)?.database));
      return { ...effect, text: where + effect.text };
    }
    case 'reboot':
      return {
        impact,
        text: `${where}reboot it ${impact === 'safe' ? 'before it is used' : 'at once, with downtime'}, for its parameters`,
        call: write,
      };
    case 'complete':
      return (
        situation.record?.resources[role]?.life.served && {
          impact,
          text: `give ${location.identifier} an instance again`,
        }
      );
    case 'set-password':
      return { impact, text: 'give it a password of its own', call: { do: 'set-password' } };
    case 'retire-password':
      return undefined;
    case 'tag':
      return { impact, text: `${where}set the tags ${Object.keys(write.tags).join(', ')}`, call: write };
    case 'untag':
      return { impact, text: `${where}remove the tags ${write.keys.join(', ')}`, call: write };
    case 'delete': {
      const { finalSnapshot, keepBackups } = write.deletion;
      if (backendAt(situation, location).shared) {
        return { impact, text: `drop the database ${location.identifier}`, call: { do: 'delete', ...write.deletion } };
      }
      if (follows && !finalSnapshot)
        return {
          impact,
          text: `delete the read replica ${location.identifier}`,
          call: { do: 'delete', ...write.deletion },
        };
      const snapshot = finalSnapshot ? `with the final snapshot ${finalSnapshot}` : 'without a final snapshot';
      const stay = keepBackups && backendAt(situation, location).traits.pointInTime;
      const text = `delete ${location.identifier} ${snapshot}; its automated backups ${stay ? 'stay until they expire' : 'are deleted too'}`;
      return { impact, text, call: { do: 'delete', ...write.deletion } };
    }
  }
}

/** The stage numbers its databases as they come, which says nothing about the id that AWS has given. */
function shownSource(from: Source): Source {
  if (!('resourceId' in from)) return from;
  return { ...from, resourceId: UNKNOWN, ...(from.copyArn && { copyArn: UNKNOWN }) };
}

function contentsOf({ from }: Creation, { spec }: DatabaseClaim): string {
  const { snapshot, claim, time = 'the latest moment', finalSnapshotOf, awsSnapshot } = spec.restoreFrom ?? {};
  if (!from) return 'empty';
  if (!spec.restoreFrom) return `restored from the final snapshot of ${String(spec.movedFrom?.name)}`;
  if ('clone' in from) return `as a clone of ${String(claim)}`;
  if (claim) return `restored from ${claim} at ${time}`;
  return `restored from the ${finalSnapshotOf ? `final snapshot of ${finalSnapshotOf}` : `snapshot ${String(snapshot ?? awsSnapshot)}`}`;
}

function summaryOf({ engine, settings, from }: Creation): string {
  const { version = '', instanceClass, storageGB, multiAZ, readers, serverlessACU } = settings;
  const parts = [from ? engine : `${engine} ${version}`, instanceClass, !from && storageGB && `${storageGB} GB`];
  return [
    readers !== undefined && 'an Aurora cluster',
    ...parts,
    serverlessACU && `${serverlessACU} ACU`,
    multiAZ && 'with a standby',
  ]
    .filter(Boolean)
    .join(', ');
}

function modification(call: Extract<Write, { do: 'modify' }>, impact: Impact, database: Database): Effect {
  const { settings, immediately } = call;
  const { settings: actual, pending } = database;
  const fields = Object.keys(settings) as (keyof Settings)[];
  const stays = (field: keyof Settings): boolean =>
    field === 'version' ? isWithin(actual.version ?? '', settings.version ?? '') : actual[field] === settings[field];
  if (fields.every((field) => field in pending && stays(field))) {
    return { impact: 'safe', text: `call off the waiting change of ${fields.join(', ')}`, call };
  }
  const what = fields
    .map((field) => `${field} ${describeValue(actual[field])} -> ${describeValue(settings[field])}`)
    .join(', ');
  const waits = !immediately && (impact === 'disruptive' || changesDisk(settings) || 'multiAZ' in settings);
  const when = waits
    ? `in the maintenance window ${actual.maintenanceWindow ?? 'that AWS chose'}${actual.maintenanceWindow ? ' UTC' : ''}`
    : 'at once';
  const loss = impact === 'destructive' ? '; older backups are deleted' : '';
  return { impact, text: `${what}, ${impact === 'disruptive' ? 'with downtime ' : ''}${when}${loss}`, call };
}
