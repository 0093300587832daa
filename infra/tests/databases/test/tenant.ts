import { ElastiCache } from '@aws-sdk/client-elasticache';
import { RDS } from '@aws-sdk/client-rds';
import { CLAIM_ANNOTATIONS, DatabaseAccess, DatabaseClaim, DatabaseClass, DatabaseSnapshot } from '@chandler/apis';
import { backendFor, CATALOGUE } from '@chandler/databases';
import { findCondition, KubeEvent, Secret } from '@chandler/kube';
import { waitFor } from '@chandler/processes';

const apiVersion = 'infra.platform.example.com/v1alpha1';
/** Calls that serve a whole region rather than one database. */
const SHARED = /Parameter|Events|PendingMaintenance/;
let tenants = 0;

/** A namespace with a class and an AWS region of its own, so that tests can share one operator and run side by side. */
export async function createTenant(
  world,
  classSpec,
  { on = world.cluster, name = `team-${++tenants}`, account = undefined },
) {
  const { cloud, vault } = world;
  const { kube } = on;
  const region = `us-test-${name.split('-').at(-1)}`;
  const namespace = await on.namespace(name);
  const aws = cloud.region({ region, account });
  const credentials = { accessKeyId: account ?? 'person', secretAccessKey: 'dummy' };
  const sdk = { endpoint: cloud.url, region, credentials };

  const setClass = (spec) =>
    kube.apply(DatabaseClass, {
      apiVersion,
      kind: 'DatabaseClass',
      metadata: { name },
      spec: spec.server ? spec : { region, ...world.classDefaults, ...spec },
    });
  if (classSpec) await setClass(classSpec);

  /** The operator's calls, not the person's. */
  const calls = () =>
    cloud.calls
      .filter((call) => call.region === region && call.accessKey !== credentials.accessKeyId)
      .map(({ action, params, at, error }) => ({ Action: action, ...params, at, error }));
  const writes = () => calls().filter(({ Action }) => !/^(Describe|List|Get|Assume)/.test(Action));
  const isSweep = (call) =>
    /^Describe(DBInstances|ReplicationGroups)$/.test(call.Action) &&
    !(call.DBInstanceIdentifier ?? call.ReplicationGroupId ?? call.Marker) &&
    !call.Filters?.some(({ Name }) => Name === 'db-instance-id');

  const tenant = {
    name,
    namespace,
    region,
    aws,
    /** Someone at the AWS console. */
    rds: new RDS(sdk),
    elastiCache: new ElastiCache(sdk),
    setClass,
    waitingDeletions: async () => (await kube.get(DatabaseClass, { name })).status?.waitingDeletions ?? [],
    deleteClass: () => kube.delete(DatabaseClass, { name }),
    calls,
    /** To databases and snapshots. */
    writes: () => writes().filter(({ Action }) => !SHARED.test(Action)),
    passwordChanges: () =>
      writes().filter((call) => call.Action.startsWith('Modify') && (call.MasterUserPassword ?? call.AuthToken)),
    groupWrites: () => writes().filter(({ Action }) => SHARED.test(Action)),
    /** A pattern such as `/^Create/` is about databases, unless it names a shared call. */
    inject({ action = undefined, ...fault }) {
      const picks = (name) => !action || (action.test(name) && (SHARED.test(action.source) || !SHARED.test(name)));
      return cloud.inject({ ...fault, match: (call) => call.region === region && picks(call.action) });
    },
    sweepCount: () => calls().filter(isSweep).length,
    /** Waits until the operator has listed AWS so many more times. */
    async sweeps(count) {
      const goal = tenant.sweepCount() + count;
      await waitFor(`${count} sweeps`, () => tenant.sweepCount() > goal);
    },
    /** The same tenant in another cluster. */
    in: (other) => createTenant(world, classSpec, { on: other, name, account }),

    async claim(spec = {}, { name: claimName = 'db', annotations = undefined } = {}) {
      const full = {
        engine: 'postgres',
        storageGB: spec.engine === 'redis' ? 1 : 20,
        environment: 'staging',
        className: name,
        ...spec,
      };
      const manifest = {
        apiVersion,
        kind: 'DatabaseClaim',
        metadata: { namespace, name: claimName, annotations },
        spec: full,
      };
      await kube.apply(DatabaseClaim, manifest);
      return claimHandle(manifest);
    },
    async snapshot(claim, spec = {}) {
      const ref = { namespace, name: 'before-migration' };
      await kube.apply(DatabaseSnapshot, {
        apiVersion,
        kind: 'DatabaseSnapshot',
        metadata: ref,
        spec: { claimName: claim.ref.name, ...spec },
      });
      const get = () => kube.get(DatabaseSnapshot, ref);
      return {
        name: ref.name,
        get,
        async reason(reason) {
          const holds = async () => findCondition(await get(), 'Ready')?.reason === reason && get();
          return waitFor(reason, holds, { timeoutMs: 60_000 }).catch(async () => {
            throw new Error(`the snapshot never became ${reason}: ${JSON.stringify((await get()).status)}`);
          });
        },
        nudge: () => kube.patch(DatabaseSnapshot, ref, { metadata: { annotations: { nudged: 'yes' } } }),
        async remove() {
          await kube.delete(DatabaseSnapshot, ref);
          await waitFor('the snapshot to go', async () => !(await get()));
        },
      };
    },
    /** A further login to a claim of any namespace. */
    async access({ ref: target }, spec, accessName = spec.level) {
      const ref = { namespace, name: accessName };
      const full = { claimName: target.name, claimNamespace: target.namespace, ...spec };
      await kube.apply(DatabaseAccess, { apiVersion, kind: 'DatabaseAccess', metadata: ref, spec: full });
      const get = () => kube.get(DatabaseAccess, ref);
      const access = {
        get,
        secret: () => secretText(`${accessName}-credentials`),
        patch: (patch) => kube.patch(DatabaseAccess, ref, patch),
        delete: () => kube.delete(DatabaseAccess, ref),
        async reason(reason) {
          const holds = async () => findCondition(await get(), 'Ready')?.reason === reason;
          await waitFor(reason, holds, { timeoutMs: 60_000 }).catch(async () => {
            throw new Error(`${accessName} never became ${reason}: ${JSON.stringify((await get()).status)}`);
          });
          return access;
        },
        granted: async () => (await access.reason('Granted')).secret(),
      };
      return access;
    },
    async readySnapshot(claim, spec = {}) {
      const snapshot = await tenant.snapshot(claim, spec);
      return { ...snapshot, awsName: (await snapshot.reason('Available')).status.snapshotName };
    },
    async readyClaim(spec = {}, options = {}) {
      const claim = await tenant.claim(spec, options);
      await claim.settled();
      return claim;
    },
  };

  async function secretText(secretName) {
    const data = (await kube.get(Secret, { namespace, name: secretName }))?.data;
    return data && Object.fromEntries(Object.entries(data).map(([key, value]) => [key, atob(value)]));
  }

  function claimHandle(manifest) {
    const ref = { namespace, name: manifest.metadata.name };
    const { engine, adopt } = manifest.spec;
    const identifier =
      adopt?.identifier ?? backendFor(CATALOGUE, engine).identifierFor({ installation: 'test', ...ref });
    const secretRef = { namespace, name: `${ref.name}-credentials` };
    const vaultPath = `chandler/test/claims/${namespace}/db.${ref.name}`;
    const get = () => kube.get(DatabaseClaim, ref);

    /** Waits for a status that is about the present spec, and says what the status was if none comes. */
    async function until(what, holds) {
      let last;
      const probe = async () => {
        last = await get();
        return last.status.observedGeneration === last.metadata.generation && holds(last) && last;
      };
      return waitFor(what, probe, { timeoutMs: 60_000 }).catch(() => {
        throw new Error(`${namespace}/${ref.name} never became ${what}: ${JSON.stringify(last?.status, null, 1)}`);
      });
    }
    async function has(type, status, reason = undefined) {
      const holds = (claim) => {
        const condition = findCondition(claim, type);
        return condition?.status === status && (!reason || condition.reason === reason);
      };
      return findCondition(await until(`${type}=${status} ${reason ?? ''}`, holds), type);
    }

    const claim = {
      ref,
      identifier,
      manifest,
      vaultPath,
      get,
      until,
      has,
      status: async () => (await get()).status,
      condition: async (type) => findCondition(await get(), type),
      stalled: (reason) => has('Stalled', 'True', reason),
      settled: () =>
        until('Ready and Synced', (live) =>
          ['Ready', 'Synced'].every((type) => findCondition(live, type)?.status === 'True'),
        ),
      reapply: () => kube.apply(DatabaseClaim, manifest),
      edit: (spec) => kube.patch(DatabaseClaim, ref, { spec }),
      annotate: (key, value) => kube.patch(DatabaseClaim, ref, { metadata: { annotations: { [key]: value } } }),
      /** Makes the operator look again, as any edit would. */
      nudge: () => claim.annotate('example.com/nudge', String(Math.random())),
      delete: (propagationPolicy = 'Background') => kube.delete(DatabaseClaim, ref, { propagationPolicy }),
      async gone() {
        await waitFor('the claim to go', async () => !(await get()), { timeoutMs: 60_000 }).catch(async () => {
          throw new Error(`${namespace}/${ref.name} never went: ${JSON.stringify(await claim.status(), null, 1)}`);
        });
      },
      /** Deletes it, and waits until its Secret is gone too. */
      async remove() {
        await claim.delete();
        await claim.gone();
        await waitFor('the Secret to go', async () => !(await claim.secret()));
      },

      /** Asks for a rotation, and resolves with the Secret once it has changed. */
      async rotate() {
        const { secretRevision } = await claim.status();
        await claim.annotate(CLAIM_ANNOTATIONS.rotate, String(Math.random()));
        await until('rotated', ({ status }) => status.secretRevision !== secretRevision);
        return claim.secret();
      },
      /** Shortens the grace period for long enough to end the previous credential. */
      async endGrace() {
        await claim.edit({ rotation: { grace: '1s' } });
        await waitFor('the previous credential to end', async () => (await claim.rotationPhase()) === 'idle');
        await claim.edit({ rotation: { grace: '1d' } });
      },

      secretRef,
      secret: () => secretText(secretRef.name),
      copySecret: () => secretText(`${ref.name}-rollback-credentials`),
      deleteSecret: () => kube.delete(Secret, secretRef),
      editSecret: (key, value) => kube.patch(Secret, secretRef, { data: { [key]: btoa(value) } }),
      events: async (reason) =>
        (await kube.list(KubeEvent, { namespace })).filter(
          (event) => event.involvedObject.name === ref.name && event.reason === reason,
        ),
      event: (reason) =>
        waitFor(`the Event ${reason}`, async () => (await claim.events(reason))[0], { timeoutMs: 60_000 }),

      record: async () => (await vault.call('GET', `secret/data/${vaultPath}`))?.data.data,
      store: (data) => vault.call('POST', `secret/data/${vaultPath}`, { data }),
      /** The record's part about the database that serves. */
      async resource() {
        const record = await claim.record();
        return record?.resources[record.serving];
      },
      phase: async () => (await claim.resource()).life.phase,
      masterPassword: async () => (await claim.resource()).master.password,
      /** The password that Vault means the Secret to hold. */
      async storedPassword() {
        const { features, master } = await claim.resource();
        return (features.logins?.application?.login ?? master).password;
      },
      finalSnapshot: async () => (await claim.resource()).life.finalSnapshot,
      rotationPhase: async () => (await claim.resource()).features.logins?.rotation.phase ?? 'idle',
      /** As if the database had been made so many days ago. */
      async age(days) {
        const record = await claim.record();
        record.resources.primary.life.served.at = Date.now() - days * 86_400_000;
        await claim.store(record);
        await claim.nudge();
      },
      loseRecord: () => vault.call('DELETE', `secret/metadata/${vaultPath}`),
      database: () =>
        [...aws.instances(), ...aws.groups()].find(
          (it) => (it.DBInstanceIdentifier ?? it.ReplicationGroupId) === identifier,
        ),
      tags: () => Object.fromEntries(claim.database().TagList.map(({ Key, Value }) => [Key, Value])),
      snapshots: () =>
        engine === 'redis'
          ? aws.cacheSnapshots().map((snapshot) => snapshot.SnapshotName)
          : [...aws.snapshots(), ...aws.clusterSnapshots()].map(
              (it) => it.DBSnapshotIdentifier ?? it.DBClusterSnapshotIdentifier,
            ),
    };
    return claim;
  }

  return tenant;
}
