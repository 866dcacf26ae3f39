import { blotter } from './blotter.js';

/** Parsers, validators and the model SDK quote their input in the message. */
const QUOTES_ITS_INPUT = /^(?:SyntaxError|\$?ZodError|YAML|AI_)/;
const DEEPEST_CAUSE = 5;

interface Thrown {
  name?: unknown;
  message?: unknown;
  stack?: unknown;
  code?: unknown;
  cause?: unknown;
  errors?: unknown;
  /** A mail server's answer, which names the recipient. */
  responseCode?: unknown;
}

/**
 * What the server's log keeps of an error. pino's own serializer copies every property, and libraries put a request's
 * body, a query's parameters or a failing row there.
 */
export function errorSerializer(secrets: string[]): (error: unknown) => object {
  const blot = blotter(secrets);
  const serialize = (error: unknown, depth = 0): object => {
    const { name = typeof error, message, stack, code, cause, errors, responseCode } = Object(error) as Thrown;
    const words = typeof message === 'string' ? message : '';
    const isQuoting = QUOTES_ITS_INPUT.test(String(name)) || responseCode !== undefined;
    const inner =
      depth < DEEPEST_CAUSE ? (cause ?? (Array.isArray(errors) ? (errors[0] as unknown) : undefined)) : undefined;
    return {
      type: name,
      message: isQuoting ? undefined : blot(words),
      code: [responseCode, code].find((each) => typeof each === 'string' || typeof each === 'number'),
      stack:
        typeof stack === 'string'
          ? stack
              .replace(words, '')
              .match(/^ +at .*/gm)
              ?.join('\n')
          : undefined,
      cause: inner === undefined ? undefined : serialize(inner, depth + 1),
    };
  };
  return (error) => serialize(error);
}
