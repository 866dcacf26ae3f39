import { Inject, Injectable } from '@nestjs/common';
import { scanAll } from '#libs/domain/kernel/state';
import { triggers } from '#libs/domain/scheduling/trigger-state';
import { credentials } from '#libs/domain/tools/credentials';
import { Redactor } from '#libs/redaction/redactor';
import { KEY, OPERATOR_FILE } from '../../platform/config/node.js';
import { OperatorFile, operatorSecrets } from '../../platform/config/operator-file.js';
import { Workspace } from '../../platform/workspaces/workspace.js';
import { revealSecret } from '../scheduling/scheduling.module.js';
import { revealCredential } from '../tools/tools.module.js';

@Injectable()
export class KnownSecrets {
  constructor(
    @Inject(KEY) private readonly key: string,
    @Inject(OPERATOR_FILE) private readonly operatorFile: OperatorFile,
  ) {}

  /** It knows the deployment's key, the secrets that the operator's file holds or names, members' credentials and webhooks' secrets. */
  async redactorFor(workspace: Workspace): Promise<Redactor> {
    const held = [...scanAll(workspace.writer.state, credentials, [], ({ member, connector }) => [member, connector])];
    const wired = [...scanAll(workspace.writer.state, triggers, [], ({ id }) => [id])];
    const revealed = await Promise.all([
      ...held.map((credential) => revealCredential(workspace, credential)),
      ...wired.flatMap(({ id, secret }) =>
        [secret, secret?.previous].flatMap((each) => (each?.encrypted ? revealSecret(workspace, id, each) : [])),
      ),
    ]);
    return new Redactor([
      this.key,
      ...operatorSecrets(this.operatorFile),
      ...revealed.flatMap((secret) => secret ?? []),
    ]);
  }
}
