import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { StoreUnavailable } from '#libs/event-log/unavailable';
import { EsdbStandIn } from '../support/esdb.js';
import { until } from '../support/until.js';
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

  test('a malformed URL is not quoted', async () => {
    const { message } = await connect('esdb://admin:hunter2@127.0.0.1:port?tls=maybe').catch((error) => error);
    expect(message).toMatch(/URL is malformed/);
    expect(message).not.toContain('hunter2');
  });
});
