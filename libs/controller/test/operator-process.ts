// An operator for tests that need a process to signal. A Widget's text says what its reconcile does.
import { once } from 'node:events';
import { ConfigMap } from '@chandler/kube';
import { runOperator } from '../src/index.ts';
import { configMap, ready, widgetKind } from './widget.ts';

const name = String(process.env.OPERATOR);

async function reconcile({ spec }, { apply, log }, term) {
  if (spec.text === 'wait') {
    const told = once(process, 'SIGUSR2');
    log.info('waiting');
    await told;
  }
  if (spec.text === 'freeze') {
    log.info('freezing');
    process.kill(process.pid, 'SIGSTOP');
    // No timer has had a turn since the thaw, so only a look at the clock can refuse these.
    const results = await Promise.allSettled([apply(configMap('late')), Promise.try(term.assertLeading)]);
    log.info({ results: results.map(({ status }) => status) }, 'thawed');
  }
  return ready;
}

await runOperator(
  { name, controllers: [{ for: widgetKind(name), owns: [ConfigMap], reconcile }] },
  async () => (term) => term,
);
