import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import type * as Grpc from '@grpc/grpc-js';
import type * as Messages from '@eventstore/db-client/generated/streams_pb.js';
import { type Proposed, type Recorded, StandInStreams } from './esdb-streams.js';

// The client's own copy of gRPC, and the stubs that it ships.
const fromClient = createRequire(createRequire(import.meta.url).resolve('@eventstore/db-client'));
const grpc: typeof Grpc = fromClient('@grpc/grpc-js');
const { StreamsService } = fromClient('../generated/streams_grpc_pb');
const { AppendResp, ReadResp, TombstoneResp }: typeof Messages = fromClient('../generated/streams_pb');
const { StreamIdentifier, UUID } = fromClient('../generated/shared_pb');

const BACKWARDS = 1;

const nameIn = (options: { getStreamIdentifier(): { getStreamName_asU8(): Uint8Array } | undefined }) =>
  Buffer.from(options.getStreamIdentifier()!.getStreamName_asU8()).toString();
const identifier = (stream: string) => new StreamIdentifier().setStreamName(Buffer.from(stream).toString('base64'));

function failure(code: Grpc.status, headers: Record<string, string>) {
  // Metadata carries only ASCII, so the server cannot give this answer.
  if (/[^ -~]/.test(Object.values(headers).join())) return { code: grpc.status.UNKNOWN, details: 'Invalid header' };
  const metadata = new grpc.Metadata();
  for (const [name, value] of Object.entries(headers)) metadata.set(name, value);
  return { code, metadata, details: headers.exception ?? 'Unavailable' };
}
const deleted = (stream: string) =>
  failure(grpc.status.FAILED_PRECONDITION, { exception: 'stream-deleted', 'stream-name': stream });

function asResponse({ id, stream, revision, position, type, contentType, data }: Recorded) {
  const event = new ReadResp.ReadEvent.RecordedEvent()
    .setId(new UUID().setString(id))
    .setStreamIdentifier(identifier(stream))
    .setStreamRevision(String(revision))
    .setCommitPosition(String(position))
    .setPreparePosition(String(position))
    .setData(data);
  event.getMetadataMap().set('type', type).set('content-type', contentType).set('created', '0');
  return new ReadResp().setEvent(new ReadResp.ReadEvent().setEvent(event));
}

/** A loopback gRPC server in place of EventStoreDB, for the real client. It keeps its streams in memory. */
export class EsdbStandIn {
  readonly data = new StandInStreams();
  /** The next append to a stream with this prefix is written, and answered with an error. */
  loseReplyTo?: string;
  /** Reads get no answer. */
  silent = false;
  /** Makes this a follower, which refuses what needs the leader, and names it. */
  leader?: EsdbStandIn;
  private server!: Grpc.Server;
  private port = 0;

  get url() {
    return `esdb://127.0.0.1:${this.port}?tls=false`;
  }

  /** Also starts it again, on the same port and streams. */
  async start() {
    this.server = new grpc.Server();
    this.server.addService(StreamsService, { append: this.append, read: this.read, tombstone: this.tombstone });
    const bind = promisify(this.server.bindAsync.bind(this.server));
    this.port = await bind(`127.0.0.1:${this.port}`, grpc.ServerCredentials.createInsecure());
    return this;
  }

  stop() {
    this.server.forceShutdown();
  }

  private notLeader() {
    const leader = { 'leader-endpoint-host': '127.0.0.1', 'leader-endpoint-port': String(this.leader!.port) };
    return failure(grpc.status.NOT_FOUND, { exception: 'not-leader', ...leader });
  }

