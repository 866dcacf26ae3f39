import { expect, test } from '@jest/globals';
import { listedName } from './tool-names.js';

test('a plain name has "__" for its dot, and one that fits already is kept', () => {
  const names = ['crm.find', 'my_crm.find-customer', 'crm._a__b', 'Read', 'crm__find'];

  expect(names.map(listedName)).toEqual(['crm__find', 'my_crm__find-customer', 'crm___a__b', 'Read', 'crm__find']);
});

test('names that are long, not ASCII or alike once joined fit, and stay distinct', () => {
  const long = `crm.${'a'.repeat(80)}`;
  const names = [
    ...[`${long}1`, `${long}2`, `${'c'.repeat(64)}.a`, `${'c'.repeat(64)}.b`],
    ...['crm.検索', 'crm.削除', 'crm.😀', 'crm.a.b', 'crm.a/b', 'crm.a b', 'crm.a_b', 'crm.'],
    ...['a.b__c', 'a__b.c', 'a_.b', 'a._b', listedName('crm.a.b').replace('__', '.')],
  ];

  const listed = names.map(listedName);

  expect(new Set(listed).size).toBe(names.length);
  for (const name of listed) expect(name).toMatch(/^[a-zA-Z0-9_-]{1,64}$/);
});
