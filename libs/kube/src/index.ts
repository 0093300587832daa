export * from './built-in-kinds.ts';
export { createKubeClient, type KubeClient, type KubeClientOptions, type Page, type WatchEvent } from './client.ts';
export { connectionFromEnvironment, connectionFromKubeconfig, type Connection } from './connection.ts';
export { isKubeError, KubeError } from './kube-error.ts';
export * from './objects.ts';
export type { RequestRecord } from './transport.ts';
