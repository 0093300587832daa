import { isDeepStrictEqual } from 'node:util';
import { classRefusal } from '../desired/policy.ts';
import { ownershipTags } from '../identity/ownership.ts';
import type { Database } from '../observed/database.ts';
import type { ClaimRecord } from '../vault/record.ts';
import type { Situation } from './situation.ts';
import { safe, save, type Step } from './steps.ts';

/** Sets our tags, and removes only those that the record says came from the class. */
export function tagChanges(situation: Situation, record: ClaimRecord, database: Database): Step[] {
  const { id, claim, policy } = situation;
  const classTags = classRefusal(claim, policy) ? record.classTags : (policy?.spec.tags ?? {});
  const remembered = isDeepStrictEqual(classTags, record.classTags);
  const wanted = { ...classTags, ...ownershipTags(id, record) };

  const { tags: actual } = database;
  // ElastiCache lists no tags. Planning a change gets them read.
  if (!actual) return remembered ? [] : [safe('tag', { do: 'tag', tags: wanted })];

  const keys = Object.keys(record.classTags).filter((key) => !Object.hasOwn(wanted, key) && Object.hasOwn(actual, key));
  const unset = Object.entries(wanted).filter(([key, value]) => actual[key] !== value);
  const steps = [
    ...(keys.length > 0 ? [safe('untag', { do: 'untag', keys })] : []),
    ...(unset.length > 0 ? [safe('tag', { do: 'tag', tags: Object.fromEntries(unset) })] : []),
  ];
  return steps.length > 0 || remembered ? steps : [save('class-tags', { ...record, classTags })];
}
