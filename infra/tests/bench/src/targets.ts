export interface Target {
  name: string;
  /** The most that the value may be. */
  limit: number;
  /** From the figures of one round, so that a ratio never spans two. A figure that is missing is NaN. */
  value(figure: (name: string) => number): number;
}

function ratio(name: string, limit: number, ours: string, ...theirs: string[]): Target {
  return { name, limit, value: (figure) => figure(ours) / Math.min(...theirs.map(figure)) };
}

function plain(name: string, limit: number, ours: string): Target {
  return { name, limit, value: (figure) => figure(ours) };
}

export const TARGETS: Target[] = [
  ratio('1,000 Websites: time, to the floor', 1.1, 'chandler seconds', 'floor seconds'),
  ratio('1,000 Websites: time, to the best peer', 0.45, 'chandler seconds', 'stock seconds', 'pepr seconds'),
  ratio('1,000 Websites: CPU, to the best peer', 0.2, 'chandler CPU seconds', 'stock CPU seconds', 'pepr CPU seconds'),
  ratio('Create to child: p50, to Go', 1, 'chandler p50 ms', 'Go p50 ms'),
  ratio('Create to child: p99, to Go', 1, 'chandler p99 ms', 'Go p99 ms'),
  ratio('10,000 Websites: time, to the floor', 1.15, '10,000 seconds', '10,000 floor seconds'),
  ratio('10,000 Websites to 1,000: CPU', 11, '10,000 CPU seconds', 'chandler CPU seconds'),
  plain('Memory, idle (MiB)', 100, 'idle MiB'),
  plain('Memory, 10,000 Websites (MiB)', 250, '10,000 MiB'),
  ratio('Memory in churn: last quarter to second', 1.05, 'churn last quarter MiB', 'churn second quarter MiB'),
  plain('Restart: writes', 0, 'restart writes'),
  plain('Restart: a fresh edit served (s)', 1, 'edit after restart seconds'),
  plain('SIGTERM to the standby serving (s)', 1, 'handover seconds'),
  ratio("1,000 new claims: time, to the bucket's", 1.15, 'claims seconds', 'bucket seconds'),
  ratio('1,000 new claims: share of calls throttled', 0.01, 'claims throttled', 'claims calls'),
  plain('A lone claim: AWS has finished, to Ready, slowest (s)', 1, 'slowest finished to Ready seconds'),
  plain('1,000 idle claims: AWS calls a sweep', 11, 'most AWS calls in an idle sweep'),
  plain('1,000 idle claims: Vault calls', 0, 'Vault calls in idle sweeps'),
  ratio("Another tenant's claim: slowest, to usual", 2, 'slowest claim in burst seconds', 'usual claim seconds'),
  ratio('A shared claim: p50, to a script', 2, 'shared p50 ms', 'shared script p50 ms'),
  ratio('500 shared claims: time, to a script', 1.5, 'shared 500 seconds', 'shared script 500 seconds'),
  ratio('A shared claim after 500: p50, to before', 2, 'shared p50 ms after 500', 'shared p50 ms'),
  ratio('Branching 1 GB: time, to a pipe', 1.2, 'branch seconds', 'branch script seconds'),
  ratio("Branching: worker's memory, to a tenth", 1.1, 'branch worker MiB', 'branch worker MiB at a tenth'),
  ratio('Rotating 200 databases: time, to the bare SQL', 2, 'rotation seconds', 'rotation script seconds'),
  ratio('Rotating 200 databases: two workers, to one', 0.9, 'rotation with two workers seconds', 'rotation seconds'),
  ratio('10,000 claims to 1,000: series', 10, '10,000 claims: series', '1,000 claims: series'),
  ratio('10,000 claims to 1,000: scrape time', 11, '10,000 claims: scrape ms', '1,000 claims: scrape ms'),
  ratio('10,000 claims to 1,000: scrape CPU', 11, '10,000 claims: scrape CPU ms', '1,000 claims: scrape CPU ms'),
  ratio('10,000 claims to 1,000: memory for series', 10, '10,000 claims: added MiB', '1,000 claims: added MiB'),
  ratio('validate, one file: time, to node -e 0', 2.5, 'validate one file seconds', 'node -e 0 seconds'),
  ratio('validate, 10,000 claims: time, to parsing them', 2, 'validate all seconds', 'read and parse seconds'),
  ratio('plan, 10,000 claims: time, to parsing them', 4, 'plan all seconds', 'read and parse seconds'),
  ratio('plan, one file of 10,000: time, to all', 0.1, 'plan one file seconds', 'plan all seconds'),
];
