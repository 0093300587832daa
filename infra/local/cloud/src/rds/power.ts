import { action, text } from '../wire/action.ts';
import { describeInstance, findInstance } from './instance.ts';
import { wrongState } from './statuses.ts';

export const StopDBInstance = action({ DBInstanceIdentifier: text }, (input, region) => {
  const instance = findInstance(region, input.DBInstanceIdentifier);
  const { life, database } = instance;
  if (life.status !== 'available' || instance.passwordChanges > 0) wrongState(instance, 'stop');
  life.enter({ status: 'stopping', work: () => database.stop(), finish: () => (life.resting = 'stopped') });
  return { DBInstance: describeInstance(region, instance) };
});

export const StartDBInstance = action({ DBInstanceIdentifier: text }, (input, region) => {
  const instance = findInstance(region, input.DBInstanceIdentifier);
  const { life, database } = instance;
  if (life.status !== 'stopped') wrongState(instance, 'start');
  life.forced = undefined;
  life.enter({ status: 'starting', work: () => database.start(), finish: () => (life.resting = 'available') });
  return { DBInstance: describeInstance(region, instance) };
});
