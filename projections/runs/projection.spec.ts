import { expect, test } from '@jest/globals';
import type Database from 'better-sqlite3';
import type { Listing } from '#libs/projection-runner/listing';
import { proposalList, proposalsView } from '#projections/proposals/projection';
import { approvalList, callList, toolsView } from '#projections/tools/projection';
import { tablesInMemory } from '../../test/support/view-tables.js';
import { runList, runsView } from './projection.js';

const subsets = (columns: string[]) =>
  columns.reduce<string[][]>((sets, column) => [...sets, ...sets.map((set) => [...set, column])], [[]]);

test.each([
  ['runs', runsView, runList, [], ['agent', 'revision', 'status', 'source', 'mode', 'verdict', 'tool']],
  [
    'runs that missed a criterion',
    runsView,
    runList,
    ['missed'],
    ['agent', 'revision', 'status', 'source', 'mode', 'verdict'],
  ],
  ['writes', toolsView, callList, ['realWrite'], ['agent', 'revision', 'status']],
  ['approvals', toolsView, approvalList, [], ['agent', 'status']],
  ['proposals', proposalsView, proposalList, [], ['agent', 'status']],
])('in a list of %s, an index seeks every filter of any combination', async (_, view, listing, always, columns) => {
  const { db, source } = await tablesInMemory(view);
  let plans = '';
  const explain = (sql: string) => ({
    all(...values: unknown[]) {
      plans += JSON.stringify(db.prepare(`EXPLAIN QUERY PLAN ${sql}`).all(...values));
      return [];
    },
  });
  const prepare = (sql: string) => (sql.startsWith('SELECT born') ? explain(sql) : db.prepare(sql));
  const { reader } = view.open({ writing: db, reading: { prepare } as unknown as Database.Database });

  for (const filters of subsets(columns).map((some) => [...always, ...some])) {
    plans = '';
    const where = Object.fromEntries(filters.map((column) => [column, column === 'tool' ? 'a' : ['a', 'b']]));
    reader.list(listing as Listing, { where, limit: 10 }, 100);
    expect({ filters, unsought: filters.filter((column) => !plans.includes(`${column}=?`)) }).toEqual({
      filters,
      unsought: [],
    });
  }
  await source.destroy();
});
