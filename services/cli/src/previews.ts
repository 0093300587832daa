import { preview, type Forecast, type PreviewRequest } from '@chandler/databases/preview';
import type { KubeObject } from '@chandler/kube';

export type Forecasts = Map<KubeObject, Forecast>;

export async function previewInTurn(requests: PreviewRequest[]): Promise<Forecasts> {
  const forecasts: Forecasts = new Map();
  for (const request of requests)
    for (const [object, forecast] of await preview(request)) forecasts.set(object, forecast);
  return forecasts;
}

/** An object loses its identity on the way to another thread, but keeps its place in this list. */
export function objectsOf(requests: PreviewRequest[]): KubeObject[] {
  return requests
    .flatMap(({ before, after }) => [before, after])
    .flatMap(({ classes, claims, snapshots, accesses = [] }) => [classes, claims, snapshots, accesses].flat());
}
