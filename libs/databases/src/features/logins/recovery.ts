import { CLAIM_ANNOTATIONS, secretNameOf } from '@chandler/apis';
import { backendAt } from '../../core/placement.ts';
import type { Evidence } from '../../model/feature.ts';
import { isResetting, type Resource } from '../../model/resource.ts';
import type { Run } from '../../model/run.ts';
import { annotationOf, type Situation } from '../../model/situation.ts';
import { wantsMaster, withLoginToIssue } from './first-login.ts';
import { isApplicationLogin, showsRotation } from './names.ts';
import { IDLE, withLogins, type Logins } from './state.ts';

/** What the claim's status and annotations still tell of rotations that the record has forgotten. */
export function rememberedRotations(situation: Situation): Pick<Logins, 'rotatedAt' | 'request' | 'leak'> {
  const { status } = situation.claim;
  const { lastAt, leakAnswered } = status?.rotation ?? {};
  return {
    rotatedAt: lastAt ? Date.parse(lastAt) : undefined,
    request: annotationOf(situation, CLAIM_ANNOTATIONS.rotate),
    // A leak that was reported to this cluster, and not answered, still will be.
    leak: status?.location ? leakAnswered : annotationOf(situation, CLAIM_ANNOTATIONS.leaked),
  };
}

/** The application keeps the login that it has, if that works. */
export async function recoverLogins(found: Resource, run: Run, evidence: Evidence): Promise<Resource> {
  const { situation } = run;
  const { held, former } = evidence;
  const remembered = rememberedRotations(situation);
  const resource = withLogins(found, remembered);
  if (!backendAt(situation, resource.location).traits.sql) return resource;

  const heldOwn = held && isApplicationLogin(held.username) ? held : undefined;
  for (const login of [heldOwn, former?.login]) {
    if (!login || !(await evidence.logsIn(login))) continue;
    const databaseName =
      resource.databaseName ?? (await run.cluster.readSecret(secretNameOf(situation.claim)))?.database;
    // An earlier credential may have been in its grace period, so that runs again.
    const rotated = remembered.rotatedAt !== undefined || showsRotation(login.username);
    const rotation = rotated
      ? ({ phase: 'replaced', previous: { username: login.username }, recovered: true } as const)
      : IDLE;
    return withLogins({ ...resource, databaseName }, { application: { phase: 'issued', login }, rotation });
  }

  const lost = heldOwn ?? former?.login;
  if (lost) {
    // The lost password must end too, whichever login had it.
    const rotation = showsRotation(lost.username)
      ? ({ phase: 'replaced', previous: { username: lost.username } } as const)
      : IDLE;
    return withLogins(withLoginToIssue(resource), { rotation });
  }
  const usedMaster = held !== undefined || !isResetting(resource) || !!resource.adopted;
  return usedMaster || wantsMaster(situation) ? resource : withLoginToIssue(resource);
}
