import { execFile } from 'node:child_process';
import { relative } from 'node:path';
import { promisify } from 'node:util';
import { LIMITS } from '@chandler/schema/validation';
import { isManifestName, isPassedOver, type SourceFile } from './files.ts';

const MAX_OUTPUT_BYTES = 1024 * 1024 * 1024;

/** No shell is involved, and no path is a pattern. */
async function git(args: string[], input = ''): Promise<Buffer> {
  const running = promisify(execFile)('git', ['--literal-pathspecs', ...args], {
    encoding: 'buffer',
    maxBuffer: MAX_OUTPUT_BYTES,
  });
  // If git leaves without reading, its exit code says why.
  running.child.stdin?.on('error', () => undefined).end(input);
  return (await running).stdout;
}

export async function commitOf(revision: string): Promise<string> {
  try {
    return (await git(['rev-parse', '--verify', '--end-of-options', `${revision}^{commit}`])).toString().trim();
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === 'ENOENT')
      throw new Error(`${revision}: no such file or folder, and git is not installed`, { cause });
    throw new Error(
      `${revision} is neither a file, a folder nor a revision of a Git repository here; in a shallow clone, fetch it first`,
      { cause },
    );
  }
}

/** The manifests of a commit, as `readPaths` would find them if it were checked out. `label` begins their names. */
export async function* readCommit(commit: string, paths: string[], label: string): AsyncGenerator<SourceFile> {
  const listing = (await git(['ls-tree', '-r', '-l', '-z', commit, '--', ...paths])).toString();
  const entries = [...listing.matchAll(/(\d+) blob (\w+) +(\d+)\t([^\0]+)/g)]
    .map(([, mode, id = '', size, path = '']) => ({ id, path, isLink: mode === '120000', size: Number(size) }))
    .filter(({ path }) => paths.some((root) => isFoundFrom(root, path)));
  const readable = entries.filter(({ size }) => size <= LIMITS.bytes);
  const requests = readable.map(
    ({ id, path, isLink }) => `${isLink && !path.includes('\n') ? `${commit}:./${path}` : id}\n`,
  );
  let output = await git(['cat-file', '--batch', '--follow-symlinks'], requests.join(''));

  for (const { path, size } of entries) {
    const name = `${label}:${path}`;
    if (size > LIMITS.bytes) {
      yield { name, path, bytes: new Uint8Array(LIMITS.bytes + 1) };
      continue;
    }
    const start = output.indexOf('\n') + 1;
    const length = /^\w+ blob (\d+)\n$/.exec(output.toString('utf8', 0, start))?.[1];
    if (length === undefined) throw new Error(`${name} is a link to no file of that revision`);
    yield { name, path, bytes: output.subarray(start, start + Number(length)) };
    output = output.subarray(start + Number(length) + 1);
  }
}

function isFoundFrom(root: string, path: string): boolean {
  const below = relative(root, path);
  return below === '' || (isManifestName(below) && !below.split(/[/\\]/).some(isPassedOver));
}

/** The parents of the latest commits, up to `commit`, that added or removed a line giving one of these object names. */
export async function commitsBeforeEdits(
  commit: string,
  paths: string[],
  names: string[],
  limit: number,
): Promise<string[]> {
  const pattern = `name"?: *["']?(${names.join('|')})([^-a-z0-9.]|$)`;
  const options = [
    '--first-parent',
    '--no-patch',
    '--no-renames',
    '--no-textconv',
    '--no-show-signature',
    '--format=%P',
  ];
  const log = await git(['log', ...options, `--max-count=${limit}`, `-G${pattern}`, commit, '--', ...paths]);
  return log.toString().match(/^[\da-f]+/gm) ?? [];
}
