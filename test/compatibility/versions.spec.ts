import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { VERSIONS } from '#libs/domain/events';
import { canonical, decodeChecked, decodeEntry, parseEntry } from '#libs/event-log/format';
import { exportedEvents, FIXTURES } from './fixtures.js';
import { SHAPES, shapesOf } from './shapes.js';

const released = exportedEvents('0.1.0').map(({ entry }) => entry);
const first = (type: string) => structuredClone(released.find((entry) => entry.type === type)!);

test.each(readdirSync(FIXTURES))('the events of %s keep their shapes. If this fails, use `nextVersion`', (release) => {
  expect(shapesOf(VERSIONS)).toMatchObject(JSON.parse(readFileSync(join(SHAPES, `${release}.json`), 'utf8')));
});

test('an old entry is lifted for folds, and keeps its text', () => {
  const written = first('DowntimeRecorded');
  const text = canonical(written);
  expect(written).toMatchObject({ version: 1, data: expect.not.objectContaining({ outage: false }) });
  expect(decodeEntry(text)).toEqual({
    text,
    event: { ...written, version: 2, data: { ...written.data, outage: false } },
  });
  expect(parseEntry(text)).toEqual(written);
});

test.each(readdirSync(FIXTURES))('every entry of %s is known, and lifts to its latest schema', (release) => {
  for (const { entry } of exportedEvents(release)) {
    const { version, data, seals } = decodeChecked(canonical(entry)).event;
    const versions = VERSIONS.get(entry.type)!;
    const latest = versions.at(-1)!;
    expect([version, data, seals]).toEqual([versions.length, latest.data.parse(data), latest.seals.parse(seals)]);
  }
});

test.each([
  ['RunStarted', 'data.tier'],
  ['RunStarted', 'data.constructor'],
  ['RunStarted', 'data.run.0'],
  ['RunStarted', 'seals.plan'],
  ['RunStarted', 'region'],
  ['CommandAcknowledged', 'request.scope'],
  ['RunEvaluated', 'data.verdicts.0.weight'],
  ['GuardArmed', 'data.baseline.latency'],
  ['GuardArmed', 'data.baseline.issues.weight'],
  ['FileStored', 'seals.thumbnail'],
  // Version 2 has it, and this entry says that it is version 1.
  ['RevisionSaved', 'data.manifest.foreignTools'],
])('%s with the unknown field %s asks for an upgrade', (type, path) => {
  const [entry, steps] = [first(type), path.split('.')];
  let place: Record<string, unknown> = entry;
  for (const step of steps.slice(0, -1))
    place = (place[step] = typeof place[step] === 'object' ? place[step] : []) as typeof place;
  place[steps.at(-1)!] = 1;
  expect(() => decodeChecked(canonical(entry))).toThrow(
    `"${path}", which this version of Revline does not know. Upgrade`,
  );
});

test.each([{ version: 3 }, { version: 0 }, { type: 'toString' }])('an entry with %j asks for an upgrade', (change) => {
  expect(() => decodeEntry(canonical({ ...first('DowntimeRecorded'), ...change }))).toThrow('Upgrade Revline');
});
