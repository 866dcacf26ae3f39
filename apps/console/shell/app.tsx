import { QueryClientProvider, useQuery } from '@tanstack/react-query';
import { type ReactNode, useMemo, useState } from 'react';
import { useLiveUpdates } from '../base/api/live.js';
import { problemOf } from '../base/api/problems.js';
import { createCache } from '../base/api/queries.js';
import { clientWith, type Credentials, SessionContext, useCredentials } from '../base/api/session.js';
import { useParameter } from '../base/ui/addresses.js';
import { Loaded } from '../base/ui/loaded.js';
import { Toasts } from '../base/ui/toasts.js';
import { Frame } from './frame.js';
import { SignIn } from './sign-in.js';
import { useAppliedTheme } from './theme.js';
import { Views } from './views.js';

export function App(): ReactNode {
  useAppliedTheme();
  const credentials = useCredentials();
  // A position means another moment in each workspace, so an address that holds one names its workspace.
  const [workspace] = useParameter('workspace');
  if (!credentials || (workspace ?? credentials.workspace) !== credentials.workspace)
    return <SignIn workspace={workspace} elsewhere={credentials?.workspace} />;
  return <OwnCache key={JSON.stringify(credentials)} credentials={credentials} />;
}

/** What one member has read is gone when another signs in. */
function OwnCache({ credentials }: { credentials: Credentials }): ReactNode {
  const [cache] = useState(createCache);
  return (
    <QueryClientProvider client={cache}>
      <SignedIn credentials={credentials} />
    </QueryClientProvider>
  );
}

function SignedIn({ credentials }: { credentials: Credentials }): ReactNode {
  const { workspace } = credentials;
  const client = useMemo(() => clientWith(credentials), [credentials]);
  const [startedAt, setStartedAt] = useState<number>();
  const member = useQuery({
    queryKey: ['getMe'],
    queryFn: () => client.getMe({}, { onPosition: (position) => setStartedAt((first) => first ?? position) }),
  });
  const connected = useLiveUpdates(client, startedAt);
  const me = member.data;
  const session = useMemo(() => me && { client, workspace, me, connected }, [client, workspace, me, connected]);

  if (problemOf(member.error)?.status === 401)
    return <SignIn workspace={workspace} ended={credentials.token ? 'token' : 'session'} />;
  return (
    <Loaded reading={member}>
      {() => (
        <SessionContext key={me?.name} value={session}>
          <Frame>
            <Views />
          </Frame>
          <Toasts />
        </SessionContext>
      )}
    </Loaded>
  );
}
