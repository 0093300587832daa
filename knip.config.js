/** Programs that are started by their path, which no import leads to. */
const programs = {
  '.': ['infra/bundle.ts'],
  'infra/local/cloud': ['src/contract/main.ts'],
  'infra/local/node': ['src/cluster-dns.ts', 'test/starter.ts'],
  'infra/local/stack': ['src/main.ts', 'src/dev/dev.ts'],
  'infra/tests/bench': ['src/contenders/{floor,read-and-parse,seeded-exporter,stock}.ts', 'src/v8-flags.ts'],
  'infra/tests/databases': ['test/password-last.ts'],
  'infra/tests/delivery': ['test/visitor.ts'],
  'infra/tests/postgres': ['bench/write-gap.ts', 'src/writer-process.ts'],
  'infra/tools/package': ['src/build.ts'],
  'services/cli': ['src/main.ts', 'src/preview-thread.bundle.ts', 'test/fuzz/targets.ts'],
  'infra/tests/websites': ['test/guest.ts'],
  'services/website-operator': ['src/main.ts', 'test/connect.ts'],
  'libs/controller': ['test/{operator-process,password-operator}.ts'],
};

const config = {
  workspaces: Object.fromEntries(Object.entries(programs).map(([folder, entry]) => [folder, { entry }])),
  // They have a package.json of their own.
  ignore: ['docs/examples/guestbook/**', 'infra/tests/bench/pepr/**'],
  // From the toolchain or the system.
  ignoreBinaries: ['lychee', 'mypy', 'ruff', 'promtool', 'setpriv'],
  ignoreDependencies: [
    // A test that runs a service's bundle depends on it, so that Nx builds it first.
    /^@chandler\/(.*-operator|database-worker|cli)$/,
  ],
  ignoreExportsUsedInFile: { interface: true, type: true },
  // Each export of these modules is an AWS action, found by its name.
  ignoreIssues: { 'infra/local/cloud/src/{rds,elasticache}/**': ['exports'] },
};

// What the package's libraries import once they are built.
config.workspaces['.'].ignoreDependencies = ['@kubernetes/client-node', 'ioredis', 'pino', 'undici', 'zod'];

// They go into the example's image.
config.workspaces['infra/tests/websites'].ignoreDependencies = ['knex', 'pg'];

// Imported by the lines of docs/how-to/developers/drivers.md, which the test runs.
config.workspaces['infra/tests/drivers'] = { ignoreDependencies: ['knex', 'postgres'] };

// Imported by the source that the test gives to the type checker.
config.workspaces['infra/tools/monitoring'] = { ignoreDependencies: ['@grafana/schema'] };

export default config;
