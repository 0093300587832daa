import { CLAIM_ANNOTATIONS, DatabaseClaim } from '@chandler/apis';
import type { Installation } from '../installation/installation.ts';
import type { ApplicationScript } from '../plan.ts';
import { insist } from '../tenants/insist.ts';
import type { Story } from '../tenants/tenants.ts';
import { Application, Stuck } from './application.ts';
import { EPISODES, type Episode } from './episodes.ts';
import { HOMES, type Home } from './homes.ts';

/** One episode, with a rotation and changes to its further logins around it. */
export function applicationStory(
  installation: Installation,
  { namespace, episode: planned, rotateAt, changeLoginsAt }: ApplicationScript,
): { application: Application; story: Story } {
  const home = HOMES[namespace] as Home;
  const application = new Application(installation, namespace, home);
  const episode: Episode = EPISODES[planned.name];
  const { log } = application;
  const reader = { level: 'read-only', claimKind: 'DatabaseClaim' } as const;

  async function begin(): Promise<void> {
    const early = { ...reader, claimName: application.claim.name };
    await application.commit({ accesses: home.engine === 'redis' ? {} : { kept: early, revoked: early } });
    await application.until('its first row', () => application.write());
    await episode.prepare?.(application);
    if (home.engine === 'redis') return;
    const login = await application.until('a further login', () => application.secretOf('revoked'));
    application.endedLogins.set('the login of a deleted DatabaseAccess', login);
  }

  function changeLogins(): Promise<void> {
    const { revoked, ...others } = application.head.accesses;
    return application.commit({ accesses: { ...others, added: { ...reader, claimName: application.claim.name } } });
  }

  function rotate(): Promise<void> {
    const metadata = { annotations: { [CLAIM_ANNOTATIONS.rotate]: 'now' } };
    return insist(() => application.kube.patch(DatabaseClaim, application.ref(), { metadata }));
  }

  const step = (name: string, at: number, act: () => Promise<void>): Story[number] => ({
    at,
    async act() {
      if (log.stuck) return;
      try {
        await act();
        log.done.push(name);
      } catch (error) {
        if (!(error instanceof Stuck)) throw error;
        log.stuck = error.message;
      }
    },
  });
  const story = [
    step('begin', -1, begin),
    step(planned.name, planned.at, () => episode.play(application, planned.n)),
    step('rotate', rotateAt, rotate),
    ...(home.engine === 'redis' ? [] : [step('changeLogins', changeLoginsAt, changeLogins)]),
  ];
  return { application, story: story.sort((a, b) => a.at - b.at) };
}
