import { SimplePod } from '@chandler/apis';
import { defineController } from '@chandler/controller';
import { Pod } from '@chandler/kube';
import { outcomeOf, replacing, succeeded } from './outcome.ts';
import { isOutdated, podFor, wordsOf } from './pod.ts';

export const simplePodController = defineController({
  for: SimplePod,
  owns: [Pod],
  removes: [Pod],

  async reconcile(simplePod, { apply, cached, remove }) {
    const { metadata, status } = simplePod;
    const command = wordsOf(simplePod).join(' ');

    // A Pod's command cannot be edited.
    const pod = cached(Pod, metadata);
    if (pod && isOutdated(pod, simplePod) && !(await remove(pod))) return replacing(command);

    // Finished Pods get cleaned away, so it is the status that remembers.
    if (status?.phase === 'Succeeded' && status.command === command) return succeeded(command);

    return outcomeOf(await apply(podFor(simplePod)), command);
  },
});
