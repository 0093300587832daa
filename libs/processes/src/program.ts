import { spawn } from 'node:child_process';
import { waitFor } from './wait-for.ts';

/** The user and group id (nobody) of unprivileged programs, when this process is root. */
export const unprivilegedId: number | undefined = process.getuid?.() === 0 ? 65_534 : undefined;

const KEPT_OUTPUT = 4_000_000;

export interface ProgramOptions {
  /** The whole environment besides PATH: nothing else is inherited, so the user's credentials never leak in. */
  env?: Record<string, string>;
  cwd?: string;
  /** For programs that refuse to run as root. */
  unprivileged?: boolean;
  /** What disposal sends. Default SIGKILL, because most programs here hold nothing worth saving. */
  stopSignal?: NodeJS.Signals;
  onOutput?: (text: string) => void;
  /** Options of nsenter that name the namespaces to run in. */
  namespaces?: readonly string[];
}

export interface Program extends AsyncDisposable {
  readonly pid: number;
  /** Resolves with the exit code, or the signal that ended it. */
  readonly exited: Promise<number | NodeJS.Signals>;
  /** The latest standard output and error, interleaved. */
  output(): string;
  signal(signal: NodeJS.Signals): void;
  stop(signal?: NodeJS.Signals): Promise<void>;
  /** Polls `probe` until it is truthy. Fails with the program's output if it exits or takes too long. */
  ready(probe: () => unknown): Promise<void>;
}

/** Starts a program that cannot outlive this process, however this process ends. */
export function startProgram(command: string, args: readonly string[], options: ProgramOptions = {}): Program {
  const { env, cwd = '/', unprivileged = false, stopSignal = 'SIGKILL', onOutput, namespaces } = options;
  const id = unprivileged ? unprivilegedId : undefined;
  // nsenter forks to enter a PID namespace, so its child must be tied to it in turn.
  const entry = namespaces ? ['nsenter', ...namespaces, 'setpriv', '--pdeathsig', 'KILL'] : [];
  const child = spawn('setpriv', ['--pdeathsig', 'KILL', ...entry, '--', command, ...args], {
    env: { PATH: process.env.PATH, ...env },
    cwd,
    uid: id,
    gid: id,
    // Out of the terminal's process group, so that Ctrl-C stops programs in our order.
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });

  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      if (output.length > 2 * KEPT_OUTPUT) output = output.slice(-KEPT_OUTPUT);
      onOutput?.(text);
    });
  }
  child.once('error', (error) => (output += error.message));

  const gone = new AbortController();
  const exited = new Promise<number | NodeJS.Signals>((resolve) => {
    child.once('close', (code, signal) => {
      gone.abort();
      resolve(signal ?? Number(code));
    });
  });

  async function stop(signal: NodeJS.Signals = stopSignal): Promise<void> {
    child.kill(signal);
    const force = setTimeout(() => child.kill('SIGKILL'), 30_000);
    await exited;
    clearTimeout(force);
  }

  return {
    pid: Number(child.pid),
    exited,
    stop,
    output: () => output,
    signal: (signal) => void child.kill(signal),
    [Symbol.asyncDispose]: () => stop(),
    async ready(probe) {
      try {
        await waitFor(command, probe, { signal: gone.signal });
      } catch (cause) {
        await stop('SIGKILL');
        throw new Error(`${command} did not start:\n${output.slice(-4000)}`, { cause });
      }
    },
  };
}

/** Runs a program to its end and returns its output. Fails with that output unless it exits with 0. */
export async function runProgram(command: string, args: readonly string[], options?: ProgramOptions): Promise<string> {
  const program = startProgram(command, args, options);
  const result = await program.exited;
  if (result !== 0) throw new Error(`${command} ended with ${result}:\n${program.output().slice(-4000)}`);
  return program.output();
}
