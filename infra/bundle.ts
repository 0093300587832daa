import { readdir, rename } from 'node:fs/promises';
import { build, type BuildOptions, type Plugin } from 'esbuild';

/** KubeConfig takes two small things from the index of the generated API classes, which would bring in all 18 MB. */
const withoutGeneratedApi: Plugin = {
  name: 'without-generated-api',
  setup(bundler) {
    bundler.onLoad({ filter: /client-node.dist.gen.index\.js$/ }, () => ({
      contents: "export * from './configuration.js'; export * from './servers.js';",
    }));
  },
};

const OWN_BUNDLE = /\.bundle\.ts$/;

/** Unlike a chunk of esbuild's code splitting, such a bundle has only what it uses of a library that others use too. */
const ownBundles: Plugin = {
  name: 'own-bundles',
  setup(bundler) {
    bundler.onResolve({ filter: OWN_BUNDLE }, ({ kind, path }) =>
      kind === 'dynamic-import' ? { path: path.replace(/ts$/, 'js'), external: true } : undefined,
    );
  },
};

export const BUNDLE_OPTIONS: BuildOptions = {
  bundle: true,
  platform: 'node',
  target: 'node24',
  format: 'esm',
  // The AWS SDK's ES modules let the commands that we never send be left out.
  mainFields: ['module', 'main'],
  // Bundled CommonJS packages still require Node's own modules.
  banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  // V8 holds the source in memory, at two bytes a character if one comment is not Latin-1. Names stay, for stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
  legalComments: 'eof',
  logLevel: 'warning',
  plugins: [withoutGeneratedApi, ownBundles],
};

/**
 * A defined kind is plain data, which takes Zod longer to work out than `chandler validate` needs for a file. A bundle
 * with this must take nothing else from a module that defines a kind, or it would have that kind twice.
 */
const readyMadeKinds: Plugin = {
  name: 'ready-made-kinds',
  setup(bundler) {
    bundler.onLoad({ filter: /libs.apis.src.kinds\.ts$/ }, async ({ path }) => {
      const { outputFiles } = await build({
        entryPoints: [path],
        bundle: true,
        platform: 'node',
        format: 'esm',
        write: false,
      });
      const source = Buffer.from(outputFiles[0]?.contents ?? []).toString('base64');
      const kinds = Object.entries((await import(`data:text/javascript;base64,${source}`)) as object);
      return { contents: kinds.map(([name, kind]) => `export const ${name} = ${JSON.stringify(kind)};`).join('\n') };
    });
  },
};

const WITH_READY_MADE_KINDS = ['validate.bundle.ts', 'preview-thread.bundle.ts'];

/** Writes a service's `dist/main.js` and, beside it, a bundle for each `src/*.bundle.ts`. */
export async function bundleService(service: string): Promise<void> {
  const sources = (await readdir(`${service}/src`)).filter((name) => name === 'main.ts' || OWN_BUNDLE.test(name));
  for (const source of sources) {
    const bundle = `${service}/dist/${source.replace(/ts$/, 'js')}`;
    // Renamed into place, so that a process that is starting never reads half a bundle.
    const unfinished = `${bundle}.${process.pid}`;
    const plugins = [
      ...(BUNDLE_OPTIONS.plugins ?? []),
      ...(WITH_READY_MADE_KINDS.includes(source) ? [readyMadeKinds] : []),
    ];
    await build({ ...BUNDLE_OPTIONS, plugins, entryPoints: [`${service}/src/${source}`], outfile: unfinished });
    await rename(unfinished, bundle);
  }
}

if (import.meta.main) await bundleService(String(process.argv[2]));
