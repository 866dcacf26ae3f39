import { type ComponentType, type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { Trial, TrialReport, TriedExample } from '#libs/api/routes/trials';
import { measurementRows } from '#libs/wording/measurements';
import {
  actionChanges,
  actionsNote,
  criteriaText,
  exampleText,
  someNames,
  trialText,
  unenforcedText,
  verdictText,
  worstFirst,
} from '#libs/wording/trials';
import { useNaming } from '../../base/api/people.js';
import { useRead } from '../../base/api/queries.js';
import { revisionAddress, useParameter, wholeNumberIn } from '../../base/ui/addresses.js';
import { Status } from '../../base/ui/badges.js';
import { Button } from '../../base/ui/button.js';
import { Confirmation } from '../../base/ui/confirmation.js';
import { Dialog } from '../../base/ui/dialog.js';
import { Loaded, More } from '../../base/ui/loaded.js';
import { Notice } from '../../base/ui/notice.js';
import { Section } from '../../base/ui/section.js';
import { Segments } from '../../base/ui/segments.js';
import { Table } from '../../base/ui/table.js';
import { count, figure, shortId } from '../../base/ui/words.js';

/** Shows two runs side by side. The views of runs stand above trials, so the shell passes it in. */
type Pair = ComponentType<{ sides: { title: string; run: string | null }[] }>;

const EXAMPLES_AT_ONCE = 100;
const TONES = { passed: 'good', failed: 'danger', incomplete: 'warning' } as const;

export function TrialPage({ id, Pair }: { id: string; Pair: Pair }): ReactNode {
  return (
    <Loaded reading={useRead('getTrial', { trial: id })}>
      {(trial) => (
        <>
          <Standing trial={trial} />
          {trial.verdict && <Report id={trial.id} Pair={Pair} />}
        </>
      )}
    </Loaded>
  );
}

function Standing({ trial }: { trial: Trial }): ReactNode {
  const { id, agent, candidate, verdict, progress, runs, unenforced, leftOut, reserved } = trial;
  const named = useNaming();
  const cancel = trial.actions.cancel.allowed && !verdict && (
    <Confirmation verb="Stop" what="this trial" change={(client) => client.cancelTrial({ trial: id })}>
      Its runs are interrupted, and it concludes with what it has found.
    </Confirmation>
  );
  const about = (
    <>
      <Link href={revisionAddress(agent, candidate.revision)}>Revision {candidate.revision}</Link>, version{' '}
      {candidate.version}: {trialText(trial, named)}. <code>{id}</code>
    </>
  );
  return (
    <Section title={`Trial ${shortId(id)}`} about={about} actions={cancel}>
      {verdict ? (
        <Notice tone={TONES[verdict]}>
          <b>{verdict === 'incomplete' ? 'It is incomplete.' : `It ${verdict}.`}</b> {verdictText(trial)}
        </Notice>
      ) : (
        <Notice tone="info">
          Round {progress.round}: {figure(progress.settled)} of {count(progress.planned, 'run')} have their verdicts.{' '}
          {runs === 0 && !reserved && 'It waits for a worker.'}
        </Notice>
      )}
      {unenforced.length > 0 && <Notice tone="warning">{unenforcedText(unenforced)}</Notice>}
      {leftOut > 0 && <Notice>It left out {count(leftOut, 'run')} whose input was erased.</Notice>}
    </Section>
  );
}

function Report({ id, Pair }: { id: string; Pair: Pair }): ReactNode {
  // It reads every run, and the trial is over.
  return (
    <Loaded reading={useRead('getTrialReport', { trial: id }, { once: true })}>
      {(report) => (
        <>
          <Actions report={report} />
          {report.removedCriteria.length > 0 && (
            <Notice tone="warning">
              Revision {report.candidate.revision} is no longer judged on{' '}
              {criteriaText(report.removedCriteria, undefined, Infinity)}.
            </Notice>
          )}
          <Examples report={report} Pair={Pair} />
          <Measured report={report} />
        </>
      )}
    </Loaded>
  );
}

function Actions({ report }: { report: TrialReport }): ReactNode {
  const note = actionsNote(report);
  return (
    <Section title={`What revision ${report.candidate.revision} would do`}>
      <ul className="card list">
        {actionChanges(report.actions, `revision ${report.base.revision}`).map(({ text, effect, examples }) => (
          <li key={text} className="wraps">
            <p>
              It {text}. {effect && <Status of={effect} />}
            </p>
            <p className="hint">{someNames(examples, undefined, 20)}</p>
          </li>
        ))}
        {note && <li className="muted">{note}</li>}
      </ul>
    </Section>
  );
}

function Examples({ report, Pair }: { report: TrialReport; Pair: Pair }): ReactNode {
  const [wanted, want] = useParameter('example');
  const [shown, setShown] = useState(EXAMPLES_AT_ONCE);
  const numbered = report.examples.map((example, index) => ({ ...example, number: index + 1 }));
  const opened = numbered.find(({ number }) => number === wholeNumberIn(wanted));
  const more = shown < numbered.length ? () => setShown(shown + EXAMPLES_AT_ONCE) : undefined;
  return (
    <Section title="Examples">
      <Table
        label="Examples"
        rows={worstFirst(numbered).slice(0, shown)}
        keyOf={({ number }) => number}
        columns={{
          Example: ({ name }) => <span className="excerpt clip">{name}</span>,
          Result: ({ result }) => <Status of={result} />,
          Why: (example) => <span className="wraps">{exampleText(example)}</span>,
          Actions: ({ name, number, rounds }) =>
            rounds.length > 0 && (
              <Button repeats aria-label={`Compare the runs of ${name}`} onClick={() => want(number)}>
                Compare
              </Button>
            ),
        }}
      />
      <More of={{ more }} />
      {opened && <Rounds key={opened.number} {...{ report, Pair }} example={opened} onClose={() => want(undefined)} />}
    </Section>
  );
}

interface RoundsProps {
  report: TrialReport;
  example: TriedExample;
  Pair: Pair;
  onClose: () => void;
}

function Rounds({ report, example, Pair, onClose }: RoundsProps): ReactNode {
  const [round, setRound] = useState(0);
  const sides = (['base', 'candidate'] as const).map((side) => ({
    title: `${side === 'base' ? 'Before' : 'After'}: revision ${report[side].revision}`,
    run: example.rounds[round]?.[side] ?? null,
  }));
  const options = example.rounds.map((_, index) => [index, `Round ${index + 1}`] as const);
  return (
    <Dialog title={example.name} size="wide" onClose={onClose}>
      <div className="stack" tabIndex={0}>
        <div className="row">
          <Status of={example.result} />
          <span className="grow wraps">{exampleText(example)}</span>
          {options.length > 1 && <Segments label="Round" options={options} value={round} onChange={setRound} />}
        </div>
        <Pair key={round} sides={sides} />
      </div>
    </Dialog>
  );
}

function Measured({ report: { measurements } }: { report: TrialReport }): ReactNode {
  const rows = measurementRows(measurements.base, measurements.candidate);
  return (
    rows.length > 0 && (
      <Section title="Side by side" about="Of the first round.">
        <Table
          label="Side by side"
          rows={rows}
          keyOf={([label]) => label}
          columns={{ Measure: (row) => row[0], Before: (row) => row[1] ?? '–', After: (row) => row[2] ?? '–' }}
        />
      </Section>
    )
  );
}
