import { type ReactNode, useState } from 'react';
import { useParameter } from '../../base/ui/addresses.js';
import { TextField } from '../../base/ui/fields.js';
import { TimeField } from '../../base/ui/time-field.js';

export function useCapability(): Record<'tool' | 'model' | 'asOf', string | undefined> {
  const [[tool], [model], [asOf]] = [useParameter('tool'), useParameter('model'), useParameter('asOf')];
  return { tool, model, asOf };
}

/** Names match whole, so one is taken on Enter or on leaving the field. */
function NameField({ name, label, placeholder }: Record<'name' | 'label' | 'placeholder', string>): ReactNode {
  const [value, set] = useParameter(name);
  return (
    <TextField
      {...{ label, placeholder }}
      defaultValue={value}
      onBlur={({ target }) => set(target.value.trim())}
      onKeyDown={({ key, currentTarget }) => key === 'Enter' && set(currentTarget.value.trim())}
    />
  );
}

export function CapabilityFilter(): ReactNode {
  const [asOf, setAsOf] = useParameter('asOf');
  const [open] = useState(Object.values(useCapability()).some(Boolean));
  return (
    <details open={open}>
      <summary className="hint">Find by tool or model, on any day</summary>
      <div className="row">
        <NameField name="tool" label="With the tool" placeholder="crm.refund" />
        <NameField name="model" label="With the model" placeholder="provider:model" />
        <TimeField label="As of" day="end" value={asOf} onChange={setAsOf} />
      </div>
    </details>
  );
}
