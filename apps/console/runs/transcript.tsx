import { MessagesSquare } from 'lucide-react';
import type { ReactNode } from 'react';
import { z } from 'zod';
import { usePages } from '../api/queries.js';
import { Empty } from '../ui/empty.js';
import { Loaded, More } from '../ui/loaded.js';
import { Value, Withheld } from '../ui/value.js';
import { sentence } from '../ui/words.js';

/** A step is any JSON. One that is more than a chat message is shown whole, so that nothing is left out. */
const ChatMessage = z.strictObject({
  role: z.string(),
  content: z.unknown().optional(),
  name: z.string().optional(),
  is_error: z.boolean().optional(),
  tool_call_id: z.string().optional(),
  tool_calls: z.array(z.object({ function: z.object({ name: z.string(), arguments: z.string() }) })).optional(),
});

export function Transcript({ run }: { run: string }): ReactNode {
  const steps = usePages('listSteps', { run, limit: 100 });
  return (
    <>
      <Loaded reading={steps}>
        {(all) =>
          all.length === 0 ? (
            <div className="card">
              <Empty icon={MessagesSquare} title="Its worker has reported no steps" />
            </div>
          ) : (
            <ol className="card list">
              {all.map(({ index, step }) => (
                <Step key={index} step={step} />
              ))}
            </ol>
          )
        }
      </Loaded>
      <More of={steps} />
    </>
  );
}

function Step({ step }: { step: unknown }): ReactNode {
  const { role, content, name, is_error, tool_calls } = ChatMessage.safeParse(step).data ?? {
    role: 'step',
    content: step,
  };
  return (
    <li className="step">
      <span className={is_error ? 'ink-danger' : 'muted'}>{is_error ? 'Tool error' : sentence(role)}</span>
      <div className="stack tight">
        {step === null && <Withheld>This step was erased.</Withheld>}
        {name && <code className="muted">{name}</code>}
        {content !== undefined && content !== null && content !== '' && <Value of={content} />}
        {tool_calls?.map(({ function: called }, index) => (
          <code key={index} className="value">
            <b>{called.name}</b> {called.arguments}
          </code>
        ))}
      </div>
    </li>
  );
}
