import type { ReactNode } from 'react';
import type { ModelParameters } from '#libs/configuration/schema';
import { TextField } from '../../base/ui/fields.js';
import { Chips } from './chips.js';
import type { PartProps } from './part.js';

const NUMBERS = [
  ['temperature', 'Temperature'],
  ['maxOutputTokens', 'Most tokens in a reply'],
  ['topP', 'Top P'],
  ['topK', 'Top K'],
  ['presencePenalty', 'Presence penalty'],
  ['frequencyPenalty', 'Frequency penalty'],
  ['seed', 'Seed'],
] as const;

export function Parameters({ config: { parameters }, set, readOnly }: PartProps): ReactNode {
  const change = (changed: ModelParameters): void => set({ parameters: { ...parameters, ...changed } });
  const bound = (key: keyof ModelParameters): object => ({
    name: `config.parameters.${key}`,
    placeholder: "The model's default",
    readOnly,
    value: parameters?.[key] ?? '',
  });
  return (
    <div className="card padded stack">
      <div className="columns">
        {NUMBERS.map(([key, label]) => (
          <TextField
            key={key}
            {...bound(key)}
            label={label}
            type="number"
            step="any"
            onChange={({ target: { value } }) => change({ [key]: value === '' ? undefined : Number(value) })}
          />
        ))}
        <TextField
          {...bound('reasoningEffort')}
          label="Reasoning effort"
          onChange={({ target }) => change({ reasoningEffort: target.value || undefined })}
        />
      </div>
      <Chips
        name="config.parameters.stopSequences"
        label="Stop sequences"
        noun="a stop sequence"
        hint="A reply ends where the model would write one of these."
        items={parameters?.stopSequences}
        suggestions={[]}
        readOnly={readOnly}
        onChange={(items) => change({ stopSequences: items?.length ? items : undefined })}
      />
    </div>
  );
}
