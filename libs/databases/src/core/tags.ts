import { isDeepStrictEqual } from 'node:util';
import type { ClaimRecord } from '../model/record.ts';
import { updated, type View } from '../model/situation.ts';
import { save, type Step } from '../model/step.ts';
import { givenTags, usableClass } from './class-rules.ts';
import { marksOf } from './ownership.ts';
import { writeStep } from './writes.ts';

/** Sets our tags, and removes only those that the record says came from the class or the claim. */
export function tagChanges(view: View): Step[] {
  const { situation, record, role, resource, backend, database } = view;
  const databaseClass = usableClass(situation);
  // An adopted database's own tags stay as they are.
  const isTheirs = (key: string, value: string): boolean =>
    !!resource.adopted && !Object.hasOwn(record.classTags, key) && (database.tags?.[key] ?? value) !== value;
  const given = Object.entries(databaseClass ? givenTags(situation) : record.classTags);
  const classTags = Object.fromEntries(given.filter(([key, value]) => !isTheirs(key, value)));
  const remembered = isDeepStrictEqual(classTags, record.classTags) && !resource.retagging;
  const wanted = { ...classTags, ...marksOf(situation.id, record, role).tags };

  const { tags: actual } = database;
  // Where listings show no tags, planning a change gets them read.
  if (!actual) return remembered ? [] : [writeStep('tag', 'change', { do: 'tag', tags: wanted })];

  const keys = Object.keys(record.classTags).filter((key) => !Object.hasOwn(wanted, key) && Object.hasOwn(actual, key));
  const unset = Object.entries(wanted).filter(([key, value]) => actual[key] !== value);
  const steps = [
    ...(keys.length > 0 ? [writeStep('untag', 'change', { do: 'untag', keys })] : []),
    ...(unset.length > 0 ? [writeStep('tag', 'change', { do: 'tag', tags: Object.fromEntries(unset) })] : []),
  ];
  const marked = (retagging: true | undefined): ClaimRecord => updated(view, { ...resource, retagging });
  if (steps.length === 0) return remembered ? [] : [save('class-tags', { ...marked(undefined), classTags })];
  return backend.traits.listsTags || resource.retagging ? steps : [save('note-retagging', marked(true)), ...steps];
}
