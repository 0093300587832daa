import { CLAIM_ANNOTATIONS } from '@chandler/apis';
import { beforeAll, describe, test } from 'vitest';
import { allowed, ask, connect, logsIn, succeeds } from './sessions.ts';
import { useWorld } from './world.ts';

let world;
useWorld({ workers: 1 }, (started) => (world = started));

const LEVELS = ['read-only', 'read-write', 'owner'];
const ROWS = "CREATE TABLE people (id int PRIMARY KEY, mail text); INSERT INTO people VALUES (1, 'ann@example.com')";
const mails = async (secret) => (await ask(secret, 'SELECT mail FROM people ORDER BY id')).flat();

/** What a dump tends to get wrong, with names that are hostile to a script. */
const SCHEMA = {
  postgres: `${ROWS};
    CREATE SCHEMA "odd ""one"";"; CREATE TABLE "odd ""one"";"."a
\\! false" (id serial, body bytea); INSERT INTO "odd ""one"";"."a
\\! false" (body) VALUES ('\\x00ff');
    ALTER ROLE CURRENT_USER SET timezone = 'Asia/Tokyo'; CREATE EXTENSION citext; COMMENT ON TABLE people IS 'Customers';
    CREATE TABLE audit (old text); CREATE VIEW named AS SELECT mail FROM people;
    CREATE MATERIALIZED VIEW cached AS SELECT mail FROM people;
    CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO audit VALUES (old.mail); RETURN new; END';
    CREATE TRIGGER note BEFORE UPDATE ON people FOR EACH ROW EXECUTE FUNCTION note();
    ALTER TABLE audit ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON audit TO CURRENT_USER USING (true)`,
  mysql: `${ROWS};
    CREATE TABLE \`odd \`\`one\`\`;
system false\` (body blob); INSERT INTO \`odd \`\`one\`\`;
system false\` VALUES (x'00ff');
    CREATE TABLE audit (old text); CREATE VIEW named AS SELECT mail FROM people; CREATE VIEW cached AS SELECT * FROM named;
    CREATE FUNCTION greeting() RETURNS text CHARSET utf8mb4 DETERMINISTIC RETURN 'grüß';
    CREATE TRIGGER note BEFORE UPDATE ON people FOR EACH ROW INSERT INTO audit VALUES (old.mail);
    CREATE EVENT tidy ON SCHEDULE EVERY 1 DAY STARTS '2037-01-01' DO DELETE FROM audit`,
};

