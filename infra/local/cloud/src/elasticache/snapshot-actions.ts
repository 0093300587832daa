import { isEmpty } from '../region/changes.ts';
import { HOUR, type Region } from '../region/region.ts';
import { tagList, withTags } from '../region/tags.ts';
import { action, flag, optional, text } from '../wire/action.ts';
import { badCombination, refuse } from '../wire/errors.ts';
import { page, paging, selects } from '../wire/listing.ts';
import { checkAvailable, findGroup, findGroupOfMember, type Group } from './group.ts';
import { describeCacheSnapshot, findSnapshot, takeSnapshot, wrongSnapshotState } from './snapshots.ts';

const DAILY_SNAPSHOTS = 20;

const origin = optional({ ReplicationGroupId: text, CacheClusterId: text });

function originOf(region: Region, groupId: string | undefined, memberId: string | undefined): Group {
  if (groupId !== undefined && memberId === undefined) return findGroup(region, groupId);
  if (memberId !== undefined && groupId === undefined) return findGroupOfMember(region, memberId);
  badCombination('Give exactly one of ReplicationGroupId and CacheClusterId.');
}

const createInput = { SnapshotName: text, ...origin, ...optional({ Tags: tagList }) };

export const CreateSnapshot = action(createInput, (input, region) => {
  const group = originOf(region, input.ReplicationGroupId, input.CacheClusterId);
  const tags = withTags([], input.Tags, 'TagQuotaPerResourceExceeded');
  // A retry must learn that its snapshot exists, although that snapshot is what keeps the group busy.
  if (!region.cacheSnapshots.has(input.SnapshotName.toLowerCase())) {
    checkAvailable(group);
    if ((group.snapshotTimes.at(-DAILY_SNAPSHOTS) ?? -Infinity) > region.now() - 24 * HOUR) {
      refuse('SnapshotQuotaExceededFault', `A node can have ${DAILY_SNAPSHOTS} manual snapshots taken in 24 hours.`);
    }
  }

  const snapshot = takeSnapshot(region, group, input.SnapshotName, input.CacheClusterId?.toLowerCase());
  if (tags.length > 0) snapshot.fields.TagList = tags;
  group.snapshotTimes.push(region.now());
  group.life.enter({ status: 'snapshotting', work: () => snapshot.life.idle });
  return { Snapshot: describeCacheSnapshot(snapshot) };
});

export const DeleteSnapshot = action({ SnapshotName: text }, ({ SnapshotName }, region) => {
  const snapshot = findSnapshot(region, SnapshotName);
  const { fields, life } = snapshot;
  if (life.status !== 'available' && life.status !== 'failed') wrongSnapshotState(snapshot);
  life.abandon();
  life.enter({
    status: 'deleting',
    work: async () => snapshot.image?.release(),
    finish: () => region.cacheSnapshots.delete(fields.SnapshotName),
  });
  return { Snapshot: describeCacheSnapshot(snapshot) };
});

/** The filter and the reply have different words for the same thing. */
const REPORTED_SOURCES = new Map<string | undefined, string>([
  ['user', 'manual'],
  ['system', 'automated'],
]);

const describeInput = {
  ...paging,
  ...origin,
  ...optional({ SnapshotName: text, SnapshotSource: text, ShowNodeGroupConfig: flag }),
};

export const DescribeSnapshots = action(describeInput, (input, region) => {
  const { MaxRecords, Marker, ShowNodeGroupConfig, ...selectors } = input;
  const { SnapshotName: name } = input;
  const all =
    (isEmpty(selectors) ? region.frozen?.cacheSnapshots : undefined) ??
    (name ? [findSnapshot(region, name)] : [...region.cacheSnapshots.values()]).map(describeCacheSnapshot);
  const source = REPORTED_SOURCES.get(input.SnapshotSource) ?? input.SnapshotSource;
  const matching = all.filter(
    (it) =>
      selects(input.ReplicationGroupId, it.ReplicationGroupId) &&
      selects(input.CacheClusterId, it.CacheClusterId) &&
      selects(source, it.SnapshotSource),
  );
  const { items, ...next } = page(matching, (it) => it.SnapshotName, input, 50);
  return { Snapshots: items, ...next };
});
