import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { startControlPlane, startService } from '@chandler/testing';
import { codeBlocks, consoleSteps } from '@chandler/testing/markdown';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { REPOSITORY, terminalIn } from './user.ts';

const page = (name) => readFile(join(REPOSITORY, 'docs', name), 'utf8');
/** Ages and the widths of columns vary. */
const plain = (text) =>
  text
    .replace(/ +\d+[smh]\w*$/gm, '')
    .replace(/ +/g, ' ')
    .trim();

/** The tests are the reader's steps, in order. `reader` gives a terminal in a folder that has the package installed. */
export function followSecondTutorial(reader, parent) {
  let project, dev, blocks;
  const loads = () => dev.output().match(/^Loaded /gm)?.length ?? 0;
  const inSecondTerminal = (command) => {
    const pasted = dev
      .output()
      .match(/^ +(export|alias) .*/gm)
      .join('\n');
    return project.run('bash', '-c', `shopt -s expand_aliases\n${pasted}\n${command} 2>&1 || true`);
  };

  async function take({ language, code }) {
    const path = /^(?:\/\/|#) (\S+)\n/.exec(code)?.[1];
    if (path) return writeFile(join(project.cwd, path), code);
    if (language === 'console') {
      for (const { command, shown } of consoleSteps(code)) {
        const run = async () => plain(await inSecondTerminal(command));
        if (command.startsWith('kubectl get')) await expect.poll(run).toBe(plain(shown));
        else expect(await run()).toContain(plain(shown));
      }
      return;
    }
    for (const line of code.trim().split('\n')) {
      const [command, ...args] = line.split(' ');
      if (line.startsWith('npx chandler init'))
        await (await reader()).run(command, ...args.with(2, join(parent(), args[2])));
      else if (command === 'cd') project = terminalIn(join(parent(), args[0]));
      else if (line !== 'npx chandler dev') await project.run(command, ...args);
      else await (dev = project.start(command, ...args)).ready(loads);
    }
  }

  /** As most editors save: by putting a new file in the old one's place. */
  async function edit(path, change) {
    const file = join(project.cwd, path);
    await writeFile(`${file}~`, change(await readFile(file, 'utf8')));
    await rename(`${file}~`, file);
  }

  beforeAll(async () => {
    blocks = codeBlocks(await page('getting-started/second-operator.md'));
  });
  afterAll(() => dev?.stop());

  test('its steps print what it says', async () => {
    const end = blocks.findIndex(({ language }) => language === 'console') + 1;
    for (const block of blocks.splice(0, end)) await take(block);
  });

  test('`dev` outlives a mistake, and loads new code, a new field and the end of a webhook', async () => {
    const state = () => inSecondTerminal('kubectl get routines');
    await edit('src/routine-controller.ts', (text) => `${text}}`);
    await expect.poll(dev.output).toMatch(/routine-controller\.ts.*Not loaded/s);
    expect(await inSecondTerminal('kubectl get routines.v1alpha1.batch.example.com')).toContain('report');

    await edit('src/routine-controller.ts', (text) => text.slice(0, -1).replace("'Running'", "'Busy'"));
    await expect.poll(state).toContain('Busy');

    await edit('apis/routine.ts', (text) => text.replace('const job = {', '$& note: z.string().optional(),'));
    await edit('src/index.ts', (text) => text.replace(', scheduleRuns,', ','));
    const patch = `kubectl patch routine report --type=merge -p '{"spec":{"note":"a","schedule":{"cron":"0 0 30 2 *"}}}'`;
    await expect.poll(() => inSecondTerminal(patch)).toBe('routine.batch.example.com/report patched\n');
    await edit('src/index.ts', (text) => text.replace(', converting(', ', scheduleRuns$&'));
    await expect
      .poll(() => inSecondTerminal(`${patch.replace('30 2', '31 2')} --dry-run=server`))
      .toContain('would never run');

    dev.signal('SIGTERM');
    await expect.poll(dev.output).toContain('Stopped');
  });

  test("`validate` knows the project's kinds, in each version", async () => {
    const example = await readFile(join(project.cwd, 'deploy/examples/routine.yaml'), 'utf8');
    await writeFile(
      join(project.cwd, 'bad.yaml'),
      `${example.replace('cron:', 'corn:')}---\n${example.replace('v1alpha1', 'v1')}`,
    );
    await expect(project.chandler('validate', 'bad.yaml')).rejects.toThrow(
      /ended with 1.*did you mean cron.*spec\.schedule: is required/s,
    );
  });

  test("its tests pass, and the manual's examples compile", async () => {
    await mkdir(join(project.cwd, 'src/manual'));
    for (const name of ['controllers', 'webhooks']) {
      const text = await page(`how-to/operators/${name}.md`);
      const code = codeBlocks(text).map((block) => block.code.replaceAll('@chandler/', 'chandler/'));
      expect(code.length).toBeGreaterThan(2);
      await writeFile(join(project.cwd, `src/manual/${name}.ts`), code.join('\n'));
    }
    expect(blocks).toHaveLength(2);
    for (const block of blocks) await take(block);
  });

  test('its chart installs all that the operator needs, and keeps the CRD when it goes', async () => {
    await using cluster = await startControlPlane({ controllerManager: false });
    const helm = (...args) =>
      terminalIn(project.cwd).run('npx', 'chandler-toolchain', 'helm', `--kubeconfig=${cluster.kubeconfig}`, ...args);
    const install = [
      'upgrade',
      '--install',
      'routines',
      'deploy/chart',
      '--namespace=platform-system',
      '--create-namespace',
    ];
    await helm(...install);
    await using operator = await startService(cluster, {
      main: join(project.cwd, 'src/main.ts'),
      serviceAccount: 'routine-operator',
    });
    await helm(...install, '--set=env.CHANDLER_LOG_LEVEL=debug');
    await cluster.apply([join(project.cwd, 'deploy/examples')]);
    await expect.poll(() => cluster.kubectl('get', 'routines')).toMatch(/UTC +NoSettings/);
    await operator.stop();
    await helm('uninstall', 'routines', '--namespace=platform-system');
    expect(await cluster.kubectl('get', 'routines')).toContain('report');

    const elsewhere = await helm('template', 'deploy/chart', '--namespace=123', '--set=certManager=true');
    expect(elsewhere).not.toMatch(/platform-system|RELEASE_NAMESPACE|namespace: 123/);
    expect(elsewhere.match(/inject-ca-from: 123\/routine-operator-webhooks/g)).toHaveLength(3);
    expect(elsewhere).toContain('dnsNames: [routine-operator-webhooks.123.svc]');
  });

  test.runIf(process.env.CHANDLER_SCHEMA_DIR)(
    "Argo CD's and Prometheus Operator's CRDs become kinds that work",
    async () => {
      const crds = process.env.CHANDLER_SCHEMA_DIR;
      await project.chandler('import', 'crd', crds);
      await writeFile(
        join(project.cwd, 'src/monitors.ts'),
        await readFile(join(import.meta.dirname, 'monitors.ts.txt')),
      );
      await project.run('npm', 'run', 'typecheck');

      const files = ['application-crd.yaml', 'monitoring.coreos.com_servicemonitors.yaml'].map((name) =>
        join(crds, name),
      );
      await using cluster = await startControlPlane({ crds: files, controllerManager: false });
      await cluster.namespace('platform-system');
      const main = join(project.cwd, 'src/monitors.ts');
      await cluster.apply([JSON.parse(await project.run(process.execPath, main, 'rbac'))]);
      const spec = { project: 'default', destination: { namespace: 'shop' } };
      await cluster.apply([
        { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata: { name: 'shop' }, spec },
      ]);
      await using operator = await startService(cluster, { main, serviceAccount: 'monitor-operator' });
      const status = () =>
        cluster.kubectl('get', 'application', 'shop', '--output=jsonpath={.status.summary.externalURLs}');
      await expect.poll(status).toBe('["https://shop.example.com"]');
      expect(operator.output()).not.toContain('"warn"');
    },
  );
}
