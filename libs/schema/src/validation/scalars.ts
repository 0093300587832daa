const WORDS = new Map<string, boolean | null>(
  (
    [
      [true, 'y Y yes Yes YES true True TRUE on On ON'],
      [false, 'n N no No NO false False FALSE off Off OFF'],
      [null, '~ null Null NULL '],
    ] as const
  ).flatMap(([value, words]) => words.split(' ').map((word) => [word, value] as const)),
);

/**
 * What kubectl takes an unquoted value for. Its dialect is neither YAML 1.1 nor 1.2: `no` is false and `010` is 8, but
 * dates and `12:30` are text.
 */
export function plainValue(text: string): string | number | boolean | null {
  const word = WORDS.get(text);
  if (word !== undefined) return word;
  if (/^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/.test(text)) return NaN;
  const [, sign, digits = ''] =
    /^([-+]?)([\d.].*)$/.exec(/^([-+\d]|\.\d)/.test(text) ? text.replaceAll('_', '') : text) ?? [];
  const isNumber = /^(0x[\da-f]+|0o[0-7]+|0b[01]+|(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?)$/i.test(digits);
  const size = /^0[0-7]+$/.test(digits) ? parseInt(digits, 8) : Number(digits);
  if (!isNumber || !Number.isFinite(size)) return text;
  return sign === '-' ? 0 - size : size;
}
