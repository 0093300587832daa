import { badCombination, badValue } from '../wire/errors.ts';

export type CacheEngine = 'redis' | 'valkey';

/** Oldest first. A request names the first two parts, and members report all three. */
const VERSIONS: Record<CacheEngine, string[]> = {
  redis: ['6.2.6', '7.0.7', '7.1.0'],
  valkey: ['7.2.6', '8.0.1', '8.1.0', '8.2.0'],
};

const NODE_TYPE = /^cache\.(?:t(?:3|4g)\.(?:micro|small|medium)|[mr](?:5|6g|7g)\.(?:large|(?:2|4|8|12|16)?xlarge))$/;

export function resolveEngine(name: string): CacheEngine {
  const engine = name.toLowerCase();
  return engine === 'redis' || engine === 'valkey' ? engine : badValue(`Invalid engine: ${name}. Use redis or valkey.`);
}

function requestName(version: string): string {
  return version.split('.', 2).join('.');
}

/** As a request names them, oldest first. */
export function versionsOf(engine: CacheEngine): string[] {
  return VERSIONS[engine].map(requestName);
}

/** Default: the newest. */
export function resolveVersion(engine: CacheEngine, asked?: string): string {
  return (
    VERSIONS[engine].findLast((it) => asked === undefined || asked === it || asked === requestName(it)) ??
    badCombination(`Cannot find version ${asked ?? ''} for ${engine}`)
  );
}

export function checkNoDowngrade(from: string, to: string): void {
  if (to.localeCompare(from, 'en', { numeric: true }) < 0) badCombination(`Cannot downgrade from ${from} to ${to}.`);
}

export function familyOf(engine: CacheEngine, version: string): string {
  const major = Number.parseInt(version);
  return `${engine}${major}${major === 6 ? '.x' : ''}`;
}

export function checkNodeType(name: string | undefined): void {
  if (name !== undefined && !NODE_TYPE.test(name)) badValue(`Invalid cache node type: ${name}`);
}
