import { DefinitionError } from '../definition-error.ts';

const token = /\\x[0-9a-fA-F]{2}|\\[^]|\(\?(?::|<\w+>|<?[^])|\{\d+(?:,\d*)?\}|\[\^?|[^]/gu;
/** Escapes that mean the same to JavaScript and to RE2, the API server's engine. */
const sharedEscape = /^\\(?:[dDwWfnrtv]|x[0-9a-fA-F]{2}|[ -/:-@[-`{-~])$/;
const maxRepeat = 1000;

/** The source of `regex`, provided that RE2 runs it and reads it as JavaScript does. */
export function portablePattern(regex: RegExp, path: string): string {
  const problem = regex.flags
    ? 'has flags, which a CRD cannot carry; spell them out, as [a-zA-Z] for /[a-z]/i'
    : problemIn(regex.source);
  if (problem) throw new DefinitionError(path, `the pattern ${String(regex)} ${problem}`);
  return regex.source;
}

/** A pattern that matches `text` itself. */
export function literalPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

function problemIn(source: string): string | undefined {
  const tokens = source.match(token) ?? [];
  let inClass = false;
  for (const [index, current] of tokens.entries()) {
    const next = tokens[index + 1] ?? '';
    const problem = escapeProblem(current, inClass) ?? (inClass ? classProblem : syntaxProblem)(current, next);
    if (problem) return problem;
    inClass = inClass ? current !== ']' : current.startsWith('[');
  }
  return repeats(tokens) > maxRepeat ? `repeats more than RE2's limit of ${maxRepeat} times; use .max()` : undefined;
}

function escapeProblem(current: string, inClass: boolean): string | undefined {
  if (/[\u{10000}-\u{10ffff}]/u.test(current)) return `has ${current}, which only RE2 reads as one character; use CEL`;
  if (!current.startsWith('\\') || sharedEscape.test(current)) return undefined;
  if (/^\\[bB]$/.test(current) && !inClass) return undefined;
  if (/^\\[sS]$/.test(current)) {
    return `uses ${current}, and RE2 counts fewer characters as space; list them, as [ \\t\\r\\n] or [^ \\t\\r\\n]`;
  }
  if (/^\\[1-9k]$/.test(current)) return 'has a backreference, which RE2 cannot run; use a CEL rule';
  return `uses ${current}, which RE2 refuses or reads differently; write the characters themselves`;
}

function classProblem(current: string, next: string): string | undefined {
  if (current === '[' && next === ':') return 'has a POSIX class, which only RE2 knows; write a range, as [a-z]';
  if (current === '-' && /^\\[dDwW]$/.test(next)) return `has a range ending in ${next}; put the dash last`;
  return undefined;
}

function syntaxProblem(current: string, next: string): string | undefined {
  if (current === '.') return 'uses ".", which in RE2 also matches \\r; write \\. for a dot or [^\\n] for anything';
  if (current.startsWith('[') && next === ']') return 'has an empty class, which RE2 reads differently; use [\\w\\W]';
  if (/^\(\?<?[=!]$/.test(current)) return 'looks ahead or behind, which RE2 cannot do; use two patterns or a CEL rule';
  if (/^\(\?(?!:|<\w+>)/.test(current)) return 'has a group with flags or an unusual name; use a plain group';
  if (/^\{(?:\d+,)?0\d/.test(current)) return `has the count ${current}, which RE2 reads as text; drop the leading 0`;
  return undefined;
}

/** RE2 multiplies the counts of nested repeats. */
function repeats(tokens: string[]): number {
  const outer: number[] = [];
  let largest = 1;
  let last = 1;
  let inClass = false;
  for (const current of tokens) {
    const count = /^\{(?:\d+,)?(\d+),?\}$/.exec(current)?.[1];
    if (inClass || current.startsWith('[')) {
      inClass = current !== ']';
      last = 1;
    } else if (current.startsWith('(')) {
      outer.push(largest);
      largest = last = 1;
    } else if (current === ')') {
      last = largest;
      largest = outer.pop() ?? 1;
    } else {
      last = count === undefined ? 1 : last * Number(count);
    }
    largest = Math.max(largest, last);
  }
  return largest;
}
