import { join } from 'node:path';

export function inRepository(...path: string[]): string {
  return join(import.meta.dirname, '../../../..', ...path);
}
