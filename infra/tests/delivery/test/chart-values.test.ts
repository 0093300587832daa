import { readFileSync } from 'node:fs';
import { runProgram } from '@chandler/processes';
import { describe, expect, test } from 'vitest';
import { envOf, idOf, named, ofKind, readManifests, renderChart, REPO } from './manifests.ts';
import { BARE, EVERYTHING, MONITORED, WEBSITES_ONLY } from './value-combinations.ts';

const CLAIMS = 'database-claim-operator';
const WORKER = 'database-worker';
const VALKEY = 'chandler-valkey';
const WEBSITES = 'website-operator';
const [example, everything] = await Promise.all([renderChart(), renderChart(EVERYTHING)]);

test.each([
  [{ image: { registry: '' } }, 'image.registry must be set'],
  [{ installation: '' }, 'installation must be set'],
  [{ vault: { address: '' } }, 'vault.address must be set'],
  [{ aws: { region: '' } }, 'aws.region must be set'],
  [{ services: { 'web-operator': {} } }, 'services.web-operator: no such service'],
  [{ instalation: 'a' }, "'instalation' not allowed"],
  [{ installation: 'Prod' }, '/installation'],
  [{ holder: 'blue' }, '/holder'],
  [{ watchNamespaces: ['team-*'] }, '/watchNamespaces/0'],
  [{ watchNamespaces: ['a', 'a'] }, '/watchNamespaces'],
  [{ vault: { address: 'vault:8200' } }, '/vault/address'],
  [{ vault: { ca: 'ca.pem' } }, '/vault/ca'],
  [{ aws: { roleArn: 'chandler' } }, '/aws/roleArn'],
  [{ redis: { urlSecret: { name: 'redis://cache' } } }, '/redis/urlSecret/name'],
  [{ vault: { reviewsOwnToken: true, audience: 'vault' } }, 'cannot go with vault.audience'],
  [{ image: { tag: 1.1 } }, '/image/tag'],
  [{ services: { [WEBSITES]: { replica: 2 } } }, "'replica' not allowed"],
  [{ serviceDefaults: { env: { CHANDLER_CONCURRENCY: 4 } } }, '/env/CHANDLER_CONCURRENCY'],
])('refuses %j', async (values, cause) => {
  await expect(renderChart(values)).rejects.toThrow(cause);
});

describe('by default, each service', () => {
  test.each([CLAIMS, WORKER, WEBSITES])('%s is three probed, spread and budgeted replicas', (name) => {
    const { replicas, selector, template } = named(example, 'Deployment', name).spec;
    expect(replicas).toBe(3);
    expect(template.spec.topologySpreadConstraints).toContainEqual(
      expect.objectContaining({ topologyKey: 'kubernetes.io/hostname', labelSelector: selector }),
    );
    expect(template.spec.containers).toMatchObject([
      {
        image: `registry.example.com/chandler/${name}:0.1.0`,
        livenessProbe: { httpGet: { path: '/healthz' } },
        readinessProbe: { httpGet: { path: '/readyz' } },
        resources: { requests: { cpu: '50m' }, limits: { memory: '512Mi' } },
        securityContext: { readOnlyRootFilesystem: true },
      },
    ]);
    expect(named(example, 'PodDisruptionBudget', name).spec).toMatchObject({ maxUnavailable: 1, selector });
  });

  test.each([CLAIMS, WORKER, WEBSITES])('%s reaches everything, and is reached only by scrapes', (name) => {
    const { podSelector, ingress, egress } = named(example, 'NetworkPolicy', name).spec;
    expect(podSelector).toEqual(named(example, 'Deployment', name).spec.selector);
    expect(egress).toEqual([{}]);
    expect(ingress).toMatchObject([{ from: [{ namespaceSelector: {} }], ports: [{ port: 8080 }] }]);
  });

  test.each([CLAIMS, WEBSITES])('%s has the rights of deploy/rbac', (name) => {
    const generated = readManifests(`${REPO}/deploy/rbac/${name}.yaml`);
    const { rules } = named(generated, 'ClusterRole', name);
    expect(new Set(named(example, 'ClusterRole', name).rules)).toEqual(new Set(rules));
    expect(named(example, 'Role', `${name}-lease`).rules).toEqual(named(generated, 'Role', name).rules);
  });
});

