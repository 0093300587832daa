// An entry point of its own: a preview needs none of the clients of AWS, Vault, Redis or SQL.
export type { Call, Effect, Forecast } from './forecast.ts';
export { preview, type Departure, type Fleet, type PreviewRequest } from './preview.ts';
