import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readSettings } from '@chandler/controller';
import * as z from 'zod';
import { findingsOf } from './checks/checks.ts';
import { figuresOf, unexercised } from './figures.ts';
import { planFor } from './plan.ts';
import { run } from './run.ts';

const OBJECTS = 120;
const FINDINGS_SHOWN = 10;

const Settings = z.object({
  CHANDLER_SEED: z.coerce.number().int().default(1),
  CHANDLER_SEEDS: z.coerce.number().int().min(1).default(1),
});

async function passes(seed: number): Promise<boolean> {
  const startedAt = Date.now();
  const say = (line: string): void => {
    console.log(`seed ${seed}, ${Math.round((Date.now() - startedAt) / 1000)} s: ${line}`);
  };
  const { record, settledMs } = await run(await planFor(seed, OBJECTS), { say });
  const findings = { ...findingsOf(record), unexercised: unexercised(record) };
  const failed = Object.entries(findings).filter(([, found]) => found.length > 0);
  const figures = { secondsToSettle: Math.round(settledMs / 1000), ...figuresOf(record) };
  say(`${failed.length === 0 ? 'passed' : 'FAILED'} ${JSON.stringify(figures)}`);
  if (failed.length === 0) return true;

  for (const [check, found] of failed)
    console.log([`${check}: ${found.length}`, ...found.slice(0, FINDINGS_SHOWN)].join('\n  '));
  const path = join(await mkdtemp(join(tmpdir(), 'chaos-record-')), `seed-${seed}.json`);
  await writeFile(path, JSON.stringify(record));
  say(`all that was recorded is in ${path}`);
  return false;
}

const { CHANDLER_SEED: first, CHANDLER_SEEDS: count } = readSettings(Settings, process.env);
const failed: number[] = [];
for (let seed = first; seed < first + count; seed++) if (!(await passes(seed))) failed.push(seed);
console.log(failed.length === 0 ? `${count} of ${count} seeds passed` : `failed seeds: ${failed.join(', ')}`);
process.exit(failed.length === 0 ? 0 : 1);
