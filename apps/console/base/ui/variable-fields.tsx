import type { ReactNode } from 'react';
import { useRead } from '../api/queries.js';
import { TextArea } from './fields.js';

interface VariableFieldsProps {
  agent: string;
  revision: number;
  /** It has the values of its past run already. */
  replay?: boolean;
}

/** A field for each of a revision's variables, which `Entries.variables` reads. */
export function VariableFields({ agent, revision, replay }: VariableFieldsProps): ReactNode {
  const { variables = {} } = useRead('getRevision', { agent, revision }).data?.config ?? {};
  return Object.entries(variables).map(([name, fallback]) => (
    <TextArea
      key={name}
      name={`variables.${name}`}
      label={`{{${name}}}`}
      rows={1}
      required={fallback === null && !replay}
      placeholder={replay ? "The past run's value" : (fallback ?? 'Required')}
    />
  ));
}
