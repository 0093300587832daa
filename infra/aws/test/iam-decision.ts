import { statements, VALUES } from './policies.ts';

const like = (value, pattern) =>
  new RegExp(`^${RegExp.escape(pattern).replaceAll('\\*', '.*').replaceAll('\\?', '.')}$`).test(value);

/** The operators that our policies use, as IAM documents them. `value` is undefined when the request lacks the key. */
const OPERATORS = {
  StringEquals: (value, wanted) => wanted.includes(value),
  StringEqualsIfExists: (value, wanted) => value === undefined || wanted.includes(value),
  StringNotEquals: (value, wanted) => !wanted.includes(value),
  StringLike: (value, wanted) => value !== undefined && wanted.some((pattern) => like(value, pattern)),
  Null: (value, wanted) => wanted.includes(String(value === undefined)),
  'ForAnyValue:StringEqualsIgnoreCase': (values, wanted) =>
    values.some((value) => wanted.some((it) => it.toLowerCase() === value.toLowerCase())),
};

/** Whether the policies allow an action on a resource that `has` some tags, in a request that `sets` or `removes` some. */
export function allows(action, resource, { has = {}, sets = {}, removes = [], region = VALUES.region } = {}) {
  const keyed = (prefix, tags) => Object.entries(tags).map(([key, value]) => [`${prefix}/${key}`, value]);
  const context = new Map(
    [
      ['aws:RequestedRegion', region],
      ['aws:TagKeys', [...Object.keys(sets), ...removes]],
      ...keyed('aws:ResourceTag', has),
      ...keyed('aws:RequestTag', sets),
    ].map(([key, value]) => [key.toLowerCase(), value]),
  );
  const holds = ([operator, tests]) =>
    Object.entries(tests).every(([key, wanted]) =>
      OPERATORS[operator](context.get(key.toLowerCase()), [wanted].flat()),
    );
  const effects = statements
    .filter(({ Action, Resource }) => Action.includes(action) && Resource.some((pattern) => like(resource, pattern)))
    .filter(({ Condition = {} }) => Object.entries(Condition).every(holds))
    .map(({ Effect }) => Effect);
  return effects.includes('Allow') && !effects.includes('Deny');
}

export const arnOf = (service, resource, region = VALUES.region) =>
  `arn:aws:${service}:${region}:${VALUES.account}:${resource}`;
