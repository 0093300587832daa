import { cp, mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { scratchFolder, startProgram } from '@chandler/processes';
import { expect, it } from 'vitest';
import { inRepository } from '../src/repository.ts';

const CHATTER = 'seq 300; echo a warning >&2';
const MANAGERS = {
  micromamba: `${CHATTER}; mkdir -p "$5"`,
  npm: `${CHATTER}; mkdir -p node_modules; touch node_modules/.package-lock.json`,
};

/** A fresh checkout and an empty cache. Each run has the given scripts in place of the package managers. */
async function freshMachine() {
  const folder = await scratchFolder('toolchain');
  const at = (path) => join(folder.path, path);
  await cp(inRepository('infra/local/toolchain'), at('infra/local/toolchain'), { recursive: true });
  await Promise.all([mkdir(at('bin')), mkdir(at('tmp')), writeFile(at('package-lock.json'), '')]);
  const env = { PATH: `${at('bin')}:${process.env.PATH}`, CHANDLER_CACHE: at('cache'), TMPDIR: at('tmp') };
  return {
    async run(managers = {}) {
      for (const [name, script] of Object.entries({ ...MANAGERS, ...managers })) {
        await writeFile(at(`bin/${name}`), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
      }
      const program = startProgram(at('infra/local/toolchain/run'), ['sh', '-c', 'echo started >&2'], { env });
      return { code: await program.exited, lines: program.output().trimEnd().split('\n') };
    },
    leftovers: () => readdir(at('tmp')),
    [Symbol.asyncDispose]: () => folder[Symbol.asyncDispose](),
  };
}

it('prints one line for each installation on a first run, and none on the second', async () => {
  await using machine = await freshMachine();
  expect(await machine.run()).toEqual({
    code: 0,
    lines: [expect.stringMatching(/^Installing Kubernetes, .*2 GB/), 'Installing npm packages', 'started'],
  });
  expect(await machine.run()).toEqual({ code: 0, lines: ['started'] });
  expect(await machine.leftovers()).toEqual([]);
});

it.for(Object.keys(MANAGERS))('shows all the output of a %s that fails, and tries it again next time', async (name) => {
  await using machine = await freshMachine();
  const { code, lines } = await machine.run({ [name]: `${CHATTER}; exit 3` });
  expect(code).toBe(1);
  expect(lines.slice(-303)).toEqual([
    expect.stringMatching(/^Installing /),
    ...Array.from({ length: 300 }, (_, index) => String(index + 1)),
    'a warning',
    expect.stringMatching(`^This command failed, with the output above: .*${name} `),
  ]);
  expect((await machine.run()).lines.slice(-2)).toEqual(['Installing npm packages', 'started']);
  expect(await machine.leftovers()).toEqual([]);
});
