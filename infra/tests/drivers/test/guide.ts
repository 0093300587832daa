import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { locate, runProgram, scratchFolder } from '@chandler/processes';
import { codeIn } from '@chandler/testing/markdown';
import { parse } from 'yaml';
import { REPO } from './installation.ts';

const GUIDE = readFileSync(`${REPO}/docs/how-to/developers/drivers.md`, 'utf8');
const [POD, CLAIM] = codeIn('yaml', GUIDE).map((text) => parse(text));

export const SECRET_OPTIONS = CLAIM.spec.secret;

/** Each `###` section's code, by its heading. */
export const LINES = Object.fromEntries(
  [...GUIDE.matchAll(/^### (.+)\n\n```(\w+)\n([^]*?)\n```/gm)].map(([, name, language, code]) => [
    name,
    { language, code },
  ]),
);

const JARS = ['postgresql', 'mariadb-java-client'].map(
  (name) => `${process.env.CHANDLER_CACHE}/debian/usr/share/java/${name}.jar`,
);

/** Each gives the command that runs some code. */
const LANGUAGES = {
  js: (code) => [process.execPath, '--input-type=module', '--eval', `${code}\nprocess.exit();`],
  sh: (code) => ['sh', '-c', code],
  // The Python that has psycopg is the one installed with Java, and not the first on the PATH.
  python: (code) => [`${dirname(locate('java'))}/python`, '-c', code],
  async java(code, folder) {
    const main = `import java.sql.*; class Main { public static void main(String[] args) throws Exception { ${code} } }`;
    await writeFile(`${folder}/Main.java`, main);
    return ['java', '-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-cp', JARS.join(':'), `${folder}/Main.java`];
  },
};

/** Runs code with the variables and the file that the guide's Deployment gives it, and returns its output. */
export async function runInPod({ language, code }, secret) {
  await using folder = await scratchFolder('pod');
  await writeFile(`${folder.path}/ca.crt`, secret['ca.crt']);
  const [{ env: variables, volumeMounts }] = POD.containers;
  const env = Object.fromEntries(
    variables.map(({ name, value, valueFrom }) => [
      name,
      value?.replace(volumeMounts[0].mountPath, folder.path) ?? secret[valueFrom.secretKeyRef.key],
    ]),
  );
  const [command, ...args] = await LANGUAGES[language](code, folder.path);
  return await runProgram(command, args, { env, cwd: import.meta.dirname });
}
