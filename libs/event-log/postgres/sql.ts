/** A script takes no parameters, so text goes in base64, which has no character that needs escaping. */
export function base64(value: string): string {
  return `'${Buffer.from(value).toString('base64')}'`;
}

export function decoded(base64Text: string): string {
  return `convert_from(decode(${base64Text}, 'base64'), 'UTF8')`;
}

/** JSON texts, which hold no raw line feed, as an SQL array. */
export function lines(base64Text: string): string {
  return `string_to_array(${decoded(base64Text)}, chr(10))`;
}

/** The length of a workspace's log, by one step into the primary key. */
export function lengthOf(workspace: string): string {
  return `coalesce((SELECT position + 1 FROM revline_entries WHERE workspace = ${workspace} ORDER BY position DESC LIMIT 1), 0)`;
}

/** The store's clock, in milliseconds since 1970. */
export const NOW = 'extract(epoch FROM clock_timestamp())::float8 * 1000';

/**
 * A column for every read: a connection refuses an answer whose last row has it set. Checking once is not enough, since
 * a pooler can move a connection to another server.
 */
export const STANDBY = 'pg_is_in_recovery() AS standby';
