import { LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Proposal, ProposalRound } from '#libs/api/routes/proposals';
import type { RoundOutcome } from '#libs/domain/proposals/events';
import { useMay } from '../api/session.js';
import { runAddress } from '../shell/addresses.js';
import { Changes } from '../ui/difference.js';
import { TextArea, TextField } from '../ui/fields.js';
import { Form } from '../ui/form.js';
import { Time } from '../ui/time.js';
import { Value, Withheld } from '../ui/value.js';
import { Decisions } from './decisions.js';
import './proposals.css';

const OUTCOMES: Record<RoundOutcome, { heading: string; prompt: string; submit: string }> = {
  question: { heading: 'A question', prompt: 'Your answer', submit: 'Answer' },
  change: { heading: 'A proposed change', prompt: 'What should be different?', submit: 'Ask for changes' },
  diagnosis: { heading: 'The agent is not at fault', prompt: 'What does this miss?', submit: 'Reconsider' },
  failure: { heading: 'This round failed', prompt: 'Say it another way', submit: 'Send' },
};

export function Conversation({ proposal }: { proposal: Proposal }): ReactNode {
  const { id, rounds, open, round: last } = proposal;
  const outcome = rounds.at(-1)?.outcome;
  const replies = useMay('edit') && open && outcome;
  // A change from outside has no model to go on with.
  const needsModel = rounds.every(({ model }) => !model);
  return (
    <div className="stack">
      <ol className="stack" aria-label="Conversation" aria-live="polite">
        {rounds.map((round) => (
          <Round key={round.number} round={round} latest={round.number === last} working={open} />
        ))}
      </ol>
      <Decisions proposal={proposal} />
      {replies && (
        <div className="card padded">
          <Form
            key={last}
            submit={OUTCOMES[outcome].submit}
            tone={outcome === 'question' ? 'primary' : 'plain'}
            change={(client, entries) =>
              client.replyToProposal({
                proposal: id,
                message: entries.text('message') ?? '',
                model: entries.text('model'),
              })
            }
          >
            <TextArea name="message" label={OUTCOMES[outcome].prompt} rows={2} required />
            {needsModel && <TextField name="model" label="Authoring model" placeholder="provider:model" required />}
          </Form>
        </div>
      )}
    </div>
  );
}

function Round({ round, latest, working }: { round: ProposalRound; latest: boolean; working: boolean }): ReactNode {
  const { by, at, message, model, runs, outcome, reply } = round;
  const run = runs.at(-1);
  const change = <Changes of={round} />;
  return (
    <li className="stack">
      <div className="said">
        <p className="hint">
          {by}, <Time at={at} />
        </p>
        {message === null ? <Withheld>This was erased.</Withheld> : <Value of={message} />}
      </div>
      {outcome ? (
        <div className="card padded stack tight">
          <div className="row">
            <h3 className={outcome === 'failure' ? 'grow wraps ink-danger' : 'grow wraps'}>
              {OUTCOMES[outcome].heading}
            </h3>
            <span className="hint">
              {run ? <Link href={runAddress(run)}>{model}</Link> : (model ?? 'From outside')}
            </span>
          </div>
          {reply !== null && <Value of={reply} />}
          {outcome === 'change' &&
            (latest ? (
              change
            ) : (
              <details>
                <summary>The change that a later round replaced</summary>
                {change}
              </details>
            ))}
        </div>
      ) : (
        working && (
          <p className="with-icon muted">
            <LoaderCircle className="spinning" /> {model} is working on it. You can leave this page.
          </p>
        )
      )}
    </li>
  );
}
