import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runProgram, startProgram, waitFor } from './index.ts';

test('passes on no variable of its own environment but PATH', async () => {
  const output = await runProgram('env', [], { env: { GIVEN: '1' } });
  expect(output.match(/^\w+/gm).sort()).toEqual(['GIVEN', 'PATH']);
});

test('reports the output of a program that exits before it is ready', async () => {
  const program = startProgram('sh', ['-c', 'echo port is taken; exit 3']);
  await expect(program.ready(() => false)).rejects.toThrow('port is taken');
});

test('removes a scratch folder when its process is killed outright, and no sooner', async () => {
  const script = `
    const { scratchFolder } = await import(${JSON.stringify(import.meta.dirname + '/scratch-folder.ts')});
    console.log((await scratchFolder('left behind')).path);
    setInterval(() => {}, 1000);`;
  const owner = startProgram(process.execPath, ['--input-type=module', '--eval', script]);
  const path = await waitFor('the folder', () => owner.output().trim());
  expect(existsSync(path)).toBe(true);

  await owner.stop('SIGKILL');

  await expect.poll(() => existsSync(path)).toBe(false);
});

test('ends a program when its parent is killed outright', async () => {
  const script = `
    const { startProgram } = await import(${JSON.stringify(import.meta.dirname + '/program.ts')});
    startProgram('sh', ['-c', 'echo $$; exec sleep 600'], { onOutput: console.log });`;
  const parent = startProgram(process.execPath, ['--input-type=module', '--eval', script]);
  const stat = `/proc/${await waitFor('the child', () => parseInt(parent.output()))}/stat`;
  const running = () => existsSync(stat) && !readFileSync(stat, 'utf8').includes(') Z ');
  expect(running()).toBe(true);

  await parent.stop('SIGKILL');

  await expect.poll(running).toBe(false);
});
