import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { extname, join } from 'node:path';
import { independentGroups, type Forecast, type PreviewRequest } from '@chandler/databases/preview';
import { objectsOf, previewInTurn, type Forecasts } from './previews.ts';

/** It lies beside this file, both as source and as a bundle. */
const PROGRAM = join(import.meta.dirname, `preview-thread.bundle${extname(import.meta.filename)}`);
/** With fewer, a thread takes longer to start and warm up than it saves. */
const CLAIMS_FOR_A_THREAD = 2000;
/** Each has a heap of its own. */
const MAX_THREADS = 4;

function threadsFor(claims: number): number {
  return Math.max(1, Math.min(Math.floor(claims / CLAIMS_FOR_A_THREAD), availableParallelism(), MAX_THREADS));
}

/** The forecasts of requests that have no object in common. */
export function previewEach(requests: PreviewRequest[]): Promise<Forecasts> {
  const sizeOf = ({ after }: PreviewRequest): number => after.claims.length;
  const claims = requests.reduce((sum, request) => sum + sizeOf(request), 0);
  return previewAtOnce(dealOut(requests, sizeOf, threadsFor(claims)));
}

/** What `preview` gives, from several threads if the request is large. */
export function previewInParts(request: PreviewRequest, threadsOf = threadsFor): Promise<Forecasts> {
  const { after, only } = request;
  const claims = after.claims.filter(({ metadata }) => only?.has(metadata.namespace ?? '') ?? true);
  const threads = threadsOf(claims.length);
  if (threads === 1) return previewInTurn([request]);
  const claimsIn = Map.groupBy(claims, ({ metadata }) => metadata.namespace);
  const sizeOf = (group: string[]): number => group.flatMap((namespace) => claimsIn.get(namespace) ?? []).length;
  const shares = dealOut(independentGroups(request), sizeOf, threads);
  return previewAtOnce(shares.map((groups) => [{ ...request, only: new Set(groups.flat()) }]));
}

/** Into shares of about equal size: at least one, and at most `count`. */
function dealOut<T>(items: T[], sizeOf: (item: T) => number, count: number): T[][] {
  const shares = Array.from({ length: count }, () => ({ items: [] as T[], size: 0 }));
  for (const item of items) {
    const smallest = shares.reduce((least, share) => (share.size < least.size ? share : least));
    smallest.items.push(item);
    smallest.size += sizeOf(item);
  }
  return shares.filter((share, index) => index === 0 || share.items.length > 0).map((share) => share.items);
}

/** This thread takes the first share, once the others have theirs. */
async function previewAtOnce([own = [], ...others]: PreviewRequest[][]): Promise<Forecasts> {
  if (others.length === 0) return previewInTurn(own);
  const { Worker } = await import('node:worker_threads');
  await using threads = new AsyncDisposableStack();
  const elsewhere = others.map(async (requests): Promise<Forecasts> => {
    const thread = threads.use(new Worker(PROGRAM, { workerData: requests }));
    const [forecasts] = (await once(thread, 'message')) as [(Forecast | undefined)[]];
    return new Map(
      objectsOf(requests).flatMap((object, index) => (forecasts[index] ? [[object, forecasts[index]]] : [])),
    );
  });
  const parts = await Promise.all([previewInTurn(own), ...elsewhere]);
  return new Map(parts.flatMap((part) => [...part]));
}
