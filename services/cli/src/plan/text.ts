import { faultLines } from '../manifests/check.ts';
import { paint, printable } from '../terminal.ts';
import { detailsOf, summaryOf, titleOf, type Report } from './report.ts';

const COLOURS: Record<string, 'red' | 'yellow' | 'green' | 'magenta'> = {
  delete: 'red',
  destructive: 'red',
  exposure: 'red',
  refused: 'magenta',
  downtime: 'yellow',
  create: 'green',
};

export function asText(report: Report): string {
  const marked = (word: string, text: string): string => paint(COLOURS[word] ?? 'cyan', text);
  const blocks = report.changes.map((change) =>
    [
      `${marked(change.action, change.action.toUpperCase())} ${paint('bold', printable(titleOf(change)))}`,
      ...detailsOf(change).map(([mark, text]) => `  ${marked(mark, `${mark}:`)} ${printable(text)}`),
    ].join('\n'),
  );
  const ending = [paint('bold', summaryOf(report)), ...report.notes.map(printable)].join('\n');
  return [...report.faults.map(faultLines), ...blocks, ending].join('\n\n');
}
