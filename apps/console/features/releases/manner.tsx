import { type ReactNode, useState } from 'react';
import type { Rollout } from '#libs/api/routes/releases/rollouts';
import type { RolloutPlan } from '#libs/domain/releases/candidacy';
import { PHASES_EXAMPLE, phasesIn } from '#libs/wording/rollouts';
import { useRead } from '../../base/api/queries.js';
import { Checkbox, TextField } from '../../base/ui/fields.js';
import type { Entries } from '../../base/ui/form.js';
import { Notice } from '../../base/ui/notice.js';
import { GuardChoice } from './conditions.js';
import './activation.css';

/** With fewer runs in a day, the default phases would last for weeks. */
const BUSY_RUNS = 100;
const DAY = 86_400_000;

/** Whether a change goes out in a rollout, or at once. */
export interface Manner {
  /** Undefined until the agent's traffic is known. */
  rollsOut: boolean | undefined;
  isBusy: boolean;
  /** The candidate of a rollout that is running already. */
  running: number | null;
  choose: (rollsOut: boolean) => void;
  request: (entries: Entries) => { rollout?: RolloutPlan; guard?: true };
}

/** A busy agent's form opens on a rollout. From then on only the person changes that. */
export function useManner(agent: string | false): Manner {
  const [since] = useState(() => new Date(Date.now() - DAY).toISOString());
  const { data, error } = useRead('listEvaluations', !!agent && { agent, since, order: 'desc', limit: 10 });
  const wiring = useRead('getAgent', !!agent && { agent });
  const running = wiring.data?.candidateRevision ?? null;
  const isBusy = (data?.items ?? []).reduce((sum, { runs }) => sum + runs, 0) >= BUSY_RUNS;
  const [rollsOut, choose] = useState(agent ? undefined : false);
  if (rollsOut === undefined && (data ?? error) && (wiring.data ?? wiring.error)) choose(isBusy);

  function request(entries: Entries): ReturnType<Manner['request']> {
    if (!rollsOut) return { guard: entries.checked('guard') || undefined };
    const typed = entries.text('phases');
    const phases = typed === undefined ? undefined : phasesIn(typed);
    if (typed && !phases) throw new Error(`Write each phase as PERCENT[:RUNS][:MINUTESm], such as ${PHASES_EXAMPLE}.`);
    return { rollout: { phases } };
  }
  return { rollsOut, isBusy, running, choose, request };
}

export function MannerChoice({ manner, of, back }: { manner: Manner; of: string; back: number }): ReactNode {
  const { rollsOut, isBusy, running, choose } = manner;
  const few = isBusy || rollsOut === undefined ? '' : ' With so few runs a day, that will take long.';
  const option = (value: boolean) => ({
    type: 'radio',
    name: 'manner',
    checked: rollsOut === value,
    onChange: () => choose(value),
  });
  return (
    <>
      <div className="stack tight manner" role="radiogroup" aria-label="How it goes out">
        <Checkbox
          {...option(true)}
          label="Roll out"
          hint={`A random share of runs meets it, beside revision ${back}. It is activated unless it does worse.${few}`}
        />
        <Checkbox {...option(false)} label="All at once" hint="Every new run meets it." />
      </div>
      {running && (
        <Notice tone="warning">
          {rollsOut ? 'Complete or stop' : 'This ends'} the rollout of revision {running}
          {rollsOut ? ' first.' : '.'}
        </Notice>
      )}
      {rollsOut ? (
        <TextField
          name="phases"
          label="Phases"
          placeholder="10:50, 25:150, 50:300"
          hint="Each is a percent, and how many runs or conversations it lasts. 25:30m lasts 30 minutes, and 50 alone waits for you."
        />
      ) : (
        <GuardChoice of={of} back={`revision ${back}`} />
      )}
    </>
  );
}

export const isUnsettled = ({ rollsOut, running }: Manner): boolean =>
  rollsOut === undefined || (rollsOut && !!running);

export const startedText = ({ candidate, percent }: Rollout): string =>
  `Revision ${candidate} gets ${percent}% of runs`;
