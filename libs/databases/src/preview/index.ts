// An entry point of its own: a preview needs none of the clients of AWS, Vault, Redis or SQL.
export { originOf } from '../features/move/state.ts';
export { accessForecasts } from './accesses.ts';
export type { Call, Effect, Forecast } from './forecast.ts';
export { exposuresBetween } from './exposure.ts';
export type { Departure, Fleet } from './establish.ts';
export { independentGroups } from './independence.ts';
export { preview, type PreviewRequest } from './preview.ts';
export { reachAmong } from './reach.ts';
