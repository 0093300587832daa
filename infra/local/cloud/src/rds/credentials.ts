import { ADMIN } from '../engines/driver.ts';
import { badValue } from '../wire/errors.ts';
import type { SqlEngine } from './catalog.ts';

/** The likely ones; each engine's full list runs to hundreds. */
const KEYWORDS = (
  'all and as asc check column constraint create default desc distinct for foreign from grant group having in into ' +
  'limit not null on or order primary references select table to union unique using when where with'
).split(' ');

const RULES = {
  postgres: {
    longestPassword: 128,
    longestName: 63,
    users: ['admin', 'user', 'public', 'none', 'rds_superuser'],
    databases: ['user', 'template0', 'template1'],
  },
  mysql: {
    longestPassword: 41,
    longestName: 64,
    users: ['database', 'schema'],
    databases: ['database', 'schema', 'mysql', 'sys', 'information_schema', 'performance_schema'],
  },
};

function checkName(parameter: string, name: string, longest: number, reserved: string[]): void {
  if (name.length > longest || !/^[a-z]\w*$/i.test(name)) {
    badValue(`${parameter} must be 1 to ${longest} letters, digits or underscores, and begin with a letter.`);
  }
  if ([ADMIN, ...KEYWORDS, ...reserved].includes(name.toLowerCase())) {
    badValue(`${parameter} ${name} cannot be used: it is a reserved word of the engine.`);
  }
}

export function checkUsername(engine: SqlEngine, name: string): void {
  const systemRole = engine === 'postgres' && name.startsWith('pg_') ? [name.toLowerCase()] : [];
  checkName('MasterUsername', name, 16, [...RULES[engine].users, ...systemRole]);
}

export function checkDatabaseName(engine: SqlEngine, name: string | undefined): void {
  if (name !== undefined) checkName('DBName', name, RULES[engine].longestName, RULES[engine].databases);
}

export function checkPassword(engine: SqlEngine, password: string | undefined): void {
  if (password === undefined) return;
  const { longestPassword } = RULES[engine];
  if (password.length < 8 || password.length > longestPassword || /[^!-~]|[/"@']/.test(password)) {
    badValue(
      `The parameter MasterUserPassword is not a valid password. It takes 8 to ${longestPassword} ` +
        'printable ASCII characters, other than slashes, quotes, at signs and spaces.',
    );
  }
}
