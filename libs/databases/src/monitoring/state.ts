import type { DatabaseClaim, DatabaseReason } from '@chandler/apis';
import { PAUSED_ANNOTATION } from '@chandler/controller';
import { findCondition } from '@chandler/kube';
import { healthOf } from '../model/health.ts';
import type { LoginResult } from '../model/sql-port.ts';

/** A database is in exactly one, so that one cause raises one alert. */
type DatabaseState =
  | 'serving'
  | 'provisioning'
  | 'maintenance'
  | 'down'
  | 'disk-full'
  | 'login-refused'
  | 'lost'
  | 'deleting'
  | 'expired'
  | 'moved'
  | 'observed'
  | 'paused';

/** Those in which a database that should serve cannot be used, and will not mend by itself. */
export const UNUSABLE_STATES: string[] = ['down', 'disk-full', 'login-refused', 'lost'] satisfies DatabaseState[];

const BY_REASON: Partial<Record<string, DatabaseState>> = {
  Provisioning: 'provisioning',
  Expired: 'expired',
  DatabaseMissing: 'lost',
  DatabaseDropped: 'lost',
  LoginRefused: 'login-refused',
  RepairingLogin: 'login-refused',
  ResettingPassword: 'login-refused',
} satisfies Partial<Record<DatabaseReason, DatabaseState>>;

const BY_LOGIN: Record<LoginResult['kind'], DatabaseState> = {
  accepted: 'serving',
  refused: 'login-refused',
  'no-database': 'lost',
  unreachable: 'down',
};

/** Interruptions that somebody asked for, and that end by themselves. */
const MAINTENANCE = new Set(['upgrading', 'rebooting', 'maintenance', 'failing-over', 'modifying']);

/** `login` is what the last scheduled check found, where that is known. */
export function stateOf(claim: DatabaseClaim, login: LoginResult['kind'] = 'accepted'): DatabaseState {
  const { metadata, status = {} } = claim;
  const { awsStatus = '' } = status;
  const ready = findCondition(claim, 'Ready');
  if (metadata.annotations?.[PAUSED_ANNOTATION] === 'true') return 'paused';
  if (status.movedTo) return 'moved';
  if (ready?.reason === 'Observing') return 'observed';

  const serves = ready?.status === 'True';
  if (!serves && metadata.deletionTimestamp) return 'deleting';
  if (!serves && findCondition(claim, 'Degraded')?.reason === 'DatabaseMissing') return 'lost';
  const state = serves ? BY_LOGIN[login] : BY_REASON[ready?.reason ?? ''];
  if (state && state !== 'down') return state;
  if (!status.location) return 'provisioning';
  if (healthOf({ status: awsStatus }).group === 'full') return 'disk-full';
  return MAINTENANCE.has(awsStatus) ? 'maintenance' : 'down';
}

/** Whether an application can use it, as far as is known. */
export function isUp(claim: DatabaseClaim, login: LoginResult['kind'] = 'accepted'): boolean {
  const ready = findCondition(claim, 'Ready');
  if (ready?.reason === 'Observing') return healthOf({ status: claim.status?.awsStatus ?? '' }).serving === true;
  return ready?.status === 'True' && login === 'accepted';
}

/** When the Secret's credential was made. */
export function credentialTimeOf({ status }: DatabaseClaim): string | undefined {
  if (!status?.connectionSecretRef) return undefined;
  return status.rotation?.lastAt ?? status.restorable?.notBefore ?? status.lastProvisionedAt;
}

/** A database on a shared server has nothing in CloudWatch, so its server is asked. */
export function sharedSignsOf({ status }: DatabaseClaim): Partial<Record<string, number>> {
  return { storage_used_bytes: status?.shared?.usedBytes, connections: status?.shared?.connections };
}
