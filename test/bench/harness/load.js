import { connect } from 'node:net';
import { quantile } from './figure.js';

export const TOKEN = 'token-for-the-benchmark';

/** The bytes of a request. The path stands under a workspace. */
export function request(method, path, body, { workspace = 'default', token = TOKEN } = {}) {
  const json = body === undefined ? '' : JSON.stringify(body);
  const content = json && `content-type: application/json\r\ncontent-length: ${Buffer.byteLength(json)}\r\n`;
  const head = `${method} /v1/workspaces/${workspace}${path} HTTP/1.1\r\nhost: bench\r\nauthorization: Bearer ${token}\r\n`;
  return Buffer.from(`${head}${content}\r\n${json}`);
}

/**
 * One keep-alive connection, with one request at a time. Raw sockets, since the load shares the machine with the
 * server, and an HTTP client would cap the floor. Any answer but a 2xx fails the benchmark.
 */
export function connection(url) {
  const socket = connect({ host: '127.0.0.1', port: new URL(url).port, noDelay: true });
  let received, waiter;
  socket.on('error', (error) => waiter?.reject(error));
  socket.on('close', () => waiter?.reject(new Error('The connection closed before the answer.')));
  socket.on('data', (chunk) => {
    received = received ? Buffer.concat([received, chunk]) : chunk;
    const headEnd = received.indexOf('\r\n\r\n');
    if (headEnd < 0) return;
    const head = received.latin1Slice(0, headEnd);
    if (received.length < headEnd + 4 + Number(/content-length: (\d+)/.exec(head)?.[1] ?? 0)) return;
    if (head[9] === '2') waiter.resolve(received.subarray(headEnd + 4));
    else waiter.reject(new Error(received.toString()));
    received = undefined;
  });
  return {
    /** Gives the bytes of the answer's body. */
    send: (bytes) =>
      new Promise((resolve, reject) => {
        waiter = { resolve, reject };
        socket.write(bytes, (error) => error && reject(error));
      }),
    close: () => socket.destroy(),
  };
}

/**
 * Repeats `work(send, index)` on each connection until the time or the count is up. `settle` is timed too, so that
 * work left behind, such as views that lag, counts against the rate.
 */
export async function load(url, work, { connections = 64, milliseconds = Infinity, count = Infinity, settle }) {
  const times = [];
  let started = 0;
  const start = performance.now();
  const repeat = async () => {
    const { send, close } = connection(url);
    try {
      for (let now = performance.now(); now - start < milliseconds && started < count;) {
        await work(send, started++);
        times.push(-now + (now = performance.now()));
      }
    } finally {
      close();
    }
  };
  await Promise.all(Array.from({ length: connections }, repeat));
  await settle?.();
  const perSecond = times.length / ((performance.now() - start) / 1000);
  return { count: times.length, perSecond, p50: quantile(times, 0.5), p99: quantile(times, 0.99) };
}
