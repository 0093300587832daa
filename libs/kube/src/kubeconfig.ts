import { readFile } from 'node:fs/promises';
import { delimiter, dirname, resolve } from 'node:path';
import { parseDocument } from 'yaml';
import * as z from 'zod';

const text = z.string().nullish();
/** Ignoring one of these would mean acting as someone other than kubectl would. */
const unsupported = z.null('is not supported').optional();

const Cluster = z.object({
  server: z.url({ protocol: /^https?$/ }),
  'certificate-authority': text,
  'certificate-authority-data': text,
  'insecure-skip-tls-verify': z.boolean().nullish(),
  'tls-server-name': text,
  'proxy-url': text,
});

const User = z.object({
  token: text,
  tokenFile: text,
  'client-certificate': text,
  'client-certificate-data': text,
  'client-key': text,
  'client-key-data': text,
  exec: z.looseObject({ command: z.string() }).nullish(),
  'auth-provider': unsupported,
  as: text,
  'as-groups': unsupported,
  'as-uid': unsupported,
  'as-user-extra': unsupported,
  username: unsupported,
});

const Context = z.object({ cluster: z.string(), user: text });

/** Only the entries in use are checked further: the others may be for other tools. */
const entries = z.array(z.looseObject({ name: z.string() })).nullish();
const File = z.object({ 'current-context': text, clusters: entries, users: entries, contexts: entries });
type File = z.output<typeof File> & { path: string };

/** Turns a path in an entry into one that works from here. */
interface Located {
  locate: (path: string) => string;
}

export interface KubeconfigContext {
  name: string;
  cluster: z.output<typeof Cluster> & Located;
  user?: z.output<typeof User> & Located;
}

/**
 * A context, by default the current one. Several files merge as they do for kubectl: missing ones are skipped, and the
 * first to define something wins. No error quotes a file, since it may hold a token.
 */
export async function readContext(paths: string, wanted?: string): Promise<KubeconfigContext> {
  const read = await Promise.all(paths.split(delimiter).filter(Boolean).map(readKubeconfig));
  const files = read.filter((file) => file !== undefined);
  if (files.length === 0) throw new Error(`KUBECONFIG: no such file: ${paths}`);
  const name = wanted ?? files.map((file) => file['current-context']).find(Boolean);
  if (!name) throw new Error(`KUBECONFIG: ${paths} has no current-context`);

  function entry<T>(what: 'cluster' | 'user' | 'context', named: string, schema: z.ZodType<T>): T & Located {
    for (const file of files) {
      const { path } = file;
      const found = file[`${what}s`]?.find((candidate) => candidate.name === named);
      if (!found) continue;
      const value = checked(schema, found[what] ?? {}, `${path}, ${what} ${named}`);
      return { ...value, locate: (relative) => resolve(dirname(path), relative) };
    }
    throw new Error(`KUBECONFIG: ${paths} has no ${what} named ${named}`);
  }

  const { cluster, user } = entry('context', name, Context);
  return { name, cluster: entry('cluster', cluster, Cluster), user: user ? entry('user', user, User) : undefined };
}

async function readKubeconfig(path: string): Promise<File | undefined> {
  let source: string;
  try {
    source = await readFile(path, 'utf8');
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new Error(`KUBECONFIG: cannot read ${path}`, { cause });
  }
  return { ...checked(File, parseYaml(source, path) ?? {}, path), path };
}

function parseYaml(source: string, path: string): unknown {
  const document = parseDocument(source, { logLevel: 'error' });
  const [problem] = document.errors;
  try {
    if (!problem) return document.toJS();
  } catch {
    // An unknown alias. The parser's message would quote it.
  }
  const line = problem?.linePos?.[0].line;
  throw new Error(`KUBECONFIG: ${path} is not valid YAML${line ? ` at line ${line}` : ''}`);
}

function checked<T>(schema: z.ZodType<T>, value: unknown, where: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => [...path, message].join(': '));
  throw new Error(`KUBECONFIG: ${where}: ${problems.join('; ')}`);
}
