import { readFile } from 'node:fs/promises';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { runProgram } from './program.ts';
import { scratchFolder } from './scratch-folder.ts';

/** PEM text. */
export interface Certificate {
  readonly ca: string;
  readonly cert: string;
  readonly key: string;
}

/** A server certificate for localhost, 127.0.0.1 and any other names or addresses, signed by a new authority. */
export async function issueCertificate(otherHosts: readonly string[] = []): Promise<Certificate> {
  const hosts = new Set(['localhost', '127.0.0.1', ...otherHosts]);
  const names = [...hosts].map((host) => `${isIP(host) ? 'IP' : 'DNS'}:${host}`);
  await using folder = await scratchFolder('certificate');
  const request = (args: string): Promise<string> =>
    runProgram('openssl', `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 365 ${args}`.split(' '), {
      cwd: folder.path,
    });
  const read = (file: string): Promise<string> => readFile(join(folder.path, file), 'utf8');

  await request('-subj /CN=chandler-local-ca -keyout ca.key -out ca.crt');
  await request(
    '-subj /CN=localhost -keyout tls.key -out tls.crt -CA ca.crt -CAkey ca.key ' +
      `-addext basicConstraints=CA:FALSE -addext subjectAltName=${names.join()}`,
  );
  return { ca: await read('ca.crt'), cert: await read('tls.crt'), key: await read('tls.key') };
}
