import { rm } from 'node:fs/promises';
import type { Login } from './driver.ts';

/** The contents of a database at one moment. Its files go when its last user releases it. */
export class Image {
  readonly login: Login;
  #folder: Promise<string | undefined>;
  #copy: (() => Promise<Image>) | undefined;
  #users = 1;

  constructor(login: Login, folder?: string) {
    this.login = login;
    this.#folder = Promise.resolve(folder);
  }

  /** Copied when it is first read, so that a request that is refused copies nothing. */
  static onDemand(login: Login, copy: () => Promise<Image>): Image {
    const image = new Image(login);
    image.#copy = copy;
    return image;
  }

  /** Absent for a database that was still empty, which is quicker to make again than to copy. */
  folder(): Promise<string | undefined> {
    if (this.#copy) this.#folder = this.#copy().then((image) => image.folder());
    this.#copy = undefined;
    return this.#folder;
  }

  retain(): this {
    this.#users += 1;
    return this;
  }

  async release(): Promise<void> {
    this.#users -= 1;
    if (this.#users > 0) return;
    // A copy that failed was reported to its reader.
    const folder = await this.#folder.catch(() => undefined);
    if (folder) await rm(folder, { recursive: true, force: true });
  }
}
