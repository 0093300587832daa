import { hash, randomBytes, randomInt } from 'node:crypto';
import type { Engine } from '@chandler/apis';

/** A claim as AWS and Vault know it. No UID: a rebuilt cluster must find the same database. */
export interface ClaimId {
  installation: string;
  namespace: string;
  name: string;
}

/** An AWS account and region, and the way in. */
export interface Account {
  region: string;
  roleArn?: string;
}

export interface Location extends Account {
  engine: Engine;
  identifier: string;
}

/** Part of stored AWS names: it must never change. */
export function digestOf({ installation, namespace, name }: ClaimId): string {
  return hash('sha256', JSON.stringify([installation, namespace, name])).slice(0, 12);
}

/** The AWS name of a claim's database. For redis it leaves room for a snapshot suffix within ElastiCache's 40. */
export function identifierFor(id: ClaimId, engine: Engine): string {
  return `ch-${readable(id, engine === 'redis' ? 14 : 47)}-${digestOf(id)}`;
}

/** The AWS name of a DatabaseSnapshot, whose `id` this is. */
export function requestedSnapshotName(id: ClaimId, engine: Engine): string {
  return `ch-${readable(id, engine === 'redis' ? 19 : 150)}-${digestOf(id)}-snap`;
}

function readable({ namespace, name }: ClaimId, length: number): string {
  return `${namespace}-${name}`
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, length)
    .replace(/-$/, '');
}

/** Unique to one occasion, and so to its incarnation. It is stored before AWS hears of it. */
export function snapshotNameOf(
  { engine, identifier }: Location,
  occasion: 'final' | 'scheduled' | 'upgrade',
  unique: string,
): string {
  // IAM lets us touch only names that begin like ours, which an adopted database's does not.
  const stem = identifier.startsWith('ch-') ? identifier : `ch-${identifier}`;
  if (engine !== 'redis') return `${stem}-${occasion}-${unique}`;
  return `${stem.slice(0, 30).replace(/-$/, '')}-${occasion.charAt(0)}${unique.slice(0, 8)}`;
}

export function newToken(): string {
  return randomBytes(6).toString('hex');
}

const ALPHANUMERIC = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';

/** 190 bits, in the length and alphabet that every engine accepts. */
export function newPassword(): string {
  return Array.from({ length: 32 }, () => ALPHANUMERIC.charAt(randomInt(ALPHANUMERIC.length))).join('');
}

export function sameAccount(first: Account, second: Account): boolean {
  return first.region === second.region && first.roleArn === second.roleArn;
}

export function accountOfArn(arn: string): string | undefined {
  return arn.split(':')[4];
}
