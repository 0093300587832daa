import { execFile } from 'node:child_process';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { scratchFolder } from '@chandler/processes';
import { toYaml } from '@chandler/schema';
import { onTestFinished, vi } from 'vitest';
import { run } from '../src/whole.bundle.ts';

export const REPO = join(import.meta.dirname, '../../..');
export const MAIN = join(REPO, 'services/cli/dist/main.js');

/** Runs a program with no credentials and no settings but `env`. */
export function execute(program, args, { cwd = REPO, input = '', env = {} } = {}) {
  return new Promise((resolve) => {
    const options = { cwd, env: { PATH: process.env.PATH, HOME: cwd, ...env }, maxBuffer: Infinity };
    const child = execFile(program, args, options, (error, out, err) => resolve({ code: error?.code ?? 0, out, err }));
    child.stdin.on('error', () => undefined).end(input);
  });
}

export const chandler = (args, options = {}) => execute(process.execPath, [MAIN, ...args], options);

export async function chandlerJson(args, options = {}) {
  const { code, out } = await chandler([...args, '--json'], options);
  return { code, ...JSON.parse(out) };
}

/** Each file is given as its content, or as a list of objects. */
export async function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), Array.isArray(content) ? toYaml(content) : content);
  }
}

/** A folder that lasts for the test. */
export async function folderWith(files) {
  const folder = await scratchFolder('cli');
  onTestFinished(() => folder[Symbol.asyncDispose]());
  await writeFiles(folder.path, files);
  return folder.path;
}

const apiVersion = 'infra.platform.example.com/v1alpha1';

export const claim = (name, spec = {}, metadata = {}) => ({
  apiVersion,
  kind: 'DatabaseClaim',
  metadata: { name, ...metadata },
  spec: { engine: 'postgres', storageGB: 20, environment: 'staging', ...spec },
});

export const databaseClass = (spec = {}, name = 'staging') => ({
  apiVersion,
  kind: 'DatabaseClass',
  metadata: { name },
  spec,
});

export const website = (name, spec = {}, metadata = {}) => ({
  apiVersion: 'web.example.com/v1alpha1',
  kind: 'Website',
  metadata: { name, ...metadata },
  spec: { image: 'nginx', ...spec },
});

export async function repository() {
  const cwd = await folderWith({});
  const git = async (...args) => {
    const { code, err } = await execute('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], {
      cwd,
    });
    if (code !== 0) throw new Error(err);
  };
  await git('init', '--initial-branch=main');
  const commit = async (files) => {
    await writeFiles(cwd, files);
    await git('add', '.');
    await git('commit', '--message=edit');
  };
  return { cwd, commit, git };
}

export const summary = ({ changes }) =>
  changes.map(({ action, namespace, name }) => `${action} ${namespace ? `${namespace}/` : ''}${name}`);

/** Runs a command in this process, which spares it the start of another. One at a time. */
async function runHere(cwd, args) {
  const folder = process.cwd();
  const [log] = ['log', 'error'].map((method) => vi.spyOn(console, method).mockImplementation(() => undefined));
  process.chdir(cwd);
  try {
    await run(['node', 'chandler', ...args, '--json']);
    return { code: process.exitCode ?? 0, ...JSON.parse(log.mock.calls[0][0]) };
  } finally {
    vi.restoreAllMocks();
    process.exitCode = undefined;
    process.chdir(folder);
  }
}

export const planOf = (cwd, ...args) => runHere(cwd, ['plan', ...args]);
export const validationOf = (cwd, ...args) => runHere(cwd, ['validate', ...args]);
export const doctorOf = (kubeconfig) => runHere(REPO, ['doctor', `--kubeconfig=${kubeconfig}`]);
