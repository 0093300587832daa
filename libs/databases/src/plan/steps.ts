import type { Creation, Deletion } from '../aws/provider.ts';
import type { Location } from '../identity/names.ts';
import type { Tags } from '../identity/ownership.ts';
import type { Settings } from '../observed/database.ts';
import type { ClaimRecord } from '../vault/record.ts';

/** Why something was not done. Unless it will `pass` by itself, a person must act, and the message says how. */
export interface Refusal {
  reason: string;
  message: string;
  passes?: boolean;
}

export interface Notice {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

export type Action =
  /** Looks the database up in the shared inventory, or asks AWS about it by id. */
  | { do: 'look' | 'confirm'; location: Location }
  /** Lists the snapshots of a database that is gone, and refuses to go on. */
  | { do: 'report-missing'; location: Location }
  | { do: 'save'; record: ClaimRecord }
  /** Saves the record if the quota has room for it. */
  | { do: 'reserve'; record: ClaimRecord }
  /** Stores a password for a new database, if the quota allows and no earlier one's snapshot would be passed over. */
  | { do: 'begin'; location: Location; mayPassOverSnapshots: boolean; restores: boolean }
  /** Rebuilds the record of a database that carries the claim's ownership tags. */
  | { do: 'recover'; location: Location }
  | { do: 'adopt'; location: Location }
  /** Writes the Secret now, because the next step counts on it. */
  | { do: 'publish' }
  /** Logs in to a restored database, and shuts out the logins that it inherited. */
  | { do: 'seal-restore' }
  | { do: 'choose-upgrade'; floor: string; running: string }
  | { do: 'remove-scratch' }
  /** Deletes older final snapshots, provided that the newest is available. */
  | { do: 'prune-final'; newest: string; names: string[] }
  | { do: 'create'; creation: Creation }
  | { do: 'modify'; settings: Settings; immediately: boolean }
  | { do: 'set-password' | 'retire-password' }
  | { do: 'tag'; tags: Tags }
  | { do: 'untag'; keys: string[] }
  | { do: 'delete'; deletion: Deletion };

export type Step = Action & {
  /** A step is tried at most once in a pass. */
  id: string;
  impact: 'safe' | 'disruptive' | 'destructive';
  /** Whether a stale listing is good enough to take it on. Otherwise the database is first read by id. */
  trustsListing?: boolean;
  /** Recorded as an Event once the step is done. */
  notice?: Notice;
};

/** How the claim stands while no step can be taken. `released` lets its finalizer go. */
export interface Verdict {
  state: 'ready' | 'progressing' | 'stalled' | 'released';
  reason: string;
  message: string;
  /** Whether the claim's Secret logs in. */
  serving: boolean;
  /** Set when nothing in AWS or the cluster will announce that it is time to look again. */
  poll?: boolean;
}

export interface Plan {
  /** In order. The planner is asked again after each. */
  steps: Step[];
  verdict: Verdict;
}

export function safe(id: string, action: Action, more: Pick<Step, 'trustsListing' | 'notice'> = {}): Step {
  return { id, impact: 'safe', ...action, ...more };
}

export function save(id: string, record: ClaimRecord, more?: Pick<Step, 'trustsListing' | 'notice'>): Step {
  return safe(id, { do: 'save', record }, more);
}

export function progressing(reason: string, message: string, serving: boolean, ...steps: Step[]): Plan {
  return { steps, verdict: { state: 'progressing', reason, message, serving } };
}

export function refused({ reason, message, passes }: Refusal, serving: boolean): Plan {
  return { steps: [], verdict: { state: passes ? 'progressing' : 'stalled', reason, message, serving, poll: true } };
}
