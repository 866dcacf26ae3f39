import protobuf from 'protobufjs';
import { isJsonObject } from '#libs/configuration/json';
import { messagesWith, type WireRequest } from './messages.js';

/** One of OTLP's two encodings. */
export interface Codec {
  mediaType: string;
  /** Throws if the body is malformed. */
  decode(body: Buffer): WireRequest;
  encode(name: 'Response' | 'Status', message: object): Uint8Array | string;
}

/** An empty message takes two bytes on the wire and a hundred in memory, so the size of a body does not bound them. */
const MOST_FIELDS = 4_000_000;

class CountingReader extends protobuf.BufferReader {
  private numbers = 0;

  override uint32(): number {
    if (++this.numbers > 2 * MOST_FIELDS) throw new RangeError(`It has more than ${MOST_FIELDS} fields`);
    return super.uint32();
  }
}

const [binary, textual] = [messagesWith('bytes'), messagesWith('string')];
const utf8 = new TextDecoder('utf-8', { fatal: true });

export const PROTOBUF: Codec = {
  mediaType: 'application/x-protobuf',
  decode: (body) => binary.Request.decode(new CountingReader(body)) as unknown as WireRequest,
  encode: (name, message) => binary[name].encode(binary[name].fromObject(message)).finish(),
};

export const JSON_CODEC: Codec = {
  mediaType: 'application/json',
  decode(body) {
    const request: unknown = JSON.parse(utf8.decode(body));
    if (!isJsonObject(request)) throw new TypeError('It is no object');
    return textual.Request.fromObject(request) as unknown as WireRequest;
  },
  encode: (_name, message) => JSON.stringify(message),
};

export function codecFor(contentType = ''): Codec | undefined {
  const mediaType = contentType.split(';')[0]?.trim().toLowerCase();
  return [PROTOBUF, JSON_CODEC].find((codec) => codec.mediaType === mediaType);
}
