import { scanAll } from '#libs/domain/kernel/state';
import { triggers } from '#libs/domain/scheduling/trigger-state';
import { credentials } from '#libs/domain/tools/credential-state';
import { Redactor } from '#libs/redaction/redactor';
import { operatorSecrets } from '../../platform/config/operator-secrets.js';
import type { Site } from '../../platform/timers/reactor.js';
import { revealSecret } from '../scheduling/secrets.js';
import { revealCredential } from '../tools/credentials.js';

/** It knows the deployment's key, the secrets that the operator's file holds or names, members' credentials and webhooks' secrets. */
export async function redactorFor({ deployment, workspace }: Omit<Site, 'run'>): Promise<Redactor> {
  const { key, operatorFile } = deployment.parts;
  const held = [...scanAll(workspace.writer.state, credentials, [], ({ member, connector }) => [member, connector])];
  const wired = [...scanAll(workspace.writer.state, triggers, [], ({ id }) => [id])];
  const revealed = await Promise.all([
    ...held.map((credential) => revealCredential(workspace, credential)),
    ...wired.flatMap(({ id, secret }) =>
      [secret, secret?.previous].flatMap((each) => (each?.encrypted ? revealSecret(workspace, id, each) : [])),
    ),
  ]);
  return new Redactor([key, ...operatorSecrets(operatorFile), ...revealed.flatMap((secret) => secret ?? [])]);
}
