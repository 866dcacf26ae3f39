import { maxHeaderSize, type Server, STATUS_CODES } from 'node:http';
import { Refusal } from '#libs/domain/kernel/refusal';
import { problemText } from './problems.js';

/** Node refuses these before there is a request, and Fastify's own answer is no problem document. */
export function refuseLongHeaders(server: Server): void {
  const body = problemText(
    new Refusal('headers-too-large', `The address and the headers are past the limit of ${maxHeaderSize / 1024} KiB.`),
  );
  const head = `HTTP/1.1 431 ${STATUS_CODES[431]}\r\ncontent-type: application/problem+json\r\ncontent-length: ${body.length}`;
  server.prependListener('clientError', (error: NodeJS.ErrnoException, socket) => {
    if (error.code !== 'HPE_HEADER_OVERFLOW' || !socket.writable) return;
    socket.write(`${head}\r\nconnection: close\r\n\r\n${body}`);
    socket.destroy();
  });
}
