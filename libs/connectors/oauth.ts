import { z } from 'zod';
import type { Clock } from '#libs/clock/clock';
import { ConnectorError } from './connector-error.js';
import type { OAuthSettings } from './settings.js';

const TIMEOUT_MILLISECONDS = 10_000;
/** A token is replaced this long before it expires, or halfway through a short life. */
const MARGIN_SECONDS = 60;
const REMEMBERED_TOKENS = 8;

const Granted = z.object({
  access_token: z.string().regex(/^[!-~]+$/),
  expires_in: z.coerce.number().positive().catch(Infinity),
});
/** Only the code is shown. The description is free text, which may quote the secret. */
const Refused = z.object({ error: z.string().regex(/^[a-z_]{1,40}$/) });

/** Access tokens by the client credentials grant (RFC 6749, 4.4), shared by all sessions of one connector. */
export class OAuthClient {
  /** The latest tokens. A call that is still in flight may echo an older one. */
  private issued: string[] = [];
  private current: { token: string; renewAt: number } | undefined;
  private pending: Promise<string> | undefined;
  private isSecretInBody = false;

  constructor(
    private readonly settings: OAuthSettings,
    private readonly connectorUrl: string,
    private readonly secret: string,
    private readonly clock: Clock,
  ) {}

  secrets(): string[] {
    return [this.secret, ...this.issued];
  }

  /** `rejected` is one that the connector has just turned away. */
  async token(rejected?: string): Promise<string> {
    const { current } = this;
    if (current && current.token !== rejected && this.clock.now() < current.renewAt) return current.token;
    this.current = undefined;
    return (this.pending ??= this.renew().finally(() => (this.pending = undefined)));
  }

  private async renew(): Promise<string> {
    const askedAt = this.clock.now();
    let answer = await this.ask(this.isSecretInBody);
    // The standard has every server take Basic, but many take a client's secret only in the body.
    if (answer.status === 400 || answer.status === 401) {
      const other = await this.ask(!this.isSecretInBody);
      if (other.status === 200) this.isSecretInBody = !this.isSecretInBody;
      if (other.status === 200 || Refused.safeParse(answer.body).data?.error === 'invalid_client') answer = other;
    }
    const granted = Granted.safeParse(answer.body).data;
    if (!granted) {
      const code = Refused.safeParse(answer.body).data?.error ?? 'no token';
      throw new ConnectorError(`got no OAuth token: its tokenUrl answered with HTTP status ${answer.status} (${code})`);
    }
    const { access_token: token, expires_in: seconds } = granted;
    this.current = { token, renewAt: askedAt + Math.max(seconds - MARGIN_SECONDS, seconds / 2) * 1000 };
    this.issued = [...this.issued, token].slice(-REMEMBERED_TOKENS);
    return token;
  }

  private async ask(isSecretInBody: boolean): Promise<{ status: number; body: unknown }> {
    const { tokenUrl, clientId, scope, audience, resource = this.connectorUrl.replace(/[?#].*/, '') } = this.settings;
    const client = isSecretInBody ? { client_id: clientId, client_secret: this.secret } : {};
    const fields = Object.entries({ grant_type: 'client_credentials', scope, audience, resource, ...client });
    const basic = btoa([clientId, this.secret].map(encodeURIComponent).join(':'));
    try {
      const response = await fetch(tokenUrl, {
        method: 'POST',
        headers: { accept: 'application/json', ...(!isSecretInBody && { authorization: `Basic ${basic}` }) },
        body: new URLSearchParams(fields.filter((field): field is [string, string] => Boolean(field[1]))),
        // The secret goes only where the operator's file says.
        redirect: 'manual',
        signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS),
      });
      return { status: response.status, body: await response.json().catch(() => undefined) };
    } catch (error) {
      const { name, cause } = error as Error & { cause?: { code?: string } };
      throw new ConnectorError(`got no OAuth token: its tokenUrl cannot be reached (${cause?.code ?? name})`);
    }
  }
}
