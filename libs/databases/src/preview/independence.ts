import { missingFrom, type PreviewRequest } from './preview.ts';
import { joined, namesAwsResource, namespaceOf, tiesIn } from './reach.ts';
import { assumedClasses } from './shared-servers.ts';

/** The request's namespaces in groups, such that a preview of `only` some groups says the same of them as the whole. */
export function independentGroups({ before, after, assumeClasses, only }: PreviewRequest): string[][] {
  const isAsked = (namespace: string): boolean => only?.has(namespace) ?? true;
  const claims = [...before.claims, ...after.claims];
  const assumed = { classes: assumeClasses ? assumedClasses(claims) : [], claims: [], snapshots: [] };
  // A claim that goes and one that comes, of the same name, may be taken for a rename.
  const [added, removed] = [missingFrom(before.claims, after.claims), missingFrom(after.claims, before.claims)];
  const namesakes = Map.groupBy([...added, ...removed], ({ metadata }) => metadata.name);
  const removedNames = new Set(removed.map(({ metadata }) => metadata.name));
  const renames = [...removedNames].map((name) => (namesakes.get(name) ?? []).map(namespaceOf));

  const ties = [...tiesIn([before, after, assumed]), ...renames];
  const groups = claims.some(namesAwsResource) ? [[...new Set(ties.flat())]] : [...new Set(joined(ties).values())];
  return groups.map((group) => group.filter(isAsked)).filter((group) => group.length > 0);
}
