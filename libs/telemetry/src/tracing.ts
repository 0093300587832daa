import type { Logger } from './logger.ts';
import { useTracer } from './spans.ts';

const FLUSH_TIMEOUT_MS = 3000;

/**
 * Exports spans if the `OTEL_*` environment names an OTLP endpoint; otherwise the SDK is not loaded. Disposal flushes
 * them, never fails, and gives up after three seconds.
 */
export async function startTracing(service: string, log: Logger): Promise<AsyncDisposable> {
  const { env } = process;
  const endpointSetting = ['OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', 'OTEL_EXPORTER_OTLP_ENDPOINT'].find(
    (name) => env[name],
  );
  if (!endpointSetting || env.OTEL_SDK_DISABLED?.toLowerCase() === 'true' || env.OTEL_TRACES_EXPORTER === 'none') {
    return new AsyncDisposableStack();
  }
  // The exporter would send to localhost instead.
  if (!/^https?:$/.test(URL.parse(String(env[endpointSetting]))?.protocol ?? '')) {
    throw new Error(`${endpointSetting}: must be an http or https URL`);
  }

  const { otlpProvider } = await import('./otlp-provider.ts');
  const provider = otlpProvider(service, log);
  useTracer(provider.getTracer('chandler'));
  return {
    async [Symbol.asyncDispose]() {
      useTracer(undefined);
      const late = Promise.withResolvers<never>();
      const timer = setTimeout(late.reject, FLUSH_TIMEOUT_MS, new Error('the receiver did not answer in time'));
      await Promise.race([provider.shutdown(), late.promise]).catch((error: unknown) => {
        log.warn({ error }, 'could not export the last spans');
      });
      clearTimeout(timer);
    },
  };
}
