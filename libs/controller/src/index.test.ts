import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');

test('the manual lists every export, types included, and nothing else', () => {
  const exported = read('index.ts')
    .match(/(?<=\{)[^}]+/g)
    .flatMap((names) => names.match(/\b(?!type\b)\w+/g));
  const section = read('../../../docs/reference/controller-library.md').split('## Exports')[1].split('\n## ')[0];
  const listed = section.match(/^\| `[^|]+/gm).flatMap((cell) => cell.match(/\w+/g));

  expect(listed.sort()).toEqual(exported.sort());
});
