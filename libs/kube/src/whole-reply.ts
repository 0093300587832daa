import type { Dispatcher } from 'undici';

export interface Reply<Body> extends Pick<Dispatcher.ResponseData, 'statusCode' | 'headers'> {
  body: Body;
}

/** As `dispatcher.request` and then `body.text()`, without making a stream, which costs a tenth of a reconcile. */
export function wholeReply(
  dispatcher: Dispatcher,
  options: Dispatcher.DispatchOptions,
  signal?: AbortSignal,
): Promise<Reply<string>> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const chunks: Buffer[] = [];
    let head: Omit<Reply<string>, 'body'>;
    let started: Dispatcher.DispatchController | undefined;
    const abort = (): void => started?.abort(signal?.reason as Error);
    signal?.addEventListener('abort', abort);

    dispatcher.dispatch(options, {
      onRequestStart(controller) {
        started = controller;
        if (signal?.aborted) abort();
      },
      onResponseStart(_, statusCode, headers) {
        head = { statusCode, headers };
      },
      onResponseData(_, chunk) {
        chunks.push(chunk);
      },
      onResponseEnd() {
        signal?.removeEventListener('abort', abort);
        resolve({ ...head, body: Buffer.concat(chunks).toString() });
      },
      onResponseError(_, error) {
        signal?.removeEventListener('abort', abort);
        reject(error);
      },
    });
  });
}
