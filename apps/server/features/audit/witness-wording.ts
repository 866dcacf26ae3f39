import { mayChangeOrigin } from '#libs/domain/audit/origin';
import type { Workspace } from '../../platform/workspaces/workspace.js';
import type { Standing } from './witness-standing.js';

/** What happened and what to do, for the server's log and for every client. */
export function explain({ code, cause }: NonNullable<Standing['problem']>, { checkpoints, writer }: Workspace): string {
  const { name, verifierKey } = checkpoints.signer;
  switch (code) {
    case 'unreachable':
      return `The witness cannot be reached (${cause}). The server keeps trying, and nothing waits for it.`;
    case 'unknown-log':
      return `The witness does not know this log (${cause}). Check its url, and give its operator the origin ${name} and the key ${verifierKey}`;
    case 'invalid-answer':
      return `The witness's answer is of no use (${cause}). Check its url and key in the operator's file.`;
    case 'refused':
      return `The witness refuses this log: ${cause}, and the log does not begin with them. ${
        mayChangeOrigin(writer.state)
          ? 'That is rightly so after the restore that is on record. To go on, an admin runs `revline witnesses new-origin`, and gives each witness the new origin and key.'
          : 'No restore is on record. If there was one, start once with --restored REASON. If not, either the log was tampered with or the witness is at fault.'
      }`;
  }
}
