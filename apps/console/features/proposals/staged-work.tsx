import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useOptional, useRead } from '../../base/api/queries.js';
import { revisionAddress } from '../../base/ui/addresses.js';
import { Changes } from '../../base/ui/difference.js';
import { Checkbox } from '../../base/ui/fields.js';
import { Loaded } from '../../base/ui/loaded.js';
import { Notice } from '../../base/ui/notice.js';

interface StagedWorkProps {
  agent: string;
  revision: number;
  /** Other text than the proposal's has been saved in it. */
  changed: boolean;
}

/** What has been done in a proposal's draft since it was staged, and whether applying takes that along. */
export function StagedWork({ changed, ...ofDraft }: StagedWorkProps): ReactNode {
  const difference = useRead('diffRevision', changed && ofDraft);
  const draft = <Link href={revisionAddress(ofDraft.agent, ofDraft.revision)}>draft {ofDraft.revision}</Link>;
  return (
    <>
      {useOptional('getEdits', ofDraft).data?.differs && (
        <>
          <Notice tone="warning">You have unsaved edits of {draft}. Save them first if they are to be applied.</Notice>
          <Checkbox required label="Apply without my unsaved edits" />
        </>
      )}
      {changed && (
        <>
          <Notice tone="draft">What has been saved in {draft} since it was staged is applied too:</Notice>
          <Loaded reading={difference}>{(whole) => <Changes of={whole} />}</Loaded>
        </>
      )}
    </>
  );
}
