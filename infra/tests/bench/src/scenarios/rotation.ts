import { randomBytes } from 'node:crypto';
import { CLAIM_ANNOTATIONS, DatabaseClaim } from '@chandler/apis';
import pLimit from 'p-limit';
import { sum } from 'simple-statistics';
import { counting, upTo, watch } from '../cluster.ts';
import { inTurn, type Figures, type Round } from '../figures.ts';
import { cpuSeconds } from '../process-use.ts';
import { ask, loginIn, millisecondsOf, NAMESPACE, startSite, type Login, type Site } from '../sharing/site.ts';

const WORKERS = { 'rotation script': 0, rotation: 1, 'rotation with two workers': 2 };
/** As many jobs as one worker has in hand. */
const AT_ONCE = 7;

/** Gives each of 200 databases on one PostgreSQL server a new login, and ends the old one. */
export async function rotation(round: Round): Promise<Figures> {
  await using site = await startSite();
  const names = upTo(Math.round(200 * round.scale)).map((n) => `db${n}`);
  const logins = await Promise.all(names.map((name) => site.claim(name, { rotation: { grace: '1s' } })));

  const figures: Figures = {};
  for (const [contender, workers] of inTurn(Object.entries(WORKERS), round)) {
    const measured = await (workers > 0 ? byChandler(site, names, workers) : byScript(site, logins));
    for (const [name, value] of Object.entries(measured)) figures[`${contender} ${name}`] = value;
  }
  return figures;
}

async function timed({ admin }: Site, count: number, work: () => Promise<unknown>): Promise<Figures> {
  const sessions = async (): Promise<number> => Number(await ask(admin, 'SELECT sum(sessions) FROM pg_stat_database'));
  const before = await sessions();
  const seconds = (await millisecondsOf(work)) / 1000;
  return { seconds, 'connections each': ((await sessions()) - before - 1) / count };
}

/** The least SQL: set the other login's password, log in with it, and later lock the old login. Nothing is stored. */
async function byScript(site: Site, databases: Login[]): Promise<Figures> {
  const roles = databases.map(
    ({ database }) => `CREATE ROLE old_${database} LOGIN; CREATE ROLE new_${database};
      GRANT CONNECT ON DATABASE ${database} TO old_${database}, new_${database}`,
  );
  await ask(site.admin, roles.join(';'));
  return timed(site, databases.length, () =>
    pLimit(AT_ONCE).map(databases, async ({ database }) => {
      // It connects for each step, as it would have to if every database had a server of its own.
      const [admin, user, password] = [{ ...site.admin, database }, `new_${database}`, randomBytes(16).toString('hex')];
      await ask(admin, `ALTER ROLE ${user} LOGIN PASSWORD '${password}'`);
      await ask({ ...admin, user, password }, 'SELECT');
      await ask(admin, `ALTER ROLE old_${database} NOLOGIN PASSWORD NULL`);
    }),
  );
}

async function byChandler(site: Site, names: string[], count: number): Promise<Figures> {
  await using stack = new AsyncDisposableStack();
  const workers = await Promise.all(upTo(count).map(async () => stack.use(await site.startWorker())));
  // These load the workers' driver.
  await rotate(site, names.slice(0, AT_ONCE * count));
  const lone = await millisecondsOf(() => rotate(site, names.slice(0, 1)));

  const logins = (): Promise<Login[]> =>
    pLimit(16).map(names, (name) => loginIn(site.cluster, { namespace: NAMESPACE, name: `${name}-credentials` }));
  const old = await logins();
  const [operatorBefore, workersBefore] = [cpuSeconds(site.operator), sum(workers.map(cpuSeconds))];
  const figures = await timed(site, names.length, () => rotate(site, names));
  figures['operator CPU seconds'] = cpuSeconds(site.operator) - operatorBefore;
  figures['worker CPU seconds'] = sum(workers.map(cpuSeconds)) - workersBefore;

  await pLimit(AT_ONCE).map(await logins(), (login) => ask(login, 'SELECT'));
  await pLimit(AT_ONCE).map(old, async (login) => {
    const refusal = await ask(login, 'SELECT').catch(String);
    if (!String(refusal).includes('password authentication failed')) throw new Error(`${login.user} was not ended`);
  });
  return { ...figures, 'seconds for one': lone / 1000 };
}

/** Asks for a rotation of each, and resolves when their statuses say that the previous credential has ended. */
async function rotate({ cluster }: Site, names: string[]): Promise<void> {
  using watcher = await watch(cluster, DatabaseClaim);
  const request = randomBytes(8).toString('hex');
  const revisions = new Map<string, string | undefined>();
  const rotated = watcher.next(
    counting(names.length, ({ metadata: { name, annotations }, status }) => {
      if (annotations?.[CLAIM_ANNOTATIONS.rotate] !== request) return false;
      // The first event that has the annotation is the edit itself.
      if (!revisions.has(name)) revisions.set(name, status?.secretRevision);
      return status?.secretRevision !== revisions.get(name) && !status?.operation && !status?.rotation?.previousEndsAt;
    }),
  );
  const annotations = { [CLAIM_ANNOTATIONS.rotate]: request };
  await pLimit(16).map(names, (name) =>
    cluster.kube.patch(DatabaseClaim, { namespace: NAMESPACE, name }, { metadata: { annotations } }),
  );
  await rotated;
}
