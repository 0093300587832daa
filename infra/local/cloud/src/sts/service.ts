import { randomUUID } from 'node:crypto';
import { action, integer, optional, type Service, text } from '../wire/action.ts';
import { refuse } from '../wire/errors.ts';
import type { Identities } from './identities.ts';

const ROLE_ARN = /^arn:aws[a-z-]*:iam::(?<account>\d{12}):role\/(?:.*\/)?(?<role>[\w+=,.@-]+)$/;

const assumeRoleInput = {
  RoleArn: text,
  RoleSessionName: text,
  ...optional({ DurationSeconds: integer, ExternalId: text, SourceIdentity: text }),
};

export function stsService(identities: Identities): Service {
  return {
    namespace: 'https://sts.amazonaws.com/doc/2011-06-15/',
    actions: {
      AssumeRole: action(assumeRoleInput, ({ RoleArn, RoleSessionName, DurationSeconds = 3600 }) => {
        const { account, role } = ROLE_ARN.exec(RoleArn)?.groups ?? {};
        if (!account || !role) refuse('ValidationError', `${RoleArn} is not the ARN of a role.`);
        if (!/^[\w+=,.@-]{2,64}$/.test(RoleSessionName)) {
          refuse('ValidationError', 'RoleSessionName must be 2 to 64 letters, digits or any of _+=,.@-');
        }
        if (DurationSeconds < 900 || DurationSeconds > 43_200) {
          refuse('ValidationError', 'DurationSeconds must be 900 to 43200.');
        }

        const arn = `arn:aws:sts::${account}:assumed-role/${role}/${RoleSessionName}`;
        const userId = `AROALOCAL:${RoleSessionName}`;
        return {
          AssumedRoleUser: { Arn: arn, AssumedRoleId: userId },
          Credentials: {
            AccessKeyId: identities.issue({ account, arn, userId }),
            SecretAccessKey: randomUUID(),
            SessionToken: randomUUID(),
            Expiration: new Date(Date.now() + DurationSeconds * 1000),
          },
        };
      }),

      GetCallerIdentity: action({}, (_input, _region, { account, arn, userId }) => ({
        Account: account,
        Arn: arn,
        UserId: userId,
      })),
    },
  };
}
