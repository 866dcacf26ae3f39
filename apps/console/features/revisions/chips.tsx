import { X } from 'lucide-react';
import { type ReactNode, useId, useState } from 'react';
import { sameValue } from '#libs/configuration/normalise';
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
  /** In place of the plain text. */
  children?: ReactNode;
}

export function Chip({ text, mark, onRemove, children = text }: ChipProps): ReactNode {
  return (
    <li className={`chip hue-${mark?.hue ?? 'neutral'}`}>
      <code>{children}</code>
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
  /** A missing list is not always an empty one. */
  items: string[] | undefined;
  suggestions: string[];
  markOf?: (item: string) => Mark | undefined;
  readOnly: boolean;
  onChange: (items: string[] | undefined) => void;
}

export function Chips(props: ChipsProps): ReactNode {
  const { name, label, noun, hint, suggestions, markOf, readOnly, onChange } = props;
  const id = useId();
  const faults = useFaults(name);
  // What is being typed is in the list at once, so that no save leaves it out. Enter only makes a chip of it.
  const [typing, setTyping] = useState<{ text: string; before: string[] | undefined }>();
  const isTyping = typing && sameValue(props.items, withItem(typing.before, typing.text));
  const { text: typed, before } = isTyping ? typing : { text: '', before: props.items };
  const items = before ?? [];

  function type(text: string): void {
    setTyping({ text, before });
    onChange(withItem(before, text));
  }
  function remove(index: number): void {
    onChange(props.items?.toSpliced(index, 1));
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
              onChange={({ target }) => type(target.value)}
              onKeyDown={({ key }) => key === 'Enter' && setTyping(undefined)}
              onBlur={() => setTyping(undefined)}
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

function withItem(items: string[] | undefined, text: string): string[] | undefined {
  const item = text.trim();
  return item === '' || items?.includes(item) ? items : [...(items ?? []), item];
}
