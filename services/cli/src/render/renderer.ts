import { execFile, type ExecException } from 'node:child_process';
import { mkdtempDisposableSync } from 'node:fs';
import { mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import { promisify } from 'node:util';
import { KINDS } from '@chandler/apis';
import type { SourceFile } from '../manifests/files.ts';
import { Unrenderable } from '../manifests/unrenderable.ts';
import type { Workspace } from '../manifests/workspace.ts';

/** As in Argo CD's repository server. */
const TIMEOUT_SECONDS = 90;
const MAX_OUTPUT_MIB = 64;
const MAX_MESSAGE_LENGTH = 1000;

/** What rendering needs besides the files. Disposing of it removes every scratch folder. */
export interface Renderer extends Disposable {
  allowNetwork: boolean;
  scratch(): Promise<string>;
  /** One folder for this repository's revisions, one after another, so that each writes only what differs. */
  revisions: string;
  /** The program's output. If it fails, `blamed` is `Unrenderable`. */
  run(program: 'helm' | 'kubectl', args: string[], blamed: string, workspace: Workspace): Promise<string>;
}

export interface Rendered {
  files: SourceFile[];
  /** The files and folders that went into it, and so are not deployed by themselves. */
  parts: string[];
}

export async function startRenderer(allowNetwork = false): Promise<Renderer> {
  // Through the thread pool, removing a large revision takes twice as long.
  const home = mkdtempDisposableSync(join(await realpath(tmpdir()), 'chandler-'));
  // With a home of their own, the programs find no plugin, credential or cluster.
  const offline = { PATH: process.env.PATH, HOME: home.path, TMPDIR: home.path, GIT_ALLOW_PROTOCOL: 'none' };
  const env = { ...(allowNetwork ? process.env : offline), HELM_NO_PLUGINS: '1', GIT_TERMINAL_PROMPT: '0' };

  return {
    allowNetwork,
    revisions: join(home.path, 'revisions'),
    scratch: () => mkdtemp(home.path + sep),
    async run(program, args, blamed, { folder }) {
      const limits = { timeout: TIMEOUT_SECONDS * 1000, maxBuffer: MAX_OUTPUT_MIB * 2 ** 20 };
      try {
        return (await promisify(execFile)(program, args, { cwd: home.path, env, ...limits })).stdout;
      } catch (error) {
        const { code, killed, stderr = '' } = error as Omit<ExecException, 'code'> & { code?: string | number };
        if (code === 'ENOENT') throw new Unrenderable(blamed, `cannot be rendered without ${program}`, 'install it');
        const said =
          killed || code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER'
            ? `it took over ${TIMEOUT_SECONDS} s or printed over ${MAX_OUTPUT_MIB} MiB`
            : stderr.replaceAll(join(folder, sep), '').replace(/\s+/g, ' ').trim().slice(0, MAX_MESSAGE_LENGTH);
        const values = program === 'helm' ? '; if it lacks values, give them with --values' : '';
        throw new Unrenderable(blamed, `${program} failed: ${said}`, `correct it${values}`);
      }
    },
    [Symbol.dispose]: () => {
      home.remove();
    },
  };
}

/** Each by itself, since the whole may be larger than a file may be. */
export const splitDocuments = (output: string): string[] => output.split(/^---\r?\n/m).filter((text) => text.trim());

export function mentionsOurKinds({ bytes }: SourceFile): boolean {
  const text = Buffer.from(bytes).toString().replaceAll('\0', '');
  return KINDS.some(({ group, kind }) => text.includes(group) || new RegExp(`\\b${kind}\\b`).test(text));
}
