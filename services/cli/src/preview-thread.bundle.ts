import { parentPort, workerData } from 'node:worker_threads';
import type { PreviewRequest } from '@chandler/databases/preview';
import { objectsOf, previewInTurn } from './previews.ts';

const requests = workerData as PreviewRequest[];
const forecasts = await previewInTurn(requests);
parentPort?.postMessage(objectsOf(requests).map((object) => forecasts.get(object)));
