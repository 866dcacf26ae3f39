import type { ReactNode } from 'react';
import type { ToolCall } from '#libs/api/routes/tools/calls';
import { FormDialog, Opener } from '../../base/ui/dialog.js';
import { TextField } from '../../base/ui/fields.js';
import { Time } from '../../base/ui/time.js';
import { asText, Withheld } from '../../base/ui/value.js';

const OUTCOMES = [
  ['succeeded', 'It was made', 'Record that this call was made?', 'A repeat of the call is told that it succeeded.'],
  ['failed', 'It was not', 'Record that this call was not made?', 'The call can then be made again, for real.'],
] as const;

/** The two answers to a write whose outcome is unknown. Each shows the call, and asks. */
export function Settling({ call }: { call: ToolCall }): ReactNode {
  return OUTCOMES.map(([outcome, label, question, consequence]) => (
    <Opener key={outcome} label={label}>
      {(close) => (
        <FormDialog
          title={question}
          readFirst
          submit="Settle"
          tone="danger"
          change={(client, entries) => client.settleWrite({ call: call.id, outcome, reason: entries.text('reason') })}
          onClose={close}
        >
          <p>
            <b className="mono">{call.tool ?? 'Erased'}</b>, by {call.agent} at <Time at={call.calledAt} />
          </p>
          {call.arguments ? (
            <pre className="value sunken">{asText(call.arguments)}</pre>
          ) : (
            <Withheld>Its arguments were erased.</Withheld>
          )}
          <p>{consequence} This cannot be taken back.</p>
          <TextField name="reason" label="How you know" hint="It is kept in the log." />
        </FormDialog>
      )}
    </Opener>
  ));
}
