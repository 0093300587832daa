import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Meter } from '@opentelemetry/api';
import { PrometheusExporter } from '@opentelemetry/exporter-prometheus';
import { MeterProvider } from '@opentelemetry/sdk-metrics';

export type { Meter };

export interface Metrics {
  readonly meter: Meter;
  /** Answers a Prometheus scrape. */
  serve(request: IncomingMessage, response: ServerResponse): void;
}

/** OpenTelemetry metrics with no global registry, starting with the process's CPU and memory. */
export function createMetrics(): Metrics {
  const exporter = new PrometheusExporter({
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
