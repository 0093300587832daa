import { z } from 'zod';

export const DATABASE_GROUP = 'infra.platform.example.com';

export const ENGINES = ['postgres', 'mysql', 'redis'] as const;
export type Engine = (typeof ENGINES)[number];

export const ENVIRONMENTS = ['staging', 'production'] as const;
export type Environment = (typeof ENVIRONMENTS)[number];

export const SIZES = ['small', 'medium', 'large'] as const;
export type Size = (typeof SIZES)[number];

export const version = z
  .string()
  .max(16)
  .regex(/^[0-9]+(\.[0-9]+){0,2}$/);

export const objectName = z
  .string()
  .max(253)
  .regex(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/);
