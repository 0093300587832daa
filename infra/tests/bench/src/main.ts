import { mkdir, writeFile } from 'node:fs/promises';
import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import * as z from 'zod';
import { chartOf } from './chart.ts';
import type { Figures, Scenario } from './figures.ts';
import { summarise, tablesOf } from './report.ts';
import { backlog } from './scenarios/backlog.ts';
import { branch } from './scenarios/branch.ts';
import { churn } from './scenarios/churn.ts';
import { claims } from './scenarios/claims.ts';
import { largeFleet } from './scenarios/large-fleet.ts';
import { latency } from './scenarios/latency.ts';
import { manifests } from './scenarios/manifests.ts';
import { rotation } from './scenarios/rotation.ts';
import { series } from './scenarios/series.ts';
import { shared } from './scenarios/shared.ts';
import { tenants } from './scenarios/tenants.ts';

const SCENARIOS = {
  backlog,
  fleet: largeFleet,
  latency,
  claims,
  shared,
  branch,
  rotation,
  series,
  manifests,
  tenants,
  churn,
} satisfies Record<string, Scenario>;
const NAMES = Object.keys(SCENARIOS) as (keyof typeof SCENARIOS)[];

const text = { type: 'string' } as const;
const parsed = z
  .object({
    only: z.array(z.enum(NAMES)).default(NAMES),
    rounds: z.coerce.number().int().min(1).default(3),
    scale: z.coerce.number().positive().multipleOf(0.01).default(1),
    out: z.string().default(join(import.meta.dirname, '../dist')),
  })
  .safeParse(
    parseArgs({ options: { only: { ...text, multiple: true }, rounds: text, scale: text, out: text } }).values,
  );
if (!parsed.success) {
  console.error(z.prettifyError(parsed.error));
  process.exit(2);
}
const { only, scale, out } = parsed.data;

const machine = {
  cpu: cpus()[0]?.model,
  cores: availableParallelism(),
  memoryGiB: Math.round(totalmem() / 2 ** 30),
  node: process.version,
  loadBefore: loadavg()[0],
};
const rounds = Array.from({ length: parsed.data.rounds }, (): Figures => ({}));
for (const [number, figures] of rounds.entries()) {
  // The churn compares a process with itself, and is long, so it runs once.
  for (const name of only.filter((each) => each !== 'churn' || number === rounds.length - 1)) {
    const measured = await SCENARIOS[name]({ number, scale });
    console.error(`Round ${number + 1}, ${name}: ${JSON.stringify(measured)}`);
    Object.assign(figures, measured);
  }
}

const summary = summarise(rounds);
await mkdir(out, { recursive: true });
await writeFile(`${out}/results.json`, JSON.stringify({ machine, scale, ...summary, rounds }, undefined, 2));
await writeFile(`${out}/results.svg`, chartOf(summary.targets));
console.log(`${tablesOf(summary)}\n\nThe same as JSON and as a chart: ${out}`);
