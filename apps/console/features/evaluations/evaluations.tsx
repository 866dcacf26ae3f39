import { ChartLine, ListChecks } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { Agent } from '#libs/api/routes/agents';
import type { Figures, RevisionFigures } from '#libs/api/routes/evaluations';
import { meanCostText, meanCreditsText, meanTokensText, shortNumber } from '#libs/wording/measurements';
import { usePages, useRead } from '../../base/api/queries.js';
import { useParameter, wholeNumberIn } from '../../base/ui/addresses.js';
import { Badge, Status } from '../../base/ui/badges.js';
import { Empty } from '../../base/ui/empty.js';
import { later } from '../../base/ui/later.js';
import { Loaded } from '../../base/ui/loaded.js';
import { Rate } from '../../base/ui/rate.js';
import { Section } from '../../base/ui/section.js';
import { LoadedTable, Table } from '../../base/ui/table.js';
import { NoText } from '../../base/ui/value.js';
import { useWindow, WindowChoice } from '../../base/ui/window.js';
import { count, duration, figure } from '../../base/ui/words.js';
import { Comparison } from './comparison.js';
import { GuardNotice } from './guard-notice.js';
import { type Counted, RunsLink } from './runs-link.js';
import './evaluations.css';

// Drawing it is costly, so the other reads of this view must not draw it again.
const Chart = memo(later(() => import('./chart.js'), /\/evaluations$/));

