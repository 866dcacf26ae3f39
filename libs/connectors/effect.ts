import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import type { Effect } from '#libs/domain/tools/events';
import type { ConnectorSettings } from './settings.js';

/** What a connector says of its own tool. In MCP, one that does not say otherwise is destructive. */
export function hintOf({ annotations }: Tool): Effect {
  if (annotations?.readOnlyHint) return 'read';
  return annotations?.destructiveHint === false ? 'write' : 'destructive';
}

/** The operator's word comes first, and a tool that nobody vouches for writes. */
export function effectOf({ reads, destructive, trustHints }: ConnectorSettings, tool: string, hint: Effect): Effect {
  if (destructive.includes(tool)) return 'destructive';
  if (reads.includes(tool)) return 'read';
  return trustHints ? hint : 'write';
}
