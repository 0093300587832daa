import { expect, test } from 'vitest';
import { createLogger } from './index.ts';

test.each(['error', 'err'])('logs the messages of an error under %s, and none of its properties', (key) => {
  const lines = [];
  const log = createLogger('shop', 'info', { write: (line) => lines.push(line) });
  const cause = Object.assign(new AggregateError([new Error('refused')]), { config: { token: 'hvs.secret' } });

  log.warn({ [key]: new Error('reading Vault', { cause }) }, 'failed');

  expect(JSON.parse(lines[0])).toEqual({
    level: 'warn',
    time: expect.stringMatching(/^\d{4}-/),
    service: 'shop',
    msg: 'failed',
    [key]: 'reading Vault: refused',
  });
});
