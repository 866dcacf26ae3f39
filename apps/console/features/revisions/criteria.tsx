import { Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Check, type Criterion, Severity } from '#libs/configuration/schema';
import { successCriteria } from '#libs/configuration/success-criteria';
import { sentence } from '#libs/wording/words';
import { Button } from '../../base/ui/button.js';
import { Faults, Select, TextField, useFaults } from '../../base/ui/fields.js';
import { JsonField } from './json-field.js';
import type { PartProps } from './part.js';

const CHECKS: Record<Check['kind'], [label: string, blank: object]> = {
  contains: ['Output contains', { text: '' }],
  'not-contains': ['Output lacks', { text: '' }],
  matches: ['Output matches', { pattern: '' }],
  'not-matches': ['Output does not match', { pattern: '' }],
  'json-schema': ['Output fits a schema', { schema: {} }],
  'tool-called': ['Tool was called', { tool: '' }],
  'tool-not-called': ['Tool was not called', { tool: '' }],
};

export function Criteria({ config: { criteria = [], instructions }, set, readOnly }: PartProps): ReactNode {
  // Derived ones follow the instructions. Whoever changes one takes the list into their own hands.
  const change = (next: Criterion[]): void => set({ criteria: next.map(({ derived, ...listed }) => listed) });
  const faults = useFaults('config.criteria').filter(({ path }) => !path.includes('].'));
  // A save would fill an empty list from that section again.
  const lastStays = criteria.length === 1 && successCriteria(instructions).length > 0;
  return (
    <div className="card list">
      {criteria.map((criterion, index) => (
        <Row
          key={index}
          {...{ criterion, index, readOnly }}
          onChange={(next) => change(criteria.with(index, next))}
          onRemove={lastStays ? undefined : () => change(criteria.toSpliced(index, 1))}
        />
      ))}
      <div className="row">
        <div className="grow hint">
          <Faults faults={faults} />
          {criteria.some(({ derived }) => derived)
            ? 'These follow the “Success criteria” section of the instructions, until you change one here.'
            : 'Each completed run is judged on these. With none, a “Success criteria” section of the instructions gives them.'}
          {lastStays && !readOnly && ' To have none, first take that section out of the instructions.'}
        </div>
        {!readOnly && (
          <Button onClick={() => change([...criteria, { text: '' }])}>
            <Plus /> Add a criterion
          </Button>
        )}
      </div>
    </div>
  );
}

interface RowProps {
  criterion: Criterion;
  index: number;
  readOnly: boolean;
  onChange: (criterion: Criterion) => void;
  onRemove: (() => void) | undefined;
}

function Row({ criterion, index, readOnly, onChange, onRemove }: RowProps): ReactNode {
  const name = `config.criteria[${index}]`;
  const set = (fields: Partial<Criterion>): void => onChange({ ...criterion, ...fields });
  const { text, severity = 'medium', check, judge = '' } = criterion;
  const checkOf = (kind: string): Check | undefined =>
    kind ? ({ kind, ...CHECKS[kind as Check['kind']][1] } as Check) : undefined;
  return (
    <div className="criterion" role="group" aria-label={`Criterion ${index + 1}`}>
      <TextField
        name={`${name}.text`}
        label="Criterion"
        readOnly={readOnly}
        value={text}
        onChange={({ target }) => set({ text: target.value })}
      />
      <Select
        label="Severity"
        disabled={readOnly}
        value={severity}
        onChange={({ target }) => set({ severity: target.value as Severity })}
      >
        {Severity.options.map((option) => (
          <option key={option} value={option}>
            {sentence(option)}
          </option>
        ))}
      </Select>
      <Select
        label="Judged by"
        disabled={readOnly}
        value={check?.kind ?? ''}
        onChange={({ target }) => set({ check: checkOf(target.value), judge: undefined })}
      >
        <option value="">Model or evaluator</option>
        {Object.entries(CHECKS).map(([kind, [label]]) => (
          <option key={kind} value={kind}>
            {label}
          </option>
        ))}
      </Select>
      {check ? (
        <Operand name={`${name}.check`} {...{ check, readOnly }} onChange={(next) => set({ check: next })} />
      ) : (
        <TextField
          name={`${name}.judge`}
          label="Judge"
          placeholder="The default"
          readOnly={readOnly}
          value={judge}
          onChange={({ target }) => set({ judge: target.value || undefined })}
        />
      )}
      {!readOnly && onRemove && (
        <Button tone="quiet" className="icon" aria-label={`Remove criterion ${index + 1}`} onClick={onRemove}>
          <Trash2 />
        </Button>
      )}
    </div>
  );
}

interface OperandProps {
  name: string;
  check: Check;
  readOnly: boolean;
  onChange: (check: Check) => void;
}

function Operand({ check, onChange, ...field }: OperandProps): ReactNode {
  if ('schema' in check)
    return (
      <JsonField
        {...field}
        label="Schema"
        value={check.schema}
        onChange={(schema = {}) => onChange({ ...check, schema })}
      />
    );
  const [key, value] =
    'text' in check ? ['text', check.text] : 'tool' in check ? ['tool', check.tool] : ['pattern', check.pattern];
  return (
    <TextField
      {...field}
      label={sentence(key)}
      value={value}
      onChange={({ target }) => onChange({ ...check, [key]: target.value })}
    />
  );
}
