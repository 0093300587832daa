import type { Settings } from '../model/database.ts';
import type { Tags } from '../model/ownership.ts';
import type { Creation, Deletion } from '../model/provider.ts';
import type { Impact } from '../model/step.ts';

/** Stands for the part of a name that is chosen only when the time comes. */
export const UNKNOWN = '*';

/** A write to AWS. */
export type Call =
  | ({ do: 'create' } & Pick<Creation, 'identifier' | 'settings' | 'from'>)
  | { do: 'modify'; settings: Settings; immediately: boolean }
  | { do: 'set-password' | 'reboot' }
  | { do: 'tag'; tags: Tags }
  | { do: 'untag'; keys: string[] }
  | ({ do: 'delete' } & Deletion)
  | { do: 'snapshot' | 'delete-snapshot'; name: string };

export interface Effect {
  /** `exposing`: it lets somebody see data that they could not see before. */
  impact: Impact | 'exposing';
  text: string;
  call?: Call;
}

/** What will happen for one object. */
export interface Forecast {
  /** In order. */
  effects: Effect[];
  /** Why the rest will not happen. */
  refusal?: { reason: string; message: string };
  notes: string[];
  /** Set on a new claim that looks like another one under a new name, as `namespace/name`. */
  renamedFrom?: string;
}

export const noForecast = (): Forecast => ({ effects: [], notes: [] });

export function snapshotEffect(name: string): Effect {
  return { impact: 'safe', text: `take the snapshot ${name}`, call: { do: 'snapshot', name } };
}
