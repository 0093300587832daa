import { hash } from 'node:crypto';
import type { Website } from '@chandler/apis';
import type { Deployment, Ingress, Pod, PodDisruptionBudget, Service } from '@chandler/kube';
import { labelsOf } from './labels.ts';

/** A digest of the Pod's spec as we wrote it. It tells the present spec's Pods, whatever webhooks did to them. */
export const SPEC_ANNOTATION = 'web.example.com/pod-spec';
/** Proxies go on sending requests to a Pod for a moment after it is told to stop. */
const DRAIN_SECONDS = 5;

type PodSpec = NonNullable<Pod['spec']>;
type Resources = PodSpec['containers'][number]['resources'];

function podSpecFor({ spec }: Website): PodSpec {
  const { image, port, healthPath, env, envFrom, resources, imagePullSecrets } = spec;
  const check = healthPath ? { httpGet: { path: healthPath, port: 'http' } } : { tcpSocket: { port: 'http' } };
  return {
    automountServiceAccountToken: false,
    imagePullSecrets,
    containers: [
      {
        name: 'web',
        image,
        ports: [{ name: 'http', containerPort: port }],
        env,
        envFrom,
        // The API takes a number for a quantity, though its model says string.
        resources: resources as Resources,
        readinessProbe: { ...check, periodSeconds: 3, timeoutSeconds: 3 },
        lifecycle: { preStop: { sleep: { seconds: DRAIN_SECONDS } } },
      },
    ],
  };
}

export function podSpecDigest(site: Website): string {
  return hash('sha256', JSON.stringify(podSpecFor(site))).slice(0, 16);
}

function metadataFor(site: Website): { name: string; labels: Record<string, string> } {
  return { name: site.metadata.name, labels: labelsOf(site) };
}

export function deploymentFor(site: Website): Deployment {
  const labels = labelsOf(site);
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: metadataFor(site),
    spec: {
      replicas: site.spec.replicas,
      selector: { matchLabels: labels },
      strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: '25%', maxUnavailable: 0 } },
      template: {
        metadata: { labels, annotations: { [SPEC_ANNOTATION]: podSpecDigest(site) } },
        spec: podSpecFor(site),
      },
    },
  };
}

export function serviceFor(site: Website): Service {
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: metadataFor(site),
    spec: { selector: labelsOf(site), ports: [{ name: 'http', port: 80, targetPort: site.spec.port }] },
  };
}

/** None for a single replica, where a budget would either protect nothing or block every drain. */
export function disruptionBudgetFor(site: Website): PodDisruptionBudget | undefined {
  if (site.spec.replicas === 1) return undefined;
  return {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: metadataFor(site),
    spec: { selector: { matchLabels: labelsOf(site) }, maxUnavailable: 1, unhealthyPodEvictionPolicy: 'AlwaysAllow' },
  };
}

export function ingressFor(site: Website): Ingress | undefined {
  const { name } = site.metadata;
  const { host, ingressClassName, tlsSecretName = `${name}-tls` } = site.spec;
  if (!host) return undefined;
  const backend = { service: { name, port: { name: 'http' } } };
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: metadataFor(site),
    spec: {
      ingressClassName,
      tls: [{ hosts: [host], secretName: tlsSecretName }],
      rules: [{ host, http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }],
    },
  };
}
