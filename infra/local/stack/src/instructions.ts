import { join } from 'node:path';
import { quote } from './shell.ts';

export interface Whereabouts {
  shellFile: string;
  secret: string;
  logs: string;
  operators: readonly { name: string; url: string }[];
}

export function instructions({ shellFile, secret, logs, operators }: Whereabouts): string {
  const places = operators.map(
    ({ name, url }) => `${name}\n  log      ${join(logs, `${name}.log`)}\n  metrics  ${url}/metrics`,
  );
  return `
The stack is ready. In another terminal:

  source ${quote(shellFile)}
  kubectl get databaseclaims,websites
  psql "$(kubectl get secret ${secret} -o jsonpath='{.data.uri}' | base64 -d)"

${places.join('\n')}

Ctrl-C stops everything and removes its data.`;
}
