import * as z from 'zod';
import { list, text } from '../wire/action.ts';
import { badValue, refuse } from '../wire/errors.ts';

export interface Tag {
  Key: string;
  Value: string;
}

export const tagList = list(z.object({ Key: text, Value: text.optional() }));

const ALLOWED = /^(?!aws:|rds:)[\p{L}\p{N}\p{Z}\s_.:/=+\-@]*$/iu;

/** The tags after adding some. A key that is already there gets the new value. */
export function withTags(
  existing: readonly Tag[],
  added: z.output<typeof tagList> = [],
  tooManyCode = 'InvalidParameterValue',
): Tag[] {
  const tags = new Map(existing.map(({ Key, Value }) => [Key, Value]));
  for (const { Key, Value = '' } of added) {
    if (Key.length < 1 || Key.length > 128 || Value.length > 256 || !ALLOWED.test(Key) || !ALLOWED.test(Value)) {
      badValue(
        `The tag ${Key} is invalid. A key has 1 to 128 characters and a value up to 256, ` +
          'of letters, digits, spaces and _.:/=+-@, and neither starts with aws: or rds:.',
      );
    }
    tags.set(Key, Value);
  }
  if (tags.size > 50) refuse(tooManyCode, 'A resource can have at most 50 tags.');
  return [...tags].map(([Key, Value]) => ({ Key, Value }));
}
