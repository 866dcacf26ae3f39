import { type ReactNode, useActionState, useState } from 'react';
import { Link } from 'wouter';
import { explain, problemOf } from '../base/api/problems.js';
import { clientWith, signIn, signInAtProvider, SINGLE_SIGN_ON } from '../base/api/session.js';
import { Button } from '../base/ui/button.js';
import { Checkbox, TextField } from '../base/ui/fields.js';
import { Notice } from '../base/ui/notice.js';
import icon from './icon.svg';

const REFUSED = 'That token was not accepted. Check it, and the workspace.';
const ENDED = {
  token: 'Your token has expired or was revoked. Sign in again; what you typed is kept.',
  session: 'Your session has ended. Sign in again; what you typed is kept.',
};

interface SignInProps {
  workspace?: string;
  ended?: keyof typeof ENDED;
  /** The workspace that they are signed in to, where the address is of another. */
  elsewhere?: string;
}

export function SignIn({ workspace: last = 'default', ended, elsewhere }: SignInProps): ReactNode {
  const [token, setToken] = useState('');
  const [workspace, setWorkspace] = useState(last);
  const [failure, submit, pending] = useActionState(async (_: string | undefined, form: FormData) => {
    const credentials = { token: token.trim(), workspace: workspace.trim() };
    // A header cannot carry it, so fetch would fail as if the server were down.
    if (/[^ -~]/.test(credentials.token)) return REFUSED;
    try {
      await clientWith(credentials).getMe();
    } catch (error) {
      return problemOf(error)?.status === 401 ? REFUSED : explain(error as Error);
    }
    signIn(credentials, form.has('stay'));
    return undefined;
  }, ended && ENDED[ended]);

  const workspaceField = (
    <TextField label="Workspace" value={workspace} onChange={(event) => setWorkspace(event.target.value)} required />
  );

  return (
    <main className="sign-in">
      <title>Sign in · Revline</title>
      <form className="card padded stack" action={submit}>
        <img src={icon} alt="" width={36} height={36} />
        <h1>Sign in to Revline</h1>
        {elsewhere && (
          <Notice tone="info">
            This address is of the workspace {last}. <Link href="/">Go back to {elsewhere}</Link>, or sign in.
          </Notice>
        )}
        {failure && <Notice tone="danger">{failure}</Notice>}
        {SINGLE_SIGN_ON && (
          <>
            {workspaceField}
            <Button tone="primary" onClick={() => signInAtProvider(workspace.trim())} autoFocus>
              Continue with single sign-on
            </Button>
            <p className="hint">Or use a token.</p>
          </>
        )}
        <TextField
          label="Token"
          type="password"
          autoComplete="current-password"
          hint="The first admin's is in the file admin-token, in the server's data folder."
          value={token}
          onChange={(event) => setToken(event.target.value)}
          required
          autoFocus={!SINGLE_SIGN_ON}
        />
        {!SINGLE_SIGN_ON && workspaceField}
        <Checkbox name="stay" label="Stay signed in on this browser" />
        <Button type="submit" tone={SINGLE_SIGN_ON ? 'plain' : 'primary'} busy={pending}>
          Sign in
        </Button>
      </form>
    </main>
  );
}
