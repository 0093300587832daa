import { CLAIM_ANNOTATIONS } from '@chandler/apis';
import type { ClaimRecord } from '../vault/record.ts';
import type { Situation } from './situation.ts';
import { save, type Step } from './steps.ts';

export type Holding = Pick<ClaimRecord, 'holder' | 'formerHolders' | 'takeoverRound'>;

/** A cluster's UID, then optionally `/` and a round. */
export const TAKEOVER_PATTERN = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}(\/\d{1,9})?$/;

export function parseTakeover(text: string): { cluster: string; round: number } {
  const [cluster = '', round = 0] = text.split('/');
  return { cluster, round: Number(round) };
}

/**
 * Who should hold the database. A takeover counts once: a cluster that has lost the database gets it back only by a
 * higher round, so a takeover left behind in Git or in an old cluster's settings never takes it back.
 */
export function holdingFor({
  claim,
  record,
  cluster,
  holderSetting,
}: Pick<Situation, 'claim' | 'record' | 'cluster' | 'holderSetting'>): Holding {
  const { holder, formerHolders = [], takeoverRound = 0 } = record ?? {};
  const takeovers = [claim.metadata.annotations?.[CLAIM_ANNOTATIONS.holder], holderSetting].flatMap((text) =>
    text ? parseTakeover(text) : [],
  );
  const [winner] = takeovers
    .filter((each) => each.round > takeoverRound || (each.cluster !== holder && !formerHolders.includes(each.cluster)))
    .sort((a, b) => b.round - a.round || Number(b.cluster === cluster) - Number(a.cluster === cluster));

  // A database without a claim goes to the next new claim, but not to one that was only its guest.
  const vacant = (record?.state === 'retained' || record?.state === 'deleted') && !claim.status?.location;
  const next = winner?.cluster ?? (vacant || !holder ? cluster : holder);
  if (!winner && next === holder) return { holder, formerHolders, takeoverRound };

  const passedOver = new Set([...formerHolders, ...(holder ? [holder] : []), ...takeovers.map((each) => each.cluster)]);
  passedOver.delete(next);
  return { holder: next, formerHolders: [...passedOver], takeoverRound: Math.max(takeoverRound, winner?.round ?? 0) };
}

/** The write that makes this cluster the holder, if one is due. Only the named cluster makes it. */
export function takeoverStep(situation: Situation, record: ClaimRecord): Step | undefined {
  const holding = holdingFor(situation);
  if (holding.holder !== situation.cluster) return undefined;
  if (holding.holder === record.holder && holding.takeoverRound === record.takeoverRound) return undefined;
  const message = `This cluster now holds ${record.identifier}, in place of ${record.holder}`;
  const notice =
    holding.holder === record.holder ? undefined : ({ type: 'Normal', reason: 'TookOver', message } as const);
  // The old holder's worker stops when it finds its lock gone, and ours takes the work up.
  const stopped = record.operation && { operation: undefined, stoppedAt: situation.now };
  return save('take-over', { ...record, ...holding, ...stopped }, { trustsListing: true, notice });
}

export function notHolderMessage(situation: Situation, holder = holdingFor(situation).holder): string {
  const { cluster, record } = situation;
  const needsRound = record?.formerHolders.includes(cluster) === true || record?.holder === cluster;
  const value = needsRound ? `${cluster}/${record.takeoverRound + 1}` : cluster;
  return `Cluster ${holder} holds this database, so this cluster changes nothing. To take it over, annotate the claim with ${CLAIM_ANNOTATIONS.holder}=${value}`;
}

/**
 * Without a record, the database's own tag says who held it. Only the annotation overrides that: the record's memory
 * of spent takeovers is gone, and an old cluster's setting must not come back to life.
 */
export function mayRecover(situation: Situation): boolean {
  const { claim, record, cluster, seen } = situation;
  if (record?.resourceId !== undefined && record.state !== 'deleted') return holdingFor(situation).holder === cluster;
  const named = claim.metadata.annotations?.[CLAIM_ANNOTATIONS.holder];
  const tagged = seen?.database?.ownership.holder ?? cluster;
  return tagged === cluster || (named !== undefined && parseTakeover(named).cluster === cluster);
}
