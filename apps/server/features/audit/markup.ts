import type { Postmortem } from '#libs/api/routes/audit/postmortem';

export type Cell = string | number | null | undefined;

/** Makes the blocks of a document. Whatever text it is given stays text. */
export interface Markup {
  heading: (level: number, text: string) => string;
  paragraph: (text: string) => string;
  list: (items: string[]) => string;
  table: <Item>(items: Item[], columns: Record<string, (item: Item) => Cell>) => string;
  diff: (patch: string) => string;
  chart: (report: Postmortem) => string;
}
