import { kindOf } from './dialects.js';
import { byStart, type Span, textAttribute } from './span.js';

/** The status, or the class that OpenAI's and Anthropic's clients throw for it, with or without its module. */
const TROUBLE = /^(?:429|5\d\d|(?:\w+\.){0,3}(?:RateLimit|InternalServer|ServiceUnavailable|Overloaded)Error)\b/;

/** Whether the last model call failed with a 429 or 5xx. Without a type, Python's status begins with the class. */
export function endsInProviderTrouble(spans: Span[]): boolean {
  const last = spans.toSorted(byStart).findLast((span) => kindOf(span) === 'model');
  return last?.error !== undefined && TROUBLE.test(textAttribute(last, ['error.type']) ?? last.error);
}
