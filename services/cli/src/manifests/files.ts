import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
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
      for await (const path of (await stat(given)).isDirectory() ? manifestsIn(given) : [given]) {
        if (seen.has(resolve(path))) continue;
        seen.add(resolve(path));
        yield { name: path, path, bytes: await readWithinLimit(createReadStream(path)) };
      }
    }
  }
}

export async function exists(path: string): Promise<boolean> {
  return stat(path).then(
    () => true,
    () => false,
  );
}

/** As for kubectl, a link to a file is followed and a link to a folder is not. */
async function* manifestsIn(folder: string): AsyncGenerator<string> {
  const entries = (await readdir(folder, { withFileTypes: true })).filter(({ name }) => !isPassedOver(name));
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) yield* manifestsIn(path);
    else if (isManifestName(path) && (await stat(path)).isFile()) yield path;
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
