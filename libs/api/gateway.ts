// What the gateway adds to MCP. A client that knows nothing of it works all the same.
import type { CallStatus } from '#libs/domain/calls/events';

export const GATEWAY_PATH = '/v1/workspaces/:workspace/runs/:run/gateway';

/** In a call's `_meta`: the caller's own id for it. Sent again with the same id, a write is never made twice. */
export const CALL_KEY = 'revline/key';

/** In a result's `_meta`: a `CallReceipt`. */
export const CALL_RECEIPT = 'revline/call';

export interface CallReceipt {
  id: string;
  status: CallStatus;
  /** The result is that of an earlier call, and nothing was made again. */
  repeat: boolean;
  /** The result is a connector's reply, and the agent has no consent to keep it. */
  transient: boolean;
}

export function gatewayUrl(origin: string, workspace: string, run: string): string {
  return origin + GATEWAY_PATH.replace(':run', run).replace(':workspace', encodeURIComponent(workspace));
}
