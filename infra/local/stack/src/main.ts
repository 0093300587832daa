import { parseArgs } from 'node:util';

const USAGE = `Usage: npm start [-- --node | --help]

Runs a Kubernetes control plane, Vault, Valkey, a stand-in for AWS and the operators on loopback, and applies
deploy/examples. Ctrl-C stops it all and removes its data. See docs/getting-started/local-stack.md.

  --node  Adds a real node, so that Pods run. Needs root and Debian's packages.`;

function readOptions(): { help: boolean; node: boolean } {
  const flag = { type: 'boolean', default: false } as const;
  try {
    return parseArgs({ options: { help: { ...flag, short: 'h' }, node: flag } }).values;
  } catch (error) {
    console.error(`${(error as Error).message}\n\n${USAGE}`);
    process.exit(2);
  }
}

// A closed terminal or pipe must not cut the clean-up short.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

const { help, node } = readOptions();
if (help) {
  console.log(USAGE);
} else {
  // Loaded late, because it takes longer than --help should.
  const { runStack } = await import('./stack.ts');
  process.exit(await runStack({ withNode: node }));
}
