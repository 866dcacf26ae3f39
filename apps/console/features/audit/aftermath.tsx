import { Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { recallWords } from '#libs/wording/recall';
import { useRead } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { agentAddress } from '../../base/ui/addresses.js';
import { Notice } from '../../base/ui/notice.js';

/** What a withdrawal leaves to look at, until the next release. */
export function Aftermath({ agent }: { agent: string }): ReactNode {
  const [path] = useLocation();
  const withdrawn = useRead('getAftermath', { agent }).data?.withdrawn;
  const readsLog = useMay('readLog');
  if (!withdrawn?.totals.runs || /\/history\/(recall|postmortem)/.test(path)) return null;
  const { revision, totals } = withdrawn;
  const linkTo = (part: string, label: string): ReactNode => (
    <Link href={agentAddress(agent, `/history/${part}?revision=${revision}`)}>{label}</Link>
  );
  return (
    <Notice tone="warning" icon={Undo2}>
      Withdrawing a revision does not undo what it did. {recallWords(revision, totals)}{' '}
      {linkTo('recall', 'Recall list')}
      {readsLog && <> · {linkTo('postmortem', 'Post-mortem')}</>}
    </Notice>
  );
}
