import * as z from 'zod';
import { isEmpty } from '../region/changes.ts';
import { tagList, withTags } from '../region/tags.ts';
import { action, flag, optional, text } from '../wire/action.ts';
import { refuse } from '../wire/errors.ts';
import { filter, filtering, page, paging, selects } from '../wire/listing.ts';
import { findInstance } from './instance.ts';
import { describeSnapshot, findSnapshot, takeManualSnapshot } from './snapshot.ts';
import { isServing, wrongState } from './statuses.ts';

const createInput = { DBInstanceIdentifier: text, DBSnapshotIdentifier: text, ...optional({ Tags: tagList }) };

export const CreateDBSnapshot = action(createInput, (input, region) => {
  const instance = findInstance(region, input.DBInstanceIdentifier);
  const tags = withTags([], input.Tags);
  // A retry must learn that its snapshot exists, although that snapshot is what keeps the instance busy.
  const repeated = region.snapshots.has(input.DBSnapshotIdentifier.toLowerCase());
  if (!repeated && !isServing(instance.life.status)) wrongState(instance, 'create a snapshot');

  const snapshot = takeManualSnapshot(region, instance, input.DBSnapshotIdentifier);
  if (tags.length > 0) snapshot.fields.TagList = tags;
  instance.life.enter({ status: 'backing-up', work: () => snapshot.life.idle });
  return { DBSnapshot: describeSnapshot(snapshot) };
});

export const DeleteDBSnapshot = action({ DBSnapshotIdentifier: text }, (input, region) => {
  const snapshot = findSnapshot(region, input.DBSnapshotIdentifier);
  const { fields, life } = snapshot;
  if (fields.SnapshotType !== 'manual') refuse('InvalidDBSnapshotState', 'Only manual snapshots can be deleted.');
  if (life.status !== 'available' && life.status !== 'failed') {
    refuse('InvalidDBSnapshotState', `Cannot delete: snapshot ${fields.DBSnapshotIdentifier} is ${life.status}.`);
  }
  life.abandon();
  life.enter({
    status: 'deleting',
    work: async () => snapshot.image?.release(),
    finish: () => region.snapshots.delete(fields.DBSnapshotIdentifier),
  });
  return { DBSnapshot: describeSnapshot(snapshot) };
});

const describeInput = {
  ...paging,
  ...filtering,
  ...optional({
    DBSnapshotIdentifier: text,
    DBInstanceIdentifier: text,
    DbiResourceId: text,
    SnapshotType: z.enum(['manual', 'automated', 'shared', 'public', 'awsbackup']),
    IncludeShared: flag,
    IncludePublic: flag,
  }),
};

export const DescribeDBSnapshots = action(describeInput, (input, region) => {
  const { MaxRecords, Marker, IncludeShared, IncludePublic, ...selectors } = input;
  const { DBSnapshotIdentifier: id } = input;
  const all =
    (isEmpty(selectors) ? region.frozen?.snapshots : undefined) ??
    (id === undefined ? [...region.snapshots.values()] : [findSnapshot(region, id)]).map(describeSnapshot);
  const matching = filter(all, input.Filters, {
    'db-instance-id': (it) => [it.DBInstanceIdentifier],
    'db-snapshot-id': (it) => [it.DBSnapshotIdentifier, it.DBSnapshotArn],
    'dbi-resource-id': (it) => [it.DbiResourceId],
    'snapshot-type': (it) => [it.SnapshotType],
    engine: (it) => [it.Engine],
  }).filter(
    (it) =>
      selects(input.DBInstanceIdentifier, it.DBInstanceIdentifier) &&
      selects(input.DbiResourceId, it.DbiResourceId) &&
      selects(input.SnapshotType, it.SnapshotType),
  );
  const { items, ...next } = page(matching, (it) => it.DBSnapshotIdentifier, input);
  return { DBSnapshots: items, ...next };
});
