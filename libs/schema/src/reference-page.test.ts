import { expect, it } from 'vitest';
import { referencePageFor } from './index.ts';
import { Gadget, widget } from './test/widget.ts';

it.each([
  ['names', '| Short names | `gd` |'],
  [
    'limits on the name',
    '| `metadata.name` | string | required | at most 20 characters; matches `^[a-z][a-z0-9-]*$` |',
  ],
  ['defaults and bounds', '| `spec.replicas` | integer | default `1` | at least 1; at most 10 |'],
  ['exclusive bounds', '| `spec.ratio` | number | optional | above 0; below 1 |'],
  ['enums and immutability', '| one of `"a"`, `"b"`; immutable |'],
  ['lists', '| `spec.ports` | list of object | optional | 1 to 2 items; unique by `name` |'],
  ['the fields of items', '| `spec.ports[*].name` | string | required | at most 15 characters |'],
  ['the values of records', '| `spec.labels.*` | string |  | at most 3 characters |'],
  ['the standard status', '| `status.observedGeneration` | integer | default `-1` |  |'],
  ['rules, escaped for a table', '| `spec.size` | `oldSelf.hasValue() \\|\\| self <= 10` | starts at 10 or less |'],
  ['descriptions, with placeholders kept visible', 'Runs as &lt;name>, or `<name>` \\| nothing.'],
  ['columns', '| Image | string | `.spec.image` | What runs. |'],
])('shows %s', (_, text) => {
  expect(referencePageFor(Gadget)).toContain(text);
});

it('leaves out sections with nothing to say', () => {
  expect(referencePageFor(widget()).match(/^## .*/gm)).toEqual(['## Names', '## Spec', '## Status', '## Columns']);
});
