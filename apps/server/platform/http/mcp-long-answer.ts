import type { JSONRPCRequest } from '@modelcontextprotocol/sdk/types.js';
import type { FastifyReply } from 'fastify';

const SIGN_OF_LIFE_MILLISECONDS = 15_000;

/** The answer to one MCP request: plain JSON if it is quick, and else a stream that clients and proxies keep open. */
export class LongAnswer {
  private signs = 0;

  constructor(
    private readonly reply: FastifyReply,
    private readonly request: JSONRPCRequest,
  ) {}

  async during<Result>(work: Promise<Result>): Promise<Result> {
    const timer = setInterval(() => this.showLife(), SIGN_OF_LIFE_MILLISECONDS);
    try {
      return await work;
    } finally {
      clearInterval(timer);
    }
  }

  succeed(result: object): void {
    this.end({ result });
  }

  fail(code: number, message: string): void {
    this.end({ error: { code, message } });
  }

  private showLife(): void {
    const { raw } = this.reply;
    if (this.signs++ === 0) {
      this.reply.hijack();
      const stream = { 'content-type': 'text/event-stream', 'cache-control': 'no-store', 'x-accel-buffering': 'no' };
      raw.writeHead(200, { ...stream, connection: 'close' });
    }
    const progressToken = this.request.params?._meta?.progressToken;
    const progress = { method: 'notifications/progress', params: { progressToken, progress: this.signs } };
    raw.write(progressToken === undefined ? ': waiting\n\n' : asEvent(progress));
  }

  private end(outcome: object): void {
    const message = { id: this.request.id, ...outcome };
    if (this.signs > 0) this.reply.raw.end(asEvent(message));
    else this.reply.type('application/json').send(JSON.stringify({ jsonrpc: '2.0', ...message }));
  }
}

function asEvent(message: object): string {
  return `event: message\ndata: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`;
}
