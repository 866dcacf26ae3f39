import { LoaderCircle } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { Proposal, ProposalRound } from '#libs/api/routes/proposals';
import type { RoundOutcome } from '#libs/domain/proposals/events';
import { useNaming } from '../../base/api/people.js';
import { runAddress } from '../../base/ui/addresses.js';
import { Changes } from '../../base/ui/difference.js';
import { TextArea } from '../../base/ui/fields.js';
import { Form } from '../../base/ui/form.js';
import { Time } from '../../base/ui/time.js';
import { Value, Withheld } from '../../base/ui/value.js';
import { useAuthoringModel } from './authoring-model.js';
import { Decisions } from './decisions.js';
import './proposals.css';

const OUTCOMES: Record<RoundOutcome, { heading: string; prompt: string; submit: string }> = {
  question: { heading: 'A question', prompt: 'Your answer', submit: 'Answer' },
  change: { heading: 'A proposed change', prompt: 'What should be different?', submit: 'Ask for changes' },
  diagnosis: { heading: 'The agent is not at fault', prompt: 'What does this miss?', submit: 'Reconsider' },
  failure: { heading: 'This round failed', prompt: 'Say it another way', submit: 'Send' },
};

export function Conversation({ proposal }: { proposal: Proposal }): ReactNode {
  const { rounds, open, round: last } = proposal;
  return (
    <div className="stack">
      <ol className="stack" aria-label="Conversation" aria-live="polite">
        {rounds.map((round) => (
          <Round key={round.number} round={round} latest={round.number === last} working={open} />
        ))}
      </ol>
      <Decisions proposal={proposal} />
      <Reply proposal={proposal} />
    </div>
  );
}

/** What is typed stays until it is sent, whatever a colleague does with the proposal meanwhile. */
function Reply({ proposal }: { proposal: Proposal }): ReactNode {
  const { id, rounds, open, actions } = proposal;
  const model = useAuthoringModel(proposal);
  const [typed, setTyped] = useState('');
  const outcome = actions.reply.allowed ? rounds.at(-1)?.outcome : null;
  if (!outcome && typed === '') return null;
  const { prompt, submit } = outcome ? OUTCOMES[outcome] : { prompt: 'Your reply', submit: 'Send' };
  const obstacle = open ? 'The next reply can be sent when this round has ended.' : 'This proposal is closed.';
  return (
    <div className="card padded">
      <Form
        submit={submit}
        tone={outcome === 'question' ? 'primary' : 'plain'}
        blocked={!outcome}
        change={async (client, entries) => {
          await client.replyToProposal({ proposal: id, message: typed.trim(), model: model.chosenIn(entries) });
          setTyped((now) => (now === typed ? '' : now));
        }}
      >
        <TextArea
          name="message"
          label={prompt}
          hint={!outcome && obstacle}
          rows={2}
          required
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        {model.field}
      </Form>
    </div>
  );
}

function Round({ round, latest, working }: { round: ProposalRound; latest: boolean; working: boolean }): ReactNode {
  const named = useNaming();
  const { by, at, message, model, runs, outcome, reply } = round;
  const run = runs.at(-1);
  const change = <Changes of={round} />;
  return (
    <li className="stack">
      <div className="said">
        <p className="hint">
          {named(by)}, <Time at={at} />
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
