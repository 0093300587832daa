import { parseArgs } from 'node:util';

const USAGE = `Usage: npm start [-- --help]

Runs a Kubernetes control plane, Vault, Valkey, a stand-in for AWS and the operators on loopback, and applies
deploy/examples. Ctrl-C stops it all and removes its data. See docs/local-stack.md.`;

function wantsHelp(): boolean {
  try {
    return parseArgs({ options: { help: { type: 'boolean', short: 'h', default: false } } }).values.help;
  } catch (error) {
    console.error(`${(error as Error).message}\n\n${USAGE}`);
    process.exit(2);
  }
}

// A closed terminal or pipe must not cut the clean-up short.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

if (wantsHelp()) {
  console.log(USAGE);
} else {
  // Loaded late, because it takes longer than --help should.
  const { runStack } = await import('./stack.ts');
  process.exit(await runStack());
}
