import type { ReactNode } from 'react';
import { isEmpty } from '#libs/configuration/normalise';
import { lacksSource } from '#libs/configuration/withheld';
import { undeclaredNames } from '#libs/configuration/variables';
import { Checkbox, TextArea } from '../../base/ui/fields.js';
import { Chips } from './chips.js';
import type { PartProps } from './part.js';

export function Variables({ config, set, readOnly }: PartProps): ReactNode {
  const defaults = new Map(Object.entries(config.variables ?? {}));
  function declare(names: string[] = []): void {
    const variables = Object.fromEntries(names.map((name) => [name, defaults.get(name) ?? null]));
    set({ variables: isEmpty(variables) ? undefined : variables });
  }
  const change = (name: string, value: string | null): void =>
    set({ variables: { ...config.variables, [name]: value } });
  return (
    <div className="card padded stack">
      <Chips
        name="config.variables"
        label="Variables"
        noun="a variable"
        hint="In the instructions, {{name}} stands for the value that a run gives, or else for the default."
        items={config.variables && [...defaults.keys()]}
        suggestions={typeof config.instructions === 'string' ? undeclaredNames(config) : []}
        markOf={(name) => (defaults.get(name) === null ? { text: 'required', hue: 'warning' } : undefined)}
        readOnly={readOnly || lacksSource(config)}
        onChange={declare}
      />
      {!lacksSource(config) &&
        [...defaults].map(([name, value]) => (
          <div key={name} className="stack tight">
            {!readOnly && (
              <Checkbox
                label={`${name} has a default`}
                checked={value !== null}
                onChange={({ target }) => change(name, target.checked ? '' : null)}
              />
            )}
            {value !== null && (
              <TextArea
                label={`Default of ${name}`}
                rows={1}
                readOnly={readOnly}
                value={value}
                onChange={({ target }) => change(name, target.value)}
              />
            )}
          </div>
        ))}
    </div>
  );
}
