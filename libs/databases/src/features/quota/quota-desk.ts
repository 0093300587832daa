import type { DatabaseClaim, DatabaseClass } from '@chandler/apis';
import { KeyedMutex } from '../../model/keyed-mutex.ts';
import { sameAccount, type ClaimRef } from '../../model/names.ts';
import type { Quota, QuotaRequest, Records, Usage } from '../../model/ports.ts';
import type { Refusal } from '../../model/verdict.ts';
import { unrecordedUsage } from './unrecorded.ts';

/** A fifth of what RDS gives an account in one region. */
const DEFAULT_PARAMETER_GROUPS = 10;

/** Admits one request of a namespace at a time, so that claims applied together cannot jointly pass the quota. */
export class QuotaDesk implements Quota {
  readonly #records: Records;
  readonly #wake: (ref: ClaimRef) => void;
  readonly #claims: () => DatabaseClaim[];
  readonly #mutex = new KeyedMutex();
  readonly #turnedAway = new Map<string, Set<string>>();

  constructor(records: Records, wake: (ref: ClaimRef) => void, claims: () => DatabaseClaim[] = () => []) {
    this.#records = records;
    this.#wake = wake;
    this.#claims = claims;
  }

  admit(
    databaseClass: DatabaseClass,
    request: QuotaRequest,
    reserve: () => Promise<undefined>,
  ): Promise<Refusal | undefined> {
    if (!databaseClass.spec.quota && !request.parameterGroup) return reserve();
    const { namespace, name, cluster } = request;
    return this.#mutex.run(namespace, async () => {
      // Noted before counting, so that room freed meanwhile is not missed.
      this.#turnedAway.set(namespace, (this.#turnedAway.get(namespace) ?? new Set<string>()).add(name));
      const others = await this.#records.othersOf(request, cluster);
      const unrecorded = await unrecordedUsage(this.#records, this.#claims(), request, others);
      // Their next reconcile rebuilds the record.
      for (const ref of unrecorded) this.#wake(ref);
      const ofClass = [...others, ...unrecorded].filter(({ className }) => className === databaseClass.metadata.name);
      const refusal = quotaRefusal(databaseClass, request, ofClass) ?? groupRefusal(databaseClass, request, others);
      if (refusal) return refusal;
      this.#turnedAway.get(namespace)?.delete(name);
      return reserve();
    });
  }

  freed(namespace: string): void {
    for (const name of this.#turnedAway.get(namespace) ?? []) this.#wake({ namespace, name });
    this.#turnedAway.delete(namespace);
  }
}

/** A database that is `growing` already has its place, however the quota has shrunk since. */
function quotaRefusal({ metadata, spec }: DatabaseClass, request: QuotaRequest, others: Usage[]): Refusal | undefined {
  const { claims = Infinity, storageGB: total = Infinity } = spec.quota ?? {};
  const { namespace, storageGB, growing } = request;
  const by = `class ${metadata.name}`;
  const reason = 'QuotaExceeded';
  if (!growing && others.length >= claims) {
    const excess = `this would be ${others.length + 1 - claims} too many`;
    const message = `${namespace} has ${others.length} of the ${claims} databases allowed by ${by}, so ${excess}; delete one or ask for more`;
    return { reason, message };
  }
  const left = Math.max(0, total - others.reduce((sum, other) => sum + other.storageGB, 0));
  if (storageGB <= left) return undefined;
  const message = `storageGB ${storageGB} is too much: ${namespace} has ${left} GB left for this claim, of the ${total} GB that ${by} allows; lower it or ask for a larger quota`;
  return { reason, message };
}

/** Groups of every class count, as far as they come out of the same quota of AWS's. */
function groupRefusal({ metadata, spec }: DatabaseClass, request: QuotaRequest, others: Usage[]): Refusal | undefined {
  if (!request.parameterGroup) return undefined;
  const { location, wanted, held } = request.parameterGroup;
  const { parameterGroups: limit = DEFAULT_PARAMETER_GROUPS } = spec.quota ?? {};
  const taken = new Set(
    others
      .flatMap(({ parameterGroups }) => parameterGroups)
      .filter((each) => each.location.backend === location.backend && sameAccount(each.location, location))
      .map(({ name }) => name),
  );
  const givesOneUp = held !== undefined && !taken.has(held);
  if (taken.size < limit || taken.has(wanted) || givesOneUp) return undefined;
  const message = `${request.namespace} has ${taken.size} of the ${limit} different sets of parameters allowed by class ${metadata.name}; give this claim the same parameters as another, remove them, or ask for more`;
  return { reason: 'QuotaExceeded', message };
}
