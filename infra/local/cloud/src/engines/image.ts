import { rm } from 'node:fs/promises';
import type { Login } from './driver.ts';

/** The contents of a database at one moment. Its files go when its last user releases it. */
export class Image {
  readonly login: Login;
  /** Absent for a database that was still empty, which is quicker to make again than to copy. */
  readonly folder: string | undefined;
  #users = 1;

  constructor(login: Login, folder?: string) {
    this.login = login;
    this.folder = folder;
  }

  retain(): this {
    this.#users += 1;
    return this;
  }

  async release(): Promise<void> {
    this.#users -= 1;
    if (this.#users === 0 && this.folder) await rm(this.folder, { recursive: true, force: true });
  }
}
