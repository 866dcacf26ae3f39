import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useNaming } from '../../base/api/people.js';
import { useRead } from '../../base/api/queries.js';
import { useMay, useSession } from '../../base/api/session.js';
import { useParameter, wholeNumberIn } from '../../base/ui/addresses.js';
import { Button } from '../../base/ui/button.js';
import { Checkbox } from '../../base/ui/fields.js';
import { Loaded, More } from '../../base/ui/loaded.js';
import { localTime, Time } from '../../base/ui/time.js';
import { TimeField } from '../../base/ui/time-field.js';
import { AsOf } from './as-of.js';
import { type Moment, useMoments } from './moments.js';

const SETTLING_MILLISECONDS = 120;

export default function Timeline({ agent }: { agent: string }): ReactNode {
  const [everything, setEverything] = useParameter('everything');
  const moments = useMoments(agent, everything !== undefined);
  const [parameter, setParameter] = useParameter('asOf');
  const asOf = wholeNumberIn(parameter) ?? parameter;
  const { client, workspace } = useSession();
  // The server says which moment the address means, so that it is the same for every role and every list.
  const moment = useRead('getMoment', parameter !== undefined && { asOf });
  const show = (to: number | string | undefined): void =>
    setParameter(to, { workspace: to === undefined ? undefined : workspace });
  /** The address gets a position, since a time that has yet to come would later mean another moment. */
  function goToTime(time: string | undefined): void {
    if (time === undefined) return show(undefined);
    client.getMoment({ asOf: time }).then(
      ({ position }) => show(position),
      () => show(time),
    );
  }
  // The slider moves at once. The address and the reads follow when it rests, since browsers ration both.
  const [dragged, drag] = useState<{ to: number | undefined }>();
  const settling = useRef<number>(undefined);
  useEffect(() => () => clearTimeout(settling.current), []);
  function go(to: number | undefined): void {
    drag({ to });
    clearTimeout(settling.current);
    settling.current = window.setTimeout(() => [show(to), drag(undefined)], SETTLING_MILLISECONDS);
  }
  const position = dragged ? dragged.to : (moment.data?.position ?? wholeNumberIn(parameter));
  const readsLog = useMay('readLog');

  return (
    <Loaded reading={moments}>
      {(all) => {
        const index = position === undefined ? 0 : all.findIndex((moment) => moment.position <= position);
        return (
          <>
            <Slider
              moments={all}
              index={index}
              position={position}
              time={dragged ? undefined : moment.data?.time}
              go={go}
            >
              <TimeField
                label="Go to a time"
                day="end"
                value={typeof asOf === 'string' ? asOf : undefined}
                onChange={goToTime}
              />
            </Slider>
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

interface SliderProps extends ChoiceProps {
  position: number | undefined;
  /** That of the position, which may be later than the chosen event's. */
  time: string | undefined;
  children: ReactNode;
}

function Slider({ moments, index, position, time, go, children }: SliderProps): ReactNode {
  const moment = moments[index];
  const last = moments.length - 1;
  const said = moment ? `${moment.text}, ${localTime(moment.time)}` : 'Before these events';
  return (
    <div className="card padded stack tight">
      <div className="row slider-head">
        <p className="grow wraps">
          <b>
            {position === undefined ? 'Now' : `As of position ${position}`}
            {time && `, ${localTime(time)}`}
          </b>
        </p>
        {children}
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
  const named = useNaming();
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
              {named(actor)}, <Time at={time} />
            </small>
          </button>
        </li>
      ))}
    </ol>
  );
}
