import type { Website } from '@chandler/apis';
import type { Deployment, Service } from '@chandler/kube';

function labelsOf(site: Website): Record<string, string> {
  return {
    'app.kubernetes.io/name': 'website',
    'app.kubernetes.io/instance': site.metadata.name,
    'app.kubernetes.io/managed-by': 'website-operator',
  };
}

export function deploymentFor(site: Website): Deployment {
  const { image, replicas, port } = site.spec;
  const labels = labelsOf(site);
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: site.metadata.name, labels },
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: { containers: [{ name: 'web', image, ports: [{ name: 'http', containerPort: port }] }] },
      },
    },
  };
}

export function serviceFor(site: Website): Service {
  const labels = labelsOf(site);
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: site.metadata.name, labels },
    spec: { selector: labels, ports: [{ name: 'http', port: 80, targetPort: site.spec.port }] },
  };
}
