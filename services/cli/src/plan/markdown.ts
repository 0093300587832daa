import { codeSpan } from '@chandler/schema';
import { describeFault } from '../manifests/check.ts';
import { printable } from '../terminal.ts';
import { detailsOf, summaryOf, titleOf, type Report } from './report.ts';

/** GitHub refuses a comment of more than 65,536 characters. */
const MAX_LENGTH = 60_000;
const GRAVE = ['delete', 'destructive', 'downtime', 'exposure', 'refused'];

/** Escapes would still leave `@team`, `#1` and bare URLs live on GitHub. Only in a code span does text stay text. */
const literal = (text: string): string => codeSpan(printable(text));

export function asMarkdown(report: Report): string {
  const marked = (word: string): string => (GRAVE.includes(word) ? `**${word}**` : word);
  const items = [
    ...report.faults.map(
      (fault) =>
        `- ${literal(`${fault.file}:${fault.line}`)} ${literal(describeFault(fault))}\n  - fix: ${literal(fault.fix)}`,
    ),
    ...report.changes.map((change) =>
      [
        `- ${marked(change.action)} ${literal(titleOf(change))}`,
        ...detailsOf(change).map(([mark, text]) => `  - ${marked(mark)}: ${literal(text)}`),
      ].join('\n'),
    ),
  ];
  let length = 0;
  const fitting = items.filter((item) => (length += item.length + 1) <= MAX_LENGTH);
  const omitted = items.length - fitting.length;
  const ending = omitted > 0 ? [`${omitted} more did not fit here. The text and JSON forms have them all.`] : [];
  return [`### ${summaryOf(report)}`, fitting.join('\n'), ...ending, ...report.notes].filter(Boolean).join('\n\n');
}
