import { mkdir, writeFile } from 'node:fs/promises';
import { scratchFolder } from '@chandler/processes';
import { expect, test } from 'vitest';
import { stalePaths } from './stale.ts';

test('finds edited, missing and leftover files, and passes current ones', async () => {
  await using root = await scratchFolder('generate');
  await mkdir(`${root.path}/crds`);
  for (const name of ['current', 'edited', 'leftover']) await writeFile(`${root.path}/crds/${name}`, 'old');
  const wanted = new Map(Object.entries({ 'crds/current': 'old', 'crds/edited': 'new', 'crds/missing': 'new' }));

  expect(await stalePaths(root.path, ['crds'], wanted)).toEqual(['crds/edited', 'crds/missing', 'crds/leftover']);
});
