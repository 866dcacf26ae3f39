import { X } from 'lucide-react';
import { type ReactNode, useId, useState } from 'react';
import { Button } from '../../base/ui/button.js';
import { Faults, useFaults } from '../../base/ui/fields.js';
import type { Hue } from '../../base/ui/notice.js';

export interface Mark {
  text: string;
  hue: Hue;
}

interface ChipProps {
  text: string;
  mark?: Mark;
  onRemove?: () => void;
}

export function Chip({ text, mark, onRemove }: ChipProps): ReactNode {
  return (
    <li className={`chip hue-${mark?.hue ?? 'neutral'}`}>
      <code>{text}</code>
      {mark && <small>{mark.text}</small>}
      {onRemove && (
        <Button tone="quiet" className="icon" aria-label={`Remove ${text}`} onClick={onRemove}>
          <X />
        </Button>
      )}
    </li>
  );
}

interface ChipsProps {
  name: string;
  label: string;
  /** Completes "Add …". */
  noun: string;
  hint: string;
  items: string[];
  suggestions: string[];
  markOf?: (item: string) => Mark | undefined;
  readOnly: boolean;
  onChange: (items: string[]) => void;
}

export function Chips(props: ChipsProps): ReactNode {
  const { name, label, noun, hint, items, suggestions, markOf, readOnly, onChange } = props;
  const id = useId();
  const [typed, setTyped] = useState('');
  const faults = useFaults(name);

  function add(): void {
    const item = typed.trim();
    if (item && !items.includes(item)) onChange([...items, item]);
    setTyped('');
  }
  function remove(index: number): void {
    onChange(items.toSpliced(index, 1));
    document.getElementById(id)?.focus();
  }

  return (
    <div className="stack tight" role="group" aria-label={label}>
      <p className="hint">{hint}</p>
      <ul className="row">
        {items.map((item, index) => (
          <Chip key={index} text={item} mark={markOf?.(item)} onRemove={readOnly ? undefined : () => remove(index)} />
        ))}
        {readOnly ? (
          items.length === 0 && <li>None</li>
        ) : (
          <li>
            <input
              id={id}
              className="input"
              list={`${id}-suggestions`}
              aria-label={`Add ${noun}`}
              aria-invalid={faults.length > 0 || undefined}
              aria-describedby={`${id}-faults`}
              placeholder={`Add ${noun}…`}
              value={typed}
              onChange={({ target }) => setTyped(target.value)}
              onKeyDown={({ key }) => key === 'Enter' && add()}
              onBlur={add}
            />
            <datalist id={`${id}-suggestions`}>
              {suggestions.map((each) => !items.includes(each) && <option key={each} value={each} />)}
            </datalist>
          </li>
        )}
      </ul>
      <Faults id={`${id}-faults`} faults={faults} />
    </div>
  );
}
