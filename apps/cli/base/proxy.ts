import { isLoopback } from './connection.js';
import { UsageError } from './errors.js';

/** The lower-case name wins, and an address with no scheme is HTTP, as for curl. */
function proxyIn(variable: string): string {
  const given = process.env[variable.toLowerCase()] || process.env[variable];
  if (!given) return '';
  const address = given.includes('://') ? given : `http://${given}`;
  if (URL.canParse(address)) return address;
  // The value is not quoted, since it may hold a password.
  throw new UsageError(`${variable} must be an address such as http://proxy.example.com:3128.`);
}

/**
 * Sends every `fetch` of this process through the proxy that the environment names. Loopback stays direct: a proxy
 * would reach its own machine, and be shown a token that is meant for this one.
 */
export async function honourProxyVariables(): Promise<void> {
  const [httpProxy, httpsProxy] = [proxyIn('HTTP_PROXY'), proxyIn('HTTPS_PROXY')];
  if (!httpProxy && !httpsProxy) return;
  const { Agent, EnvHttpProxyAgent, setGlobalDispatcher } = await import('undici');
  const direct = new Agent();
  // Plain HTTP goes without a tunnel, since most proxies allow CONNECT only to port 443.
  const proxied = new EnvHttpProxyAgent({ httpProxy, httpsProxy, proxyTunnel: false });
  setGlobalDispatcher(
    proxied.compose(
      (dispatch) => (request, handler) =>
        isLoopback(new URL(request.origin!)) ? direct.dispatch(request, handler) : dispatch(request, handler),
    ),
  );
}
