import { type Action, action, flag, integer, text } from '../wire/action.ts';
import { badValue, checkRange, refuse } from '../wire/errors.ts';
import { checkAvailable, checkNodeQuota, checkRedundancy, describeGroup, findGroup, memberIds } from './group.ts';

const replicasInput = { ReplicationGroupId: text, NewReplicaCount: integer, ApplyImmediately: flag };

function changeReplicaCount(direction: 'more' | 'fewer'): Action {
  return action(replicasInput, ({ ReplicationGroupId, NewReplicaCount, ApplyImmediately }, region) => {
    const group = findGroup(region, ReplicationGroupId);
    const { fields } = group;
    checkAvailable(group);
    checkRange('NewReplicaCount', NewReplicaCount, 0, 5);
    if (!ApplyImmediately) badValue('A change of replica count needs ApplyImmediately.');
    const replicas = fields.MemberClusters.length - 1;
    if (NewReplicaCount === replicas) refuse('NoOperationFault', `The group already has ${replicas} replicas.`);
    if (NewReplicaCount > replicas !== (direction === 'more')) {
      badValue(`NewReplicaCount must be ${direction} than the present ${replicas}.`);
    }
    const MemberClusters = memberIds(fields.ReplicationGroupId, NewReplicaCount + 1);
    checkRedundancy({ ...fields, MemberClusters, MultiAZ: 'disabled' });
    checkRedundancy({ ...fields, ...group.pending, MemberClusters });

    // New members are listed, and count against the quota, from the start. Old ones stay until they are gone.
    if (direction === 'more') {
      checkNodeQuota(region, NewReplicaCount - replicas);
      fields.MemberClusters = MemberClusters;
    }
    group.life.enter({
      status: 'modifying',
      finish() {
        fields.MemberClusters = MemberClusters;
        if (fields.SnapshottingClusterId && !MemberClusters.includes(fields.SnapshottingClusterId)) {
          fields.SnapshottingClusterId = MemberClusters.at(-1);
        }
      },
    });
    return { ReplicationGroup: describeGroup(region, group) };
  });
}

export const IncreaseReplicaCount = changeReplicaCount('more');
export const DecreaseReplicaCount = changeReplicaCount('fewer');
