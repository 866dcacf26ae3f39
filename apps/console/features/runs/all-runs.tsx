import type { ReactNode } from 'react';
import { Page } from '../../base/ui/section.js';
import { RunList } from './run-list.js';

export function AllRuns(): ReactNode {
  return (
    <Page title="Runs">
      <RunList />
    </Page>
  );
}
