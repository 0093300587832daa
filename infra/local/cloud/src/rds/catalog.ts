import type { UpgradeTarget } from '@aws-sdk/client-rds';
import { badCombination, badValue } from '../wire/errors.ts';

export type SqlEngine = 'postgres' | 'mysql';

/** A row for each day of releases, oldest first. An upgrade never leads to an earlier row. */
const RELEASES: Record<SqlEngine, string[][]> = {
  postgres: [
    ['13.15', '14.12', '15.7', '16.3'],
    ['13.16', '14.13', '15.8', '16.4'],
    ['13.18', '14.15', '15.10', '16.6', '17.2'],
    ['13.20', '14.17', '15.12', '16.8', '17.4'],
    ['13.21', '14.18', '15.13', '16.9', '17.5'],
    ['13.22', '14.19', '15.14', '16.10', '17.6'],
    ['13.23', '14.20', '15.15', '16.11', '17.7', '18.1'],
  ],
  mysql: [
    ['8.0.40', '8.4.3'],
    ['8.0.41', '8.4.4'],
    ['8.0.42', '8.4.5'],
    ['8.0.43', '8.4.6'],
  ],
};

/** What a bare major resolves to; as in AWS, rarely the newest minor. The first is the engine's default. */
export const DEFAULT_VERSIONS: Record<SqlEngine, [string, ...string[]]> = {
  postgres: ['17.4', '13.20', '14.17', '15.12', '16.8', '18.1'],
  mysql: ['8.4.4', '8.0.41'],
};

const INSTANCE_CLASS =
  /^db\.(?:t(?:3|4g)\.(?:micro|small|medium|large|2?xlarge)|[mr](?:5|6g|6gd|6i|7g|7i|8g)\.(?:large|(?:2|4|8|12|16)?xlarge))$/;

export function isSqlEngine(engine: string): engine is SqlEngine {
  return engine === 'postgres' || engine === 'mysql';
}

export function versionsOf(engine: SqlEngine): string[] {
  return RELEASES[engine].flat().sort(compare);
}

export function majorOf(engine: SqlEngine, version: string): string {
  return version.split('.', engine === 'postgres' ? 1 : 2).join('.');
}

export function familyOf(engine: SqlEngine, version: string): string {
  return engine + majorOf(engine, version);
}

function compare(a: string, b: string): number {
  return a.localeCompare(b, 'en', { numeric: true });
}

export function resolveVersion(engine: SqlEngine, asked: string = DEFAULT_VERSIONS[engine][0]): string {
  return (
    versionsOf(engine).find((version) => version === asked) ??
    DEFAULT_VERSIONS[engine].find((version) => majorOf(engine, version) === asked) ??
    badCombination(`Cannot find version ${asked} for ${engine}`)
  );
}

export function upgradeTargets(engine: SqlEngine, from: string): UpgradeTarget[] {
  // A version patched in from outside the catalog counts as one of the latest release.
  const row = RELEASES[engine].findIndex((versions) => versions.includes(from));
  const targets = RELEASES[engine].slice(row).flat();
  return targets
    .filter((version) => compare(version, from) > 0)
    .sort(compare)
    .map((version) => {
      const major = majorOf(engine, version) !== majorOf(engine, from);
      return {
        Engine: engine,
        EngineVersion: version,
        IsMajorVersionUpgrade: major,
        AutoUpgrade: !major && DEFAULT_VERSIONS[engine].includes(version),
      };
    });
}

/** The version that a modify leads to. */
export function resolveUpgrade(engine: SqlEngine, from: string, asked: string, allowMajor = false): string {
  if (asked === from) return from;
  const usual = resolveVersion(engine, asked);
  if (usual === from) return from;
  const targets = upgradeTargets(engine, from);
  const target =
    targets.find(({ EngineVersion }) => EngineVersion === usual) ??
    targets.find((it) => it.IsMajorVersionUpgrade && majorOf(engine, it.EngineVersion ?? '') === asked);
  if (!target?.EngineVersion) badCombination(`Cannot upgrade ${engine} from ${from} to ${usual}`);
  if (target.IsMajorVersionUpgrade && !allowMajor) {
    badCombination('A new major version needs the AllowMajorVersionUpgrade flag.');
  }
  return target.EngineVersion;
}

export function checkInstanceClass(name: string, engine: SqlEngine, version: string): void {
  if (!INSTANCE_CLASS.test(name)) badValue(`Invalid DB instance class: ${name}`);
  if (name.includes('8g.') && familyOf(engine, version) === 'postgres13') {
    badCombination(`RDS does not support DBInstanceClass=${name} with Engine=${engine}, EngineVersion=${version}.`);
  }
}
