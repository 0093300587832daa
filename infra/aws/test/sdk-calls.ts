import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { REPO } from './policies.ts';

/** The IAM actions behind what a source file imports from the AWS SDK. It refuses an import that could hide a call. */
export function actionsIn(source, file = 'source.ts') {
  const { statements } = ts.createSourceFile(file, source, ts.ScriptTarget.Latest);
  const imports = statements.filter(
    (it) => ts.isImportDeclaration(it) && it.moduleSpecifier.text.startsWith('@aws-sdk/'),
  );
  const mentions = ts.preProcessFile(source).importedFiles.filter(({ fileName }) => fileName.startsWith('@aws-sdk/'));
  const unreadable = (what) => new Error(`${file}: cannot tell which AWS calls ${what} makes; import commands by name`);
  if (mentions.length > imports.length) throw unreadable('a re-export or dynamic import');

  return imports.flatMap(({ moduleSpecifier, importClause }) => {
    if (importClause.phaseModifier === ts.SyntaxKind.TypeKeyword) return [];
    if (importClause.name || !importClause.namedBindings.elements) throw unreadable('a whole module');
    const service = /^@aws-sdk\/client-(.+)/.exec(moduleSpecifier.text)?.[1];
    const values = importClause.namedBindings.elements.filter(({ isTypeOnly }) => !isTypeOnly);
    return values.flatMap((element) => {
      const name = (element.propertyName ?? element.name).text;
      if (name === 'fromTemporaryCredentials') return 'sts:AssumeRole';
      if (/(Client|Fault|Exception)$/.test(name)) return [];
      const [, command, paginated] = /^(?:(\w+)Command|paginate(\w+))$/.exec(name) ?? [];
      if (!service || !(command ?? paginated)) throw unreadable(name);
      return `${service}:${command ?? paginated}`;
    });
  });
}

export function actionsInProduct() {
  const files = globSync('{libs,services}/*/src/**/*.ts', { cwd: REPO, exclude: ['**/*.test.ts', 'libs/testing/**'] });
  return new Set(files.flatMap((file) => actionsIn(readFileSync(join(REPO, file), 'utf8'), file)));
}
