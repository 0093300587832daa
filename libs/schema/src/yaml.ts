import { stringify } from 'yaml';

/** One YAML document for each object. */
export function toYaml(objects: readonly object[]): string {
  // Kubernetes reads YAML 1.1, in which a bare `on` or `no` is a boolean; other tools read 1.2.
  const options = { compat: 'yaml-1.1', aliasDuplicateObjects: false, lineWidth: 0, singleQuote: true } as const;
  return objects.map((object) => stringify(object, options)).join('---\n');
}
