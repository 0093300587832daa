import { mkdir, mkdtemp, readFile, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeBlocks, consoleSteps } from '@chandler/testing/markdown';
import { inRepository } from '../src/repository.ts';
import { quote } from '../src/shell.ts';

const COMMAND_LIMIT_SECONDS = 100;
/** A reader repeats these until the operator has caught up. */
const LOOKS = /^(kubectl (get|describe|events)|chandler status)\b/;

/** Without what varies between runs: the widths of columns, times, ages and generated names. */
const steady = (text) =>
  text
    .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, '<time>')
    .replace(/ {2,}(\d+[smhd])+$/gm, ' <age>')
    .replace(/(?<![a-z\d])[\da-f]{8,}(?![a-z\d])/g, '<id>')
    .replace(/[ \t]+/g, ' ')
    .replace(/^ | $/gm, '')
    .trim();

/** In a page's output, `...` stands for any text. */
const patternOf = (shown) =>
  new RegExp(
    `^${steady(shown)
      .split(/\s*\.\.\.\s*/)
      .map(RegExp.escape)
      .join('.*')}$`,
    's',
  );

const blocksOf = async (page, heading) => codeBlocks(await readFile(inRepository('docs', page), 'utf8'), heading);

/** Someone who follows the manual on a running stack, in a terminal, a folder and a namespace of their own. */
export async function newReader(stack, namespace, expect) {
  const home = await mkdtemp(join(stack.root, 'reader-'));
  const folder = join(home, 'work');
  await mkdir(folder);
  await symlink(inRepository('deploy'), join(folder, 'deploy'));
  const saveShell = `{ export -p; declare -f; } >${quote(join(home, 'shell'))}`;
  await stack.paste([
    stack.commands()[0],
    `cd ${quote(home)}`,
    'cp "$KUBECONFIG" kubeconfig',
    'export KUBECONFIG=$PWD/kubeconfig',
    `kubectl create namespace ${namespace} --dry-run=client --output=yaml | kubectl apply --server-side -f -`,
    `kubectl config set-context --current --namespace ${namespace}`,
    saveShell,
  ]);

  /** Variables and functions last from one command to the next, as in a terminal. */
  async function type(command) {
    const script = [`source ${quote(join(home, 'shell'))}`, `cd ${quote(folder)}`, `trap ${quote(saveShell)} EXIT`];
    const shell = `bash --norc -o pipefail -c ${quote([...script, 'set -a', command].join('\n'))}`;
    const printed = await stack.paste([`timeout ${COMMAND_LIMIT_SECONDS} ${shell} 2>&1 && echo :0 || echo ":$?"`]);
    const [, output, code] = /^(.*):(\d+)\n$/s.exec(printed);
    return { output, code: Number(code) };
  }

  /** Runs commands that must succeed, and returns their output. */
  async function run(command) {
    const { output, code } = await type(`set -e\n${command}`);
    if (code !== 0) throw new Error(`${command}\nended with ${code}:\n${output}`);
    return output;
  }

  async function check({ command, shown }) {
    if (shown.trim() === '') return void (await run(command));
    async function printed() {
      const { output } = await type(command);
      // Compared as text, so that a failure shows a diff.
      return patternOf(shown).test(steady(output)) ? shown : output;
    }
    if (LOOKS.test(command)) await expect.poll(printed, { message: command, interval: 500 }).toBe(shown);
    else expect(await printed(), command).toBe(shown);
  }

  /** Saves a block that starts `# NAME.yaml`, and merges one that starts `# Add to NAME.yaml`, into `target`. */
  async function save(code, target = undefined) {
    const [, adds, name] = /^# (Add to )?(\S+\.yaml)\n/.exec(code) ?? [];
    if (!name) return undefined;
    const merge = `kubectl patch --local --filename ${name} --type merge --output yaml --patch ${quote(code)}`;
    await writeFile(join(folder, target ?? name), adds ? await run(merge) : code);
    return { name, adds };
  }

  return {
    run,

    /** Saves the named manifests of a page or of one section, and runs its `console` blocks. */
    async follow(page, heading = undefined) {
      for (const { language, code } of await blocksOf(page, heading)) {
        if (language === 'yaml') await save(code);
        if (language === 'console') for (const step of consoleSteps(code)) await check(step);
      }
    },

    /** For what needs a node or AWS: the API server and `chandler validate` must accept each manifest. */
    async validate(page, heading = undefined) {
      const files = [];
      for (const { language, code } of await blocksOf(page, heading)) {
        if (language !== 'yaml') continue;
        // Each addition is tried alone, since a page may show alternatives.
        const file = `manifest-${files.length}.yaml`;
        const saved = await save(code, file);
        if (saved && !saved.adds) await save(code);
        if (!saved && /^apiVersion:/m.test(code)) await writeFile(join(folder, file), code);
        else if (!saved) continue;
        files.push(file);
      }
      await run(`kubectl apply --dry-run=server ${files.map((file) => `--filename=${file}`).join(' ')}`);
      // One at a time, because together they would be several objects of one name.
      for (const file of files) expect(await run(`chandler validate ${file}`)).toMatch(/\b[1-9]\d* valid object/);
    },
  };
}
