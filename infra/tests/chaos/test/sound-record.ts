const metadata = (name) => ({ namespace: 'team', name, uid: `uid-${name}`, generation: 1 });
const owned = (kind, spec) => ({
  kind,
  metadata: { ...metadata('shop'), ownerReferences: [{ uid: 'uid-shop' }] },
  spec,
});
const life = (name, more) => ({
  claim: `team/${name}`,
  identifier: `ch-${name}`,
  createdAt: 0,
  delayMs: 0,
  protected: false,
  deleted: false,
  ...more,
});

export const passwordOf = (name) => `PasswordOf${name}0123456789`;

export function write(by, at, to, path, body, more = {}) {
  const times = { beganAt: at, sentAt: at, deliveredAt: at, acceptedAt: at };
  return {
    by,
    to,
    method: 'PUT',
    path,
    body: typeof body === 'string' ? body : JSON.stringify(body),
    ...times,
    ...more,
  };
}

/** Good for four seconds. */
export function renewal(by, at) {
  const spec = { holderIdentity: by, renewTime: new Date(at).toISOString(), leaseDurationSeconds: 6 };
  return write(by, at, 'kubernetes', '/apis/coordination.k8s.io/v1/namespaces/platform-system/leases/it', { spec });
}

export function creation(name, at, identifier = `ch-${name}`) {
  const Tags = Object.entries({ namespace: 'team', claim: name }).map(([key, Value]) => ({
    Key: `infra.platform.example.com/${key}`,
    Value,
  }));
  return {
    action: 'CreateDBInstance',
    at,
    params: { DBInstanceIdentifier: identifier, MasterUserPassword: passwordOf(name), Tags },
  };
}

export function database(name) {
  const login = { username: 'master', passwords: [passwordOf(name)] };
  return {
    claim: `team/${name}`,
    identifier: `ch-${name}`,
    endpoint: 'host:5432',
    ...login,
    storageGB: 20,
    protected: false,
    tags: {},
    replicas: [],
    parameters: {},
  };
}

/** It was rolled back after its second row, and has a further login. */
function application() {
  const [original, copy] = ['host:1/app', 'host:2/app'];
  return {
    namespace: 'shop',
    rows: [original, original, copy].map((address, place) => ({ value: `shop-${place + 1}`, address })),
    done: ['rollBack'],
    rolledBack: true,
    claims: ['db'],
    accesses: ['reports'],
    reads: ['db', 'reports'].map((name) => ({ name, address: copy, rows: ['shop-1', 'shop-3'] })),
    endedLogins: [{ what: 'the old login', answer: 'refused' }],
  };
}

/** The claim `kept` serves a Website and `gone` was deleted. `operator/2` took over at 7000. */
export function soundRecord() {
  const conditions = ['Ready', 'Synced'].map((type) => ({ type, status: 'True' }));
  const stored = (name, state) => ({ state, password: passwordOf(name), earlier: [] });
  const written = (name, phase) => {
    const primary = { location: { identifier: `ch-${name}` }, life: { phase }, master: { password: passwordOf(name) } };
    return { serving: 'primary', resources: { primary } };
  };
  const inShop = (name) => ({
    metadata: { ...metadata(name), namespace: 'shop' },
    spec: {},
    status: { observedGeneration: 1, conditions: structuredClone(conditions) },
  });
  const password = passwordOf('kept');
  const template = {
    metadata: { annotations: { 'web.example.com/databases': 'DatabaseClaim/kept kept-credentials r1' } },
    spec: { containers: [{ image: 'shop:1', ports: [{ containerPort: 80 }] }] },
  };
  return {
    lives: [life('kept'), life('gone', { deleted: true, releasedAt: 2000 })],
    writes: [
      renewal('operator/1', 1000),
      write('operator/1', 1200, 'vault', '/claims/kept', { options: { cas: 0 }, data: written('kept', 'serving') }),
      write('operator/1', 1500, 'kubernetes', '/secrets/gone-credentials', {
        data: { password: btoa(passwordOf('gone')) },
      }),
      renewal('operator/2', 7000),
      write('operator/2', 7500, 'vault', '/claims/gone', { options: { cas: 3 }, data: written('gone', 'deleted') }),
    ],
    awsWrites: [
      creation('kept', 1300),
      creation('gone', 1300),
      {
        action: 'DeleteDBInstance',
        at: 3000,
        params: { DBInstanceIdentifier: 'ch-gone', FinalDBSnapshotIdentifier: 'final' },
      },
    ],
    end: {
      claims: [
        {
          metadata: metadata('kept'),
          spec: { engine: 'postgres', storageGB: 20, className: 'team' },
          status: { observedGeneration: 1, conditions, secretRevision: 'r1' },
        },
        inShop('db'),
      ],
      classes: [{ metadata: { name: 'team' }, spec: {} }],
      accesses: [inShop('reports')],
      applications: [application()],
      rowsSetAside: { shop: ['shop-1', 'shop-2'] },
      hosted: [],
      loginsElsewhere: [{ what: 'the login of shop on blog', answer: 'refused' }],
      snapshots: [
        {
          metadata: metadata('before'),
          spec: { claimName: 'kept' },
          status: { phase: 'Ready', snapshotName: 'before' },
        },
      ],
      websites: [
        {
          metadata: metadata('shop'),
          spec: { image: 'shop:1', replicas: 1, port: 80, databases: [{ name: 'kept' }] },
          status: { observedGeneration: 1 },
        },
      ],
      deployments: [owned('Deployment', { replicas: 1, template })],
      services: [owned('Service', { ports: [{ targetPort: 80 }] })],
      budgets: [],
      secrets: [
        {
          claim: 'team/kept',
          entries: {
            host: 'host',
            port: '5432',
            username: 'master',
            password,
            uri: `postgresql://master:${password}@host:5432/app`,
          },
        },
      ],
      databases: [database('kept')],
      awsSnapshots: ['before', 'final'],
      records: { 'team/kept': stored('kept', 'serving'), 'team/gone': stored('gone', 'deleted') },
    },
    crashes: [],
    confidential: [password, 'hvs.token'],
    published: { log: ['a'], event: ['a'], status: ['a'], span: ['a'], metric: ['a'], job: ['a'] },
  };
}
