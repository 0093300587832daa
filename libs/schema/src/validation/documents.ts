import {
  Composer,
  isAlias,
  isScalar,
  isSeq,
  Lexer,
  Parser,
  type CST,
  type ParsedNode,
  type Scalar,
  type YAMLMap,
} from 'yaml';
import type { Path } from './fault.ts';
import { inMiB, LIMITS, tooDeep, Unreadable } from './limits.ts';
import { plainValue } from './scalars.ts';

/** A value, and where it and its parts stand in the file. */
export interface Placed {
  value: unknown;
  /** Of its key, if it has one. */
  offset: number;
  parts: ReadonlyMap<string | number, Placed>;
  /** A scalar as it was typed. */
  typed?: string;
  /** Whether an earlier key of the same mapping is equal to its own. */
  repeated?: boolean;
  /** With aliases written out. */
  bytes: number;
  depth: number;
}

const BYTES_PER_VALUE = 8;
const NO_PARTS: Placed['parts'] = new Map();

/** The documents of a YAML or JSON text as kubectl reads them. In place of one that cannot be read comes the reason. */
export function* readDocuments(text: string): Generator<Placed | Unreadable> {
  const budget = { aliasedBytes: LIMITS.aliasedBytes };
  // The library's own check of keys takes quadratic time.
  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false });
  try {
    for (const { contents, errors } of composer.compose(tokensOf(text))) {
      const [error] = errors;
      if (error)
        yield new Unreadable(error.pos[0], `not valid YAML: ${error.message.slice(0, 200)}`, fixAt(text, error.pos[0]));
      else yield new DocumentReader(budget).read(contents, 0);
    }
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    yield error;
  }
}

/** Text pasted from a page brings things along that the parser's message does not name. */
function fixAt(text: string, offset: number): string {
  const [line = ''] = text.slice(offset, offset + 200).split('\n');
  if (line.includes('\u00a0')) return 'replace the no-break space in this line with an ordinary one';
  if (line.startsWith('```')) return 'remove the Markdown fence';
  return 'correct the indentation or quoting here; a template must be rendered first';
}

/** The place of the value at `path` or, if there is none, of the nearest that would hold it. */
export function placeOf(root: Placed, [step, ...rest]: Path): Placed {
  const part = step === undefined ? undefined : root.parts.get(step);
  return part ? placeOf(part, rest) : root;
}

/** Stops at the first token that is too deep, before anything recurses. */
function* tokensOf(text: string): Generator<CST.Token> {
  const control = text.search(/[^\P{Cc}\t\n\u0085]/u);
  if (control >= 0) throw new Unreadable(control, 'has a control character', 'remove it, and save the file as UTF-8');
  const starts = startsOfJsonObjects(text);
  for (const [index, start] of starts.entries()) {
    const parser = new Parser();
    parser.offset = start;
    for (const lexeme of new Lexer().lex(text.slice(start, starts[index + 1]))) {
      yield* parser.next(lexeme);
      // The document and a scalar are on the stack too.
      if (parser.stack.length > LIMITS.nesting + 2) throw tooDeep(parser.offset);
    }
    yield* parser.end();
  }
}

/** kubectl takes JSON objects one after another, as jq prints them, which YAML does not. Any other text is one piece. */
function startsOfJsonObjects(text: string): number[] {
  const starts = [0];
  if (!/^\s*\{\s*"/.test(text)) return starts;
  const nextObject = /\s*\{/y;
  let [depth, inString] = [0, false];
  for (const { 0: mark, index } of text.matchAll(/\\.|["{}]/g)) {
    if (mark === '"') inString = !inString;
    else if (inString) continue;
    else if (mark === '{') depth++;
    else if (mark === '}' && --depth === 0) {
      nextObject.lastIndex = index + 1;
      if (!nextObject.test(text)) break;
      starts.push(nextObject.lastIndex - 1);
    }
  }
  return starts;
}

class DocumentReader {
  readonly #anchors = new Map<string, Placed>();
  readonly #budget: { aliasedBytes: number };

  constructor(budget: { aliasedBytes: number }) {
    this.#budget = budget;
  }

  read(node: ParsedNode | null, near: number): Placed {
    if (!node) return whole(null, near, NO_PARTS);
    const [offset] = node.range;
    if (isAlias(node)) return { ...this.#aliased(node.source, offset), offset };
    let placed: Placed;
    if (isScalar(node)) placed = scalar(node);
    else if (isSeq(node)) {
      const items = node.items.map((item) => this.read(item, offset));
      placed = whole(
        items.map(({ value }) => value),
        offset,
        new Map(items.entries()),
      );
    } else placed = this.#mapping(node);
    if (placed.depth > LIMITS.nesting) throw tooDeep(offset);
    if (node.anchor) this.#anchors.set(node.anchor, placed);
    return placed;
  }

  #aliased(name: string, offset: number): Placed {
    const target = this.#anchors.get(name);
    if (!target) {
      throw new Unreadable(
        offset,
        'this alias names no earlier anchor',
        'define the anchor, or put the value in quotes',
      );
    }
    this.#budget.aliasedBytes -= target.bytes;
    if (this.#budget.aliasedBytes >= 0) return target;
    throw new Unreadable(offset, `aliases stand for more than ${inMiB(LIMITS.aliasedBytes)}`, 'use fewer aliases');
  }

  #mapping({ items, range: [offset] }: YAMLMap.Parsed): Placed {
    const parts = new Map<string | number, Placed>();
    const written = new Set<string>();
    for (const item of items) {
      const key = this.read(item.key, offset);
      const part = this.read(item.value, key.offset);
      if (typeof key.value === 'object') {
        throw new Unreadable(key.offset, 'a key must be text', 'put it in quotes; a template must be rendered first');
      }
      const name = `${key.value as string | number | boolean}`;
      if (name === '<<' && isScalar(item.key) && item.key.type === 'PLAIN') {
        // For kubectl a merge also overrides the keys before it.
        for (const [merged, each] of mergedParts(part)) parts.set(merged, each);
      } else {
        const { value, typed, depth } = part;
        const [bytes, repeated] = [part.bytes + name.length, written.has(name)];
        parts.set(name, { value, offset: key.offset, parts: part.parts, typed, bytes, depth, repeated });
        written.add(name);
      }
    }
    return whole(Object.fromEntries([...parts].map(([name, { value }]) => [name, value])), offset, parts);
  }
}

function mergedParts(part: Placed): [string | number, Placed][] {
  const sources = Array.isArray(part.value) ? [...part.parts.values()].reverse() : [part];
  if (sources.some(({ value, typed }) => typed !== undefined || value === null || Array.isArray(value))) {
    throw new Unreadable(part.offset, '<< merges only mappings', 'give it a mapping, or a list of them');
  }
  return sources.flatMap(({ parts }) => [...parts]);
}

function scalar({ source, type, tag, range: [offset] }: Scalar.Parsed): Placed {
  const resolves = tag ? /:(int|float|bool|null)$/.test(tag) : type === 'PLAIN';
  const value = resolves ? plainValue(source) : source;
  return { value, offset, parts: NO_PARTS, typed: source, bytes: BYTES_PER_VALUE + source.length, depth: 0 };
}

function whole(value: unknown, offset: number, parts: Placed['parts']): Placed {
  let [bytes, depth] = [BYTES_PER_VALUE, 0];
  for (const part of parts.values()) {
    bytes += part.bytes;
    depth = Math.max(depth, part.depth + 1);
  }
  return { value, offset, parts, bytes, depth };
}
