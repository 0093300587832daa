import { createReadStream } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { LIMITS } from '@chandler/schema/validation';

export interface SourceFile {
  /** As it is shown to a person. */
  name: string;
  /** Where it is, or would be if it were checked out. */
  path: string;
  bytes: Uint8Array;
}

export const isManifestName = (name: string): boolean => /\.(ya?ml|json)$/i.test(name);
export const isPassedOver = (name: string): boolean => name.startsWith('.') || name === 'node_modules';

/** The files named, the manifests at any depth in the folders named, and standard input for `-`. Each comes once. */
export async function* readPaths(paths: string[]): AsyncGenerator<SourceFile> {
  const seen = new Set<string>();
  for (const given of new Set(paths)) {
    if (given === '-') yield { name: '<stdin>', path: '', bytes: await readWithinLimit(process.stdin) };
    else if (!(await exists(given))) throw new Error(`${given}: no such file or folder`);
    else {
      for await (const path of filesAt(given, true, seen)) {
        yield { name: path, path, bytes: await readWithinLimit(createReadStream(path)) };
      }
    }
  }
}

export async function exists(path: string): Promise<boolean> {
  return stat(path).then(() => true, () => false);
}

async function* filesAt(path: string, named: boolean, seen: Set<string>): AsyncGenerator<string> {
  if (!named && !isManifestName(path) && !(await exists(path))) return;
  const entry = await stat(path);
  if (!entry.isDirectory() && !named && !(entry.isFile() && isManifestName(path))) return;
  // Links may lead in a circle. A pipe has no real path.
  const real = entry.isFIFO() ? path : await realpath(path);
  if (seen.has(real)) return;
  seen.add(real);
  if (!entry.isDirectory()) yield path;
  else {
    const names = (await readdir(path)).filter((name) => !isPassedOver(name));
    for (const name of names.sort()) yield* filesAt(join(path, name), false, seen);
  }
}

/** Stops once the input is known to be too large, which the validator then says. */
async function readWithinLimit(stream: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > LIMITS.bytes) break;
  }
  return Buffer.concat(chunks);
}