test('egress rules keep DNS, and no metricsFrom admits nobody', async () => {
  expect(named(everything, 'NetworkPolicy', CLAIMS).spec.egress).toMatchObject([
    { ports: [{ port: 53 }, { port: 53 }] },
    ...EVERYTHING.services[CLAIMS].egress,
    {
      to: [{ podSelector: { matchLabels: { 'app.kubernetes.io/name': 'postgres-cluster' } } }],
      ports: [{ port: 5432 }],
    },
    { to: [{ podSelector: named(everything, 'Deployment', VALKEY).spec.selector }], ports: [{ port: 6379 }] },
  ]);
  const closed = await renderChart({ networkPolicy: { metricsFrom: [] } });
  expect(named(closed, 'NetworkPolicy', CLAIMS).spec).not.toHaveProperty('ingress');
});

test('settings reach only the services that use them, as text, and env overrides them', () => {
  const shared = {
    ...EVERYTHING.serviceDefaults.env,
    CHANDLER_LOG_LEVEL: 'info',
    CHANDLER_NAMESPACE: 'platform-system',
    CHANDLER_WATCH_NAMESPACES: 'default,platform-system',
    OTEL_EXPORTER_OTLP_ENDPOINT: EVERYTHING.tracing.endpoint,
  };
  expect(envOf(named(everything, 'Deployment', WEBSITES))).toEqual(shared);
  const env = envOf(named(everything, 'Deployment', CLAIMS));
  expect(env).not.toHaveProperty('VAULT_ROLE');
  expect(env).toMatchObject({
    ...shared,
    AWS_EC2_METADATA_DISABLED: 'true',
    CHANDLER_HOLDER: EVERYTHING.holder,
    CHANDLER_INSTALLATION: '2024',
    CHANDLER_VAULT_AUTH_MOUNT: 'clusters/blue',
    VAULT_TOKEN: { secretKeyRef: { name: 'vault' } },
  });
});

test("the worker has the operator's settings, egress and role, and its own env wins", async () => {
  const settings = (manifests, name) => envOf(named(manifests, 'Deployment', name));
  expect(settings(everything, WORKER)).toEqual(settings(everything, CLAIMS));
  const egress = (name) => named(everything, 'NetworkPolicy', name).spec.egress;
  expect(egress(WORKER)).toEqual(egress(CLAIMS));
  expect(named(example, 'ServiceAccount', WORKER).metadata.annotations).toHaveProperty(['eks.amazonaws.com/role-arn']);

  const own = await renderChart({ services: { [CLAIMS]: { env: { A: '1' } }, [WORKER]: { env: { A: '2' } } } });
  expect([CLAIMS, WORKER].map((name) => settings(own, name).A)).toEqual(['1', '2']);
});

test('the built-in Valkey admits only the operator and the worker, and a Secret replaces it', async () => {
  const { ingress, egress, policyTypes } = named(example, 'NetworkPolicy', VALKEY).spec;
  const from = [CLAIMS, WORKER].map((name) => ({ podSelector: named(example, 'Deployment', name).spec.selector }));
  expect(ingress).toEqual([{ from, ports: [{ port: 6379, protocol: 'TCP' }] }]);
  expect([policyTypes, egress]).toEqual([['Ingress', 'Egress'], undefined]);

  const supplied = await renderChart({ ...EVERYTHING, redis: { urlSecret: { name: 'queue' } } });
  expect(JSON.stringify(supplied)).not.toContain(VALKEY);
  for (const name of [CLAIMS, WORKER]) {
    expect(envOf(named(example, 'Deployment', name)).REDIS_URL).toBe(
      `redis://:$(REDIS_PASSWORD)@${VALKEY}.platform-system.svc:6379`,
    );
    expect(envOf(named(supplied, 'Deployment', name)).REDIS_URL).toEqual({
      secretKeyRef: { name: 'queue', key: 'url' },
    });
  }
});

test('each file that a setting names is mounted, and a new authority replaces the Pods', async () => {
  const deployment = named(everything, 'Deployment', CLAIMS);
  const { metadata, spec } = deployment.spec.template;
  const files = spec.volumes[0].projected.sources.flatMap(({ configMap, serviceAccountToken }) =>
    configMap ? Object.keys(named(everything, 'ConfigMap', configMap.name).data) : [serviceAccountToken.path],
  );
  const { CHANDLER_DATABASE_CA_FILE, VAULT_CACERT, CHANDLER_VAULT_JWT_FILE } = envOf(deployment);
  expect(files.map((file) => `${spec.containers[0].volumeMounts[0].mountPath}/${file}`)).toEqual([
    CHANDLER_DATABASE_CA_FILE,
    VAULT_CACERT,
    CHANDLER_VAULT_JWT_FILE,
  ]);

  const renewed = await renderChart({ ...EVERYTHING, databases: { ca: EVERYTHING.databases.ca.repeat(2) } });
  expect(named(renewed, 'Deployment', CLAIMS).spec.template.metadata).not.toEqual(metadata);
});

