import { type ReactNode, use } from 'react';
import type { Revision } from '#libs/api/routes/revisions/revisions';
import type { Configuration } from '#libs/configuration/schema';
import { isShown, lacksSource } from '#libs/configuration/withheld';
import { Faults, FaultsContext, isUnder, TextArea, TextField, useFaults } from '../../base/ui/fields.js';
import { later } from '../../base/ui/later.js';
import { Section } from '../../base/ui/section.js';
import { SOURCE_HIDDEN, Withheld } from '../../base/ui/value.js';
import { Chips } from './chips.js';
import { Criteria } from './criteria.js';
import { JsonField } from './json-field.js';
import { Knowledge } from './knowledge.js';
import { Parameters } from './parameters.js';
import type { PartProps } from './part.js';
import { Rail } from './rail.js';
import { Queues, Tools } from './tools.js';
import { Variables } from './variables.js';

const TextEditor = later(() => import('./text-editor.js'), /^\/(new|agents\/[^/]+(\/revisions\/\d+)?)$/);

const SECTIONS = [
  { id: 'instructions', title: 'Instructions', fields: ['instructions'], Part: Instructions },
  { id: 'variables', title: 'Variables', fields: ['variables'], Part: Variables },
  { id: 'identity', title: 'Identity', fields: ['title', 'description', 'model'], Part: Identity },
  { id: 'parameters', title: 'Parameters', fields: ['parameters'], Part: Parameters },
  { id: 'tools', title: 'Tools', fields: ['tools', 'gates'], Part: Tools },
  { id: 'queues', title: 'Queues', fields: ['queues'], Part: Queues },
  { id: 'criteria', title: 'Criteria', fields: ['criteria'], Part: Criteria },
  { id: 'knowledge', title: 'Files and skills', fields: ['files', 'skills'], Part: Knowledge },
  { id: 'limits', title: 'Limits', fields: ['limits'], Part: Limits },
  { id: 'extra', title: 'Extra', fields: ['extra'], Part: Extra },
];

interface ConfigurationFormProps {
  config: Configuration;
  /** Without it the form is read-only. */
  onChange?: (change: (config: Configuration) => Configuration) => void;
  /** Missing for an agent that does not exist yet. */
  revision?: Revision;
  /** The revision's tests. */
  children?: ReactNode;
}

export function ConfigurationForm({ config, onChange, revision, children }: ConfigurationFormProps): ReactNode {
  const faults = use(FaultsContext);
  const withheld = revision && lacksSource(config);
  const part: PartProps = {
    config,
    revision,
    readOnly: !onChange,
    set: (fields) => onChange?.((latest) => JSON.parse(JSON.stringify({ ...latest, ...fields })) as Configuration),
  };
  const faulty = (fields: string[]): boolean =>
    faults.some(({ path }) => fields.some((field) => isUnder(path, `config.${field}`)));
  return (
    <div className="builder">
      <Rail
        stops={[
          ...SECTIONS.map(({ id, title, fields }) => ({ id, title, faulty: faulty(fields) })),
          ...(children ? [{ id: 'tests', title: 'Tests' }] : []),
        ]}
      />
      <div className="stack loose">
        {SECTIONS.map(({ id, title, fields, Part }) => (
          <Section key={id} id={id} title={title}>
            {withheld && id !== 'variables' && !fields.every(isShown) ? (
              <Withheld>{SOURCE_HIDDEN}</Withheld>
            ) : (
              <Part {...part} />
            )}
          </Section>
        ))}
        {children}
      </div>
    </div>
  );
}

function Identity({ config, set, readOnly }: PartProps): ReactNode {
  const bound = (field: 'title' | 'description' | 'model'): object => ({
    name: `config.${field}`,
    readOnly,
    value: config[field] ?? '',
    onChange: ({ target }: { target: { value: string } }) => set({ [field]: target.value || undefined }),
  });
  return (
    <div className="card padded stack">
      <div className="columns">
        <TextField label="Title" {...bound('title')} />
        {!Array.isArray(config.model) && <TextField label="Model" placeholder="provider:model" {...bound('model')} />}
      </div>
      {Array.isArray(config.model) && (
        <Chips
          name="config.model"
          label="Models"
          noun="a model"
          hint="Models, in order of preference."
          items={config.model}
          suggestions={[]}
          readOnly={readOnly}
          onChange={(model) => set({ model })}
        />
      )}
      <TextArea label="Description" rows={2} {...bound('description')} />
    </div>
  );
}

function Instructions({ config: { instructions }, set, readOnly }: PartProps): ReactNode {
  const faults = useFaults('config.instructions');
  // The editor has one kind of line end. Without this, one keystroke would change every line of a CRLF text.
  const lineEnd = instructions.includes('\r\n') ? '\r\n' : '\n';
  return (
    <>
      <div className={faults.length > 0 ? 'card editor faulty' : 'card editor'}>
        <TextEditor
          label="Instructions"
          hint="Say what the agent does, step by step."
          value={instructions}
          onChange={readOnly ? undefined : (text) => set({ instructions: text.replaceAll('\n', lineEnd) })}
        />
      </div>
      <Faults faults={faults} />
    </>
  );
}

function Limits({ config, set, readOnly }: PartProps): ReactNode {
  return (
    <div className="card padded columns">
      {(['seconds', 'steps', 'credits'] as const).map((limit) => (
        <TextField
          key={limit}
          name={`config.limits.${limit}`}
          label={`Most ${limit} in a run`}
          type="number"
          step="any"
          placeholder="No limit"
          readOnly={readOnly}
          value={config.limits?.[limit] ?? ''}
          onChange={({ target: { value } }) =>
            set({ limits: { ...config.limits, [limit]: value === '' ? undefined : Number(value) } })
          }
        />
      ))}
    </div>
  );
}

function Extra({ config, set, readOnly }: PartProps): ReactNode {
  return (
    <div className="card padded">
      <JsonField
        name="config.extra"
        label="Fields that are kept and compared, but not acted on"
        value={config.extra}
        readOnly={readOnly}
        onChange={(extra) => set({ extra })}
      />
    </div>
  );
}
