import { DATABASE_REASONS } from '@chandler/apis';

/** The index of the runbook, and of the reasons that need nobody. */
export function reasonsPage(): string {
  const entries = Object.entries(DATABASE_REASONS).sort(([a], [b]) => a.localeCompare(b, 'en'));
  const list = (stalling: boolean): string[] =>
    entries
      .filter(([, { stalls }]) => stalls === stalling)
      .map(([reason, { meaning }]) => {
        const name = stalling ? `[${reason}](../../runbook.md#${reason.toLowerCase()})` : `\`${reason}\``;
        return `- ${name}: ${meaning}.`;
      });
  return [
    '# Reasons',
    '',
    'These reasons appear in the conditions of a DatabaseClaim, DatabaseClass, DatabaseSnapshot or DatabaseAccess.',
    '',
    '## A person must act',
    '',
    ...list(true),
    '',
    '## Chandler goes on by itself',
    '',
    ...list(false),
    '',
  ].join('\n');
}
