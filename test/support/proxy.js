import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** A loopback TCP proxy in front of a loopback port, which breaks connections on request. */
export class FaultyProxy {
  #sockets = new Set();
  #server;
  /** While true, connections are reset as they come. */
  refusing = false;
  /** The next request that includes this text reaches the server, and its connection is cut in place of the reply. */
  loseReplyTo;
  /** Where new connections go. A server that starts again has another. */
  port;

  /** `url` is then the given one, by way of the proxy. */
  async start(url) {
    const target = new URL(url);
    this.port = Number(target.port);
    this.#server = createServer({ noDelay: true }, (client) =>
      this.refusing
        ? client.resetAndDestroy()
        : this.#join(client, connect({ port: this.port, host: '127.0.0.1', noDelay: true })),
    );
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    target.port = this.#server.address().port;
    this.url = target.href;
    return this;
  }

  cut() {
    for (const socket of this.#sockets) socket.destroy();
  }

  async close() {
    this.cut();
    if (this.#server?.listening) await once(this.#server.close(), 'close');
  }

  #join(client, server) {
    for (const [socket, other] of [
      [client, server],
      [server, client],
    ]) {
      this.#sockets.add(socket);
      socket.on('error', () => undefined).pipe(other);
      socket.on('close', () => {
        this.#sockets.delete(socket);
        other.destroy();
      });
    }
    client.on('data', (chunk) => {
      if (this.loseReplyTo === undefined || !chunk.includes(this.loseReplyTo)) return;
      this.loseReplyTo = undefined;
      server.unpipe(client);
      server.once('data', () => client.destroy()).resume();
    });
  }
}
