import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { scratchFolder } from '@chandler/processes';
import { transform } from 'esbuild';
import { expect, test } from 'vitest';
import { findingsOf } from '../src/checks/checks.ts';
import { REPOSITORY, SERVICES } from '../src/installation/replicas.ts';
import { planFor } from '../src/plan.ts';
import { run } from '../src/run.ts';

/** Edits of the built bundle. */
const SABOTAGE = [
  // Its lease never lapses.
  [/return this\.#validMs - Math\.max\(/, 'return 1e9 - Math.max('],
  // It ignores protection.
  [/return spec\d*\.deletionProtection &&/, 'return false &&'],
  // It takes no final snapshot.
  [/const (finalSnapshot\d*) = obstacle \|\|/, 'const $1 = true ||'],
  // It gives MySQL another password than Vault's.
  [/create\((write\d*\.creation), (password\d*),/, 'create($1, $2 + ($1.engine === "mysql" ? "x" : ""),'],
  // It tells everyone the password.
  [/(username: (master\d*)\.username,[^`]{0,600})`Creating \$\{identifier\d*\} in \$\{region\d*\}`/, '$1$2.password'],
] as const;

test.runIf(process.env.CHANDLER_CHAOS === 'true')(
  'a run catches an operator that was broken on purpose',
  { timeout: 900_000 },
  async () => {
    await using folder = await scratchFolder('broken-operator');
    const built = await readFile(`${REPOSITORY}/services/${SERVICES.claims}/dist/main.js`, 'utf8');
    // Laid out again, because the bundle's lines may break anywhere.
    let { code: bundle } = await transform(built);
    for (const [sound, broken] of SABOTAGE) {
      expect(sound.test(bundle), String(sound)).toBe(true);
      bundle = bundle.replace(sound, broken);
    }
    const main = join(folder.path, 'main.mjs');
    await writeFile(main, bundle);

    const plan = await planFor(1, 0);
    Object.assign(plan, { applications: [], deletionsAt: [] });
    const deletedAt = (at) => ({ createAt: -1, moves: [{ name: 'delete', at, n: 1 }] });
    // The first is protected, and the third is MySQL.
    plan.claims = [deletedAt(3), deletedAt(3), { createAt: -1, moves: [] }];
    // Rotations give the leader something to write while it is cut off.
    plan.rotated = plan.rotated.map(() => ({
      createAt: -1,
      moves: [0, 0.4, 0.8].map((at) => ({ name: 'rotate', at, n: 0 })),
    }));
    plan.faults = [{ name: 'cutOffClaimLeader', at: 0.1, n: 0 }];
    const { record } = await run(plan, {
      say: () => undefined,
      bundles: { [SERVICES.claims]: main },
      patienceMs: 10_000,
    });

    const having = (...texts) => expect.arrayContaining(texts.map((text) => expect.stringContaining(text)));
    expect(findingsOf(record)).toMatchObject({
      writesPastDeadline: having('after its deadline'),
      wrongDeletions: having('was protected', 'neither a snapshot nor consent'),
      mismatchedSecrets: having('db-2 holds another login'),
      leaks: having('log holds', 'event holds'),
    });
  },
);
