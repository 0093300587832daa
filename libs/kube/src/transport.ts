import { createSecureContext } from 'node:tls';
import { isDeepStrictEqual } from 'node:util';
import { Agent, ProxyAgent, type Dispatcher } from 'undici';
import type { Connection } from './connection.ts';
import type { Credentials } from './credentials.ts';
import { KubeError } from './kube-error.ts';
import { wholeReply, type Reply } from './whole-reply.ts';

const CREDENTIALS_MAX_AGE_MS = 60_000;

/**
 * HTTP/1.1 on purpose. Each watch and each request in flight has a socket to itself, a timeout closes that socket, and
 * idle ones expire sooner than a dead watch is noticed. Under HTTP/2 one dead connection would stall everything.
 */
const POOL = { allowH2: false, keepAliveTimeout: 15_000, keepAliveMaxTimeout: 15_000, connectTimeout: 10_000 };

/** The kernel's probes find a server that has vanished, however long a watch was to last. */
const PROBES = { keepAliveInitialDelay: 10_000 };

export interface RequestRecord {
  method: string;
  host: string;
  /** Missing when no reply came. */
  code?: number;
}

export interface TransportOptions {
  connection: Connection;
  userAgent: string;
  /** Called just before each write is sent. If it throws, nothing is sent. */
  beforeWrite?: () => void;
  onRequest?: (record: RequestRecord) => void;
}

export interface Request {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  query?: Record<string, string | number | boolean | undefined>;
  body?: unknown;
  contentType?: string;
  signal?: AbortSignal;
  /** The longest wait for the reply to start or to go on. */
  silenceMs: number;
}

type Stream = Dispatcher.ResponseData['body'];

/** Requests resolve with the body of a successful reply, and throw `KubeError` for any other. */
export interface Transport {
  text(request: Request): Promise<string>;
  stream(request: Request): Promise<Stream>;
  close(): Promise<void>;
}

interface Session extends Credentials {
  dispatcher: Dispatcher;
  expires: number;
}

export function createTransport({ connection, userAgent, beforeWrite, onRequest }: TransportOptions): Transport {
  const { origin, host, pathname } = new URL(connection.server);
  const prefix = pathname.replace(/\/$/, '');
  let session: Session | undefined;
  let renewing: Promise<Session> | undefined;

  function dispatcherFor({ tls }: Credentials): Dispatcher {
    if (session && isDeepStrictEqual(session.tls, tls)) return session.dispatcher;
    // Requests under way finish on the old connections.
    session?.dispatcher.close().catch(() => undefined);
    const uri = connection.proxyUrl;
    return uri
      ? new ProxyAgent({ ...POOL, uri, requestTls: tls, proxyTls: PROBES })
      : new Agent({ ...POOL, connect: { ...tls, ...PROBES, secureContext: createSecureContext(tls) } });
  }

  async function renew(): Promise<Session> {
    try {
      const credentials = await connection.credentials();
      const dispatcher = dispatcherFor(credentials);
      return (session = { ...credentials, dispatcher, expires: Date.now() + CREDENTIALS_MAX_AGE_MS });
    } finally {
      renewing = undefined;
    }
  }

  async function send<Body extends string | Stream>(
    { method, path, query, body, contentType = 'application/json', silenceMs }: Request,
    exchange: (dispatcher: Dispatcher, options: Dispatcher.DispatchOptions) => Promise<Reply<Body>>,
  ): Promise<Body> {
    const used = session && session.expires > Date.now() ? session : await (renewing ??= renew());
    if (method !== 'GET') beforeWrite?.();
    let reply: Reply<Body> | undefined;
    try {
      reply = await exchange(used.dispatcher, {
        origin,
        method,
        path: prefix + path + queryString(query),
        headers: { accept: 'application/json', 'content-type': contentType, 'user-agent': userAgent, ...used.headers },
        body: body === undefined ? undefined : JSON.stringify(body),
        headersTimeout: silenceMs,
        bodyTimeout: silenceMs,
      });
    } finally {
      onRequest?.({ method, host, code: reply?.statusCode });
    }
    if (reply.statusCode < 300) return reply.body;
    if (reply.statusCode === 401) used.expires = 0;
    throw await refusal(reply);
  }

  return {
    text: (request) => send(request, (dispatcher, options) => wholeReply(dispatcher, options, request.signal)),
    stream: (request) =>
      send(request, (dispatcher, options) => dispatcher.request({ ...options, signal: request.signal })),
    close: async () => session?.dispatcher.destroy(),
  };
}

function queryString(query: Request['query'] = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  if (given.length === 0) return '';
  return `?${new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)])).toString()}`;
}

async function refusal({ statusCode, headers, body }: Reply<string | Stream>): Promise<KubeError> {
  let message: string | undefined;
  try {
    ({ message } = JSON.parse(typeof body === 'string' ? body : await body.text()) as { message?: string });
  } catch {
    // A proxy in front of the API server may answer with something other than a Status.
  }
  const retryAfterMs = Number(headers['retry-after']) * 1000 || undefined;
  return new KubeError(statusCode, message ?? `the API server answered ${statusCode}`, retryAfterMs);
}
