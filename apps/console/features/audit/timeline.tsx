import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useMay } from '../../base/api/session.js';
import { useParameter, wholeNumberIn } from '../../base/ui/addresses.js';
import { Button } from '../../base/ui/button.js';
import { Checkbox } from '../../base/ui/fields.js';
import { Loaded, More } from '../../base/ui/loaded.js';
import { localTime, Time } from '../../base/ui/time.js';
import { AsOf } from './as-of.js';
import { type Moment, useMoments } from './moments.js';

const SETTLING_MILLISECONDS = 120;

export default function Timeline({ agent }: { agent: string }): ReactNode {
  const [everything, setEverything] = useParameter('everything');
  const moments = useMoments(agent, everything !== undefined);
  const [parameter, setParameter] = useParameter('asOf');
  const asOf = wholeNumberIn(parameter);
  // The slider moves at once. The address and the reads follow when it rests, since browsers ration both.
  const [dragged, drag] = useState<{ to: number | undefined }>();
  const settling = useRef<number>(undefined);
  useEffect(() => () => clearTimeout(settling.current), []);
  function go(to: number | undefined): void {
    drag({ to });
    clearTimeout(settling.current);
    settling.current = window.setTimeout(() => [setParameter(to), drag(undefined)], SETTLING_MILLISECONDS);
  }
  const position = dragged ? dragged.to : asOf;
  const readsLog = useMay('readLog');

  return (
    <Loaded reading={moments}>
      {(all) => {
        const index = position === undefined ? 0 : all.findIndex((moment) => moment.position <= position);
        return (
          <>
            <Slider moments={all} index={index} position={position} go={go} />
            <div className="timeline">
              <div className="stack tight">
                {readsLog && (
                  <Checkbox
                    label="Include runs and edits"
                    checked={everything !== undefined}
                    onChange={({ target }) => setEverything(target.checked ? 'yes' : undefined)}
                  />
                )}
                <div className="card moments stack">
                  <Moments moments={all} index={index} go={go} />
                  <More of={moments} />
                </div>
              </div>
              <AsOf agent={agent} asOf={asOf} />
            </div>
          </>
        );
      }}
    </Loaded>
  );
}

interface ChoiceProps {
  moments: Moment[];
  /** Of the chosen moment. -1 if it is older than those that are loaded. */
  index: number;
  /** To no position is to the present. */
  go: (position: number | undefined) => void;
}

function Slider({ moments, index, position, go }: ChoiceProps & { position: number | undefined }): ReactNode {
  const moment = moments[index];
  const last = moments.length - 1;
  const said = moment ? `${moment.text}, ${localTime(moment.time)}` : 'Before these events';
  return (
    <div className="card padded stack tight">
      <div className="row slider-head">
        <p className="grow">
          <b>{position === undefined ? 'Now' : `As of position ${position}`}</b> <span className="muted">· {said}</span>
        </p>
        {position !== undefined && <Button onClick={() => go(undefined)}>Back to now</Button>}
      </div>
      <input
        type="range"
        aria-label="As of event"
        aria-valuetext={said}
        max={last}
        value={index < 0 ? 0 : last - index}
        onChange={({ target: { valueAsNumber: step } }) =>
          go(step === last ? undefined : moments[last - step]?.position)
        }
      />
    </div>
  );
}

function Moments({ moments, index, go }: ChoiceProps): ReactNode {
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => {
    const [row, box] = [list.current?.children[index] as HTMLElement | undefined, list.current?.parentElement];
    if (row && box)
      box.scrollTop = Math.min(
        Math.max(box.scrollTop, row.offsetTop + row.offsetHeight - box.clientHeight),
        row.offsetTop,
      );
  }, [index]);
  return (
    <ol ref={list} aria-label="Events">
      {moments.map(({ position, time, actor, text, note, hue }, at) => (
        <li key={position} className={`hue-${hue}`}>
          {/* The slider is the keyboard's way through these, so only the chosen one is a stop for Tab. */}
          <button
            aria-current={at === index}
            tabIndex={at === Math.max(index, 0) ? 0 : -1}
            onClick={() => go(position)}
          >
            <span className={hue === 'neutral' ? undefined : 'notable'}>{text}</span>
            {note && <q className="clip">{note}</q>}
            <small className="muted">
              {actor}, <Time at={time} />
            </small>
          </button>
        </li>
      ))}
    </ol>
  );
}
