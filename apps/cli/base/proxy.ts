import { encodedLogin, proxyAddress, proxyVariable } from '#libs/redaction/proxy-login';
import { isLoopback } from './connection.js';
import { UsageError } from './errors.js';

function proxyIn(variable: string): URL | undefined {
  // undici leaves names to a SOCKS proxy anyway, which is all that the "h" asks for.
  const given = proxyVariable(variable).replace(/^socks5h:/, 'socks5:');
  if (!given) return undefined;
  const address = proxyAddress(given);
  if (address && /^(https?|socks5?):$/.test(address.protocol)) return address;
  // The value is not quoted, since it may hold a password.
  throw new UsageError(`${variable} must be an address such as http://proxy.example.com:3128.`);
}

/**
 * Sends every `fetch` of this process through the proxy that the environment names. Loopback stays direct: a proxy
 * would reach its own machine, and be shown a token that is meant for this one.
 */
export async function honourProxyVariables(): Promise<void> {
  const httpProxy = proxyIn('HTTP_PROXY');
  const httpsProxy = proxyIn('HTTPS_PROXY') ?? httpProxy;
  if (!httpsProxy) return;
  const { Agent, EnvHttpProxyAgent, setGlobalDispatcher } = await import('undici');
  const direct = new Agent();
  const [plain = direct, secure = direct] = [httpProxy, httpsProxy].map((proxy) => {
    if (!proxy) return undefined;
    const login = encodedLogin(proxy);
    return new EnvHttpProxyAgent({
      httpProxy: proxy.href,
      httpsProxy: proxy.href,
      noProxy: proxyVariable('NO_PROXY'),
      token: login && `Basic ${login}`,
      // Plain HTTP goes without a tunnel, since most proxies allow CONNECT only to port 443.
      proxyTunnel: false,
    });
  });
  setGlobalDispatcher(
    direct.compose((dispatch) => (request, handler) => {
      const origin = new URL(request.origin!);
      if (isLoopback(origin)) return dispatch(request, handler);
      return (origin.protocol === 'https:' ? secure : plain).dispatch(request, handler);
    }),
  );
}
