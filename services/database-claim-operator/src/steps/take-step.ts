import type { Refusal, Step } from '@chandler/databases';
import { planned, type Pass } from '../pass.ts';
import { publishSecret } from '../secret.ts';
import { adopt } from './adopt.ts';
import { begin } from './begin.ts';
import { changeInAws } from './change-in-aws.ts';
import { clearScratch, pickUpgrade, pruneFinalSnapshots, sealRestore } from './day-two.ts';
import { confirm, look, reportMissing } from './observe.ts';
import { recover } from './recover.ts';

/** Resolves with a refusal if the step cannot be taken as things stand. A passing fault is thrown. */
export async function takeStep(step: Step, pass: Pass): Promise<Refusal | undefined> {
  const save = async (record: Extract<Step, { do: 'save' }>['record']): Promise<undefined> => {
    await pass.save(record);
  };

  switch (step.do) {
    case 'look':
      return look(step.location, pass);
    case 'confirm':
      return confirm(step.location, pass);
    case 'report-missing':
      return reportMissing(step.location, pass);
    case 'save':
      return save(step.record);
    case 'reserve': {
      const { id, policy } = pass.situation;
      const request = { ...id, storageGB: step.record.storageGB, growing: true };
      return pass.services.quota.admit(planned(policy), request, () => save(step.record));
    }
    case 'begin':
      return begin(step, pass);
    case 'recover':
      return recover(step.location, pass);
    case 'adopt':
      return adopt(step.location, pass);
    case 'publish':
      return (await publishSecret(pass))
        ? undefined
        : { reason: 'Provisioning', message: 'The Secret cannot be written yet', passes: true };
    case 'seal-restore':
      return sealRestore(pass);
    case 'choose-upgrade':
      return pickUpgrade(step, pass);
    case 'remove-scratch':
      return clearScratch(pass);
    case 'prune-final':
      return pruneFinalSnapshots(step, pass);
    default:
      return changeInAws(step, pass);
  }
}
