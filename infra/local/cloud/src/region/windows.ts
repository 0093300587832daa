import { badValue } from '../wire/errors.ts';

const DAY = 24 * 60;
const WEEK = 7 * DAY;
const DAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];
const TIME = /^(?:(mon|tue|wed|thu|fri|sat|sun):)?([01]\d|2[0-3]):([0-5]\d)$/;

export interface Windows {
  /** Daily, as `03:00-04:00`. */
  backup: string;
  /** Weekly, as `sun:05:00-sun:06:00`. */
  maintenance: string;
}

/** In minutes. */
interface Span {
  start: number;
  length: number;
}

function parse(window: string, period: number): Span {
  const [start = NaN, end = NaN, ...extra] = window.split('-').map((time) => {
    const [, day, hour, minute] = TIME.exec(time) ?? [];
    if ((day !== undefined) !== (period === WEEK)) return NaN;
    return (day ? DAYS.indexOf(day) : 0) * DAY + Number(hour) * 60 + Number(minute);
  });
  if (Number.isNaN(start + end) || extra.length > 0) {
    badValue(`The window ${window} is not of the form ${period === WEEK ? 'ddd:hh:mm-ddd:hh:mm' : 'hh:mm-hh:mm'}.`);
  }
  return { start, length: (end - start + period) % period };
}

function overlap({ backup, maintenance }: Windows): boolean {
  const [daily, weekly] = [parse(backup, DAY), parse(maintenance, WEEK)];
  const gap = (weekly.start - daily.start + DAY) % DAY;
  return gap < daily.length || gap + weekly.length > DAY;
}

/** Checks the windows asked for. Like AWS, it picks a missing one so that the two do not overlap. */
export function chooseWindows(asked: Partial<Windows>, shortestMinutes: 30 | 60): Windows {
  const hours = Array.from({ length: 23 }, (_, index) => (index + 3) % 23);
  const at = (hour: number): string => `${String(hour).padStart(2, '0')}:00`;
  const backups = asked.backup === undefined ? hours.map((h) => `${at(h)}-${at(h + 1)}`) : [asked.backup];
  const maintenances =
    asked.maintenance === undefined
      ? hours.map((h) => `sun:${at(h)}-sun:${at(h + 1)}`)
      : [asked.maintenance.toLowerCase()];

  const windows = backups
    .flatMap((backup) => maintenances.map((maintenance) => ({ backup, maintenance })))
    .find((pair) => !overlap(pair));
  if (!windows) badValue('The backup window and the maintenance window must not overlap.');
  if (Math.min(parse(windows.backup, DAY).length, parse(windows.maintenance, WEEK).length) < shortestMinutes) {
    badValue(`A backup or maintenance window must last at least ${shortestMinutes} minutes.`);
  }
  return windows;
}
