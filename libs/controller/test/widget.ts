import type { ConfigMap } from '@chandler/kube';
import { defineKind } from '@chandler/schema';
import * as z from 'zod';

/** Each test has a group to itself, so that operators running side by side do not see each other's objects. */
export const widgetKind = (group: string) =>
  defineKind({
    group: `${group}.test.example.com`,
    version: 'v1',
    kind: 'Widget',
    plural: 'widgets',
    description: 'A kind for tests.',
    spec: z.object({ text: z.string().default('') }),
    status: z.object({ text: z.string().optional() }),
  });

export const ready = { state: 'ready', reason: 'Done', message: 'done' } as const;

export const configMap = (name: string, text = '', metadata = {}): ConfigMap => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, ...metadata },
  data: { text },
});

export const secret = (metadata) => ({ apiVersion: 'v1', kind: 'Secret', metadata });
