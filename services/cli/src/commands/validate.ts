import { KINDS } from '@chandler/apis';
import { LIMITS } from '@chandler/schema/validation';
import { EXIT, JSON_OPTION, type AddCommand } from '../command.ts';
import { checkFiles, faultLines } from '../manifests/check.ts';
import { readPaths } from '../manifests/files.ts';
import { counted, paint, printJson } from '../terminal.ts';

const MORE_HELP = `
Checks ${KINDS.map(({ kind }) => kind).join(', ')}.
Other kinds are skipped. Exits with 1 if there is a fault.
Limits for a file: ${LIMITS.bytes / 2 ** 20} MiB, ${LIMITS.nesting} levels of nesting, aliases that stand for ${LIMITS.aliasedBytes / 2 ** 20} MiB.

Examples:
  chandler validate tenants/shop
  kustomize build . | chandler validate -`;

export const addValidate: AddCommand = (program) => {
  program
    .command('validate')
    .description('check manifests offline, as the API server would')
    .argument('<path...>', 'files, folders of .yaml, .yml and .json files, or - for standard input')
    .option(...JSON_OPTION)
    .addHelpText('after', MORE_HELP)
    .action(async (paths: string[], { json }: { json?: boolean }) => {
      const { files, manifests, skipped, faults } = await checkFiles(readPaths(paths));
      const valid = faults.length === 0;
      if (!valid) process.exitCode = EXIT.findings;
      if (json) {
        printJson({ valid, files, validObjects: manifests.length, skipped, faults });
        return;
      }
      const verdict = valid ? paint('green', 'No faults') : paint('red', counted(faults.length, 'fault'));
      const rest = `${counted(manifests.length, 'valid object')}, ${skipped} of other kinds skipped`;
      console.log([...faults.map(faultLines), `${verdict} in ${counted(files, 'file')}: ${rest}.`].join('\n'));
    });
};
