import { DatabaseClaim, DatabaseClass, Website } from '@chandler/apis';
import { DEFAULT_NAMESPACE, rbacFor } from '@chandler/controller';
import { databaseClaimOperator } from '@chandler/database-claim-operator';
import { crdFor, referencePageFor, toYaml } from '@chandler/schema';
import { websiteOperator } from '@chandler/website-operator';

const KINDS = [DatabaseClaim, DatabaseClass, Website];
const OPERATORS = [databaseClaimOperator, websiteOperator];
const NOTICE = 'Written by `npm run generate`. Do not edit.';

/** These hold generated files and nothing else. */
export const GENERATED_FOLDERS = ['deploy/crds', 'deploy/rbac', 'docs/reference'];

/** The text of every generated file, by its path from the repository's root. */
export function generatedFiles(): Map<string, string> {
  const files = new Map<string, string>();
  for (const kind of KINDS) {
    const crd = crdFor(kind);
    files.set(`deploy/crds/${crd.metadata.name}.yaml`, `# ${NOTICE}\n${toYaml([crd])}`);
    files.set(`docs/reference/${kind.kind}.md`, `<!-- ${NOTICE} -->\n\n${referencePageFor(kind)}`);
  }
  for (const operator of OPERATORS) {
    files.set(`deploy/rbac/${operator.name}.yaml`, `# ${NOTICE}\n${toYaml(rbacFor(operator, DEFAULT_NAMESPACE))}`);
  }
  return files;
}
