import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { createWriteStream } from 'node:fs';
import { basename, dirname, join } from 'node:path';

const KEPT_CHARACTERS = 4000;
const SHOWN_LINES = 15;

export interface SupervisorOptions {
  /** The first process of each name is watched. A later one, such as a claim's Valkey, is the local cloud's. */
  names: readonly string[];
  /** The folder that gets a `<name>.log` for each. */
  logs: string;
  onExit: (failure: Error) => void;
}

export interface Supervisor {
  /** The end of a part's output. */
  tail(name: string): string;
  killAll(): void;
}

/**
 * Logs the stack's long-lived processes and reports their end. It learns of them from Node as they are spawned, because
 * the functions that start them return only once they are ready, and some keep their processes to themselves.
 */
export function supervise({ names, logs, onExit }: SupervisorOptions): Supervisor {
  const parts = new Map<string, { child: ChildProcess; output: string }>();
  const tail = (name: string): string => (parts.get(name)?.output ?? '').split('\n').slice(-SHOWN_LINES).join('\n');

  function watch(child: ChildProcess): void {
    const name = nameOf(child);
    if (!names.includes(name) || parts.has(name)) return;
    const part = { child, output: '' };
    parts.set(name, part);
    // A full disk costs the log, not the stack.
    const log = createWriteStream(join(logs, `${name}.log`)).on('error', () => undefined);
    for (const stream of [child.stdout, child.stderr]) {
      stream?.on('data', (text: string) => {
        log.write(text);
        part.output = withoutVaultKeys(part.output + text).slice(-KEPT_CHARACTERS);
      });
    }
    child.once('close', (code, signal) => {
      log.end();
      onExit(
        new Error(`${name} died (${signal ?? `exit code ${String(code)}`}). The end of its output:\n${tail(name)}`),
      );
    });
  }

  subscribe('child_process', (message) => {
    const child = (message as { process: ChildProcess }).process;
    child.once('spawn', () => {
      watch(child);
    });
  });

  return {
    tail,
    killAll() {
      for (const { child } of parts.values()) child.kill('SIGKILL');
    },
  };
}

/** `startProgram` puts the command after `--`. A service goes by the folder of its `main.js`. */
function nameOf({ spawnargs }: ChildProcess): string {
  const [command = '', script = ''] = spawnargs.slice(spawnargs.indexOf('--') + 1);
  return command === process.execPath ? basename(dirname(script)) : command;
}

/** Vault prints both as it starts. */
function withoutVaultKeys(output: string): string {
  return output.replace(/^(Root Token|Unseal Key): .*/gm, '$1: (hidden)');
}
