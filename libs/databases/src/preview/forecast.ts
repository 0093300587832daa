import type { Creation, Deletion } from '../aws/provider.ts';
import type { Tags } from '../identity/ownership.ts';
import type { Settings } from '../observed/database.ts';
import type { Refusal, Step } from '../plan/steps.ts';

/** Stands for the part of a name that is chosen only when the time comes. */
export const UNKNOWN = '*';

/** A write to AWS. */
export type Call =
  | ({ do: 'create' } & Pick<Creation, 'identifier' | 'settings' | 'from'>)
  | { do: 'modify'; settings: Settings; immediately: boolean }
  | { do: 'set-password' }
  | { do: 'tag'; tags: Tags }
  | { do: 'untag'; keys: string[] }
  | ({ do: 'delete' } & Deletion)
  | { do: 'snapshot' | 'delete-snapshot'; name: string };

export interface Effect {
  impact: Step['impact'];
  text: string;
  call?: Call;
}

/** What will happen for one object. */
export interface Forecast {
  /** In order. */
  effects: Effect[];
  /** Why the rest will not happen. */
  refusal?: Refusal;
  notes: string[];
  /** Set on a new claim that looks like another one under a new name, as `namespace/name`. */
  renamedFrom?: string;
}

export const noForecast = (): Forecast => ({ effects: [], notes: [] });
