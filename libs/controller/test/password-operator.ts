// Gives each Widget a password, and a copy of it. The careless version takes the first write as proof of the second.
import { randomUUID } from 'node:crypto';
import { ConfigMap } from '@chandler/kube';
import { runOperator } from '../src/index.ts';
import { configMap, ready, widgetKind } from './widget.ts';

const name = String(process.env.OPERATOR);

async function reconcile({ metadata: { namespace } }, { apply, fetch }) {
  const stored = await fetch(ConfigMap, { namespace, name: 'password' });
  const password = stored?.data.text ?? randomUUID();
  if (!stored) await apply(configMap('password', password));
  if (!stored || !process.env.CARELESS) await apply(configMap('copy', password));
  return ready;
}

await runOperator({ name, controllers: [{ for: widgetKind(name), owns: [ConfigMap], reconcile }] });
