import { secretsWrittenIn } from '#libs/connectors/written-secrets';
import { proxySecrets } from '#libs/redaction/proxy-login';
import { type OperatorFile, secretVariables } from './operator-file.js';

/** The secrets in the server's environment, and those that the operator's file holds. */
export function operatorSecrets(file: OperatorFile): string[] {
  const variables = ['REVLINE_KEY', 'REVLINE_ADMIN_TOKEN', 'REVLINE_STORE', ...secretVariables(file)];
  return [
    ...variables.flatMap((name) => process.env[name]?.trim() ?? []),
    ...proxySecrets(),
    ...Object.values(file.connectors).flatMap(secretsWrittenIn),
  ];
}