test('only a service that uses AWS gets the IRSA role', () => {
  expect(named(example, 'ServiceAccount', CLAIMS).metadata.annotations).toHaveProperty(['eks.amazonaws.com/role-arn']);
  expect(named(example, 'ServiceAccount', WEBSITES).metadata).not.toHaveProperty('annotations');
});

test("an outside Vault's namespace and token review, and Redis's authority, reach the operator and the worker", async () => {
  const redis = { urlSecret: { name: 'queue' }, ca: EVERYTHING.vault.ca };
  const manifests = await renderChart({ vault: { namespace: 'admin/platform', reviewsOwnToken: true }, redis });
  const delegated = (all) =>
    ofKind(all, 'ClusterRoleBinding').filter(({ roleRef }) => roleRef.name === 'system:auth-delegator');
  expect(delegated(manifests).map(({ subjects }) => subjects[0].name)).toEqual([CLAIMS, WORKER]);
  expect(delegated(example)).toEqual([]);
  for (const name of [CLAIMS, WORKER]) {
    expect(envOf(named(manifests, 'Deployment', name))).toMatchObject({
      VAULT_NAMESPACE: 'admin/platform',
      CHANDLER_REDIS_CA_FILE: '/etc/chandler/redis-ca.pem',
    });
    expect(named(manifests, 'ConfigMap', name).data).toEqual({
      'redis-ca.pem': expect.stringContaining(redis.ca.trim()),
    });
  }
});

test("the tutorial's CRD comes only with its operator", async () => {
  const tutorial = await renderChart({ services: { 'simple-pod-operator': { enabled: true } } });
  const crd = (manifests) => named(manifests, 'CustomResourceDefinition', 'simplepods.medium.callepuzzle.com');
  expect([example, tutorial].map(crd)).toEqual([undefined, expect.anything()]);
});

test("the guide's loop builds the images that the chart can ask for, and no other", async () => {
  const [, list] = /for service in \$\((.*)\); do/.exec(readFileSync(`${REPO}/docs/how-to/platform/images.md`, 'utf8'));
  const built = (await runProgram('sh', ['-c', list], { cwd: REPO })).trim().split('\n');
  expect(built).toEqual(Object.keys(readManifests(`${REPO}/deploy/chart/services.yaml`)[0]).sort());
});

test('one replica has no disruption budget', () => {
  expect(ofKind(everything, 'PodDisruptionBudget').map(idOf)).not.toContain(`PodDisruptionBudget/${WEBSITES}`);
});

test('what is switched off leaves nothing but the CRDs', async () => {
  const [websitesOnly, bare] = await Promise.all([renderChart(WEBSITES_ONLY), renderChart(BARE)]);
  expect(websitesOnly.map(idOf).join()).not.toMatch(/database-claim-operator|database-worker|valkey/);
  expect(ofKind(websitesOnly, 'CustomResourceDefinition')).toEqual(ofKind(example, 'CustomResourceDefinition'));
  expect(bare.map(idOf).join()).not.toMatch(/website-operator|NetworkPolicy|AdmissionPolicy|chandler-edit/);
  expect(JSON.stringify(bare)).not.toContain('role-arn');
});

test('monitoring scrapes each service under its name, and carries the generated alerts and dashboards', async () => {
  const monitored = await renderChart(MONITORED);
  for (const name of [CLAIMS, WORKER, WEBSITES]) {
    const { jobLabel, selector, endpoints } = named(monitored, 'ServiceMonitor', name).spec;
    const service = named(monitored, 'Service', name);
    expect(service.metadata.labels).toMatchObject({ ...selector.matchLabels, [jobLabel]: name });
    expect(service.spec.ports).toMatchObject([{ name: endpoints[0].port }]);
    expect(named(monitored, 'Deployment', name).spec.template.metadata.labels).toMatchObject(service.spec.selector);
  }

  const [alerts] = readManifests(`${REPO}/deploy/prometheus/alerts.yaml`);
  const { runbookUrl } = MONITORED.monitoring.prometheusRule;
  const linked = JSON.stringify(alerts).replaceAll(/(?<="runbook_url":")[^#]+/g, runbookUrl);
  expect(named(monitored, 'PrometheusRule', 'chandler').spec).toEqual(JSON.parse(linked));

  const dashboards = ofKind(monitored, 'ConfigMap').flatMap(({ data }) => Object.values(data));
  expect(dashboards.map((text) => JSON.parse(text))).toEqual(readManifests(`${REPO}/deploy/grafana/*.json`));
});
