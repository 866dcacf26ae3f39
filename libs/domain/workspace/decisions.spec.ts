import { test } from '@jest/globals';
import { digest, given, step } from '../testing/given.js';
import { reviewRequired } from '../testing/release-steps.js';
import { changePolicy, createWorkspace, startLog } from './decisions.js';

const created = (name: string) => step(createWorkspace, name);

test('a log begins once, whichever node gets there first', () =>
  given()
    .when(step(startLog, { log: 'another', format: 1, key: digest('key') }, digest('token')))
    .then());

test('a workspace takes a free name', () =>
  given()
    .when(created('finance'))
    .then(['WorkspaceCreated', { workspace: 'finance' }]));

test('a name that differs only by case is taken', () =>
  given(created('finance')).when(created('Finance')).thenRefused('name-taken'));

test('a change of policy keeps what it does not name', () =>
  given(reviewRequired)
    .when(step(changePolicy, { requireTool: true }))
    .then(['PolicyChanged', { requireReview: true, requireTool: true }]));

test('asking for the policy that holds appends nothing', () => given(reviewRequired).when(reviewRequired).then());
