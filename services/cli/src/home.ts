import { join } from 'node:path';

/** The checkout or the installed package. The bundle lies as deep in it as this file. */
export const HOME = join(import.meta.dirname, '../../..');
