import { arnOf, type Region } from '../region/region.ts';
import { type Tag, tagList, withTags } from '../region/tags.ts';
import { action, list, text } from '../wire/action.ts';
import { refuse } from '../wire/errors.ts';
import { checkAvailable, findGroup } from './group.ts';
import { findSnapshot } from './snapshots.ts';

interface Tagged {
  tags: Tag[];
  replace(tags: Tag[]): { TagList: Tag[] };
}

/** A group's tags cannot even be read unless it is available, and changing them keeps it busy for a while. */
function tagged(region: Region, arn: string): Tagged {
  const prefix = arnOf(region, 'elasticache', '');
  const [kind, id = ''] = arn.startsWith(prefix) ? arn.slice(prefix.length).split(':') : [];
  if (kind !== 'replicationgroup' && kind !== 'snapshot') {
    refuse('InvalidARN', `${arn} is not the ARN of a group or snapshot in this account and region.`);
  }
  const group = kind === 'replicationgroup' ? findGroup(region, id) : undefined;
  if (group) checkAvailable(group);
  const { fields } = group ?? findSnapshot(region, id);
  return {
    tags: fields.TagList,
    replace(TagList) {
      fields.TagList = TagList;
      group?.life.enter({ status: 'modifying' });
      return { TagList };
    },
  };
}

export const ListTagsForResource = action({ ResourceName: text }, ({ ResourceName }, region) => ({
  TagList: tagged(region, ResourceName).tags,
}));

export const AddTagsToResource = action({ ResourceName: text, Tags: tagList }, ({ ResourceName, Tags }, region) => {
  const resource = tagged(region, ResourceName);
  return resource.replace(withTags(resource.tags, Tags, 'TagQuotaPerResourceExceeded'));
});

export const RemoveTagsFromResource = action({ ResourceName: text, TagKeys: list(text) }, (input, region) => {
  const resource = tagged(region, input.ResourceName);
  const missing = input.TagKeys.filter((key) => !resource.tags.some(({ Key }) => Key === key));
  if (missing.length > 0) refuse('TagNotFound', `The resource has no tag ${missing.join(', ')}.`);
  return resource.replace(resource.tags.filter(({ Key }) => !input.TagKeys.includes(Key)));
});
