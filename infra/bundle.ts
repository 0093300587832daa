import { rm } from 'node:fs/promises';
import { build } from 'esbuild';

const service = String(process.argv[2]);

await rm(`${service}/dist`, { recursive: true, force: true });
await build({
  entryPoints: [`${service}/src/main.ts`],
  outdir: `${service}/dist`,
  bundle: true,
  platform: 'node',
  target: 'node24',
  format: 'esm',
  // Bundled CommonJS packages still require Node's own modules.
  banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  logLevel: 'warning',
});
