import { DefinitionError } from '../definition-error.ts';

const useRule = 'state it in CEL with field(schema, { rules })';
const inReconciler = 'the API server stores values as given, so convert them in the reconciler';
const oneObject = 'use one z.object() with optional fields, and a CEL rule to tie them together';

/** By Zod's name for a type or check: what the author wrote, and what to write instead. */
const advice: Record<string, [written: string, instead: string]> = {
  any: ['z.any()', 'use z.unknown()'],
  bigint: ['a bigint', 'use z.int()'],
  catch: ['.catch()', 'use .default() for a missing value; a bad one is always refused'],
  catchall: ['.catchall()', 'use z.record() for typed values, or z.looseObject() to keep unknown fields'],
  coerce: ['z.coerce', 'use the plain type, or z.union([z.int(), z.string()])'],
  custom: ['.refine() or another custom check', useRule],
  date: ['z.date()', 'use z.iso.datetime()'],
  error: ['a custom error message', `remove it, or ${useRule}`],
  intersection: ['an intersection', 'use .extend()'],
  lazy: ['z.lazy() or z.json()', 'spell out each level, or use z.unknown()'],
  map: ['z.map()', 'use z.record()'],
  max_size: ['z.maxSize()', 'use field(schema, { maxProperties })'],
  min_size: ['z.minSize()', 'use field(schema, { minProperties })'],
  null: ['z.null()', 'use .nullable() on another type'],
  overwrite: ['.trim(), .toLowerCase() or another overwrite', 'refuse such values with .regex()'],
  pipe: ['.transform(), .pipe() or a codec', inReconciler],
  recursion: ['a recursive schema', 'spell out each level, or use z.unknown()'],
  set: ['z.set()', "use field(z.array(item), { listType: 'set' })"],
  template_literal: ['z.templateLiteral()', 'use z.string().regex()'],
  transform: ['z.transform()', inReconciler],
  tuple: ['z.tuple()', 'use z.object(), or z.array() with .length()'],
  union: ['a union other than z.union([z.int(), z.string()])', `for constants use z.enum(); otherwise ${oneObject}`],
  when: ['a conditional check', useRule],
};

export function unsupported(construct: string, path: string): DefinitionError {
  const [written, instead] = advice[construct] ?? [`Zod's ${construct}`, `use a plain JSON type, and ${useRule}`];
  return new DefinitionError(path, `a CRD cannot express ${written}; ${instead}`);
}
