import { SimplePod } from '@chandler/apis';
import { defineController } from '@chandler/controller';
import { ConfigMap } from '@chandler/kube';

export const simplePodController = defineController({
  for: SimplePod,
  // The RBAC comes from this list, and `apply` takes no other kind.
  owns: [ConfigMap],

  async reconcile({ metadata, spec }, { apply }) {
    const name = `${metadata.name}-simple-pod`;
    await apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { message: spec.message } });
    return {
      state: 'ready',
      reason: 'Published',
      message: `ConfigMap ${name} holds the message`,
      status: { configMap: name },
    };
  },
});
