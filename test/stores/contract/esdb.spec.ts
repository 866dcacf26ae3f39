import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { sealValue } from '#libs/event-log/format';
import { StoreUnavailable } from '#libs/event-log/unavailable';
import { EsdbStandIn } from '../../support/esdb.js';
import { until } from '../../support/until.js';
import { entries } from './event-log.js';
import { sharedStoreContract, useConnections } from './shared-store.js';

const realServer = process.env.REVLINE_TEST_ESDB;
if (realServer) describe('the contract, on a real server', () => sharedStoreContract(() => realServer));

describe('the real client, against a stand-in for the server', () => {
  let server: EsdbStandIn;
  beforeEach(async () => void (server = await new EsdbStandIn().start()));
  const connect = useConnections();
  afterEach(() => server.stop());
  const node = async () => (await connect(server.url)).open('default');

  describe('the contract', () => sharedStoreContract(() => server.url));

  test('an append whose reply is lost is unknown, and a resend settles it', async () => {
    const log = await node();
    server.loseReplyTo = 'revline.log-';
    expect(await log.append(0, entries(0, 2), [])).toBe('unknown');
    expect(await log.append(0, entries(0, 2), [])).toBe('ok');
    expect(await log.read(0, 10)).toEqual(entries(0, 2));
  });

  test('a read that gets no answer ends', async () => {
    const log = await node();
    await log.length();
    server.silent = true;
    jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate', 'performance', 'Date'] });
    const reading = log.read(0, 1);
    jest.advanceTimersByTime(10_000);
    jest.useRealTimers();
    await expect(reading).rejects.toThrow(StoreUnavailable);
  });

  test('after the server was away, the log works again and the watcher is told to look', async () => {
    const store = await connect(server.url);
    const [log, missed] = [await store.open('default'), jest.fn()];
    store.watch!({ moved: () => {}, missed });
    await until(() => expect(missed).toHaveBeenCalledTimes(1));
    server.stop();
    await expect(log.length()).rejects.toThrow(StoreUnavailable);
    await server.start();
    await until(() => expect(missed).toHaveBeenCalledTimes(2));
    expect(await log.append(0, entries(0, 1), [])).toBe('ok');
  });

  test('a first read, append or erasure at a follower goes on to the leader', async () => {
    const follower = Object.assign(await new EsdbStandIn().start(), { leader: server });
    const atFollower = async () => (await connect(follower.url)).open('default');
    const piece = sealValue('private');
    try {
      expect(await (await atFollower()).append(0, entries(0, 1), [piece])).toBe('ok');
      expect(await (await atFollower()).length()).toBe(1);
      await (await atFollower()).erase([piece.seal]);
      expect(server.data.tombstoned.size).toBe(1);
    } finally {
      follower.stop();
    }
  });

  test('a workspace whose name is not ASCII can erase, and is heard of under its name', async () => {
    const store = await connect(server.url);
    const [log, piece, watcher] = [await store.open('café'), sealValue('a'), { moved: jest.fn(), missed: jest.fn() }];
    store.watch!(watcher);
    await until(() => expect(watcher.missed).toHaveBeenCalled());
    await log.append(0, entries(0, 1), [piece]);
    await log.erase([piece.seal]);
    expect((await log.contents([piece.seal])).size).toBe(0);
    await until(() => expect(watcher.moved).toHaveBeenCalledWith('café', 1));
  });

  test('such a workspace goes on in the streams that 0.1.0 gave it', async () => {
    const piece = sealValue('a');
    const store = (stream: string, type: string, text: string) =>
      server.data.append(stream, -1, [
        { id: crypto.randomUUID(), type, contentType: 'application/octet-stream', data: Buffer.from(text) },
      ]);
    store('revline.log-café', 'RevlineEntry', entries(0, 1)[0]!);
    store(`revline.piece-café-${piece.seal}`, 'RevlineLastPart', piece.text);
    const log = await (await connect(server.url)).open('café');
    expect(await log.append(1, entries(1, 1), [])).toBe('ok');
    expect(await log.read(0, 10)).toEqual([...entries(0, 1), ...entries(1, 1)]);
    expect((await log.contents([piece.seal])).get(piece.seal)).toBe(piece.text);
  });

  test('a malformed URL is not quoted', async () => {
    const { message } = await connect('esdb://admin:hunter2@127.0.0.1:port?tls=maybe').catch((error) => error);
    expect(message).toMatch(/URL is malformed/);
    expect(message).not.toContain('hunter2');
  });
});
