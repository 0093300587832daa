import type { Region } from '../region/region.ts';
import { badCombination, badValue } from '../wire/errors.ts';
import type { Group } from './group.ts';

export interface TokenChange {
  status: 'ROTATING' | 'SETTING';
  tokens: string[];
}

export function checkToken(token: string, transitEncryption: boolean | undefined): void {
  if (!/^[a-z\d!&#$^<>-]{16,128}$/i.test(token)) {
    badValue('Invalid AuthToken. It takes 16 to 128 letters, digits or any of !&#$^<>-');
  }
  if (!transitEncryption) badCombination('An AuthToken needs TransitEncryptionEnabled.');
}

export function planTokenChange(
  { fields, tokens }: Group,
  input: { AuthToken?: string; AuthTokenUpdateStrategy?: 'ROTATE' | 'SET' | 'DELETE'; ApplyImmediately?: boolean },
): TokenChange | undefined {
  const { AuthToken: token, AuthTokenUpdateStrategy: strategy } = input;
  if (token === undefined && strategy === undefined) return undefined;
  if (strategy === 'DELETE') badCombination('An AuthToken can be deleted only in a move to user groups.');
  if (token === undefined) badCombination('AuthTokenUpdateStrategy needs an AuthToken.');
  checkToken(token, fields.TransitEncryptionEnabled);
  if (!input.ApplyImmediately) badValue('A change of AuthToken needs ApplyImmediately.');
  // Repeating a ROTATE fills both places with the new token, and so locks out the clients of the old one.
  if (strategy !== 'SET') return { status: 'ROTATING', tokens: [...tokens.slice(-1), token] };
  if (token !== tokens.at(-1)) badValue('SET must repeat the AuthToken that was last given to ROTATE.');
  return { status: 'SETTING', tokens: [token] };
}

export function changeTokens(region: Region, group: Group, { status, tokens }: TokenChange): void {
  group.tokenStatus = status;
  group.life.enter({
    status: 'modifying',
    async finish() {
      await group.database.setPasswords(tokens.includes('') ? [] : tokens);
      group.tokens = tokens;
      group.tokenStatus = undefined;
      group.fields.AuthTokenEnabled = true;
      group.fields.AuthTokenLastModifiedDate = new Date(region.now());
    },
  });
}
