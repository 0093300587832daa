import { keyOf } from '@chandler/kube';
import type { Finding } from '../manifests/check.ts';
import { counted } from '../terminal.ts';
import { ACTIONS, type Change } from './changes.ts';
import { describeEdit } from './edit-text.ts';

/** What `--fail-on` can name. */
export const CONCERNS = {
  destructive: ({ effects }) => effects.some(({ impact }) => impact === 'destructive'),
  downtime: ({ effects }) => effects.some(({ impact }) => impact === 'disruptive'),
  exposure: ({ effects }) => effects.some(({ impact }) => impact === 'exposing'),
  refused: ({ refusal }) => refusal !== undefined,
} satisfies Record<string, (change: Change) => boolean>;
export type Concern = keyof typeof CONCERNS;

export interface Report {
  /** With any, nothing is planned. */
  faults: Finding[];
  changes: Change[];
  /** How many changes raise each concern. */
  concerns: Record<Concern, number>;
  notes: string[];
}

export function reportOf(changes: Change[], notes: string[], faults: Finding[] = []): Report {
  const counts = Object.entries(CONCERNS).map(([concern, raises]) => [concern, changes.filter(raises).length]);
  return { faults, changes, concerns: Object.fromEntries(counts) as Report['concerns'], notes };
}

export function summaryOf({ faults, changes, concerns }: Report): string {
  if (faults.length > 0) return `No plan: correct ${counted(faults.length, 'fault')} first.`;
  if (changes.length === 0) return 'No changes.';
  const counts = ACTIONS.map(
    (action) => [changes.filter((change) => change.action === action).length, action] as const,
  );
  const listed = counts.filter(([count]) => count > 0).map((pair) => pair.join(' '));
  return [
    `Plan: ${listed.join(', ')}.`,
    concerns.destructive > 0 && `Destructive for ${counted(concerns.destructive, 'object')}.`,
    concerns.exposure > 0 && `Exposes the data of ${counted(concerns.exposure, 'object')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export const titleOf = (change: Change): string => `${change.kind} ${keyOf(change)}`;

/** Each with the word that marks it. The text may hold anything that a user wrote. */
export function detailsOf({ edits, effects, refusal, notes }: Change): [mark: string, text: string][] {
  const marks = { safe: 'step', disruptive: 'downtime', destructive: 'destructive', exposing: 'exposure' };
  return [
    ...edits.flatMap(describeEdit).map((text) => ['edit', text]),
    ...effects.map(({ impact, text }) => [marks[impact], text]),
    ...(refusal ? [['refused', `${refusal.reason}: ${refusal.message}`]] : []),
    ...notes.map((note) => ['note', note]),
  ] as [string, string][];
}
