import { randomBytes } from 'node:crypto';

export const DEFAULT_ACCOUNT = '123456789012';

export interface Identity {
  account: string;
  arn: string;
  userId: string;
}

/** Who each access key belongs to. Signatures are not checked. */
export class Identities {
  readonly #sessions = new Map<string, Identity>();

  /** Returns a new access key for the identity. */
  issue(identity: Identity): string {
    const key = `ASIA${randomBytes(8).toString('hex').toUpperCase()}`;
    this.#sessions.set(key, identity);
    return key;
  }

  /** A key of twelve digits belongs to that account, and any other that was not issued here to the default one. */
  of(key: string): Identity {
    const account = /^\d{12}$/.test(key) ? key : DEFAULT_ACCOUNT;
    return this.#sessions.get(key) ?? { account, arn: `arn:aws:iam::${account}:user/local`, userId: 'AIDALOCAL' };
  }
}
