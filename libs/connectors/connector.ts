import type { Clock } from '#libs/clock/clock';
import { Slots } from '#libs/models/slots';
import { accessTo, required } from './access.js';
import { ConnectorError } from './connector-error.js';
import { OAuthClient } from './oauth.js';
import type { Session } from './session.js';
import type { ConnectorSettings } from './settings.js';

export interface Host {
  /** The operator file's folder. */
  folder: string;
  env: NodeJS.ProcessEnv;
  clock: Clock;
  onDiagnostic: (line: () => string) => void;
  onToolsChanged: () => void;
}

/** One of the operator's MCP servers. Each call has a session to itself, which is then kept for the next. */
export class Connector {
  private readonly slots: Slots;
  private readonly sessions = new Set<Session>();
  /** The most recently used is last, so calls that follow one another meet the same process. */
  private readonly idle: { session: Session; credential: string | undefined }[] = [];
  private oauth: OAuthClient | undefined;
  private closed = false;

  constructor(
    readonly name: string,
    readonly settings: ConnectorSettings,
    private readonly host: Host,
  ) {
    this.slots = new Slots(settings.concurrency);
  }

  /** Waits for a turn, and connects. Until `work` begins, `signal` gives up the wait and nothing has been sent. */
  withSession<Result>(
    credential: string | undefined,
    signal: AbortSignal,
    work: (session: Session) => Promise<Result>,
  ): Promise<Result> {
    return this.slots.run(signal, async () => {
      const session = await this.take(credential);
      try {
        await session.connect();
        return await work(session);
      } finally {
        this.idle.push({ session, credential });
        const surplus = this.idle.length > this.settings.concurrency ? this.idle.shift()?.session : undefined;
        void surplus?.close().then(() => this.sessions.delete(surplus));
      }
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.sessions].map((session) => session.close()));
  }

  private async take(credential: string | undefined): Promise<Session> {
    // The SDK is slow to load, and a server with no connectors has no use for it.
    const { Session } = await import('./session.js');
    if (this.closed) throw new ConnectorError('is closed, since the server is stopping');
    const index = this.idle.findLastIndex((each) => each.credential === credential);
    const [kept] = index < 0 ? [] : this.idle.splice(index, 1);
    if (kept) return kept.session;

    const { settings } = this;
    const { folder, env, clock, onDiagnostic, onToolsChanged } = this.host;
    if ('url' in settings && settings.oauth) {
      const secret = required(env, settings.oauth.clientSecretEnv, 'clientSecretEnv');
      this.oauth ??= new OAuthClient(settings.oauth, settings.url, secret, clock);
    }
    const access = accessTo(settings, env, credential, this.oauth);
    const session = new Session({ settings, folder, access, onDiagnostic }, onToolsChanged);
    this.sessions.add(session);
    return session;
  }
}
