import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { duration, readSettings } from '@chandler/controller';

import * as z from 'zod';
import { defaultRegion } from './adapters/aws/cloud.ts';
import { TAKEOVER_PATTERN } from './core/holder.ts';
import { REQUEST_LIFETIME_MS } from './core/late-deletes.ts';
import type { RedisAddress } from './adapters/queue/redis.ts';
import type { KvOptions } from './adapters/vault/kv-client.ts';

const mount = z.string().regex(/^[\w-]+(\/[\w-]+)*$/, 'must be a mount path such as secret');

/** The path of a PEM file, read as its text. */
const certificates = z.string().transform((path, context) => {
  try {
    const pem = readFileSync(path, 'utf8');
    new X509Certificate(pem);
    return pem;
  } catch {
    context.addIssue('must be a readable file of PEM certificates');
    return '';
  }
});

const Settings = z
  .object({
    CHANDLER_INSTALLATION: z
      .string()
      .regex(/^[a-z\d]([-a-z\d]{0,38}[a-z\d])?$/, 'must be up to 40 lower-case letters, digits and hyphens'),
    CHANDLER_HOLDER: z
      .string()
      .regex(TAKEOVER_PATTERN, "must be the UID of a cluster's kube-system namespace")
      .optional(),
    CHANDLER_SWEEP_INTERVAL: duration.prefault('60s'),
    CHANDLER_VITAL_SIGNS_INTERVAL: duration.prefault('5m'),
    CHANDLER_AWS_SHARE: z.coerce.number().gt(0).max(1).default(0.5),
    CHANDLER_CALL_TIMEOUT: duration.prefault('15s'),
    CHANDLER_AWS_REQUEST_LIFETIME: duration.default(REQUEST_LIFETIME_MS),
    CHANDLER_DATABASE_CA_FILE: certificates.optional(),
    CHANDLER_VAULT_MOUNT: mount.default('secret'),
    CHANDLER_VAULT_AUTH_MOUNT: mount.default('kubernetes'),
    CHANDLER_VAULT_JWT_FILE: z.string().default('/var/run/secrets/kubernetes.io/serviceaccount/token'),
    REDIS_URL: z.url({ protocol: /^rediss?$/, error: 'must be a redis or rediss URL' }).optional(),
    CHANDLER_REDIS_CA_FILE: certificates.optional(),
    VAULT_ADDR: z.string().pipe(z.url({ protocol: /^https?$/, error: 'must be an http or https URL' })),
    VAULT_TOKEN: z.string().trim().optional(),
    VAULT_ROLE: z.string().optional(),
    VAULT_CACERT: certificates.optional(),
  })
  .refine(({ VAULT_TOKEN, VAULT_ROLE }) => !VAULT_TOKEN !== !VAULT_ROLE, {
    path: ['VAULT_TOKEN'],
    error: 'set either this or VAULT_ROLE',
  });

/** The settings that the operator and the workers share, and must agree on. */
export interface Config {
  installation: string;
  holder: string | undefined;
  defaultRegion: string | undefined;
  sweepIntervalMs: number;
  vitalSignsIntervalMs: number;
  /** How often to look at work that announces nothing. */
  pollMs: number;
  redis: RedisAddress | undefined;
  awsShare: number;
  /** For each call to AWS or Vault. */
  timeoutMs: number;
  requestLifetimeMs: number;
  /** Authorities to trust besides Amazon's. */
  databaseCa: string | undefined;
  vault: Omit<KvOptions, 'timeoutMs' | 'beforeWrite'>;
}

export async function readConfig(env: NodeJS.ProcessEnv): Promise<Config> {
  const settings = readSettings(Settings, env);
  const { VAULT_TOKEN: token = '', VAULT_ROLE: role } = settings;
  const login = { mount: settings.CHANDLER_VAULT_AUTH_MOUNT, jwtFile: settings.CHANDLER_VAULT_JWT_FILE };
  return {
    installation: settings.CHANDLER_INSTALLATION,
    holder: settings.CHANDLER_HOLDER,
    defaultRegion: await defaultRegion(),
    sweepIntervalMs: settings.CHANDLER_SWEEP_INTERVAL,
    vitalSignsIntervalMs: settings.CHANDLER_VITAL_SIGNS_INTERVAL,
    pollMs: Math.ceil(settings.CHANDLER_SWEEP_INTERVAL / 12),
    redis: settings.REDIS_URL ? { url: settings.REDIS_URL, ca: settings.CHANDLER_REDIS_CA_FILE } : undefined,
    awsShare: settings.CHANDLER_AWS_SHARE,
    timeoutMs: settings.CHANDLER_CALL_TIMEOUT,
    requestLifetimeMs: settings.CHANDLER_AWS_REQUEST_LIFETIME,
    databaseCa: settings.CHANDLER_DATABASE_CA_FILE,
    vault: {
      address: settings.VAULT_ADDR,
      mount: settings.CHANDLER_VAULT_MOUNT,
      ca: settings.VAULT_CACERT,
      auth: role ? { role, ...login } : { token },
    },
  };
}
