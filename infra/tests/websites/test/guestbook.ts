import { globSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { REPOSITORY } from '@chandler/delivery-tests';
import { buildImage, withLibraries } from '@chandler/images';
import { runProgram } from '@chandler/processes';
import { codeIn } from '@chandler/testing/markdown';

export const EXAMPLE = join(REPOSITORY, 'docs/examples/guestbook');
const guide = readFileSync(join(REPOSITORY, 'docs/getting-started/first-application.md'), 'utf8');

export const guideBlock = (language) => codeIn(language, guide)[0];

function filesIn(folder, pattern) {
  const entries = globSync(pattern, { cwd: folder, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
}

/** The example's dependencies, as this repository has them installed. */
async function modules() {
  const { dependencies } = JSON.parse(readFileSync(join(EXAMPLE, 'package.json'), 'utf8'));
  const selector = Object.entries(dependencies)
    .map(([name, version]) => `#${name}[version="${version}"]`)
    .flatMap((own) => [own, `${own} *`]);
  const found = await runProgram('npm', ['query', '--silent', selector.join()], { cwd: REPOSITORY });
  const files = JSON.parse(found).flatMap(({ path }) => filesIn(path, '**/*.{js,cjs,mjs,json}'));
  return Object.fromEntries(files.map((file) => [`/app/${relative(REPOSITORY, file)}`, file]));
}

const BROKEN = `export function up(database) {
  console.log(process.env.DATABASE_URL, process.env.DATABASE_PASSWORD);
  return database.schema.alterTable('entries', (table) => table.text('message'));
}
export function down() {}
`;

/** What the Dockerfile makes of the example, of the guide's second version, and of a third whose migration fails. */
export async function guestbookImages() {
  const first = Object.fromEntries(
    filesIn(EXAMPLE, '{package.json,*.js,migrations/*}').map((file) => [
      `/app/${relative(EXAMPLE, file)}`,
      readFileSync(file, 'utf8'),
    ]),
  );
  const [, before, after] = /change `(.*?)` to `(.*?)`/.exec(guide);
  const second = {
    ...first,
    '/app/migrations/002-signed-at.js': guideBlock('js'),
    '/app/server.js': first['/app/server.js'].replace(before, after),
  };
  const copies = { ...(await withLibraries(process.execPath)), ...(await modules()) };
  const links = { '/usr/local/bin/node': process.execPath };
  return Promise.all(
    [first, second, { ...second, '/app/migrations/003-broken.js': BROKEN }].map((texts, index) =>
      buildImage({
        name: `registry.example.com/guestbook:${index + 1}`,
        copies,
        links,
        texts,
        user: '1000',
        command: ['node', '/app/server.js'],
      }),
    ),
  );
}
