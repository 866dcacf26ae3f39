/** What the Vercel AI SDK throws, and the base classes of OpenAI's and Anthropic's errors. */
const MODEL_ERRORS = ['AI_APICallError', 'OpenAIError', 'AnthropicError'];
/** Also ends a walk along causes that form a ring. */
const MOST_WRAPPERS = 5;

interface Thrown extends Partial<Error> {
  status?: number;
  statusCode?: number;
  /** Where the AI SDK has run out of retries. */
  lastError?: unknown;
}

/** Whether a model's provider answered 429 or 5xx. The same status from anything else may be the revision's fault. */
export function isProviderTrouble(error: unknown, wrappers = 0): boolean {
  if (typeof error !== 'object' || error === null || wrappers > MOST_WRAPPERS) return false;
  const { name = '', statusCode = 0, status = statusCode, lastError, cause } = error as Thrown;
  const isOfModel = [name, ...classesOf(error)].some((each) => MODEL_ERRORS.includes(each));
  return isOfModel ? status === 429 || status >= 500 : isProviderTrouble(lastError ?? cause, wrappers + 1);
}

function classesOf(value: object): string[] {
  const above = Object.getPrototypeOf(value) as object | null;
  return above ? [above.constructor?.name, ...classesOf(above)] : [];
}
