import { execFile } from 'node:child_process';
import { cp, mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { scratchFolder } from '@chandler/processes';
import { median } from 'simple-statistics';
import { stringify } from 'yaml';
import { REPO } from '../cluster.ts';
import { inTurn, type Figures, type Round } from '../figures.ts';

const COMMAND = 'infra/tools/package/chandler.js';
const FLOOR = join(import.meta.dirname, '../contenders/read-and-parse.ts');
const CLAIMS_OF_A_TENANT = 20;
const SHORT_RUNS = 15;
const apiVersion = 'infra.platform.example.com/v1alpha1';

/** `validate` and `plan`, on one file and on a repository of 10,000 claims with a file each. */
export async function manifests(round: Round): Promise<Figures> {
  await using folder = await scratchFolder('bench-manifests');
  const count = 10_000 * round.scale;
  await makeRepository(folder.path, count);

  await using installed = await scratchFolder('bench-chandler');
  const chandler = await install(installed.path);

  const oneFile = fileOf(0);
  const commands: [figure: string, runs: number, args: string[], expected: string][] = [
    ['node -e 0', SHORT_RUNS, ['-e', '0'], ''],
    ['validate one file', SHORT_RUNS, [chandler, 'validate', oneFile], '1 valid object'],
    ['read and parse', 1, [FLOOR], `${count + 2} objects`],
    ['validate all', 1, [chandler, 'validate', '.'], `${count + 2} valid objects`],
    ['plan all', 1, [chandler, 'plan', 'base', 'all-grown'], `Plan: ${count} change`],
    ['plan one file', 1, [chandler, 'plan', 'base', 'one-grown'], 'Plan: 1 change'],
  ];
  const figures: Figures = {};
  for (const [figure, runs, args, expected] of inTurn(commands, round)) {
    const times = [];
    while (times.length < runs) {
      const began = performance.now();
      const output = await run(folder.path, process.execPath, ...args);
      times.push((performance.now() - began) / 1000);
      if (!output.includes(expected)) throw new Error(`${figure} did not say "${expected}": ${output.slice(-500)}`);
    }
    figures[`${figure} seconds`] = median(times);
  }
  return figures;
}

/** The `chandler` command as the package has it. In a checkout it would run the source, and not the bundles. */
async function install(folder: string): Promise<string> {
  for (const path of ['package.json', COMMAND, 'services/cli/dist'])
    await cp(join(REPO, path), join(folder, path), { recursive: true });
  return join(folder, COMMAND);
}

async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(program, args, { cwd, maxBuffer: Infinity })).stdout;
}

/** It has the tags `base`, `one-grown` and `all-grown`, which differ in the size of their claims. */
async function makeRepository(folder: string, count: number): Promise<void> {
  const git = (...args: string[]): Promise<string> =>
    run(folder, 'git', '-c', 'user.name=bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0', ...args);
  const write = async (file: string, object: object): Promise<void> => {
    await mkdir(dirname(join(folder, file)), { recursive: true });
    await writeFile(join(folder, file), stringify({ apiVersion, ...object }));
  };
  await git('init');
  for (const name of ['production', 'staging'])
    await write(`classes/${name}.yaml`, {
      kind: 'DatabaseClass',
      metadata: { name },
      spec: { namespaces: ['team-*'], quota: { claims: CLAIMS_OF_A_TENANT, storageGB: 20_000 } },
    });
  for (const [tag, claims, growth] of [
    ['base', count, 0],
    ['one-grown', 1, 100],
    ['all-grown', count, 100],
  ] as const) {
    for (let index = 0; index < claims; index++) await write(fileOf(index), claimOf(index, growth));
    await git('add', '.');
    await git('commit', '--quiet', '--message', tag);
    await git('tag', tag);
  }
}

const fileOf = (index: number): string => `tenants/t${Math.floor(index / CLAIMS_OF_A_TENANT)}/db-${index}.yaml`;

/** The three cycles share no factor, so that few claims are alike. */
function claimOf(index: number, growth: number): object {
  return {
    kind: 'DatabaseClaim',
    metadata: { name: `db-${index}`, labels: { 'app.kubernetes.io/part-of': `app-${index}` } },
    spec: {
      engine: index % 3 === 0 ? 'mysql' : 'postgres',
      environment: index % 2 === 0 ? 'production' : 'staging',
      storageGB: 20 + (index % 251) + growth,
    },
  };
}
