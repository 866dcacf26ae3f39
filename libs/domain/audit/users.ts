export const USER_KINDS = [
  'run',
  'case',
  'schedule',
  'webhook',
  'trial',
  'write',
  'revision',
  'connector',
  'legal-hold',
] as const;

/** What uses a piece. The id of a revision or a hold is its agent's name. */
export interface User {
  kind: (typeof USER_KINDS)[number];
  id: string;
}
