import { isJsonObject } from '#libs/configuration/json';
import { Configuration } from '#libs/configuration/schema';

/** The keys of an agent file that Revline reads. */
export const OWN_KEYS: ReadonlySet<string> = new Set(['name', ...Object.keys(Configuration.shape)]);

const CLAUDE_CODE_KEYS = `background color disallowedTools effort hooks initialPrompt isolation maxTurns mcpServers
  memory permissionMode`;
const AGENTUSE_KEYS = `anthropic approval channels learning maxSteps mcp_servers metadata notes openai sandbox schedule
  store subagents timeout type version`;
const COPILOT_KEYS = `agents argument-hint disable-model-invocation handoffs infer mcp-servers target user-invocable
  user-invokable`;
const OPENCODE_KEYS = 'disable hidden mode permission permissions steps temperature top_p';

/** The keys that Revline, Claude Code, AgentUse, GitHub Copilot or OpenCode define. */
export const DEFINED_KEYS: ReadonlySet<string> = new Set([
  ...OWN_KEYS,
  ...`${CLAUDE_CODE_KEYS} ${AGENTUSE_KEYS} ${COPILOT_KEYS} ${OPENCODE_KEYS}`.split(/\s+/),
]);

/** Other products have these keys too. Only the shape of the value tells whose it is. */
export function isToldByShape(key: string): key is 'variables' | 'parameters' {
  return key === 'variables' || key === 'parameters';
}

function isListOfNames(value: unknown): boolean {
  return Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === 'string');
}

/** Whether a top-level key goes to `extra`: it is not ours, or has the shape that another product gives it. */
export function isKept(key: string, value: unknown): boolean {
  if (key === 'tools') return isJsonObject(value);
  if (key === 'skills') return typeof value === 'string' || isJsonObject(value) || isListOfNames(value);
  if (isToldByShape(key)) return !Configuration.shape[key].safeParse(value).success;
  return !OWN_KEYS.has(key);
}
