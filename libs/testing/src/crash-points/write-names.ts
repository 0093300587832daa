import { findCondition, type Condition } from '@chandler/kube';
import type { WriteNamer } from './writes.ts';

interface Written {
  reason?: string;
  status?: { conditions?: Condition[] };
}

/** Names such as `PATCH configmaps/a`, `PUT notes/a/status Published` and `Event Created`. */
export function kubernetesWrites(namespace: string): WriteNamer {
  return ({ method, path, body }) => {
    if (method === 'GET' || !path.includes(namespace)) return undefined;
    const target = path.replace(/^\/(api|apis\/[^/]+)\/[^/]+\/(namespaces\/[^/]+\/)?|\?.*/g, '');
    const written = JSON.parse(body || '{}') as Written;
    // An Event's own name is random.
    if (target.startsWith('events/')) return `Event ${String(written.reason)}`;
    const reason = target.endsWith('/status') ? findCondition(written, 'Ready')?.reason : undefined;
    return `${method} ${target.replaceAll(namespace, '<namespace>')} ${reason ?? ''}`.trim();
  };
}

/** Makes each repeat of a write a crash point of its own: `PATCH pods/a`, then `PATCH pods/a #2`. */
export function numbered(nameOf: WriteNamer): WriteNamer {
  const counts = new Map<string, number>();
  return (exchange) => {
    const name = nameOf(exchange);
    if (name === undefined) return undefined;
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count === 1 ? name : `${name} #${count}`;
  };
}
