/** A page's fenced blocks, in order. With `heading`, only those in that section and its subsections. */
export function codeBlocks(page, heading = undefined) {
  const blocks = [];
  let headings = [];
  for (const [, hashes, title, language, code] of page.matchAll(/^(#+) ([^\n]*)$|^```(\w*)\n(.*?)^```/gms)) {
    if (hashes) headings = [...headings.filter(({ level }) => level < hashes.length), { level: hashes.length, title }];
    else if (heading === undefined || headings.some((open) => open.title === heading)) blocks.push({ language, code });
  }
  if (blocks.length === 0) throw new Error(`The page has no code${heading ? ` under "${heading}"` : ''}`);
  return blocks;
}

/** The commands of a `console` block, each with the output that is shown for it. A backslash continues a command. */
export function consoleSteps(code) {
  return [...code.matchAll(/^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)/gm)].map(([, command, shown]) => ({
    command,
    shown,
  }));
}
