import { createReadStream, existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { LIMITS, validateFile } from '@chandler/schema/validation';
import type * as z from 'zod';
import { Unrenderable } from './unrenderable.ts';
import { isInside, labelled, shownPath, type Workspace } from './workspace.ts';

export interface SourceFile {
  /** As it is shown to a person. */
  name: string;
  /** Where it is, or would be if it were checked out. */
  path: string;
  bytes: Uint8Array;
  /** Set on a program's output, whose lines are no file's: the files in which its objects may be found. */
  renderedFrom?: SourceFile[];
}

export const isManifestName = (name: string): boolean => /\.(ya?ml|json)$/i.test(name);

export async function exists(path: string): Promise<boolean> {
  return stat(path).then(
    () => true,
    () => false,
  );
}

export async function isFolder(path: string): Promise<boolean> {
  return (await exists(path)) && (await stat(path)).isDirectory();
}

export async function readSource(workspace: Workspace, path: string): Promise<SourceFile> {
  refuseStrayLink(workspace, path);
  // Waiting on the thread pool for each of thousands of small files takes longer than parsing them.
  const stats = statSync(path);
  const small = stats.isFile() && stats.size <= LIMITS.bytes;
  const bytes = small ? readFileSync(path) : await readWithinLimit(createReadStream(path));
  const shown = shownPath(workspace, path);
  return { name: labelled(workspace, shown), path: shown, bytes };
}

export async function readStandardInput(): Promise<SourceFile> {
  return { name: '<stdin>', path: '', bytes: await readWithinLimit(process.stdin) };
}

/** A revision may be a stranger's pull request, whose links must not bring this machine's files into a comment. */
export function refuseStrayLink(workspace: Workspace, path: string): void {
  if (!workspace.revision) return;
  if (!existsSync(path) || !isInside(workspace.revision.root, realpathSync.native(path)))
    throw new Unrenderable(path, 'is a link to no file of that revision', 'remove it, or commit what it points to');
}

/** Every file and link at any depth, in order. As for kubectl, a link to a folder is not followed. */
export async function filesUnder(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true, recursive: true });
  return entries.flatMap((entry) => (entry.isDirectory() ? [] : join(entry.parentPath, entry.name))).sort();
}

/** The documents of a file that are mappings. */
export const documentsIn = ({ bytes }: SourceFile): Record<string, unknown>[] =>
  validateFile(bytes, []).others.map(({ value }) => value);

/** A file that tells a program what to do, such as Chart.yaml. */
export async function readSettings<T>(workspace: Workspace, path: string, shape: z.ZodType<T>): Promise<T> {
  const { faults, others } = validateFile((await readSource(workspace, path)).bytes, []);
  if (faults[0]) throw new Unrenderable(path, faults[0].problem, faults[0].fix, faults[0].line);
  return shaped(others[0]?.value ?? {}, shape, path);
}

export function shaped<T>(value: unknown, shape: z.ZodType<T>, path: string): T {
  const result = shape.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.map((issue) => `${issue.path.join('.')}: ${issue.message}`);
  throw new Unrenderable(path, problems.join('; '), 'correct it');
}

/** Stops once the input is known to be too large, which the validator then says. */
export async function readWithinLimit(stream: Readable, limit: number = LIMITS.bytes): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > limit) break;
  }
  return Buffer.concat(chunks);
}
