import type { OpenApiSchema } from '../openapi/schema.ts';
import { fieldName, meantBy, shown, type Fault, type Path } from './fault.ts';
import { plainValue } from './scalars.ts';
import type { Violation } from './structure.ts';

const TYPES: Record<string, string> = {
  string: 'text',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  object: 'a mapping',
  array: 'a list',
  null: 'empty',
};

export interface Surroundings {
  /** The schema of the whole object. */
  root: OpenApiSchema;
  /** How the scalar at a path was typed. */
  typedAt(path: Path): string | undefined;
}

/** Says in a person's words what is wrong, and what to do. */
export function explain({ path, error }: Violation, surroundings: Surroundings): Fault {
  const schema = error.parentSchema as OpenApiSchema;
  const value = shown(error.data);
  const fault = (problem: string, fix: string): Fault => ({ path, problem, fix });
  const bound = (keyword: string): string => (keyword.startsWith('min') ? 'at least' : 'at most');

  switch (error.keyword) {
    case 'additionalProperties':
      return unknownField(path, error.params.additionalProperty, schema, surroundings.root);
    case 'required': {
      const { missingProperty: name } = error.params;
      const { enum: choices, description = '' } = schema.properties?.[name] ?? {};
      const fix = choices ? `add it, as one of ${choices.join(', ')}` : `add it${description && `. ${description}`}`;
      return { path: [...path, name], problem: 'is required', fix };
    }
    case 'type':
      return { path, ...wrongType(error.data, [error.params.type].flat(), surroundings.typedAt(path)) };
    case 'enum': {
      const choices = error.params.allowedValues.map(String);
      const meant = meantBy(String(error.data), choices);
      return fault(
        `${value} is not one of ${choices.join(', ')}`,
        meant ? `did you mean ${meant}?` : 'choose one of these',
      );
    }
    case 'minimum':
    case 'maximum':
      return fault(
        `${value} is too ${error.keyword === 'minimum' ? 'small' : 'large'}`,
        `make it ${bound(error.keyword)} ${error.params.limit}`,
      );
    case 'minLength':
    case 'maxLength':
      return fault(
        `${value} is too ${error.keyword === 'minLength' ? 'short' : 'long'}`,
        `make its length ${bound(error.keyword)} ${error.params.limit}`,
      );
    case 'minItems':
    case 'maxItems':
    case 'minProperties':
    case 'maxProperties':
      return fault(
        `has ${Object.keys(error.data as object).length} entries`,
        `give ${bound(error.keyword)} ${error.params.limit}`,
      );
    case 'pattern':
    case 'format': {
      const form =
        schema.format === 'date-time' ? 'a time such as 2030-01-31T12:00:00Z' : (schema.format ?? schema.pattern);
      return fault(
        `${value} has the wrong form`,
        `make it match ${String(form)}${schema.description ? ` (${schema.description.replace(/\.$/, '')})` : ''}`,
      );
    }
    default:
      return fault(`${value} is not allowed`, `it ${error.message ?? 'must change'}`);
  }
}

function unknownField(parent: Path, name: string, schema: OpenApiSchema, root: OpenApiSchema): Fault {
  const known = Object.keys(schema.properties ?? {});
  const [home] = homesOf(name, { properties: { ...root.properties, status: {} } }, []);
  const meant = meantBy(name, known);
  const fault = { path: [...parent, name], problem: 'is not a known field' };
  if (home) return { ...fault, fix: `move it to ${fieldName(home)}` };
  if (meant) return { ...fault, fix: `did you mean ${meant}?` };
  return { ...fault, fix: `remove it${known.length > 0 ? `; the fields here are ${known.join(', ')}` : ''}` };
}

/** Where a field of this name does belong, shallowest first: wrong indentation is the usual cause. */
function homesOf(name: string, { properties = {} }: OpenApiSchema, path: Path): Path[] {
  return Object.entries(properties)
    .flatMap(([key, child]) => (key === name ? [[...path, key]] : homesOf(name, child, [...path, key])))
    .sort((a, b) => a.length - b.length);
}

function wrongType(value: unknown, types: string[], typed: string | undefined): Omit<Fault, 'path'> {
  const wanted = types.map((type) => TYPES[type]).join(' or ');
  if (typeof value === 'object') {
    const found = value === null ? 'null' : Array.isArray(value) ? 'array' : 'object';
    return { problem: `is ${String(TYPES[found])}`, fix: `make it ${wanted}` };
  }
  if (typeof value === 'string') {
    const bare = plainValue(value);
    const fits = types.includes(Number.isInteger(bare) && !types.includes('number') ? 'integer' : typeof bare);
    return {
      problem: `${shown(value)} is text, not ${wanted}`,
      fix: fits ? `remove the quotes: ${value}` : `make it ${wanted}`,
    };
  }
  const written = typed ?? shown(value);
  const problem = `${written} is read as the ${typeof value} ${value as number | boolean}, not as ${wanted}`;
  return { problem, fix: types.includes('string') ? `put it in quotes: ${shown(written)}` : `make it ${wanted}` };
}
