import { readFile, symlink } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { KINDS } from '@chandler/apis';
import { toYaml } from '@chandler/schema';
import { uncheckedRules } from '@chandler/schema/validation';
import { expect, test } from 'vitest';
import { chandler, chandlerJson, claim, execute, folderWith, MAIN, REPO } from './chandler.ts';

const FAULTY = `apiVersion: v1
kind: ConfigMap
metadata: { name: Not Ours }
---
apiVersion: infra.platform.example.com/v1alpha1
kind: DatabaseClaim
metadata:
  name: orders
spec:
  engine: postgress
  version: 16.10
  storageGb: 20
  environment: staging
`;

test('reports every fault with its file, line, field and fix, and exits with 1', async () => {
  const cwd = await folderWith({ 'shop/db.yaml': FAULTY, 'shop/README.md': '{', 'shop/.hidden/x.yaml': '{' });
  expect(await chandler(['validate', 'shop', 'shop/db.yaml'], { cwd })).toEqual({
    code: 1,
    err: '',
    out: `shop/db.yaml:9:1: DatabaseClaim orders: spec.storageGB: is required
  fix: add it. The minimum storage; RDS gives at least 20. For redis it is the usable memory, which decides the node type.
shop/db.yaml:10:3: DatabaseClaim orders: spec.engine: "postgress" is not one of postgres, mysql, redis
  fix: did you mean postgres?
shop/db.yaml:11:3: DatabaseClaim orders: spec.version: 16.10 is read as the number 16.1, not as text
  fix: put it in quotes: "16.10"
shop/db.yaml:12:3: DatabaseClaim orders: spec.storageGb: is not a known field
  fix: did you mean storageGB?
4 faults in 1 file: 0 valid objects, 1 of other kinds skipped.
`,
  });
});

test("the repository's examples are valid", async () => {
  const { validObjects, ...result } = await chandlerJson(['validate', 'deploy/examples', 'argocd/environments']);
  expect(result).toMatchObject({ code: 0, valid: true, faults: [] });
  expect(validObjects).toBeGreaterThan(8);
});

test('reads standard input, and keeps control characters off the screen', async () => {
  const input = toYaml([claim('a\u001b[2Jb')]);
  const { code, out } = await chandler(['validate', '-'], { input });
  expect(code).toBe(1);
  expect(out).toContain('<stdin>:4:3: DatabaseClaim a\\u{1b}[2Jb: metadata.name');
  expect(out).not.toContain('\u001b');
});

test('stops reading an endless input at the limit', async () => {
  const { code, faults } = await chandlerJson(['validate', '/dev/zero']);
  expect([code, faults[0].problem]).toEqual([1, 'the file is larger than 4 MiB']);
});

test('exits with 2 when it cannot do its work', async () => {
  expect(await chandlerJson(['validate', 'nowhere'])).toEqual({ code: 2, error: 'nowhere: no such file or folder' });
  expect(await chandler(['validate'])).toMatchObject({ code: 2, err: expect.stringContaining('--help') });
});

test('works as kubectl chandler', async () => {
  const cwd = await folderWith({ 'db.yaml': FAULTY });
  await symlink(MAIN, join(cwd, 'kubectl-chandler'));
  const options = { cwd, env: { PATH: [cwd, process.env.PATH].join(delimiter) } };
  const help = await execute('kubectl', ['chandler', 'plan', '--help'], options);
  expect(help).toMatchObject({
    code: 0,
    out: expect.stringMatching(/^Usage: kubectl chandler plan[^]*Examples:[^]*Exit codes/),
  });
  expect(await execute('kubectl', ['chandler', 'validate', 'db.yaml'], options)).toMatchObject({
    code: 1,
    out: expect.stringContaining('4 faults'),
  });
});

test.skipIf(process.platform !== 'linux')('has colour on a terminal, unless NO_COLOR is set', async () => {
  const onTerminal = async (env) => {
    const args = ['--quiet', '--command', '"$NODE" "$MAIN" validate deploy/examples', '/dev/null'];
    return (
      await execute('script', args, {
        cwd: REPO,
        env: { NODE: process.execPath, MAIN, TERM: 'xterm-256color', ...env },
      })
    ).out;
  };
  expect(await onTerminal({})).toContain('\u001b[32mNo faults');
  expect(await onTerminal({ NO_COLOR: '1' })).toMatch(/^No faults/);
});

test('the validator is an entry point of its own, which the one that operators import does not load', async () => {
  const loaded = async (entry) => {
    const script = `import { registerHooks } from 'node:module';
      registerHooks({ resolve: (name, context, next) => (console.log(name), next(name, context)) });
      await import('${entry}');`;
    const { out } = await execute(process.execPath, ['--input-type=module', '--eval', script]);
    return out.split('\n').filter((name) => ['ajv', '@marcbachmann/cel-js'].includes(name));
  };
  expect(await Promise.all(['@chandler/apis', '@chandler/schema/validation'].map(loaded))).toEqual([
    [],
    expect.arrayContaining(['ajv']),
  ]);
});

test("every rule of Chandler's own kinds can be checked offline", () => {
  expect(KINDS.flatMap(({ openApi }) => uncheckedRules(openApi))).toEqual([]);
});

test("validate's bundle has no HTTP client, and its kinds are ready-made and not also defined", async () => {
  const bundleOf = (name) => readFile(join(MAIN, `../${name}.bundle.js`), 'utf8');
  const [own, whole] = await Promise.all(['validate', 'whole'].map(bundleOf));
  const partsIn = (text) => ['node_modules/undici/', 'function defineKind('].filter((part) => text.includes(part));

  expect(partsIn(whole)).toHaveLength(2);
  expect(partsIn(own)).toEqual([]);
});
