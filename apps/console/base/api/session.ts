import { createContext, use } from 'react';
import { type Client, createClient } from '#libs/api/client';
import type { Permission } from '#libs/domain/access/roles';
import { BASE_PATH } from './base.js';
import { type Area, Stored, useStored } from './stored.js';

export interface Credentials {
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

const forTab = Stored.at<Credentials>('credentials', 'sessionStorage');
const forBrowser = Stored.at<Credentials>('credentials');

export function useCredentials(): Credentials | undefined {
  const [own, shared] = [useStored(forTab), useStored(forBrowser)];
  return own ?? shared;
}

export function signIn(credentials: Credentials, stay: boolean): void {
  signOut();
  (stay ? forBrowser : forTab).set(credentials);
}

export function signOut(): void {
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
