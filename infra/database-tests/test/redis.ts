import { startValkey } from '@chandler/testing';
import { Redis } from 'ioredis';

/** A Valkey that can be stopped and started empty at the same address, and every command that it was ever sent. */
export async function startRedis(stack) {
  let server = await startValkey();
  const { url } = server;
  stack.defer(() => server.stop());
  const redis = new Redis(url).on('error', () => undefined);
  const monitor = (await redis.monitor()).on('error', () => undefined);
  stack.defer(() => [redis, monitor].forEach((client) => client.disconnect()));
  const commands = new Set();
  monitor.on('monitor', (_, args) => args.forEach((arg) => commands.add(arg)));

  const controls = {
    redis,
    stopRedis: () => server.stop(),
    startRedis: async () => (server = await startValkey({ port: Number(new URL(url).port) })),
    hasJob: async (id) => (await redis.keys(`*:${id}`)).length > 0,
  };
  return { url, commands, controls };
}
