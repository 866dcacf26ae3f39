import { createContext, use } from 'react';
import { type Client, createClient } from '#libs/api/client';
import type { Permission } from '#libs/domain/access/roles';
import { BASE_PATH } from './base.js';
import { type Area, Stored, useStored } from './stored.js';

export interface Credentials {
  /** Empty for somebody who has signed in, whose cookie stands in for it. */
  token: string;
  workspace: string;
}

export interface Session {
  client: Client;
  workspace: string;
  me: Awaited<ReturnType<Client['getMe']>>;
  /** The server was heard from, so what is shown is current. */
  connected: boolean;
}

const offered = document.querySelector<HTMLMetaElement>('meta[name="single-sign-on"]')?.content;

/** Missing where the server has none. `workspace` is that of the cookie with which the page was asked for. */
export const SINGLE_SIGN_ON = offered ? (JSON.parse(offered) as { loginUrl: string; workspace?: string }) : undefined;

const ofCookie = SINGLE_SIGN_ON?.workspace ? { token: '', workspace: SINGLE_SIGN_ON.workspace } : undefined;
const forTab = Stored.at<Credentials>('credentials', 'sessionStorage');
const forBrowser = Stored.at<Credentials>('credentials');

export function useCredentials(): Credentials | undefined {
  const [own, shared] = [useStored(forTab), useStored(forBrowser)];
  return own ?? shared ?? ofCookie;
}

export function signIn(credentials: Credentials, stay: boolean): void {
  forgetToken();
  (stay ? forBrowser : forTab).set(credentials);
}

/** Leaves for the identity provider, and comes back to this address. */
export function signInAtProvider(workspace: string): void {
  forgetToken();
  const returnTo = location.pathname + location.search + location.hash;
  location.assign(`${SINGLE_SIGN_ON?.loginUrl}?${new URLSearchParams({ workspace, returnTo })}`);
}

export async function signOut(): Promise<void> {
  if (!ofCookie) return forgetToken();
  const { ok } = await fetch(`${BASE_PATH}/auth/logout`, { method: 'POST' });
  if (!ok) throw new Error('The server could not sign you out. Try again.');
  forgetToken();
  location.reload();
}

function forgetToken(): void {
  forTab.set(undefined);
  forBrowser.set(undefined);
}

export function clientWith(credentials: Credentials): Client {
  return createClient({ url: location.origin + BASE_PATH, ...credentials });
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  return use(SessionContext)!;
}

export function useMay(permission: Permission): boolean {
  return useSession().me.permissions.includes(permission);
}

export function useSourceHidden(): boolean {
  return useSession().me.sourceHidden;
}

/** Storage that another member, signing in on this browser, is not shown. */
export function useOwnStorage<Value>(key: string, area?: Area): Stored<Value> {
  const { workspace, me } = useSession();
  return Stored.at(`${workspace}/${me.name}/${key}`, area);
}
