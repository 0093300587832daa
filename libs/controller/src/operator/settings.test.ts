import { expect, test } from 'vitest';
import * as z from 'zod';
import { OperatorSettings, readSettings } from './settings.ts';

const read = (env: Record<string, string>) => readSettings(OperatorSettings, env);

test('needs nothing set, and takes an empty variable for an unset one', () => {
  expect(read({ CHANDLER_NAMESPACE: '' })).toEqual({
    CHANDLER_NAMESPACE: 'platform-system',
    CHANDLER_LISTEN: { host: undefined, port: 8080 },
    CHANDLER_LOG_LEVEL: 'info',
    CHANDLER_LEASE_DURATION: 15_000,
    CHANDLER_RECONCILE_TIMEOUT: 120_000,
    CHANDLER_RESYNC_INTERVAL: 36_000_000,
    CHANDLER_DRAIN_TIMEOUT: 20_000,
    CHANDLER_CONTENTION_WINDOW: 60_000,
  });
});

test.each([
  ['CHANDLER_LISTEN', '127.0.0.1:9000', { host: '127.0.0.1', port: 9000 }],
  ['CHANDLER_LISTEN', '[::1]:9000', { host: '::1', port: 9000 }],
  ['CHANDLER_BACKOFF_MIN', '1.5s', 1500],
  ['CHANDLER_WATCH_NAMESPACES', 'shop, blog,shop', ['shop', 'blog']],
  ['CHANDLER_CONCURRENCY', '3', 3],
])('reads %s=%s', (name, text, value) => {
  expect(read({ [name]: text })[name]).toEqual(value);
});

test.each([
  ['CHANDLER_LISTEN', '8080'],
  ['CHANDLER_LISTEN', ':65536'],
  ['CHANDLER_NAMESPACE', 'Platform'],
  ['CHANDLER_WATCH_NAMESPACES', ','],
  ['CHANDLER_WATCH_NAMESPACES', 'shop,team-*'],
  ['CHANDLER_LOG_LEVEL', 'loud'],
  ['CHANDLER_LEASE_DURATION', '15'],
  ['CHANDLER_LEASE_DURATION', '500ms'],
  ['CHANDLER_RESYNC_INTERVAL', '0s'],
  ['CHANDLER_RESYNC_INTERVAL', '30d'],
  ['CHANDLER_CONCURRENCY', '0'],
  ['CHANDLER_CONCURRENCY', 'many'],
])('refuses %s=%s by name', (name, text) => {
  expect(() => read({ [name]: text })).toThrow(new RegExp(`^${name}: `));
});

test('refuses backoff bounds that cross', () => {
  expect(() => read({ CHANDLER_BACKOFF_MIN: '2s', CHANDLER_BACKOFF_MAX: '1s' })).toThrow('must not exceed');
});

test('names every bad setting, and no value', () => {
  const schema = z.object({ MISSING: z.string(), ADDRESS: z.url() });
  expect(() => readSettings(schema, { ADDRESS: 'hunter2' })).toThrow(/^MISSING: must be set; ADDRESS: Invalid URL$/);
});
