import { unescape } from 'node:querystring';

/** The lower-case name wins, as for curl, but not if it is empty. */
export function proxyVariable(name: string): string {
  return (process.env[name.toLowerCase()] || process.env[name] || '').trim();
}

/** Null if it cannot be read. With no scheme it is HTTP. */
export function proxyAddress(text: string): URL | null {
  return URL.parse(text.includes('://') ? text : `http://${text}`);
}

/** For HTTP Basic. Some proxies take a key as the user, with no password, and people leave a "%" unescaped. */
export function encodedLogin({ username, password }: URL): string {
  return username || password ? Buffer.from(unescape(`${username}:${password}`)).toString('base64') : '';
}

/** In each form in which a proxy's error, or a print of the environment, may quote them. */
export function proxySecrets(): string[] {
  return ['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'].flatMap((name) => {
    const address = proxyAddress(process.env[name] ?? '');
    const secret = address?.password || address?.username;
    return secret ? [secret, unescape(secret), encodedLogin(address)] : [];
  });
}
