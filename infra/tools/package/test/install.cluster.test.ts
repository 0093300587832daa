import { existsSync } from 'node:fs';
import { copyFile, cp, mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { scratchFolder } from '@chandler/processes';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { followSecondTutorial } from './second-tutorial.ts';
import { freshClone, REPOSITORY, terminalIn } from './user.ts';

vi.setConfig({ testTimeout: 600_000, hookTimeout: 900_000 });

let folder;
beforeAll(async () => {
  folder = await scratchFolder('install');
});
afterAll(() => folder?.[Symbol.asyncDispose]());

const SOURCES = {
  async 'npm pack'() {
    const printed = await terminalIn(REPOSITORY).run('npm', 'pack', '--pack-destination', folder.path);
    return join(folder.path, /^chandler-.*\.tgz$/m.exec(printed)[0]);
  },
  'a git URL': async () => `git+file://${(await freshClone(join(folder.path, 'clone'))).cwd}`,
};

async function installedFrom(source) {
  const user = terminalIn(join(folder.path, `from ${source}`));
  if (existsSync(user.cwd)) return user;
  await mkdir(user.cwd);
  await user.run('npm', 'install', '--prefix=.', await SOURCES[source]());
  return user;
}

describe.each(Object.keys(SOURCES))('installed from %s', (source) => {
  let user;
  beforeAll(async () => {
    user = await installedFrom(source);
  });

  test('`up` reaches a working database, and a signal removes it', async () => {
    await using stack = user.start('npx', '--no', '--', 'chandler', 'up');
    await stack.ready(() => stack.output().includes('Ctrl-C stops'));
    const commands = /another terminal[^:]*:\n\n(.*?)\n\n/s.exec(stack.output())[1];
    expect(await user.run('bash', '-ec', `${commands} --command 'select 6 * 7 as answer'`)).toMatch(/answer.*42/s);

    stack.signal('SIGTERM');
    await expect.poll(stack.output).toContain('Stopped');
    expect(existsSync(/source (\S+)/.exec(commands)[1])).toBe(false);
  });

  test('`validate` and `plan` work', async () => {
    const [before, after] = [join(user.cwd, 'before'), join(user.cwd, 'after')];
    for (const copy of [before, after]) {
      await cp(join(user.cwd, 'node_modules/chandler/deploy/examples'), copy, { recursive: true });
    }
    const claim = join(after, 'database-claim.yaml');
    const setStorage = async (size) =>
      writeFile(claim, (await readFile(claim, 'utf8')).replace(/storageGB: \w+/, `storageGB: ${size}`));

    await setStorage('much');
    await expect(user.chandler('validate', after)).rejects.toThrow(/ended with 1.*spec\.storageGB/s);
    await setStorage(30);
    await user.chandler('validate', after);
    expect(await user.chandler('plan', before, after)).toMatch(/test-db.*30/s);
  });

  test('kubectl finds it as a plugin', async () => {
    const help = await user.run('npx', '--no', '--', 'chandler-toolchain', 'kubectl', 'chandler', '--help');
    expect(help).toContain('Usage: kubectl chandler');
  });

  test('the libraries import, with their types', async () => {
    await copyFile(join(import.meta.dirname, 'consumer.ts.txt'), join(user.cwd, 'consumer.mts'));
    const options = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--types', 'node'];
    await user.run(join(REPOSITORY, 'node_modules/.bin/tsc'), ...options, 'consumer.mts');
    expect(await user.run('npx', '--no', '--', 'chandler-toolchain', 'node', 'consumer.mts')).toBe(
      'databaseclaims.infra.platform.example.com true function\n',
    );
  });
});

describe('a project made by `init`', () => {
  let tutorial, project;
  beforeAll(async () => {
    tutorial = await readFile(join(REPOSITORY, 'docs/getting-started/first-operator.md'), 'utf8');
    const args = /^npx chandler (init .*)/m.exec(tutorial)[1].split(' ');
    const user = await installedFrom('npm pack');
    project = terminalIn(join(folder.path, args[1]));
    await user.chandler(...args.with(1, project.cwd));
    await project.run('npm', 'install');
  });

  test('passes its checks untouched, with a second kind too', async () => {
    await project.chandler('new', 'notes.example.com', 'v1', 'Note');
    await project.run('npm', 'run', 'typecheck');
    expect(await project.run('npm', 'test')).toMatch(/Tests +10 passed/);
  });

  test('passes them at the end of the tutorial', async () => {
    const files = [...tutorial.matchAll(/^```ts\n\/\/ (\S+)\n(.*?)^```/gms)];
    expect(files).toHaveLength(3);
    for (const [, path, text] of files) await writeFile(join(project.cwd, path), text);
    await project.run('sed', '-i', 's/message: Hello/command: ls/', 'deploy/examples/simple-pod.yaml');

    await project.run('npm', 'run', 'typecheck');
    expect(await project.run('npm', 'test', '--', 'simple-pod.test')).toMatch(/Tests +1 passed/);
  });
});

describe('the second tutorial', () => {
  followSecondTutorial(
    () => installedFrom('npm pack'),
    () => folder.path,
  );
});
