import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Meter, ObservableCallback } from '@opentelemetry/api';
import { PrometheusExporter } from '@opentelemetry/exporter-prometheus';
import { AggregationTemporality, InstrumentType, MeterProvider } from '@opentelemetry/sdk-metrics';

export type { Meter };

export interface Metrics {
  readonly meter: Meter;
  /** Answers a Prometheus scrape. */
  serve(request: IncomingMessage, response: ServerResponse): void;
}

/** By default a gauge's series keeps its last value for good once it is no longer observed. Here it ends. */
class ForgetfulExporter extends PrometheusExporter {
  override selectAggregationTemporality(type: InstrumentType): AggregationTemporality {
    return type === InstrumentType.OBSERVABLE_GAUGE ? AggregationTemporality.DELTA : AggregationTemporality.CUMULATIVE;
  }
}

export type Reading = readonly [value: number, labels: Record<string, string>];

/** A gauge that is read at each scrape until `signal` aborts. Readings with the same labels add up. */
export function observeGauge(
  { meter, signal }: { meter: Meter; signal: AbortSignal },
  name: string,
  description: string,
  read: () => Iterable<Reading>,
): void {
  const gauge = meter.createObservableGauge(name, { description });
  const callback: ObservableCallback = (result) => {
    for (const readings of Map.groupBy(read(), ([, labels]) => JSON.stringify(labels)).values()) {
      result.observe(
        readings.reduce((sum, [value]) => sum + value, 0),
        readings[0]?.[1],
      );
    }
  };
  gauge.addCallback(callback);
  signal.addEventListener('abort', () => {
    gauge.removeCallback(callback);
  });
}

/** OpenTelemetry metrics with no global registry, starting with the process's CPU and memory. */
export function createMetrics(): Metrics {
  const exporter = new ForgetfulExporter({
    preventServerStart: true,
    withoutScopeInfo: true,
    withoutTargetInfo: true,
  });
  const meter = new MeterProvider({ readers: [exporter] }).getMeter('chandler');

  meter
    .createObservableCounter('process_cpu_seconds_total', { description: 'User and system CPU time spent' })
    .addCallback((result) => {
      const { user, system } = process.cpuUsage();
      result.observe((user + system) / 1e6);
    });
  meter
    .createObservableGauge('process_resident_memory_bytes', { description: 'Resident memory' })
    .addCallback((result) => {
      result.observe(process.memoryUsage.rss());
    });

  return { meter, serve: exporter.getMetricsRequestHandler.bind(exporter) };
}