  private append: Grpc.handleClientStreamingCall<Messages.AppendReq, Messages.AppendResp> = (call, answer) => {
    const requests: Messages.AppendReq[] = [];
    call.on('data', (request) => requests.push(request));
    call.on('end', () => {
      const options = requests.shift()?.getOptions();
      if (call.cancelled || !options) return;
      if (this.leader) return answer(this.notLeader());
      const stream = nameIn(options);
      if (!options.hasNoStream() && !options.hasRevision()) return answer({ code: grpc.status.UNIMPLEMENTED });
      const expected = options.hasNoStream() ? -1 : Number(options.getRevision());
      const events = requests.map((request): Proposed => {
        const message = request.getProposedMessage()!;
        const [type, contentType] = ['type', 'content-type'].map((key) => message.getMetadataMap().get(key)!);
        return {
          id: message.getId()!.getString(),
          type: type!,
          contentType: contentType!,
          data: message.getData_asU8(),
        };
      });
      const outcome = this.data.append(stream, expected, events);
      if (this.loseReplyTo !== undefined && stream.startsWith(this.loseReplyTo)) {
        this.loseReplyTo = undefined;
        return answer(failure(grpc.status.UNAVAILABLE, {}));
      }
      if (outcome === 'deleted') return answer(deleted(stream));
      if (outcome === 'too-large') {
        const headers = { exception: 'maximum-append-size-exceeded', 'maximum-append-size': String(2 ** 20) };
        return answer(failure(grpc.status.INVALID_ARGUMENT, headers));
      }
      const success = new AppendResp.Success().setCurrentRevision(String(expected + events.length));
      const wrong = new AppendResp.WrongExpectedVersion();
      answer(
        null,
        outcome === 'ok' ? new AppendResp().setSuccess(success) : new AppendResp().setWrongExpectedVersion(wrong),
      );
    });
  };

  private read: Grpc.handleServerStreamingCall<Messages.ReadReq, Messages.ReadResp> = (call) => {
    const options = call.request.getOptions()!;
    if (this.silent) return;
    if (options.hasSubscription()) return this.subscribeToAll(call);
    if (this.leader) return void call.emit('error', this.notLeader());
    const from = options.getStream()!;
    const stream = nameIn(from);
    if (this.data.tombstoned.has(stream)) return void call.emit('error', deleted(stream));
    const events = this.data.streams.get(stream);
    if (events) {
      const inOrder =
        options.getReadDirection() === BACKWARDS ? events.toReversed() : events.slice(Number(from.getRevision()));
      for (const event of inOrder.slice(0, Number(options.getCount()))) call.write(asResponse(event));
    } else {
      call.write(
        new ReadResp().setStreamNotFound(new ReadResp.StreamNotFound().setStreamIdentifier(identifier(stream))),
      );
    }
    call.end();
  };

  /** From the start, the end or after a position, filtered by the streams' names. */
  private subscribeToAll(call: Grpc.ServerWritableStream<Messages.ReadReq, Messages.ReadResp>) {
    const prefixes = call.request.getOptions()!.getFilter()!.getStreamIdentifier()!.getPrefixList();
    const pass = (event: Recorded) => {
      if (prefixes.some((prefix) => event.stream.startsWith(prefix))) call.write(asResponse(event));
    };
    this.data.on('recorded', pass);
    call.on('cancelled', () => this.data.off('recorded', pass));
    call.write(new ReadResp().setConfirmation(new ReadResp.SubscriptionConfirmation().setSubscriptionId('all')));
    const from = call.request.getOptions()!.getAll()!;
    if (from.hasStart()) this.data.all.forEach(pass);
    if (from.hasPosition()) this.data.all.slice(Number(from.getPosition()!.getCommitPosition()) + 1).forEach(pass);
  }

  private tombstone: Grpc.handleUnaryCall<Messages.TombstoneReq, Messages.TombstoneResp> = ({ request }, answer) => {
    if (this.leader) return answer(this.notLeader());
    const stream = nameIn(request.getOptions()!);
    if (this.data.tombstoned.has(stream)) return answer(deleted(stream));
    this.data.tombstone(stream);
    answer(null, new TombstoneResp());
  };
}
