import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import type { ClientAuth, Configuration } from 'openid-client';
import type { Logger } from 'pino';
import type { Description } from '#libs/domain/access/people';
import type { Role } from '#libs/domain/access/roles';
import type { Identity } from '#libs/domain/access/sign-in';
import { Refusal } from '#libs/domain/kernel/refusal';
import { DEFAULT_WORKSPACE } from '#libs/domain/workspace/state';
import type { Keys } from '#libs/keys/keys';
import { LOGGER, OPERATOR_FILE } from '../../platform/config/node.js';
import { OperatorFile } from '../../platform/config/operator-file.js';
import type { SignInSettings } from '../../platform/config/sign-in-settings.js';

const TIMEOUT_SECONDS = 10;
const LONGEST_NAME = 256;

/** What ties the provider's answer to the sign-in that asked for it. */
export interface Checks {
  state: string;
  nonce: string;
  verifier: string;
}

export interface Claims {
  subject: string;
  groups: string[];
  description: Description;
}

function textOf(claim: unknown): string | undefined {
  if (typeof claim !== 'string') return undefined;
  // Nothing in a name may break a line, or turn the text that follows it around.
  return (
    claim
      .slice(0, LONGEST_NAME)
      .replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}]/gu, ' ')
      .trim() || undefined
  );
}

/** A claim's name may hold dots, as a URL does. Otherwise they lead into it, as in "realm_access.roles". */
function claimAt(claims: Record<string, unknown>, name: string): unknown {
  return claims[name] ?? name.split('.').reduce<unknown>((part, key) => (part as typeof claims)?.[key], claims);
}

/** The OpenID provider of the operator's file. It is first asked when somebody signs in, so a start never waits for it. */
@Injectable()
export class IdentityProvider implements OnModuleInit {
  private discovered?: Configuration;

  constructor(
    @Inject(OPERATOR_FILE) private readonly operatorFile: OperatorFile,
    @Inject(LOGGER) private readonly logger: Logger,
  ) {}

  onModuleInit(): void {
    if (this.operatorFile.signIn && !this.secret)
      throw new Error(`signIn.clientSecretEnv names ${this.settings.clientSecretEnv}, which is not set.`);
  }

  get settings(): SignInSettings {
    if (this.operatorFile.signIn) return this.operatorFile.signIn;
    throw new Refusal('not-found', "This server has no single sign-on. Its operator's file needs `signIn`.");
  }

  rolesOf(workspace: string): Map<string, Role> {
    const roles = workspace === DEFAULT_WORKSPACE ? this.settings.roles : this.settings.workspaces?.get(workspace);
    if (roles) return roles;
    throw new Refusal('not-found', 'Single sign-on serves no workspace of that name. Check it, or use a token.');
  }

  identityOf({ digest }: Keys, subject: string): Identity {
    const issuer = new URL(this.settings.issuer).href.replace(/\/$/, '');
    return { issuer: digest('identity', issuer), identity: digest('identity', `${issuer} ${subject}`) };
  }

  async authorizationUrl(callback: string, { state, nonce, verifier }: Checks): Promise<string> {
    const [oidc, provider] = await Promise.all([import('openid-client'), this.discover()]);
    // Some providers give groups only for a scope, and others refuse a scope that they do not know.
    const offered = provider.serverMetadata().scopes_supported ?? [];
    const forGroups = ['groups', this.settings.groupsClaim].filter((scope) => offered.includes(scope));
    return oidc.buildAuthorizationUrl(provider, {
      redirect_uri: callback,
      scope: [...new Set(['openid', 'profile', 'email', ...forGroups])].join(' '),
      state,
      nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
    }).href;
  }

  /** `answer` is the callback's address, with the query that the provider gave it. */
  async claimsFrom(answer: URL, { state, nonce, verifier }: Checks): Promise<Claims> {
    const [oidc, provider] = await Promise.all([import('openid-client'), this.discover()]);
    const { groupsClaim } = this.settings;
    try {
      const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
      const tokens = await oidc.authorizationCodeGrant(provider, answer, checks);
      const signed = tokens.claims()!;
      const isWhole = claimAt(signed, groupsClaim) !== undefined && signed.name && signed.email;
      const asksMore = !isWhole && provider.serverMetadata().userinfo_endpoint;
      const claims = {
        ...(asksMore && (await oidc.fetchUserInfo(provider, tokens.access_token, signed.sub))),
        ...signed,
      };
      const description = { name: textOf(claims.name ?? claims.preferred_username), email: textOf(claims.email) };
      return { subject: signed.sub, groups: [claimAt(claims, groupsClaim) ?? []].flat().map(String), description };
    } catch (error) {
      if (error instanceof oidc.AuthorizationResponseError)
        throw new Refusal('forbidden', `The identity provider did not sign you in (${textOf(error.error)}).`);
      if (error instanceof TypeError || (error as { code?: string }).code === 'OAUTH_TIMEOUT') throw this.down(error);
      this.logger.warn({ err: error }, "the identity provider's answer was not accepted");
      throw new Refusal(
        'unauthenticated',
        "The identity provider's answer was not accepted. The server's own log has the cause.",
      );
    }
  }

  private get secret(): string {
    return process.env[this.settings.clientSecretEnv]?.trim() ?? '';
  }

  private async discover(): Promise<Configuration> {
    const oidc = await import('openid-client');
    const issuer = new URL(this.settings.issuer);
    const authenticate: ClientAuth = (server, ...rest) => {
      const takesBasic = server.token_endpoint_auth_methods_supported?.includes('client_secret_basic') ?? true;
      return (takesBasic ? oidc.ClientSecretBasic : oidc.ClientSecretPost)(this.secret)(server, ...rest);
    };
    const execute = issuer.protocol === 'http:' ? [oidc.allowInsecureRequests] : [];
    if (this.discovered) return this.discovered;
    return (this.discovered = await oidc
      .discovery(issuer, this.settings.clientId, undefined, authenticate, { execute, timeout: TIMEOUT_SECONDS })
      .catch((error: unknown) => Promise.reject<Configuration>(this.down(error))));
  }

  private down(error: unknown): Refusal {
    this.logger.warn({ err: error }, 'the identity provider cannot be used');
    return new Refusal(
      'provider-unavailable',
      "The identity provider does not answer as it should. Try again shortly. The server's own log has the cause.",
    );
  }
}
