import type { Tags } from '../../model/ownership.ts';

export function tagList(tags: Tags): { Key: string; Value: string }[] {
  return Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
}

export function tagsOf(list: { Key?: string; Value?: string }[] = []): Tags {
  return Object.fromEntries(list.map(({ Key = '', Value = '' }) => [Key, Value]));
}

/** The most items in a page of a listing. */
export const PAGE_SIZE = 100;

/** Every item of a listing that AWS continues by `Marker`. */
export async function allPages<Page extends { Marker?: string }, Item>(
  fetchPage: (page: { Marker?: string }) => Promise<Page>,
  itemsOf: (page: Page) => Item[] | undefined,
): Promise<Item[]> {
  const items: Item[] = [];
  let Marker: string | undefined;
  do {
    const page = await fetchPage({ Marker });
    items.push(...(itemsOf(page) ?? []));
    Marker = page.Marker;
  } while (Marker);
  return items;
}

/** A reply without the part that was asked for is a fault, never a sign of absence. */
export function expected<T>(part: T | undefined, action: string): T {
  if (part === undefined) throw new Error(`${action}: AWS's reply is incomplete`);
  return part;
}
