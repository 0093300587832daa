export interface CodeBlock {
  language: string;
  code: string;
}

/** A page's fenced blocks, in order. With `heading`, only those in that section and its subsections. */
export function codeBlocks(page: string, heading?: string): CodeBlock[] {
  const blocks: CodeBlock[] = [];
  let open: { level: number; title: string }[] = [];
  const parts = page.matchAll(/^(#+) ([^\n]*)$|^( *)```(\w*)\n(.*?)^ *```/gms);
  for (const [, hashes, title = '', indent = '', language = '', text = ''] of parts) {
    // A block in a list item is indented.
    const code = text.replace(new RegExp(`^${indent}`, 'gm'), '');
    if (hashes) open = [...open.filter(({ level }) => level < hashes.length), { level: hashes.length, title }];
    else if (heading === undefined || open.some((each) => each.title === heading)) blocks.push({ language, code });
  }
  if (blocks.length === 0) throw new Error(`The page has no code${heading ? ` under "${heading}"` : ''}`);
  return blocks;
}

/** The text of the blocks in one language. */
export function codeIn(language: string, page: string, heading?: string): string[] {
  return codeBlocks(page, heading).flatMap((block) => (block.language === language ? block.code : []));
}

/** The commands of a `console` block, each with the output that is shown for it. A backslash continues a command. */
export function consoleSteps(code: string): { command: string; shown: string }[] {
  const steps = code.matchAll(/^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)/gm);
  return [...steps].map(([, command = '', shown = '']) => ({ command, shown }));
}
