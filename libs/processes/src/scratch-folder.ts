import { chown, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { unprivilegedId } from './program.ts';

export interface ScratchFolder extends AsyncDisposable {
  readonly path: string;
}

/** A private temporary folder, removed on disposal. With `unprivileged`, programs started that way own it. */
export async function scratchFolder(name: string, { unprivileged = false } = {}): Promise<ScratchFolder> {
  const path = await mkdtemp(join(tmpdir(), `chandler-${name}-`));
  if (unprivileged && unprivilegedId !== undefined) await chown(path, unprivilegedId, unprivilegedId);
  return { path, [Symbol.asyncDispose]: () => rm(path, { recursive: true, force: true, maxRetries: 5 }) };
}
