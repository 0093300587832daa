import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { GENERATED_FOLDERS, generatedFiles } from './files.ts';
import { stalePaths } from './stale.ts';

const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;
const root = join(import.meta.dirname, '../../..');
const files = generatedFiles();
const stale = await stalePaths(root, GENERATED_FOLDERS, files);

if (stale.length === 0) console.log(`All ${files.size} generated files are current.`);
else if (check) {
  console.error(`Stale; run \`npm run generate\` and commit the result:\n${stale.join('\n')}`);
  process.exitCode = 1;
} else {
  for (const path of stale) {
    const text = files.get(path);
    await mkdir(dirname(join(root, path)), { recursive: true });
    await (text === undefined ? rm(join(root, path)) : writeFile(join(root, path), text));
    console.log(text === undefined ? 'removed' : 'wrote', path);
  }
}
