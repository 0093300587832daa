import { readdir } from 'node:fs/promises';
import { scratchFolder, startProgram } from '@chandler/processes';
import { expect, test } from 'vitest';
import { machineState, processesIn } from './machine.ts';

test('the machine is untouched while a Pod runs, and killing the starter leaves nothing', async () => {
  const before = await machineState();
  await using temporary = await scratchFolder('starter');
  const env = { CHANDLER_CACHE: process.env.CHANDLER_CACHE, TMPDIR: temporary.path };
  await using starter = startProgram(process.execPath, [`${import.meta.dirname}/starter.ts`], { env });
  await starter.ready(() => starter.output().includes('}\n'));
  const { namespace, url } = JSON.parse(starter.output());
  expect(processesIn(namespace)).toContain('sleep\x004242\0');
  expect(await readdir(temporary.path)).not.toEqual([]);
  expect(await machineState()).toEqual(before);

  await starter.stop('SIGKILL');

  await expect.poll(() => processesIn(namespace)).toEqual([]);
  await expect.poll(() => readdir(temporary.path)).toEqual([]);
  await expect.poll(() => fetch(url).catch(({ cause }) => cause.code)).toBe('ECONNREFUSED');
  expect(await machineState()).toEqual(before);
});
