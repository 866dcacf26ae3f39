import type { ReactNode } from 'react';
import { useAll } from '../../base/api/queries.js';
import { useParameter } from '../../base/ui/addresses.js';
import { Select } from '../../base/ui/fields.js';

interface ChoiceProps {
  agent: string;
  shown: number | undefined;
  /** What choosing none is called, where that is allowed. */
  none?: string;
}

/** Among those that have been in production. The choice stands in the address, and clears its window. */
export function RevisionChoice({ agent, shown, none }: ChoiceProps): ReactNode {
  const [, choose] = useParameter('revision');
  const revisions = useAll('listRevisions', { agent }).data?.filter(({ state }) => state !== 'draft');
  return (
    <Select
      label="Revision"
      value={shown ?? ''}
      onChange={({ target }) => choose(target.value, { since: undefined, until: undefined })}
    >
      {none && <option value="">{none}</option>}
      {revisions
        ?.map(({ number }) => number)
        .sort((one, other) => other - one)
        .map((number) => (
          <option key={number} value={number}>
            Revision {number}
          </option>
        ))}
    </Select>
  );
}
