import { DEFAULT_NAMESPACE, rbacFor } from '@chandler/controller';
import { crdFor, referencePageFor } from '@chandler/schema';
import { jsonSchemaFor } from '@chandler/schema/validation';
import { argocdFiles } from './argocd/argocd-files.ts';
import { KINDS, OPERATORS } from './catalogue.ts';
import { chartFiles } from './chart/chart-files.ts';
import { monitoringFiles } from './monitoring-files.ts';
import { reasonsPage } from './reasons-page.ts';
import { jsonFile, NOTICE, yamlFile, type GeneratedFile } from './sources.ts';

/** These hold generated files and nothing else. */
export const GENERATED_FOLDERS = [
  'argocd/generated',
  'argocd/root/generated',
  'deploy/chart/generated',
  'deploy/crds',
  'deploy/grafana',
  'deploy/rbac',
  'deploy/schemas',
  'docs/reference/api',
];

/** The text of every generated file, by its path from the repository's root. */
export function generatedFiles(): Map<string, string> {
  return new Map([
    ...KINDS.map(crdFor).map((crd) => yamlFile(`deploy/crds/${crd.metadata.name}.yaml`, crd)),
    ...KINDS.map((kind): GeneratedFile => [
      `docs/reference/api/${kind.kind}.md`,
      `<!-- ${NOTICE} -->\n\n${referencePageFor(kind)}`,
    ]),
    ['docs/reference/api/reasons.md', `<!-- ${NOTICE} -->\n\n${reasonsPage()}`],
    ...KINDS.map((kind) =>
      jsonFile(`deploy/schemas/${kind.kind.toLowerCase()}_${kind.version}.json`, jsonSchemaFor(kind)),
    ),
    ...OPERATORS.map((operator) =>
      yamlFile(`deploy/rbac/${operator.name}.yaml`, ...rbacFor(operator, DEFAULT_NAMESPACE)),
    ),
    ...argocdFiles(),
    ...chartFiles(),
    ...monitoringFiles(),
  ]);
}
