import { hash } from 'node:crypto';
import type { PostgresCluster } from '@chandler/apis';
import { keyOf, type CronJob, type Job } from '@chandler/kube';
import type { Report } from '../members/observe.ts';
import { labelsOf, metadataOf, nameOf } from '../names.ts';
import type { Blueprint } from '../pod-parts.ts';
import { backupVariables } from './pgbackrest.ts';
import { ownRepository, repositoryPod } from './servers.ts';

const HOUR_SECONDS = 3600;

function backupJob(blueprint: Blueprint, backoffLimit: number): NonNullable<Job['spec']> {
  const container = { args: ['pgbackrest', 'backup', '--type=full'], env: backupVariables(blueprint) };
  return {
    backoffLimit,
    // One that hangs would keep all later ones from starting.
    activeDeadlineSeconds: 23 * HOUR_SECONDS,
    template: repositoryPod(blueprint, 'backup', ownRepository(blueprint.cluster), container, {
      restartPolicy: 'Never',
    }),
  };
}

/** Spread over the first four hours of the day, so that the fleet does not back up all at once. */
function defaultSchedule({ metadata }: PostgresCluster): string {
  const minutes = hash('sha256', keyOf(metadata), 'buffer').readUInt16BE() % 240;
  return `${minutes % 60} ${Math.floor(minutes / 60)} * * *`;
}

/** With no starting deadline, any number of missed schedules is followed by one run. */
export function cronJobFor(blueprint: Blueprint): CronJob {
  const { cluster } = blueprint;
  return {
    apiVersion: 'batch/v1',
    kind: 'CronJob',
    metadata: metadataOf(cluster, 'daily-backup'),
    spec: {
      schedule: cluster.spec.backups.schedule ?? defaultSchedule(cluster),
      timeZone: 'Etc/UTC',
      concurrencyPolicy: 'Forbid',
      successfulJobsHistoryLimit: 1,
      jobTemplate: { metadata: { labels: labelsOf(cluster, 'backup') }, spec: backupJob(blueprint, 0) },
    },
  };
}

function endOf({ status }: Job, type: 'Failed' | 'Complete'): number | undefined {
  const reached = status?.conditions?.find((held) => held.type === type && held.status === 'True');
  return reached && Date.parse(reached.lastTransitionTime ?? '') / 1000;
}

/** The latest Job to have failed, unless a backup has ended since. */
export function failedBackup(jobs: readonly Job[], ends: readonly number[]): Job | undefined {
  const good = Math.max(0, ...ends);
  return jobs
    .filter((job) => (endOf(job, 'Failed') ?? 0) > good)
    .sort((a, b) => Number(endOf(a, 'Failed')) - Number(endOf(b, 'Failed')))
    .at(-1);
}

/** A backup that does not wait for the schedule: for an archive that has none, and after one has failed. */
export function catchUpFor(blueprint: Blueprint, jobs: readonly Job[], backups: Report['backups']): Job | undefined {
  const { cluster } = blueprint;
  // If it fails too, it is tried again once Kubernetes has cleared it away.
  const spec = { ...backupJob(blueprint, 4), ttlSecondsAfterFinished: HOUR_SECONDS };
  const running = jobs.filter((job) => (endOf(job, 'Failed') ?? endOf(job, 'Complete')) === undefined);
  // A Job cannot change, so another template needs another name.
  const name = nameOf(cluster, `catch-up-${hash('sha256', JSON.stringify(spec)).slice(0, 8)}`);
  const job: Job = {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name, labels: labelsOf(cluster, 'backup') },
    spec,
  };

  if (running.some(({ metadata }) => metadata.name === name)) return job;
  if (running.length > 0 || !backups?.ends) return undefined;
  return backups.ends.length === 0 || failedBackup(jobs, backups.ends) ? job : undefined;
}
