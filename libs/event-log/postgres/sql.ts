/** Text as an SQL expression, for a script, which takes no parameters. Base64 has no character that needs escaping. */
export function text(value: string): string {
  return `convert_from(decode('${Buffer.from(value).toString('base64')}', 'base64'), 'UTF8')`;
}

/** JSON texts, which hold no raw line feed, as an SQL array. */
export function textArray(values: string[]): string {
  return `string_to_array(${text(values.join('\n'))}, chr(10))`;
}

/** The length of a workspace's log, by one step into the primary key. */
export function lengthOf(workspace: string): string {
  return `coalesce((SELECT position + 1 FROM revline_entries WHERE workspace = ${workspace} ORDER BY position DESC LIMIT 1), 0)`;
}

/** The store's clock, in milliseconds since 1970. */
export const NOW = 'extract(epoch FROM clock_timestamp())::float8 * 1000';
