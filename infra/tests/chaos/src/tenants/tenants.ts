import type { Engine } from '@chandler/apis';
import type { Application } from '../applications/application.ts';
import { APPLICATION_CLASSES, SHARED_SERVER } from '../applications/homes.ts';
import { applicationStory } from '../applications/stories.ts';
import { REGION_WITH_ENGINES, REGIONS, type Installation } from '../installation/installation.ts';
import type { Plan, Script } from '../plan.ts';
import { CLAIM_MOVES } from './claim-moves.ts';
import { Claim } from './claim.ts';
import { applyClass, classOf, editClasses, isAurora } from './classes.ts';
import { insist } from './insist.ts';
import { WEBSITE_MOVES } from './website-moves.ts';

/** Things to do one after another, each no sooner than its time in the plan. */
export type Story = { at: number; act: (storm: AbortSignal) => Promise<void> }[];

export interface Tenants {
  claims: Claim[];
  applications: Application[];
  stories: Story[];
}

const ENGINES: Engine[] = ['postgres', 'redis', 'mysql'];
const SQL_ENGINES: Engine[] = ['postgres', 'postgres', 'mysql'];

function inTurn<T>(choices: readonly T[], place: number): T {
  return choices[place % choices.length] as T;
}

/** Makes a namespace and a class for each region, and turns the plan's scripts into stories. */
export async function admitTenants(installation: Installation, plan: Plan): Promise<Tenants> {
  const { cluster } = installation;
  const { kube } = cluster;
  for (const name of [...REGIONS, REGION_WITH_ENGINES]) {
    await cluster.namespace(name);
    await applyClass(kube, name, classOf(name));
  }
  for (const [name, spec] of Object.entries(APPLICATION_CLASSES)) await applyClass(kube, name, spec);

  const plain = plan.claims.map((script, place) => {
    const ref = { namespace: inTurn(REGIONS, place), name: `db-${place}` };
    const environment = place % 4 === 0 ? 'production' : 'staging';
    const engine = inTurn(isAurora(ref.namespace) ? SQL_ENGINES : ENGINES, place);
    const replicated = engine !== 'redis' && place % 2 === 1 && { readReplicas: 1 };
    const spec = { engine, environment, deletionProtection: place % 7 === 0, ...replicated } as const;
    return { script, claim: new Claim(installation, ref, spec) };
  });
  const rotated = plan.rotated.map((script, place) => {
    const ref = { namespace: REGION_WITH_ENGINES, name: `rotated-${place}` };
    const spec = { engine: inTurn(ENGINES.slice(0, 2), place), rotation: { grace: '1s' } };
    return { script, claim: new Claim(installation, ref, spec) };
  });
  const server = {
    script: { createAt: -1, moves: [] },
    claim: new Claim(installation, SHARED_SERVER, { engine: 'postgres' }),
  };
  const all = [...rotated, server, ...plain];
  const doomed = plan.deletionsAt.map((at, place) => {
    const ref = { namespace: inTurn(REGIONS, place), name: 'doomed' };
    const claim = new Claim(installation, ref, { engine: 'postgres', readReplicas: 1 });
    const served = { at: -1, act: () => claim.create().then(() => claim.untilReady()) };
    return { claim, story: [served, { at, act: () => claim.delete() }] };
  });
  const teams = plan.applications.map((script) => applicationStory(installation, script));
  const platformTeam = [{ at: plan.editClassesAt, act: () => editClasses(kube) }];

  const sites = plan.websites.map(({ createAt, moves }, place): Story => {
    const { claim, script } = inTurn(all, place);
    const stays = script.moves.every(({ name }) => !name.startsWith('delete'));
    const site = { kube, ref: { ...claim.ref, name: `site-${place}` }, database: stays ? claim.ref.name : undefined };
    return [{ name: 'apply', at: createAt, n: 0 } as const, ...moves].map(({ name, at, n }) => ({
      at,
      act: () => insist(() => WEBSITE_MOVES[name](site, n)),
    }));
  });
  return {
    claims: [...all, ...doomed].map(({ claim }) => claim),
    applications: teams.map(({ application }) => application),
    stories: [...[...teams, ...doomed].map(({ story }) => story), ...all.map(claimStory), ...sites, platformTeam],
  };
}

function claimStory({ claim, script }: { claim: Claim; script: Script<keyof typeof CLAIM_MOVES> }): Story {
  const moves = script.moves.map(({ name, at, n }) => ({
    at,
    async act(storm: AbortSignal) {
      if (!claim.life.releasedAt) await CLAIM_MOVES[name](claim, n, storm);
    },
  }));
  return [{ at: script.createAt, act: () => claim.create() }, ...moves];
}