export function Evaluations({ agent }: { agent: Agent }): ReactNode {
  const [chosen, choose] = useParameter('revision');
  const revision = wholeNumberIn(chosen) ?? agent.activeRevision;
  const [chosenMode, chooseMode] = useParameter('mode');
  const mode = (['live', 'dry-run'] as const).find((each) => each === chosenMode);
  // Rates that stand side by side are of one mode, unless the reader asks for both.
  const shown = chosenMode === 'both' ? undefined : (mode ?? agent.mode);
  const within = { agent: agent.name, since: useWindow(), mode: shown };
  const countedIn = (number: number): Counted => ({
    agent: agent.name,
    revision: number,
    mode: shown,
    endedSince: within.since,
  });
  const allRuns = (row: RevisionFigures, shownAs?: ReactNode): ReactNode => (
    <RunsLink to={{ ...countedIn(row.revision), status: 'completed-or-failed' }} runs={row.runs}>
      {shownAs}
    </RunsLink>
  );
  const series = useRead('getEvaluationSeries', within, { keep: true });
  const revisions = usePages('listEvaluations', { ...within, order: 'desc', limit: 10 });
  const evaluations = useRead('getEvaluations', { ...within, revision }, { keep: true });

  const whereAny = (text: (row: RevisionFigures) => string | null): false | ((row: RevisionFigures) => ReactNode) =>
    !!revisions.data?.some(text) && ((row) => text(row) && allRuns(row, text(row)));

  return (
    <>
      <GuardNotice agent={agent.name} />
      <Comparison agent={agent} candidate={revision} mode={mode} />
      <Section
        title="Issue rate over time"
        about="The share of judged runs that missed a criterion. The band is its 95% interval."
        actions={
          <>
            <select
              className="input"
              aria-label="Mode"
              value={shown ?? 'both'}
              onChange={({ target }) => chooseMode(target.value)}
            >
              <option value="live">Live runs</option>
              <option value="dry-run">Dry runs</option>
              <option value="both">Live and dry runs</option>
            </select>
            <WindowChoice />
          </>
        }
      >
        <div className="card chart">
          <Loaded reading={series}>
            {(data) =>
              data.buckets.some(({ revisions: some }) => some.some(({ evaluated }) => evaluated > 0)) ? (
                <Chart series={data} active={agent.activeRevision} agent={agent.name} mode={shown} />
              ) : (
                <Empty icon={ChartLine} title="No judged runs in this window">
                  A production run counts once each criterion of its revision has a verdict.
                </Empty>
              )
            }
          </Loaded>
        </div>
      </Section>

      <Section
        title={`Criteria of revision ${evaluations.data?.revision ?? revision}`}
        about={
          !!evaluations.data?.unjudged && (
            <>
              Each counts the runs that have its verdict. The revision's issue rate leaves out{' '}
              <RunsLink
                to={{ ...countedIn(evaluations.data.revision), evaluated: false }}
                runs={evaluations.data.unjudged}
              >
                {count(evaluations.data.unjudged, 'unjudged run')}
              </RunsLink>
              .
            </>
          )
        }
      >
        <Loaded reading={evaluations}>
          {({ criteria, revision: number, evaluated: wholly }) => (
            <Table
              label="Criteria"
              rows={criteria}
              keyOf={({ id }) => id}
              empty={
                <Empty icon={ListChecks} title="This revision has no criteria">
                  Add some in a draft, or a “Success criteria” section to its instructions.
                </Empty>
              }
              columns={{
                Criterion: ({ text }) => text ?? <NoText />,
                Severity: ({ severity }) => <Status of={severity} />,
                Missed: ({ id, withIssues, evaluated }) => (
                  <span>
                    <RunsLink to={{ ...countedIn(number), criterion: id }} runs={withIssues} /> of{' '}
                    {evaluated === wholly ? (
                      <RunsLink to={{ ...countedIn(number), evaluated: true }} runs={evaluated} />
                    ) : (
                      figure(evaluated)
                    )}
                  </span>
                ),
                'Issue rate': (row) => <IssueRate of={row} to={{ ...countedIn(number), criterion: row.id }} />,
              }}
            />
          )}
        </Loaded>
      </Section>

      {!!evaluations.data?.scores.length && <Scores of={evaluations.data} to={countedIn(evaluations.data.revision)} />}

      <Section
        title="Revisions"
        about={`${shown ? `Their ${shown === 'live' ? 'live' : 'dry'} runs. ` : ''}Choose one to see its criteria, and how it compares.`}
      >
        <LoadedTable
          label="Revisions"
          reading={revisions}
          keyOf={(row) => row.revision}
          columns={{
            Revision: ({ revision: number }) => (
              <div className="row">
                <button className="row-link" aria-pressed={number === revision} onClick={() => choose(number)}>
                  Revision {number}
                </button>
                {number === agent.activeRevision && <Badge hue="good">Active</Badge>}
              </div>
            ),
            Runs: (row) => allRuns(row),
            Unjudged: (row) => <RunsLink to={{ ...countedIn(row.revision), evaluated: false }} runs={row.unjudged} />,
            'Issue rate': (row) => <IssueRate of={row} to={{ ...countedIn(row.revision), issues: 'any' }} />,
            'Failure rate': (row) => (
              <RunsLink to={{ ...countedIn(row.revision), status: 'failed' }} runs={row.failed}>
                <Rate rate={row.failureRate} interval={row.failureInterval} />
              </RunsLink>
            ),
            'Mean tokens': whereAny(meanTokensText),
            'Mean cost': whereAny(meanCostText),
            'Mean credits': whereAny(meanCreditsText),
            'Mean duration': (row) =>
              row.meanDurationSeconds !== null && allRuns(row, duration(row.meanDurationSeconds)),
          }}
        />
      </Section>
    </>
  );
}

function Scores({ of: { revision, scores, runs }, to }: { of: RevisionFigures; to: Counted }): ReactNode {
  return (
    <Section
      title={`Scores of revision ${revision}`}
      about={
        <>
          Of{' '}
          <RunsLink to={{ ...to, status: 'completed-or-failed' }} runs={runs}>
            {count(runs, 'run')}
          </RunsLink>
          . Yes counts as 1, and no as 0.
        </>
      }
    >
      <Table
        label="Scores"
        rows={scores}
        keyOf={({ name }) => name}
        columns={{
          Score: ({ name }) => name,
          'Runs scored': (score) => figure(score.count),
          Mean: ({ mean }) => <b>{shortNumber(mean)}</b>,
          '95% interval': ({ interval }) => interval?.map(shortNumber).join(' to ') ?? '–',
        }}
      />
    </Section>
  );
}

function IssueRate({ of: { issueRate, interval, withIssues }, to }: { of: Figures; to: Counted }): ReactNode {
  return (
    <RunsLink to={to} runs={withIssues}>
      <Rate rate={issueRate} interval={interval} />
    </RunsLink>
  );
}
