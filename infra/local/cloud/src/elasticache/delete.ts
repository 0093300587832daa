import { action, flag, optional, text } from '../wire/action.ts';
import { badValue } from '../wire/errors.ts';
import { checkAvailable, describeGroup, findGroup } from './group.ts';
import { dropAutomaticSnapshots, takeSnapshot } from './snapshots.ts';

const deleteInput = {
  ReplicationGroupId: text,
  ...optional({ FinalSnapshotIdentifier: text, RetainPrimaryCluster: flag }),
};

/** Unlike RDS, nothing protects a group, and leaving out the final snapshot is no error. */
export const DeleteReplicationGroup = action(deleteInput, (input, region) => {
  const { FinalSnapshotIdentifier: finalName } = input;
  const group = findGroup(region, input.ReplicationGroupId);
  const { fields, life, database } = group;
  if (input.RetainPrimaryCluster) badValue('The local cloud does not model RetainPrimaryCluster.');
  if (life.status !== 'create-failed' || finalName !== undefined) checkAvailable(group);
  const final = finalName === undefined ? undefined : takeSnapshot(region, group, finalName);

  life.abandon();
  life.enter({
    status: 'deleting',
    work: () => Promise.all([final?.life.idle, database.destroy()]),
    async finish() {
      region.groups.delete(fields.ReplicationGroupId);
      await dropAutomaticSnapshots(region, fields.ReplicationGroupId);
    },
  });
  return { ReplicationGroup: describeGroup(region, group) };
});
