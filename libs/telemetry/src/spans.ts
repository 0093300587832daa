import { AsyncLocalStorage } from 'node:async_hooks';
import {
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  type Attributes,
  type Context,
  type Span,
  type SpanContext,
  type Tracer,
} from '@opentelemetry/api';
import { describeError } from './describe-error.ts';

export type { Attributes };

interface Scope {
  span: Span;
  /** Shared by all spans under this process's topmost one, and closed when that ends. */
  root: { open: boolean };
}

const TRACEPARENT = /^00-([\da-f]{32})-([\da-f]{16})-([\da-f]{2})$/;
const scopes = new AsyncLocalStorage<Scope>();
let tracer: Tracer | undefined;

export function useTracer(next: Tracer | undefined): void {
  tracer = next;
}

/** A loop inherits the scope that it was started in, and must not add to that trace for ever. */
function openScope(): Scope | undefined {
  const scope = tracer && scopes.getStore();
  return scope?.root.open ? scope : undefined;
}

/** Runs a call to another system in a client span: under the current span, or else as a trace of its own. */
export function traced<T>(name: string, attributes: Attributes, work: () => Promise<T>): Promise<T> {
  if (!tracer) return work();
  const parent = openScope();
  const context = parent ? trace.setSpan(ROOT_CONTEXT, parent.span) : ROOT_CONTEXT;
  return within(tracer.startSpan(name, { kind: SpanKind.CLIENT, attributes }, context), parent, work);
}

/** Runs a unit of work in a span that continues `traceparent`. Without a valid one it starts a new trace. */
export function tracedFrom<T>(
  traceparent: string | undefined,
  name: string,
  attributes: Attributes,
  work: () => Promise<T>,
): Promise<T> {
  if (!tracer) return work();
  return within(tracer.startSpan(name, { attributes }, contextOf(traceparent)), undefined, work);
}

/** Adds to the current span what was not known at its start. A `failure` marks it as failed. */
export function annotateSpan(attributes: Attributes, failure?: string): void {
  const span = openScope()?.span;
  span?.setAttributes(attributes);
  if (failure !== undefined) span?.setStatus({ code: SpanStatusCode.ERROR, message: failure });
}

export function currentSpanContext(): SpanContext | undefined {
  return openScope()?.span.spanContext();
}

/** The current span in the W3C form, for `tracedFrom`. */
export function currentTraceparent(): string | undefined {
  const current = currentSpanContext();
  return current && `00-${current.traceId}-${current.spanId}-${current.traceFlags.toString(16).padStart(2, '0')}`;
}

function contextOf(traceparent = ''): Context {
  const [, traceId, spanId, flags] = TRACEPARENT.exec(traceparent) ?? [];
  if (!traceId || !spanId || !flags) return ROOT_CONTEXT;
  return trace.setSpanContext(ROOT_CONTEXT, { traceId, spanId, traceFlags: parseInt(flags, 16), isRemote: true });
}

async function within<T>(span: Span, parent: Scope | undefined, work: () => Promise<T>): Promise<T> {
  const root = parent?.root ?? { open: true };
  try {
    return await scopes.run({ span, root }, work);
  } catch (error) {
    span.setStatus({ code: SpanStatusCode.ERROR, message: describeError(error) });
    throw error;
  } finally {
    if (!parent) root.open = false;
    span.end();
  }
}
