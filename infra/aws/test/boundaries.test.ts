import { ADOPTION_TAG, finalSnapshotName, identifierFor, newToken } from '@chandler/databases';
import { describe, expect, test } from 'vitest';
import { allows, arnOf } from './iam-decision.ts';

const OWNER = 'infra.platform.example.com/installation';
const ours = { [OWNER]: 'test' };
const theirs = { [OWNER]: 'test-2' };

describe.each([
  {
    engine: 'postgres',
    service: 'rds',
    type: 'db',
    noun: 'DBInstance',
    subnets: 'subgrp',
    snapshot: 'CreateDBSnapshot',
  },
  {
    engine: 'redis',
    service: 'elasticache',
    type: 'replicationgroup',
    noun: 'ReplicationGroup',
    subnets: 'subnetgroup',
    snapshot: 'CreateSnapshot',
  },
])('$service', ({ engine, service, type, noun, subnets, snapshot }) => {
  const identifier = identifierFor({ installation: 'test', namespace: 'team', name: 'db' }, engine);
  const named = arnOf(service, `${type}:${identifier}`);
  const legacy = arnOf(service, `${type}:legacy`);
  const [create, tag, untag] = [`Create${noun}`, 'AddTagsToResource', 'RemoveTagsFromResource'].map(
    (it) => `${service}:${it}`,
  );
  const writes = [`${service}:Modify${noun}`, `${service}:Delete${noun}`, `${service}:${snapshot}`, tag, untag];
  const allowed = (arn, has) =>
    writes.filter((action) => allows(action, arn, { has, sets: action === tag ? ours : {} }));

  test.each([
    ['our own', named, ours],
    ['our own, with its tags stripped', named, {}],
    ['one offered for adoption', legacy, { [ADOPTION_TAG]: 'test/team/db' }],
    ["another installation's, handed over", named, { ...theirs, [ADOPTION_TAG]: 'test/team/db' }],
    ['an adopted one whose adoption tag is gone', legacy, ours],
  ])('may change %s', (_, arn, has) => {
    expect(allowed(arn, has)).toEqual(writes);
  });

  test.each([
    ["another installation's", named, theirs],
    ['one that is not Chandler’s', legacy, {}],
    ['one that only starts like ours', arnOf(service, `${type}:ch-reports`), {}],
    ['one offered to another installation', legacy, { [ADOPTION_TAG]: 'test-2/team/db' }],
    ['one in another region', arnOf(service, `${type}:${identifier}`, 'us-east-1'), ours],
  ])('may not change %s', (_, arn, has) => {
    expect(allowed(arn, has)).toEqual([]);
  });

  test('creates only with our name, tag and subnets', () => {
    expect(allows(create, named, { sets: ours })).toBe(true);
    expect(allows(create, named)).toBe(false);
    expect(allows(create, named, { sets: theirs })).toBe(false);
    expect(allows(create, legacy, { sets: ours })).toBe(false);
    expect(allows(create, arnOf(service, `${subnets}:default`), { sets: ours })).toBe(false);
  });

  test.each([ADOPTION_TAG, ADOPTION_TAG.toUpperCase()])('never sets %s', (key) => {
    const sets = { ...ours, [key]: 'test/team/db' };
    expect(allows(tag, named, { has: ours, sets })).toBe(false);
    expect(allows(create, named, { sets })).toBe(false);
  });

  test('neither gives a database away nor disowns it', () => {
    expect(allows(tag, named, { has: ours, sets: theirs })).toBe(false);
    expect(allows(untag, named, { has: ours, removes: [OWNER] })).toBe(false);
    expect(allows(untag, named, { has: ours, removes: ['cost-centre'] })).toBe(true);
  });

  test('a final snapshot may inherit the adoption tag, and other snapshots are left alone', () => {
    const final = arnOf(service, `snapshot:${finalSnapshotName({ engine, identifier: 'legacy' }, newToken())}`);
    expect(allows(tag, final, { sets: { ...ours, [ADOPTION_TAG]: 'test/team/db' } })).toBe(true);
    expect(allows(tag, final, { has: theirs, sets: ours })).toBe(false);
    expect(allows(tag, arnOf(service, 'snapshot:nightly'), { sets: ours })).toBe(false);
  });
});