describe.concurrent.for(['postgres', 'mysql'])('on a shared %s server', (engine) => {
  let platform, server;
  beforeAll(async () => {
    platform = await world.tenant();
    server = await platform.readyClaim({ engine });
  });

  const team = ({ server: more, ...spec } = {}) => world.tenant({ server: { ...server.ref, ...more }, ...spec });
  async function database(tenant, spec = {}, { sql = ROWS, ...options } = {}) {
    const claim = await tenant.readyClaim({ engine, storageGB: 1, ...spec }, options);
    const secret = await claim.secret();
    if (sql) await ask(secret, sql);
    return { claim, secret };
  }
  const branch = (tenant, { ref }, spec = {}, name = 'branch') =>
    tenant.claim(
      { engine, storageGB: 1, restoreFrom: { claim: ref.name, namespace: ref.namespace }, ...spec },
      { name },
    );

  describe('a login', { concurrent: false }, () => {
    test("of any level has its own rights, and none over another tenant's database or the server's", async ({
      expect,
    }) => {
      const [own, other] = [await team(), await team()];
      const [{ claim, secret }, victim] = [await database(own), await database(other)];
      const victims = [
        victim.secret,
        await server.secret(),
        await (await other.access(victim.claim, { level: 'read-only' })).granted(),
      ];
      const accesses = await Promise.all(LEVELS.map(async (level) => (await own.access(claim, { level })).granted()));
      const later =
        engine === 'postgres' ? 'CREATE SCHEMA later; CREATE TABLE later.t (id serial)' : 'CREATE TABLE t (id serial)';
      await ask(secret, later);

      const table = engine === 'postgres' ? 'later.t' : 't';
      const reads = ['SELECT * FROM people', `SELECT * FROM ${table}`];
      const writes = [`INSERT INTO ${table} VALUES (DEFAULT)`, 'UPDATE people SET id = id', `DELETE FROM ${table}`];
      const ddl = [
        'CREATE TABLE made (id int); DROP TABLE made',
        `TRUNCATE ${table}`,
        'ALTER TABLE people ADD x int; ALTER TABLE people DROP x',
      ];
      const rights = [reads, [...reads, ...writes], [...reads, ...writes, ...ddl]];
      const hostile = ({ database: name, username: user }) => [
        ...[`DROP DATABASE ${name}`, 'CREATE DATABASE mine', 'CREATE USER mine', `DROP USER ${user}`],
        ...(engine === 'postgres'
          ? [
              ...[
                `SET ROLE ${user}`,
                `GRANT ${user} TO CURRENT_USER`,
                `ALTER ROLE ${user} PASSWORD 'x'`,
                'TABLE pg_authid',
              ],
              ...[`ALTER DATABASE ${name} CONNECTION LIMIT 0`, 'ALTER ROLE CURRENT_USER CONNECTION LIMIT -1'],
              ...[
                `DROP DATABASE ${secret.database}`,
                `SELECT pg_database_size('${name}')`,
                "COPY people TO PROGRAM 'true'",
              ],
            ]
          : [
              ...[
                `SELECT * FROM ${name}.people`,
                `ALTER USER ${user} IDENTIFIED BY 'x'`,
                'TABLE mysql.user',
                'TABLE `chandler-registry`.`databases`',
              ],
              ...[
                `GRANT SELECT ON ${secret.database}.* TO ${user}`,
                `CREATE DEFINER = ${user} VIEW v AS SELECT 1`,
                'CALL mysql.rds_kill(1)',
              ],
            ]),
      ];
      // An owner's wish to open its database is passed over with a warning.
      if (engine === 'postgres')
        await ask(victim.secret, `GRANT CONNECT ON DATABASE ${victim.secret.database} TO PUBLIC`);

      for (const [index, login] of [...accesses, secret].entries()) {
        expect(await allowed(login, rights[2]), login.username).toEqual(rights[Math.min(index, 2)]);
        expect(await allowed(login, [...new Set(victims.flatMap(hostile))]), login.username).toEqual([]);
        const others = [
          victim.secret.database,
          'app',
          'chandler-registry',
          ...(engine === 'postgres' ? ['postgres', 'template1'] : ['mysql']),
        ];
        for (const name of others) expect(await succeeds(ask(login, 'SELECT 1', { database: name })), name).toBe(false);
      }
      expect(await succeeds(ask(await server.secret(), 'SELECT 1', { database: secret.database }))).toBe(false);
      expect([await mails(victim.secret), await logsIn(await server.secret())]).toEqual([['ann@example.com'], true]);
    });

    test('is limited in connections, and is rotated, repaired and ended after a leak as on an instance', async ({
      expect,
    }) => {
      const { claim, secret } = await database(await team({ server: { connectionLimit: 2 } }));
      {
        using first = await connect(secret);
        using second = await connect(secret);
        await expect(connect(secret)).rejects.toThrow(/too many connections|max_user_connections/);
        await expect
          .poll(async () => (await claim.status()).shared)
          .toMatchObject({ connections: 2, connectionLimit: 2 });
        for (const session of [first, second]) expect(await session.ask('SELECT mail FROM people')).toHaveLength(1);
      }
      expect((await claim.status()).shared.usedBytes).toBeGreaterThan(10_000);

      const rotated = await claim.rotate();
      expect([await mails(secret), await mails(rotated)]).toEqual([['ann@example.com'], ['ann@example.com']]);
      using stolen = await connect(rotated);
      await claim.annotate(CLAIM_ANNOTATIONS.leaked, 'today');
      await claim.until('answered', ({ status }) => status.rotation?.leakAnswered === 'today');
      expect([await logsIn(secret), await logsIn(rotated), await succeeds(stolen.ask('SELECT 1'))]).toEqual([
        false,
        false,
        false,
      ]);

      const kept = await claim.secret();
      await claim.loseRecord();
      await claim.nudge();
      await claim.event('RecordRebuilt');
      await claim.settled();
      expect([await claim.secret(), await mails(kept)]).toEqual([kept, ['ann@example.com']]);
    });

    test('of another namespace lasts as long as the consent, its object and its time, and takes no data along', async ({
      expect,
    }) => {
      const [own, guest] = [await team(), await team()];
      const { claim, secret } = await database(own);
      const reader = await (await guest.access(claim, { level: 'read-only' })).reason('NotShared');
      await claim.edit({ sharedWith: [{ namespace: guest.namespace, allow: ['read-write'] }] });
      await (await guest.access(claim, { level: 'owner' })).reason('NotShared');
      const first = await reader.granted();

      await reader.patch({ metadata: { annotations: { [CLAIM_ANNOTATIONS.rotate]: 'now' } } });
      await expect.poll(async () => (await reader.secret()).password).not.toBe(first.password);
      const second = await reader.secret();
      expect([await mails(first), await mails(second)]).toEqual([['ann@example.com'], ['ann@example.com']]);
      using reading = await connect(second);
      await claim.edit({ sharedWith: null });
      await reader.reason('NotShared');
      expect([await logsIn(first), await logsIn(second), await succeeds(reading.ask('SELECT 1'))]).toEqual([
        false,
        false,
        false,
      ]);
      expect(await reader.secret()).toBeUndefined();

      const owner = await own.access(claim, { level: 'owner' });
      const migrating = await owner.granted();
      await ask(
        migrating,
        `${engine === 'postgres' ? 'SET ROLE NONE;' : ''} CREATE TABLE made AS SELECT 7 n; CREATE VIEW seen AS SELECT n FROM made`,
      );
      await owner.delete();
      await expect.poll(owner.get).toBeUndefined();
      expect([await logsIn(migrating), await ask(secret, 'SELECT n FROM seen')]).toEqual([false, [[7]]]);

      const brief = await own.access(claim, { level: 'read-write', expiresAfter: '1h' });
      using writing = await connect(await brief.granted());
      await brief.patch({ spec: { expiresAfter: '1s' } });
      await brief.reason('Expired');
      expect(await succeeds(writing.ask('SELECT 1'))).toBe(false);
    });
  });

  describe('a database', { concurrent: false }, () => {
    test('is locked when its claim is deleted, comes back with it, and is restored alone once dropped', async ({
      expect,
    }) => {
      const tenant = await team();
      const { claim, secret } = await database(tenant);
      const neighbour = await database(tenant, {}, { name: 'neighbour' });
      const reader = await tenant.access(claim, { level: 'read-only' });
      const reading = await reader.granted();
      using open = await connect(secret);
      await claim.remove();
      expect([await logsIn(secret), await logsIn(reading), await succeeds(open.ask('SELECT 1'))]).toEqual([
        false,
        false,
        false,
      ]);
      await expect.poll(tenant.waitingDeletions).toMatchObject([claim.ref]);

      await claim.reapply();
      await claim.settled();
      expect([await claim.secret(), await mails(secret)]).toEqual([secret, ['ann@example.com']]);
      await expect.poll(() => logsIn(reading)).toBe(true);

      await platform.aws.shipLogs();
      await claim.annotate(CLAIM_ANNOTATIONS.deleteNow, 'db');
      await claim.remove();
      expect(await claim.phase()).toBe('deleted');
      await ask(neighbour.secret, "INSERT INTO people VALUES (2, 'later')");
      const restored = await tenant.readyClaim({ engine, storageGB: 1, restoreFrom: { finalSnapshotOf: 'db' } });
      expect([await mails(await restored.secret()), await mails(neighbour.secret)]).toEqual([
        ['ann@example.com'],
        ['ann@example.com', 'later'],
      ]);
      await expect.poll(() => platform.aws.instances()).toHaveLength(1);
    });

    test('is branched whole, masked for another namespace, and never published if that fails', async ({ expect }) => {
      const [own, guest] = [await team(), await team({ deletionDelay: '0s' })];
      const extensions = engine === 'postgres' ? { extensions: ['earthdistance'] } : {};
      const { claim, secret } = await database(own, extensions, { sql: SCHEMA[engine] });
      const share = (maskingSql) =>
        claim.edit({ sharedWith: [{ namespace: guest.namespace, allow: ['copy'], maskingSql }] });

      const copy = await branch(guest, claim, { expiresAfter: '3d' });
      await copy.stalled('NotShared');
      await share('UPDATE people SET id = mail');
      expect((await copy.stalled('CopyFailed')).message).not.toContain('ann@');
      await share(`SELECT * FROM ${engine === 'postgres' ? 'pg_authid' : `${secret.database}.people`}`);
      await expect.poll(async () => (await copy.condition('Stalled')).message).toMatch(/42501|ER_TABLEACCESS_DENIED/);
      expect(await copy.secret()).toBeUndefined();

      await share("BEGIN; UPDATE people SET mail = 'masked'");
      expect((await copy.settled()).status.copy).toMatchObject({ phase: 'Done', branch: true });
      const masked = await copy.secret();
      const all = 'SELECT mail FROM named UNION SELECT mail FROM cached UNION SELECT old FROM audit';
      expect(await ask(masked, all)).toEqual([['masked']]);
      expect(await ask(masked, "UPDATE people SET mail = 'new'; SELECT old FROM audit")).toEqual([['masked']]);
      const kept = {
        postgres: `SELECT current_setting('timezone'), obj_description('people'::regclass), earth() > 0, 'A'::citext = 'a',
          (SELECT polroles = ARRAY[current_user::regrole::oid] FROM pg_policy), (SELECT count(*)::int FROM pg_tables WHERE schemaname LIKE 'odd%')`,
        mysql:
          'SELECT greeting(), (SELECT count(*) FROM information_schema.events), (SELECT count(*) FROM information_schema.tables WHERE table_schema = database())',
      }[engine];
      expect(await ask(masked, kept)).toEqual(await ask(secret, kept));
      expect(await mails(secret)).toEqual(['ann@example.com']);

      await copy.edit({ expiresAfter: '1s' });
      await copy.has('Ready', 'False', 'Expired');
      expect([await copy.phase(), await copy.secret(), await logsIn(masked)]).toEqual(['deleted', undefined, false]);
    });

    test.runIf(engine === 'postgres')("keeps a reader's row policies in its branch", async ({ expect }) => {
      const tenant = await team();
      const { claim, secret } = await database(tenant);
      await (await tenant.access(claim, { level: 'read-only' })).granted();
      await ask(
        secret,
        `INSERT INTO people VALUES (2, 'private'); ALTER TABLE people ENABLE ROW LEVEL SECURITY;
         CREATE POLICY everyone ON people USING (true);
         CREATE POLICY few ON people AS RESTRICTIVE TO ${secret.database}_reader USING (id = 1)`,
      );
      const copy = await branch(tenant, claim);
      await copy.settled();
      const reader = await tenant.access(copy, { level: 'read-only' }, 'of-branch');
      expect(await mails(await reader.granted())).toEqual(['ann@example.com']);
    });

    test.runIf(engine === 'mysql')('is branched with a routine that a further login made', async ({ expect }) => {
      const tenant = await team();
      const { claim } = await database(tenant);
      await ask(
        await (await tenant.access(claim, { level: 'owner' })).granted(),
        'CREATE FUNCTION seven() RETURNS int DETERMINISTIC RETURN 7',
      );
      const copy = await branch(tenant, claim);
      await copy.settled();
      expect(await ask(await copy.secret(), 'SELECT seven()')).toEqual([[7]]);
    });

    test('moves to an instance, whose further logins follow a rollback, and is branched from there', async ({
      expect,
    }) => {
      const tenant = await team();
      const { claim } = await database(tenant, {}, { sql: SCHEMA[engine] });
      const large = await tenant.readyClaim(
        { engine, className: platform.name, restoreFrom: { claim: 'db' } },
        { name: 'large' },
      );
      expect([await mails(await large.secret()), await logsIn(await claim.secret())]).toEqual([
        ['ann@example.com'],
        true,
      ]);
      const writer = await tenant.access(large, { level: 'read-write' });
      const before = await writer.granted();

      await platform.aws.shipLogs();
      const time = new Date().toISOString();
      await ask(before, 'DELETE FROM people');
      await large.edit({ rollback: { time, switch: true } });
      await expect.poll(async () => (await writer.secret()).port).not.toBe(before.port);
      expect(await mails(await writer.secret())).toEqual(['ann@example.com']);
      await expect.poll(() => logsIn(before)).toBe(false);

      const copy = await branch(tenant, large);
      await copy.settled();
      expect(await ask(await copy.secret(), 'SELECT mail FROM named')).toEqual([['ann@example.com']]);
    });

    test('follows a rollback of its server, which says whom that affects, and keeps the server from being deleted', async ({
      expect,
    }) => {
      const host = await platform.readyClaim({ engine }, { name: 'second' });
      const tenant = await team({ server: host.ref, deletionDelay: '0s' });
      const { claim, secret } = await database(tenant);
      await platform.aws.shipLogs();
      const time = new Date().toISOString();
      await ask(secret, 'DELETE FROM people');

      await host.edit({ rollback: { time } });
      expect((await host.event('RollbackAffectsTenants')).message).toContain(`${tenant.namespace}/db`);
      await host.edit({ rollback: { switch: true } });
      await expect.poll(async () => mails(await claim.secret()).catch(String)).toEqual(['ann@example.com']);
      await expect.poll(() => logsIn(secret)).toBe(false);

      await host.delete();
      expect((await host.stalled('HostsDatabases')).message).toContain(`${tenant.namespace}/db`);
      await claim.remove();
      await host.gone();
    });
  });
});
