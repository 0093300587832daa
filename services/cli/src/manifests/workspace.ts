import { isAbsolute, relative, sep } from 'node:path';

/** Files on disk, which may stand for those of a Git revision. */
export interface Workspace {
  /** What the current folder is, or stands for. */
  folder: string;
  /** For a revision: its name, and the folder that it is checked out in, which no link may leave. */
  revision?: { label: string; root: string };
  /** Whether paths were given, and so are shown, in full. */
  absolute?: boolean;
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** Where a file is, or would be if it were checked out. */
export function shownPath({ folder, absolute }: Workspace, path: string): string {
  return absolute ? path : relative(folder, path) || '.';
}

export function nameOf(workspace: Workspace, path: string): string {
  return labelled(workspace, shownPath(workspace, path));
}

/** A shown path, after the name of its revision if it has one. */
export function labelled({ revision }: Workspace, shown: string): string {
  return revision ? `${revision.label}:${shown}` : shown;
}
