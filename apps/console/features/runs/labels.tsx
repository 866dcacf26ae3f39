import { type LucideIcon, MessagesSquare, Tag, User } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Run } from '#libs/api/routes/runs';

const ICONS = { conversation: MessagesSquare, user: User, tag: Tag } satisfies Record<string, LucideIcon>;
type Kind = keyof typeof ICONS;

export function labelsOf({ conversation, user, tags }: Run): [Kind, string][] {
  const all: [Kind, string | null][] = [
    ['conversation', conversation],
    ['user', user],
    ...tags.map((tag): [Kind, string] => ['tag', tag]),
  ];
  return all.filter((label): label is [Kind, string] => label[1] !== null);
}

/** Each leads to the runs of this one's group that share it. */
export function LabelLinks({ run, only }: { run: Run; only?: Kind }): ReactNode {
  const links = labelsOf(run).map(([kind, value]) => {
    if (only && kind !== only) return null;
    const Icon = ICONS[kind];
    const query = new URLSearchParams({ [kind]: value, ...(run.source === 'test' && { group: 'test' }) });
    return (
      <Link key={`${kind} ${value}`} href={`/runs?${query}`} title={`All runs with the ${kind} ${value}`}>
        {!only && <Icon aria-hidden />}
        {value}
      </Link>
    );
  });
  return <div className="labels">{links}</div>;
}

/** Rows for `Facts`. */
export function labelFacts(run: Run): Record<string, ReactNode> {
  return {
    Conversation: run.conversation && <LabelLinks run={run} only="conversation" />,
    User: run.user && <LabelLinks run={run} only="user" />,
    Tags: run.tags.length > 0 && <LabelLinks run={run} only="tag" />,
    Trace: run.traceId && <code>{run.traceId}</code>,
  };
}
