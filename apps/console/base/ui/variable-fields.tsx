import type { ReactNode } from 'react';
import { useRead } from '../api/queries.js';
import { TextArea } from './fields.js';

interface VariableFieldsProps {
  agent: string;
  revision: number;
  /** It has the values of its past run already. */
  replay?: boolean;
  initial?: Record<string, string> | null;
}

/** A field for each of a revision's variables, which `Entries.variables` reads. */
export function VariableFields({ agent, revision, replay, initial }: VariableFieldsProps): ReactNode {
  const { variables = {} } = useRead('getRevision', { agent, revision }).data?.config ?? {};
  const given = new Map(Object.entries(initial ?? {}));
  // A value that the revision does not declare may be meant for the next one, so it keeps its field.
  const fields = new Map([...[...given.keys()].map((name) => [name, ''] as const), ...Object.entries(variables)]);
  return [...fields].map(([name, fallback]) => (
    <TextArea
      key={name}
      name={`variables.${name}`}
      label={`{{${name}}}`}
      rows={1}
      defaultValue={given.get(name)}
      required={fallback === null && !replay}
      placeholder={replay ? "The past run's value" : (fallback ?? 'Required')}
    />
  ));
}
