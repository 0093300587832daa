import { spawn } from 'node:child_process';
import { chown, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Writable } from 'node:stream';
import { unprivilegedId } from './program.ts';

export interface ScratchFolder extends AsyncDisposable {
  readonly path: string;
}

let janitor: Writable | undefined;

/** Removes the folders whose paths it is sent once its input closes, which happens however this process ends. */
function startJanitor(): Writable {
  // sort holds the paths back until then. The second try is for a server that was still writing as it died.
  const script = `sort -z | xargs -0r sh -c 'rm -rf -- "$@" || { sleep 1; rm -rf -- "$@"; }' janitor`;
  const child = spawn('/bin/sh', ['-c', script], {
    env: {},
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  child.unref();
  return child.stdin.on('error', () => undefined);
}

/** A private temporary folder, removed on disposal or when this process ends. With `unprivileged`, programs started that way own it. */
export async function scratchFolder(name: string, { unprivileged = false } = {}): Promise<ScratchFolder> {
  const path = await mkdtemp(join(tmpdir(), `chandler-${name}-`));
  (janitor ??= startJanitor()).write(`${resolve(path)}\0`);
  if (unprivileged && unprivilegedId !== undefined) await chown(path, unprivilegedId, unprivilegedId);
  return { path, [Symbol.asyncDispose]: () => rm(path, { recursive: true, force: true, maxRetries: 5 }) };
}
