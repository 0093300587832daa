// Run by ../prepare.js from the repository's root, on Node 20 or later.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
// eslint-disable-next-line @nx/enforce-module-boundaries -- the images' build has no project but the services and libraries
import { BUNDLE_OPTIONS, bundleService } from '../../../bundle.ts';
import { writeDeclarations } from './declarations.ts';
import { keepFolders } from './keep-folders.ts';

/** Each is imported as `chandler/<name>`. */
const LIBRARIES = [
  'apis',
  'controller',
  'kube',
  'local-services',
  'processes',
  'round-trip',
  'schema',
  'telemetry',
  'testing',
  'webhooks',
];

const manifest = JSON.parse(readFileSync('package.json', 'utf8')) as { dependencies: object };
const dependencies = Object.keys(manifest.dependencies);
const services = readdirSync('services').filter((name) => existsSync(`services/${name}/src/main.ts`));

rmSync('dist', { recursive: true, force: true });
await Promise.all([
  ...services.map((name) => bundleService(`services/${name}`)),
  build({
    ...BUNDLE_OPTIONS,
    entryPoints: { main: 'infra/local/stack/src/main.ts', dev: 'infra/local/stack/src/dev/dev.ts' },
    outdir: 'dist/stack',
    plugins: [...(BUNDLE_OPTIONS.plugins ?? []), keepFolders('dist/stack')],
  }),
  build({
    ...BUNDLE_OPTIONS,
    entryPoints: Object.fromEntries(LIBRARIES.map((name) => [name, `libs/${name}/src/index.ts`])),
    outdir: 'dist/libs',
    // One copy of each class and kind, whichever library it is reached through; and the user's own Zod.
    splitting: true,
    // The Kubernetes client is a dependency for its types. Loaded whole, it would double an operator's start-up.
    external: dependencies.filter((name) => name !== '@kubernetes/client-node'),
  }),
]);
writeDeclarations(LIBRARIES, dependencies);
