import { afterEach, expect, test, vi } from 'vitest';
import { createLogger, currentTraceparent, startTracing, traced, tracedFrom } from './index.ts';

const seen = vi.hoisted(() => ({ loaded: false, spans: [] }));
vi.mock('@opentelemetry/exporter-trace-otlp-proto', () => {
  seen.loaded = true;
  return {
    OTLPTraceExporter: class {
      export(spans, done) {
        seen.spans.push(...spans);
        done({ code: 0 });
      }
      shutdown = () => Promise.resolve();
    },
  };
});
afterEach(() => vi.unstubAllEnvs());

const ON = { OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'http://127.0.0.1:1/v1/traces' };
const call = (name: string) => traced(name, {}, async () => undefined);

/** The spans that `work` exports, by name. */
async function spansOf(env: Record<string, string>, work = () => call('call')) {
  for (const [name, value] of Object.entries({ OTEL_EXPORTER_OTLP_ENDPOINT: '', ...env })) vi.stubEnv(name, value);
  const tracing = await startTracing('shop', createLogger('shop', 'error'));
  await work();
  await tracing[Symbol.asyncDispose]();
  return Object.fromEntries(seen.spans.splice(0).map((span) => [span.name, span]));
}

test.each([{}, { ...ON, OTEL_SDK_DISABLED: 'TRUE' }])('loads no SDK and only calls the work with %j', async (env) => {
  await spansOf(env, async () => {
    const result = Promise.resolve();
    expect(traced('call', {}, () => result)).toBe(result);
    expect(await tracedFrom(undefined, 'job', {}, async () => currentTraceparent())).toBeUndefined();
  });
  expect(seen.loaded).toBe(false);
});

test('records a failure by its message alone', async () => {
  const error = Object.assign(new Error('refused'), { token: 'hvs.secret' });
  const { call } = await spansOf(ON, () => expect(traced('call', {}, () => Promise.reject(error))).rejects.toBe(error));
  expect([call.status, call.events, call.attributes]).toEqual([{ code: 2, message: 'refused' }, [], {}]);
});

test('lets a loop leave the trace that started it, and a job rejoin it', async () => {
  const { reconcile, early, late, job, stray } = await spansOf(ON, async () => {
    const nextRound = Promise.withResolvers();
    let loop;
    const traceparent = await tracedFrom(undefined, 'reconcile', {}, async () => {
      loop = nextRound.promise.then(() => call('late'));
      await call('early');
      return currentTraceparent();
    });
    nextRound.resolve();
    await loop;
    await tracedFrom(traceparent, 'job', {}, async () => undefined);
    await tracedFrom('nonsense', 'stray', {}, async () => undefined);
  });

  const { traceId, spanId } = reconcile.spanContext();
  for (const span of [early, job]) expect(span.parentSpanContext).toMatchObject({ traceId, spanId });
  for (const span of [late, stray]) expect(span.parentSpanContext).toBeUndefined();
});

test.each([
  [0, { OTEL_TRACES_SAMPLER: 'always_off' }],
  [0, { OTEL_TRACES_SAMPLER: 'parentbased_traceidratio', OTEL_TRACES_SAMPLER_ARG: '0' }],
  [1, { OTEL_TRACES_SAMPLER: 'traceidratio', OTEL_TRACES_SAMPLER_ARG: '1' }],
])('samples %i of 1 with %j', async (count, env) => {
  expect(Object.keys(await spansOf({ ...ON, ...env }))).toHaveLength(count);
});

test.each([
  ['OTEL_TRACES_SAMPLER', 'sometimes'],
  ['OTEL_TRACES_SAMPLER_ARG', '10%'],
  ['OTEL_EXPORTER_OTLP_PROTOCOL', 'grpc'],
])('refuses %s=%s by name', async (name, value) => {
  await expect(spansOf({ ...ON, OTEL_TRACES_SAMPLER: 'traceidratio', [name]: value })).rejects.toThrow(`${name}: must`);
});
