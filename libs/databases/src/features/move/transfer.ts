// A move is three writes: the old record is frozen, the new one is written, and the old one is emptied.
// After the first, nobody can use or delete the database through the old record, so a crash anywhere loses nothing.
import { keyOf } from '@chandler/kube';
import { historyOf } from '../../core/history.ts';
import { holdingFor } from '../../core/holder.ts';
import { planned } from '../../model/errors.ts';
import { digestOf, type ClaimRef } from '../../model/names.ts';
import type { Stored } from '../../model/ports.ts';
import { servingOf, storageOf, withResource, type ClaimRecord } from '../../model/record.ts';
import type { Resource } from '../../model/resource.ts';
import type { Run } from '../../model/run.ts';
import { normal, type Refusal } from '../../model/verdict.ts';
import { withLogins } from '../logins/state.ts';
import { toBeClosed } from '../rollback/state.ts';
import { moves, originOf } from './state.ts';

/** What is left of a record whose databases another claim has: a pointer, with no password. */
export function givenAway(record: ClaimRecord, to: ClaimRef & { adopted?: boolean }): ClaimRecord {
  const { location, incarnation, master } = servingOf(record);
  const stub: Resource = {
    ...{ location, incarnation, life: { phase: 'deleted' }, origin: { kind: 'empty' }, storageGB: 0, features: {} },
    master: { phase: 'set', username: master.username, password: '-' },
  };
  const movedTo = { namespace: to.namespace, name: to.name, complete: true, adopted: to.adopted };
  return {
    ...record,
    resources: { [record.serving]: stub },
    history: [],
    switches: undefined,
    jobs: {},
    failures: {},
    movedTo,
  };
}

/** The first two writes. `source` is the record of `from`, which this claim may have. */
export async function takeOver(
  from: ClaimRef,
  { record, version }: Stored<ClaimRecord>,
  run: Run,
): Promise<Refusal | undefined> {
  const { situation, ports, cluster } = run;
  const { id, claim, installation } = situation;
  const { movedTo, ...source } = planned(record);
  const holding = holdingFor({ claim, record: source, installation });
  const crosses = from.namespace !== id.namespace;
  const origin = originOf(claim);

  const formerClaim = digestOf({ ...id, ...from });
  const resources = Object.entries(source.resources).map(([role, resource]): [string, Resource] => [
    role,
    {
      ...(crosses && role !== source.serving ? toBeClosed(resource) : resource),
      formerClaims: [...(resource.formerClaims ?? []), formerClaim],
    },
  ]);
  const history = [...historyOf(situation, situation.record), ...source.history];
  const unansweredDeletes = [source, situation.record].flatMap((each) => each?.unansweredDeletes ?? []);
  const copy: ClaimRecord = {
    ...source,
    ...holding,
    resources: Object.fromEntries(resources),
    history,
    unansweredDeletes,
    jobs: {},
  };
  const serving = servingOf(copy);
  const arrived = moves.with(crosses ? withLogins(serving, { exposed: true }) : serving, {
    applied: origin && keyOf(origin),
    unfinished: from,
  });

  const write = async (): Promise<undefined> => {
    const frozen = {
      ...source,
      ...holding,
      jobs: {},
      movedTo: { namespace: id.namespace, name: id.name, complete: false },
    };
    await ports.records.write(from, frozen, version);
    await run.save(withResource(copy, arrived));
    ports.quota.freed(from.namespace);
    cluster.event(normal('Moved', `${serving.location.identifier} has moved here from ${keyOf(from)}`));
  };
  if (!crosses) return write();
  const request = { ...id, cluster: installation.cluster, storageGB: storageOf(copy), growing: false };
  return ports.quota.admit(planned(situation.databaseClass), request, write);
}

/** The third write. The records of the database's snapshots go along. */
export async function finishMove(record: ClaimRecord, from: ClaimRef, run: Run): Promise<undefined> {
  const { id } = run.situation;
  const { records } = run.ports;
  const identifiers = [...Object.values(record.resources), ...record.history].map(
    ({ location }) => location.identifier,
  );
  for (const name of from.namespace === id.namespace ? [] : await records.namesIn('snapshots', from.namespace)) {
    const [old, own] = await Promise.all([
      records.readSnapshot({ ...from, name }),
      records.readSnapshot({ ...id, name }),
    ]);
    if (old.record?.state !== 'taken' || !identifiers.includes(old.record.identifier)) continue;
    // If the name is taken here, the snapshot can still be restored by its name in AWS.
    if (!own.record || own.record.state === 'deleted')
      await records.writeSnapshot({ ...id, name }, { ...old.record, claimName: id.name }, own.version);
    await records.writeSnapshot({ ...from, name }, { ...old.record, state: 'deleted' }, old.version);
  }

  const source = await records.read(from);
  const pointer = source.record?.movedTo;
  if (source.record && pointer && !pointer.complete && keyOf(pointer) === keyOf(id)) {
    await records.write(from, givenAway(source.record, id), source.version);
  }
  const resource = servingOf(record);
  return run.save(withResource(record, moves.with(resource, { ...moves.of(resource), unfinished: undefined })));
}
