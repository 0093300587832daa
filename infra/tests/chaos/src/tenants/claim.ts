import { setTimeout as sleep } from 'node:timers/promises';
import { DatabaseClaim, type Engine } from '@chandler/apis';
import { backendFor, CATALOGUE } from '@chandler/databases';
import { findCondition, keyOf, type KubeClient, type ObjectRef } from '@chandler/kube';
import type { RegionControls } from '@chandler/local-cloud';
import { INSTALLATION, type Installation } from '../installation/installation.ts';
import type { Life } from '../record.ts';
import { delaySecondsOf } from './classes.ts';
import { insist } from './insist.ts';

export const VERSIONS = { postgres: ['16', '17'], mysql: ['8.0', '8.4'], redis: ['7.0', '7.1'] } as const;

/** Longer than all the faults together, on a busy machine. */
const PATIENCE_MS = 300_000;

type Spec = DatabaseClaim['spec'];

/** A tenant's hold on one claim name. It notes what was asked for, which is what the checks judge deletions by. */
export class Claim {
  readonly lives: Life[] = [];
  readonly ref: Required<ObjectRef>;
  readonly spec: Spec;
  readonly kube: KubeClient;
  readonly aws: RegionControls;
  readonly delayMs: number;
  everProtected = false;

  constructor({ cluster, cloud }: Installation, ref: Required<ObjectRef>, spec: Partial<Spec> & { engine: Engine }) {
    const { engine } = spec;
    this.ref = ref;
    this.delayMs = delaySecondsOf(ref.namespace) * 1000;
    this.kube = cluster.kube;
    this.aws = cloud.region({ region: ref.namespace });
    this.spec = {
      storageGB: engine === 'redis' ? 1 : 20,
      version: VERSIONS[engine][0],
      environment: 'staging',
      className: ref.namespace,
      applyImmediately: true,
      deletionProtection: false,
      ...spec,
    };
  }

  get life(): Life {
    const life = this.lives.at(-1);
    if (!life) throw new Error(`${keyOf(this.ref)} has not been created`);
    return life;
  }

  async create(): Promise<void> {
    const { ref, spec } = this;
    const identifier = backendFor(CATALOGUE, spec.engine).identifierFor({ installation: INSTALLATION, ...ref });
    const life: Life = {
      delayMs: this.delayMs,
      claim: keyOf(ref),
      identifier,
      createdAt: Date.now(),
      protected: spec.deletionProtection,
      deleted: false,
    };
    this.lives.push(life);
    await insist(() =>
      this.kube.apply(DatabaseClaim, {
        apiVersion: DatabaseClaim.apiVersion,
        kind: 'DatabaseClaim',
        metadata: ref,
        spec,
      }),
    );
    life.appliedAt = Date.now();
  }

  /** If it never becomes Ready, the checks say why. */
  async untilReady(): Promise<void> {
    const deadline = Date.now() + PATIENCE_MS;
    while (!this.life.readyAt && Date.now() < deadline) {
      await sleep(1000);
      const claim = await this.kube.get(DatabaseClaim, this.ref).catch(() => undefined);
      if (claim && findCondition(claim, 'Ready')?.status === 'True') this.life.readyAt = Date.now();
    }
  }

  /** Call it before the request that it describes. */
  note(asked: Partial<Life>): void {
    const life = Object.assign(this.life, asked);
    this.everProtected ||= life.protected || this.spec.deletionProtection;
    if (life.deleted && (!life.protected || life.retain)) life.releasedAt ??= Date.now();
  }

  edit(spec: Partial<Spec>): Promise<void> {
    return insist(() => this.kube.patch(DatabaseClaim, this.ref, { spec }));
  }

  annotate(key: string, value: string): Promise<void> {
    return insist(() => this.kube.patch(DatabaseClaim, this.ref, { metadata: { annotations: { [key]: value } } }));
  }

  delete(propagationPolicy: 'Background' | 'Foreground' = 'Background'): Promise<void> {
    this.note({ deleted: true });
    return insist(() => this.kube.delete(DatabaseClaim, this.ref, { propagationPolicy }));
  }
}
