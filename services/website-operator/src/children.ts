import { hash } from 'node:crypto';
import type { Website } from '@chandler/apis';
import type { Deployment, Ingress, Pod, PodDisruptionBudget, Service } from '@chandler/kube';
import { annotationFor, type Binding, type Login } from './bindings.ts';
import { labelsOf } from './labels.ts';
import { authoritiesFor, variablesFor } from './variables.ts';

/** A digest of the Pod's spec as we wrote it. It tells the present spec's Pods, whatever webhooks did to them. */
export const SPEC_ANNOTATION = 'web.example.com/pod-spec';
/** Proxies go on sending requests to a Pod for a moment after it is told to stop. */
const DRAIN_SECONDS = 5;

type PodSpec = NonNullable<Pod['spec']>;
type Template = NonNullable<Deployment['spec']>['template'];
type Resources = PodSpec['containers'][number]['resources'];

function podSpecFor({ spec }: Website, bindings: readonly Binding[]): PodSpec {
  const { image, port, healthPath, env, envFrom, resources, imagePullSecrets } = spec;
  const check = healthPath ? { httpGet: { path: healthPath, port: 'http' } } : { tcpSocket: { port: 'http' } };
  const { volumes, volumeMounts } = authoritiesFor(bindings);
  return {
    automountServiceAccountToken: false,
    imagePullSecrets,
    volumes,
    containers: [
      {
        name: 'web',
        image,
        ports: [{ name: 'http', containerPort: port }],
        env: variablesFor(bindings, env),
        envFrom,
        volumeMounts,
        // The API takes a number for a quantity, though its model says string.
        resources: resources as Resources,
        readinessProbe: { ...check, periodSeconds: 3, timeoutSeconds: 3 },
        lifecycle: { preStop: { sleep: { seconds: DRAIN_SECONDS } } },
      },
    ],
  };
}

export function templateFor(site: Website, bindings: readonly Binding[]): Template {
  const spec = podSpecFor(site, bindings);
  const digest = hash('sha256', JSON.stringify([spec, bindings])).slice(0, 16);
  return {
    metadata: { labels: labelsOf(site), annotations: { [SPEC_ANNOTATION]: digest, ...annotationFor(bindings) } },
    spec,
  };
}

/** While a new spec waits for a database, the Pods stay as they are, but still follow their credentials. */
export function heldTemplate(
  site: Website,
  running: Deployment | undefined,
  held: readonly Login[],
): Template | undefined {
  if (!running?.spec) return undefined;
  const annotations = { [SPEC_ANNOTATION]: specDigestOf(running) ?? '', ...annotationFor(held) };
  return { metadata: { labels: labelsOf(site), annotations }, spec: running.spec.template.spec };
}

export function specDigestOf({ spec }: Deployment): string | undefined {
  return spec?.template.metadata?.annotations?.[SPEC_ANNOTATION];
}

function metadataFor(site: Website): { name: string; labels: Record<string, string> } {
  return { name: site.metadata.name, labels: labelsOf(site) };
}

export function deploymentFor(site: Website, template: Template): Deployment {
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: metadataFor(site),
    spec: {
      replicas: site.spec.replicas,
      selector: { matchLabels: labelsOf(site) },
      strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: '25%', maxUnavailable: 0 } },
      template,
    },
  };
}

export function serviceFor(site: Website, template: Template | undefined): Service {
  // Held Pods may listen on another port than the spec's.
  const web = template?.spec?.containers.find(({ name }) => name === 'web');
  const targetPort = web?.ports?.find(({ name }) => name === 'http')?.containerPort ?? site.spec.port;
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: metadataFor(site),
    spec: { selector: labelsOf(site), ports: [{ name: 'http', port: 80, targetPort }] },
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
