import { join } from 'node:path';
import { quote } from './shell.ts';
import { EXAMPLE_WEBSITE } from './website.ts';

const FETCH_WEBSITE = `in-node curl -s --noproxy '*' "$(kubectl get service ${EXAMPLE_WEBSITE.name} -o jsonpath='{.spec.clusterIP}')"`;

export interface Whereabouts {
  shellFile: string;
  secret: string;
  logs: string;
  withNode: boolean;
  operators: readonly { name: string; url: string }[];
}

export function instructions({ shellFile, secret, logs, operators, withNode }: Whereabouts): string {
  const places = operators.map(
    ({ name, url }) => `${name}\n  log      ${join(logs, `${name}.log`)}\n  metrics  ${url}/metrics`,
  );
  return `
${places.join('\n')}

The stack is ready. In another terminal${withNode ? ', as root' : ''}:

  source ${quote(shellFile)}
  kubectl get databaseclaims,websites${withNode ? `\n  kubectl get postgresclusters --namespace production\n  ${FETCH_WEBSITE}` : ''}
  psql "$(kubectl get secret ${secret} -o jsonpath='{.data.uri}' | base64 -d)"

Ctrl-C stops everything and removes its data.`;
}
