import { isAbsolute } from 'node:path';
import { KINDS } from '@chandler/apis';
import { projectKinds } from '@chandler/scaffold';
import { LIMITS, uncheckedRules } from '@chandler/schema/validation';
import { Option } from 'commander';
import { EXIT, JSON_OPTION, type AddCommand } from '../command.ts';
import { distinct, faultLines } from '../manifests/check.ts';
import { exists } from '../manifests/files.ts';
import { startRenderer } from '../render/renderer.ts';
import { counted, paint, printable, printJson } from '../terminal.ts';
import { withReadOptions, type ReadOptions } from '../tree/options.ts';
import { readTree } from '../tree/read-tree.ts';
import { annotationOf } from '../validate/github.ts';
import { offlineFaults } from '../validate/offline.ts';

const MORE_HELP = `
Checks ${KINDS.map(({ kind }) => kind).join(', ')}.
In a project made by \`init\`, it also runs apis/kinds.ts and checks those kinds.
Other kinds are skipped. Kustomizations need kubectl; charts and the Argo CD layout need helm.
Exits with 1 if there is a fault, or something that cannot be rendered.
Limits for a file: ${LIMITS.bytes / 2 ** 20} MiB, ${LIMITS.nesting} levels of nesting, aliases that stand for ${LIMITS.aliasedBytes / 2 ** 20} MiB.

Examples:
  chandler validate tenants/shop
  chandler validate overlays/production --namespace shop --github
  jsonnet main.jsonnet | chandler validate -`;

interface Options extends ReadOptions {
  json?: boolean;
  github?: boolean;
}

export const addValidate: AddCommand = (program) => {
  const command = program
    .command('validate')
    .description('check manifests offline, as Argo CD, the API server and the operators would')
    .argument('<path...>', 'files, folders, kustomizations, charts, or - for standard input')
    .addOption(new Option('--github', 'print faults so that GitHub Actions marks their lines').conflicts('json'))
    .option(...JSON_OPTION);
  withReadOptions(command)
    .addHelpText('after', MORE_HELP)
    .action(async (paths: string[], options: Options) => {
      for (const path of [...paths, ...(options.values ?? [])])
        if (path !== '-' && !(await exists(path))) throw new Error(`${path}: no such file or folder`);
      using renderer = await startRenderer(options.allowNetwork);
      const workspace = { folder: process.cwd(), absolute: paths.some(isAbsolute) };
      const kinds = [...(await projectKinds(workspace.folder)), ...KINDS];
      const { batches, elsewhere, notes } = await readTree({ renderer, workspace, base: workspace.folder }, paths, {
        ...options,
        kinds,
      });
      for (const { kind, openApi } of new Set(batches.flatMap(({ manifests }) => manifests.map((each) => each.kind))))
        for (const rule of uncheckedRules(openApi))
          notes.push(printable(`${kind}: only the API server can check ${rule}`));
      const refused = await offlineFaults(batches, options);
      const faults = distinct([...batches.flatMap((batch) => batch.faults), ...refused]);
      const unread = [...elsewhere.values()].filter((each) => each.unread).length;
      if (unread > 0)
        notes.push(
          `Not read, since they lie elsewhere or are generated: ${counted(unread, 'source')} of Applications.`,
        );

      const files = new Set(batches.flatMap((batch) => batch.files)).size;
      const skipped = batches.flatMap(({ others }) => others).length;
      const validObjects = batches.flatMap(({ manifests }) => manifests).length - faultyAmong(refused, kinds);
      const valid = faults.length === 0;
      if (!valid) process.exitCode = EXIT.findings;
      if (options.json) {
        printJson({ valid, files, validObjects, skipped, faults, notes });
        return;
      }
      const verdict = valid ? paint('green', 'No faults') : paint('red', counted(faults.length, 'fault'));
      const rest = `${counted(validObjects, 'valid object')}, ${skipped} of other kinds skipped`;
      const lines = faults.map((fault) => (options.github ? annotationOf(fault) : faultLines(fault)));
      console.log([...lines, `${verdict} in ${counted(files, 'file')}: ${rest}.`, ...notes].join('\n'));
    });
};

function faultyAmong(faults: { object?: string }[], kinds: readonly { kind: string }[]): number {
  return new Set(
    faults.map(({ object }) => object).filter((id) => kinds.some(({ kind }) => id?.startsWith(`${kind} `))),
  ).size;
}
