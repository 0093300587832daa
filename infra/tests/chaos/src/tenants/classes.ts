import { DatabaseClass } from '@chandler/apis';
import type { KubeClient } from '@chandler/kube';
import { REGION_WITH_ENGINES, REGIONS } from '../installation/installation.ts';
import { insist } from './insist.ts';

type Spec = DatabaseClass['spec'];

/** It ends during the run. The long one does not. */
const SHORT_DELAY_S = 5;
const LONG_DELAY_S = 7 * 86_400;

const [, , AURORA, SHORT, LONG] = REGIONS;
const [EDITED = ''] = REGIONS;

export const isAurora = (name: string): boolean => name === AURORA;
export const delaySecondsOf = (name: string): number =>
  name === SHORT ? SHORT_DELAY_S : name === LONG ? LONG_DELAY_S : 0;

/** The class that has a region's name. */
export function classOf(region: string): Spec {
  return {
    region,
    deletionDelay: `${delaySecondsOf(region)}s`,
    secretLogin: region === REGION_WITH_ENGINES ? 'application' : 'master',
    ...(isAurora(region) && { aurora: {}, multiAZ: false }),
  };
}

export function applyClass(kube: KubeClient, name: string, spec: Spec): Promise<void> {
  const object = { apiVersion: DatabaseClass.apiVersion, kind: 'DatabaseClass', metadata: { name }, spec } as const;
  return insist(() => kube.apply(DatabaseClass, object));
}

/** The platform team changes a parameter and a tag for all the databases of two classes. */
export async function editClasses(kube: KubeClient): Promise<void> {
  const change = { engines: { postgres: { parameters: { log_lock_waits: '1' } } }, tags: { CostCenter: '4711' } };
  for (const name of [EDITED, String(AURORA)]) await applyClass(kube, name, { ...classOf(name), ...change });
}
