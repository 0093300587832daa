import { CLAIM_ANNOTATIONS, Website } from '@chandler/apis';
import { test } from 'vitest';
import { connect, logsIn, succeeds } from './sessions.ts';
import { useWorld } from './world.ts';

let world;
useWorld({ workers: 1 }, (started) => (world = started));

test('an operator that was down ends the logins that expired, or went without their finalizer, meanwhile', async ({
  expect,
}) => {
  const tenant = await world.tenant();
  const logins = [];
  for (const engine of ['postgres', 'mysql']) {
    const claim = await tenant.readyClaim({ engine }, { name: engine });
    const forced = await tenant.access(claim, { level: 'owner' }, `forced-${engine}`);
    logins.push({ claim, forced, secret: await forced.granted() });
  }
  const brief = await Promise.all(
    logins.map(async ({ claim }) =>
      (await tenant.access(claim, { level: 'read-only', expiresAfter: '15s' }, `brief-${claim.ref.name}`)).granted(),
    ),
  );
  const sessions = await Promise.all(
    [...brief, ...logins.map(({ secret }) => secret)].map((secret) => connect(secret)),
  );

  await world.restartOperator({
    async meanwhile() {
      for (const { forced } of logins) {
        await forced.patch({ metadata: { finalizers: null } });
        await forced.delete();
      }
      for (const secret of brief) await expect.poll(() => logsIn(secret), { interval: 500 }).toBe(false);
    },
  });

  for (const session of sessions) await expect.poll(() => succeeds(session.ask('SELECT 1'))).toBe(false);
  for (const { secret } of logins) expect(await logsIn(secret)).toBe(false);
});

test("an access keeps its previous password while a Website's Pods have it, and no longer", async ({ expect }) => {
  const { kube } = world.cluster;
  const tenant = await world.tenant();
  const access = await tenant.access(await tenant.readyClaim(), { level: 'read-only', rotation: { grace: '1s' } });
  const previous = await access.granted();
  const status = async () => (await access.get()).status;
  const metadata = { namespace: tenant.namespace, name: 'shop' };
  await kube.create(Website, { apiVersion: Website.apiVersion, kind: 'Website', metadata, spec: { image: 'a' } });
  async function rollOut() {
    const credentials = [{ database: 'DatabaseAccess/read-only', revision: (await status()).secretRevision }];
    await kube.patchStatus(Website, metadata, { status: { credentials } });
  }

  await rollOut();
  await access.patch({ metadata: { annotations: { [CLAIM_ANNOTATIONS.rotate]: 'now' } } });
  await expect.poll(status).toMatchObject({ rotation: { previousNeededBy: ['shop'] } });
  const { lastAt, previousEndsAt } = (await status()).rotation;
  expect(Date.parse(previousEndsAt) - Date.parse(lastAt)).toBeGreaterThan(86_400_000);
  expect(await logsIn(previous)).toBe(true);
  await rollOut();
  await expect.poll(() => logsIn(previous)).toBe(false);
});
