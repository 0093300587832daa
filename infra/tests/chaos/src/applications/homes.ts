import type { DatabaseClaim, DatabaseClass, Engine } from '@chandler/apis';
import { REGION_WITH_ENGINES } from '../installation/installation.ts';

export const SHARED_CLASS = 'shared';
export const SHARED_SERVER = { namespace: REGION_WITH_ENGINES, name: 'server' };

/** They keep the default deletion delay, of seven days. */
export const APPLICATION_CLASSES = {
  instance: { region: REGION_WITH_ENGINES },
  aurora: { region: REGION_WITH_ENGINES, aurora: {}, multiAZ: false },
  [SHARED_CLASS]: { server: SHARED_SERVER },
} as Record<string, DatabaseClass['spec']>;

export type Home = Partial<DatabaseClaim['spec']> & { engine: Engine };

const onSharedServer: Home = { engine: 'postgres', className: SHARED_CLASS };

/** Where each application's database is, by its namespace. */
export const HOMES: Record<string, Home> = {
  'on-instance': { engine: 'postgres', className: 'instance', storageGB: 20 },
  'with-replica': { engine: 'postgres', className: 'instance', storageGB: 20, readReplicas: 1 },
  'on-aurora': { engine: 'postgres', className: 'aurora' },
  'on-mysql': { engine: 'mysql', className: 'instance', storageGB: 20 },
  'on-redis': { engine: 'redis', className: 'instance' },
  'on-shared-1': onSharedServer,
  'on-shared-2': onSharedServer,
  'on-shared-3': onSharedServer,
};

/** A database on a shared server cannot be rolled back, and only PostgreSQL can be branched onto it. */
export function suits(episode: string, { engine, className }: Home): boolean {
  return /rollback/i.test(episode) ? className !== SHARED_CLASS : episode !== 'branch' || engine === 'postgres';
}
