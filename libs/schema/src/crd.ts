import type { KubeObject } from '@chandler/kube';
import type { KindDefinition } from './define-kind.ts';
import type { OpenApiSchema } from './openapi/schema.ts';
import type { Column } from './options.ts';

export interface CustomResourceDefinition extends KubeObject {
  apiVersion: 'apiextensions.k8s.io/v1';
  kind: 'CustomResourceDefinition';
  spec: {
    group: string;
    names: {
      kind: string;
      listKind: string;
      plural: string;
      singular: string;
      shortNames?: readonly string[];
      categories?: readonly string[];
    };
    scope: 'Namespaced' | 'Cluster';
    versions: [CrdVersion];
  };
}

interface CrdVersion {
  name: string;
  served: true;
  storage: true;
  additionalPrinterColumns: (Omit<Column, 'path'> & { jsonPath: string })[];
  subresources: {
    status: Record<string, never>;
    scale?: { specReplicasPath: string; statusReplicasPath: string; labelSelectorPath?: string };
  };
  schema: { openAPIV3Schema: OpenApiSchema };
}

/** The kind's CRD as plain JSON, which the caller is free to change. */
export function crdFor(definition: KindDefinition): CustomResourceDefinition {
  const { group, kind, plural, scope, shortNames, categories } = definition;
  const crd: CustomResourceDefinition = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      names: {
        kind,
        listKind: `${kind}List`,
        plural,
        singular: kind.toLowerCase(),
        ...(shortNames.length > 0 && { shortNames }),
        ...(categories.length > 0 && { categories }),
      },
      scope,
      versions: [versionOf(definition)],
    },
  };
  return JSON.parse(JSON.stringify(crd)) as CustomResourceDefinition;
}

function versionOf({ version, columns, scale, openApi }: KindDefinition): CrdVersion {
  return {
    name: version,
    served: true,
    storage: true,
    additionalPrinterColumns: columns.map(({ path, ...column }) => ({ ...column, jsonPath: path })),
    subresources: {
      status: {},
      scale: scale && {
        specReplicasPath: scale.specReplicas,
        statusReplicasPath: scale.statusReplicas,
        labelSelectorPath: scale.selector,
      },
    },
    schema: { openAPIV3Schema: openApi },
  };
}
