import { KINDS } from '@chandler/apis';
import { validateFile, type FileFault, type Manifest } from '@chandler/schema/validation';
import { paint, printable } from '../terminal.ts';
import type { SourceFile } from './files.ts';

export type Finding = { file: string } & FileFault;

export interface Checked {
  files: number;
  manifests: (Manifest & { file: string; path: string })[];
  /** Documents of other kinds. */
  skipped: number;
  faults: Finding[];
}

export async function checkFiles(files: AsyncIterable<SourceFile>): Promise<Checked> {
  const checked: Checked = { files: 0, manifests: [], skipped: 0, faults: [] };
  for await (const { name: file, path, bytes } of files) {
    const { valid, faults, skipped } = validateFile(bytes, KINDS);
    checked.files++;
    checked.skipped += skipped;
    for (const manifest of valid) checked.manifests.push({ ...manifest, file, path });
    for (const fault of faults) checked.faults.push({ file, ...fault });
  }
  return checked;
}

export function describeFault({ object, field, problem }: Finding): string {
  return [object, field, problem].filter(Boolean).join(': ');
}

/** Begins as a compiler's error does, so that editors and terminals link to the place. */
export function faultLines(fault: Finding): string {
  const place = paint('bold', `${printable(fault.file)}:${fault.line}:${fault.column}:`);
  return `${place} ${printable(describeFault(fault))}\n  ${paint('green', 'fix:')} ${printable(fault.fix)}`;
}
