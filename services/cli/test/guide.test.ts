import { readFileSync } from 'node:fs';
import { codeIn } from '@chandler/testing/markdown';
import { expect, test } from 'vitest';
import { execute, MAIN, REPO, repository } from './chandler.ts';

const guide = readFileSync(`${REPO}/docs/how-to/developers/check-a-change.md`, 'utf8');

test('the commands in "Check a change" print what the guide shows', async () => {
  const files = [...guide.matchAll(/^```yaml\n# (\S+)\n(.*?)^```/gms)].map(([, path, text]) => [path, text]);
  const { cwd, commit } = await repository();
  await commit(Object.fromEntries(files));

  const sessions = codeIn('console', guide);
  expect(sessions).not.toEqual([]);
  for (const session of sessions) {
    const script = ['exec 2>&1', 'chandler() { "$NODE" "$MAIN" "$@"; }', ...session.match(/(?<=^\$ ).*/gm)].join('\n');
    const { out } = await execute('sh', ['-c', script], { cwd, env: { NODE: process.execPath, MAIN } });
    expect(out).toBe(session.replace(/^\$ .*\n/gm, ''));
  }
});
