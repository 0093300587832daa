import * as z from 'zod';
import { StoredLogin, type Resource } from '../../model/resource.ts';
import { defineSlot } from '../../model/slot.ts';
import type { Login } from '../../model/sql-port.ts';

const ending = {
  /** It still works. Its password is unknown if the record was rebuilt, or comes from format 1. */
  previous: StoredLogin.partial({ password: true }),
  /** After a leak it gets no grace period, and its sessions are ended. */
  urgent: z.boolean().optional(),
  /** After a move to another namespace it gets its grace period, and then its sessions are ended. */
  exposed: z.boolean().optional(),
  /** The current credential was taken from the Secret. The database may have a newer one, which the record lost. */
  recovered: z.boolean().optional(),
};

const Rotation = z.discriminatedUnion('phase', [
  z.object({ phase: z.literal('idle') }),
  /** The candidate is stored before the database hears of it, and published only after it has logged in. */
  z.object({ phase: z.literal('preparing'), candidate: StoredLogin }),
  /** The record has a new credential, which the Secret may not have yet. */
  z.object({ phase: z.literal('replaced'), ...ending }),
  /** The Secret has had it `since` then. */
  z.object({ phase: z.literal('grace'), ...ending, since: z.number() }),
]);
export type Rotation = z.output<typeof Rotation>;
export type Grace = Extract<Rotation, { phase: 'grace' }>;

const Logins = z.object({
  /** Without one, the Secret holds the master. `issuing`: it has yet to log in. */
  application: z.object({ phase: z.enum(['issuing', 'issued']), login: StoredLogin }).optional(),
  rotation: Rotation,
  rotatedAt: z.number().optional(),
  // The last values of the annotations `rotate` and `leaked` that were acted on.
  request: z.string().optional(),
  leak: z.string().optional(),
  /** Set while another namespace, which the database has moved from, still has the current credential. */
  exposed: z.boolean().optional(),
  /** Set from a reset of the master that was to repair a login, until a login has worked. */
  resetAt: z.number().optional(),
});
export type Logins = z.output<typeof Logins>;

export const IDLE: Rotation = { phase: 'idle' };

/** The credentials of one database. Rotation keeps its progress here too, since a repair must see both at once. */
export const logins = defineSlot('logins', Logins, { rotation: IDLE });

export function withLogins(resource: Resource, changes: Partial<Logins>): Resource {
  return logins.with(resource, { ...logins.of(resource), ...changes });
}

export function applicationLogin(resource: Resource): Login | undefined {
  const { application } = logins.of(resource);
  return application?.phase === 'issued' ? application.login : undefined;
}

/** The login that the record means the Secret to hold. */
export function currentLogin(resource: Resource): Login {
  const { username, password } = resource.master;
  return applicationLogin(resource) ?? { username, password };
}

export function previousLogin(resource: Resource): Grace['previous'] | undefined {
  const { rotation } = logins.of(resource);
  return 'previous' in rotation ? rotation.previous : undefined;
}

export function sameLogin(first: Partial<Login> | undefined, second: Login): boolean {
  return first?.username === second.username && first.password === second.password;
}
