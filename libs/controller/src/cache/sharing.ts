type Members = Record<string, unknown>;

const hasMembers = (value: unknown): value is Members => typeof value === 'object' && value !== null;

/**
 * Freezes JSON deeply, and swaps each part for the equal part in the same place of `like`, which this function made
 * earlier. Objects of one kind are mostly defaults and field records, which a cache then holds only once.
 */
export function frozenSharing<T>(value: T, like: unknown): T {
  if (value === like) return like as T;
  if (!hasMembers(value)) return value;
  const other = hasMembers(like) && Array.isArray(like) === Array.isArray(value) ? like : undefined;
  const members: Members = value;
  const keys = Object.keys(members);
  const open = !Object.isFrozen(members);
  let same = other !== undefined && Object.keys(other).length === keys.length;

  for (const key of keys) {
    const present = other !== undefined && Object.hasOwn(other, key);
    const member = frozenSharing(members[key], present ? other[key] : undefined);
    if (open) members[key] = member;
    same &&= present && member === other[key];
  }
  return same ? (other as T) : Object.freeze(value);
}
