import type { Blame } from '#libs/api/routes/audit/audit';

const LONGEST = 100;

function whole({ field, item, value }: Blame['fields'][number]): string {
  if (field === 'criteria') return (value as { text: string }).text;
  if (item === undefined) return [value].flat().join(', ');
  return ['variables', 'parameters', 'limits', 'extra'].includes(field) ? `${item} = ${JSON.stringify(value)}` : item;
}

/** What a blamed field holds, in a line. */
export function itemInWords(item: Blame['fields'][number]): string {
  const text = whole(item);
  return text.length > LONGEST ? `${text.slice(0, LONGEST).toWellFormed()}…` : text;
}
