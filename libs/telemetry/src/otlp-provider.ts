import { setGlobalErrorHandler } from '@opentelemetry/core';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import {
  defaultResource,
  detectResources,
  resourceAttributesEnvDetector,
  serviceNameEnvDetector,
  resourceFromAttributes,
} from '@opentelemetry/resources';
import {
  AlwaysOffSampler,
  AlwaysOnSampler,
  BatchSpanProcessor,
  ParentBasedSampler,
  TraceIdRatioBasedSampler,
  TracerProvider,
  type Sampler,
} from '@opentelemetry/sdk-trace';
import type { Logger } from './logger.ts';

const EXPORTERS = { 'http/protobuf': ProtobufExporter, 'http/json': JsonExporter };

/** Only `sdk-node` reads the sampler's settings, and it would bring gRPC and every other exporter into the bundle. */
const SAMPLERS = {
  parentbased_always_on: () => new ParentBasedSampler({ root: new AlwaysOnSampler() }),
  parentbased_always_off: () => new ParentBasedSampler({ root: new AlwaysOffSampler() }),
  parentbased_traceidratio: () => new ParentBasedSampler({ root: ratioSampler() }),
  always_on: () => new AlwaysOnSampler(),
  always_off: () => new AlwaysOffSampler(),
  traceidratio: ratioSampler,
};

/** The exporter reads the endpoint, headers, certificates, compression and timeout from the environment itself. */
export function otlpProvider(service: string, log: Logger): TracerProvider {
  const protocol = `OTEL_EXPORTER_OTLP_${process.env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL ? 'TRACES_' : ''}PROTOCOL`;
  const Exporter = chosen(protocol, EXPORTERS, 'http/protobuf');
  setGlobalErrorHandler((error) => {
    log.warn({ error }, 'could not export spans');
  });
  return new TracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': service }))
      .merge(detectResources({ detectors: [resourceAttributesEnvDetector, serviceNameEnvDetector] })),
    sampler: chosen('OTEL_TRACES_SAMPLER', SAMPLERS, 'parentbased_always_on')(),
    spanProcessors: [new BatchSpanProcessor({ exporter: new Exporter() })],
  });
}

function chosen<Choices extends object>(
  setting: string,
  choices: Choices,
  byDefault: keyof Choices,
): Choices[keyof Choices] {
  const name = process.env[setting]?.toLowerCase();
  if (!name) return choices[byDefault];
  if (!Object.hasOwn(choices, name)) throw new Error(`${setting}: must be one of ${Object.keys(choices).join(', ')}`);
  return choices[name as keyof Choices];
}

function ratioSampler(): Sampler {
  const given = process.env.OTEL_TRACES_SAMPLER_ARG;
  const ratio = given ? Number(given) : 1;
  if (!(ratio >= 0 && ratio <= 1)) throw new Error('OTEL_TRACES_SAMPLER_ARG: must be a number from 0 to 1');
  return new TraceIdRatioBasedSampler(ratio);
}
