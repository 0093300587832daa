import type { Website } from '@chandler/apis';

export const INSTANCE_LABEL = 'app.kubernetes.io/instance';

export const COMMON_LABELS = {
  'app.kubernetes.io/name': 'website',
  'app.kubernetes.io/managed-by': 'website-operator',
};

export function labelsOf(site: Website): Record<string, string> {
  return { ...COMMON_LABELS, [INSTANCE_LABEL]: site.metadata.name };
}

export function selectorOf(labels: Record<string, string>): string {
  return Object.entries(labels)
    .map(([name, value]) => `${name}=${value}`)
    .join();
}
