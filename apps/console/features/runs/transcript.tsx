import { MessagesSquare } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Part } from '#libs/transcripts/parts';
import { isOfEarlierTurn, readStep } from '#libs/transcripts/reader';
import { sentence } from '#libs/wording/words';
import { usePages } from '../../base/api/queries.js';
import { Empty } from '../../base/ui/empty.js';
import { LoadedList, More } from '../../base/ui/loaded.js';
import { Value, Withheld } from '../../base/ui/value.js';

export function Transcript({ run }: { run: string }): ReactNode {
  const steps = usePages('listSteps', { run, limit: 100 });
  return (
    <>
      <LoadedList reading={steps} empty={<Empty icon={MessagesSquare} title="Its worker has reported no steps" />}>
        {({ index, step }) => <Step key={index} step={step} />}
      </LoadedList>
      <More of={steps} />
    </>
  );
}

/** What the reader makes of a step leaves out its other fields, so the step is also there as it was recorded. */
function Step({ step }: { step: unknown }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const messages = readStep(step);
  const { role: said, content, ...more } = Object(step) as Record<string, unknown>;
  const isPlain = typeof said === 'string' && typeof content === 'string' && Object.keys(more).length === 0;
  const isShownWhole = isPlain || (messages.length > 0 && messages.every(({ role }) => role === undefined));
  return (
    <li className="stack tight">
      {messages.map(({ role = 'step', parts }, index) => {
        const isError = parts.some((part) => part.kind === 'result' && part.isError);
        return (
          <div key={index} className="step">
            <span className={isError ? 'ink-danger' : 'muted'}>{isError ? 'Tool error' : sentence(role)}</span>
            <div className="stack tight">
              {isOfEarlierTurn(step) && <span className="hint">From an earlier turn, so no check counts it</span>}
              {step === null ? (
                <Withheld>This step was erased.</Withheld>
              ) : (
                parts.map((part, at) => <MessagePart key={at} part={part} />)
              )}
            </div>
          </div>
        );
      })}
      {!isShownWhole && (
        <details className="hint" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
          <summary>As recorded</summary>
          {isOpen && <Value of={step} />}
        </details>
      )}
    </li>
  );
}

function MessagePart({ part }: { part: Part }): ReactNode {
  switch (part.kind) {
    case 'text':
      return part.text !== '' && <Value of={part.text} />;
    case 'call':
      return (
        <Value
          name={part.name}
          of={typeof part.arguments === 'string' ? part.arguments : JSON.stringify(part.arguments)}
        />
      );
    case 'result':
      return (
        <>
          {part.name && <code className="muted">{part.name}</code>}
          {part.output !== null && <Value of={part.output} />}
        </>
      );
    case 'other':
    case 'unread':
      return <Value of={part.value} />;
  }
}
