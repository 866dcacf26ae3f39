import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useStored } from '../../base/api/stored.js';
import { revisionAddress } from '../../base/ui/addresses.js';
import { Notice } from '../../base/ui/notice.js';
import { useTypedStorage } from './typed.js';

/** Points to text in other revisions that only this browser has, such as one that was active when it was typed. */
export function LeftBehind({ agent, shown }: { agent: string; shown: number }): ReactNode {
  const numbers = useStored(useTypedStorage(agent).revisions) ?? [];
  return numbers.map((number) => number !== shown && <TypedInto key={number} agent={agent} number={number} />);
}

function TypedInto({ agent, number }: { agent: string; number: number }): ReactNode {
  return (
    useStored(useTypedStorage(agent).of(number)) && (
      <Notice tone="warning">
        What you typed into <Link href={revisionAddress(agent, number)}>revision {number}</Link> is kept only in this
        browser. Open it to go on, or to discard it.
      </Notice>
    )
  );
}
