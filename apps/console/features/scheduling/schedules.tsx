import { CalendarClock } from 'lucide-react';
import { Fragment, type ReactNode, useState } from 'react';
import type { Agent } from '#libs/api/routes/agents';
import type { Schedule } from '#libs/api/routes/scheduling/schedules';
import { explain } from '../../base/api/problems.js';
import { useAll, useRead } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { Badge } from '../../base/ui/badges.js';
import { Toggle } from '../../base/ui/button.js';
import { Removal } from '../../base/ui/confirmation.js';
import { FormDialog, Opener } from '../../base/ui/dialog.js';
import { Empty } from '../../base/ui/empty.js';
import { Checkbox, TextField } from '../../base/ui/fields.js';
import { InputField } from '../../base/ui/input-field.js';
import { LoadedList } from '../../base/ui/loaded.js';
import { Section } from '../../base/ui/section.js';
import { Time } from '../../base/ui/time.js';
import { VariableFields } from '../../base/ui/variable-fields.js';

export function Schedules({ agent }: { agent: Agent }): ReactNode {
  const add = useMay('operate') && !agent.stagingOf && (
    <Opener label="Add a schedule">{(close) => <ScheduleDialog agent={agent} onClose={close} />}</Opener>
  );
  const about = agent.stagingOf
    ? 'A staging copy’s schedules never fire, and a deploy does not take them along.'
    : agent.paused
      ? 'While the agent is paused, each tick is skipped.'
      : 'Ticks are in your local time.';
  return (
    <Section title="Schedules" about={about} actions={add}>
      <LoadedList
        reading={useAll('listSchedules', { agent: agent.name })}
        empty={<Empty icon={CalendarClock} title="No schedules" />}
      >
        {(schedule) => <Row key={schedule.id} schedule={schedule} of={agent} />}
      </LoadedList>
    </Section>
  );
}

function Row({ schedule, of }: { schedule: Schedule; of: Agent }): ReactNode {
  const idle = of.stagingOf !== null;
  const { agent, id, version, cron, timeZone, enabled, nextTick } = schedule;
  const fresh = { agent, schedule: id, ifMatch: String(version) };
  return (
    <li className="row">
      <div className="grow wraps">
        <p className="row">
          <b className="mono">{cron}</b> <span className="muted">{timeZone}</span>
          <Badge hue={enabled && !idle ? 'good' : 'warning'}>{idle ? 'Never fires' : enabled ? 'On' : 'Off'}</Badge>
        </p>
        <p className="hint">
          {nextTick ? (
            <>
              Next: <Time at={nextTick} />
            </>
          ) : (
            'No tick is due.'
          )}
        </p>
      </div>
      {useMay('operate') && (
        <div className="row">
          {!idle && (
            <>
              <Opener label="Change" tone="quiet">
                {(close) => <ScheduleDialog agent={of} schedule={schedule} onClose={close} />}
              </Opener>
              <Toggle
                on={enabled}
                change={(client, on) => (on ? client.enableSchedule(fresh) : client.disableSchedule(fresh))}
                done={(on) => `The schedule is ${on ? 'on' : 'off'}`}
              >
                {(on) => (on ? 'Enable' : 'Disable')}
              </Toggle>
            </>
          )}
          <Removal what="this schedule" change={(client) => client.removeSchedule(fresh)}>
            It starts no more runs, and stays in history.
          </Removal>
        </div>
      )}
    </li>
  );
}

function NextTicks({ cron, timeZone }: { cron: string; timeZone: string }): ReactNode {
  const { data, error } = useRead('previewSchedule', { cron, timeZone, count: 3 }, { keep: true });
  if (error) return explain(error);
  return data?.items.map((time, index) => (
    <Fragment key={time}>
      {index === 0 ? 'Next: ' : ' · '}
      <Time at={time} />
    </Fragment>
  ));
}

interface ScheduleDialogProps {
  agent: Agent;
  schedule?: Schedule;
  onClose: () => void;
}

function ScheduleDialog({ agent: { name: agent, activeRevision }, schedule, onClose }: ScheduleDialogProps): ReactNode {
  // The copy that the form began from, so that a colleague's change meanwhile is not overwritten.
  const [before] = useState(schedule);
  const [cron, setCron] = useState(before?.cron ?? '0 9 * * 1-5');
  const [timeZone, setTimeZone] = useState(before?.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone);
  return (
    <FormDialog
      title={before ? 'Change the schedule' : 'Add a schedule'}
      submit={before ? 'Save' : 'Add'}
      change={(client, entries) => {
        const overlap = entries.checked('overlap') ? ('allow' as const) : ('skip' as const);
        const isAsBefore = before && Object.keys(entries.changed({ input: true, inputKind: true })).length === 0;
        const input = isAsBefore ? undefined : (entries.input() ?? null);
        const variables = entries.variables();
        const wanted = { agent, cron, timeZone, overlap, input };
        return before
          ? client.changeSchedule({
              ...wanted,
              variables: variables ?? null,
              schedule: before.id,
              ifMatch: String(before.version),
            })
          : client.createSchedule({ ...wanted, variables });
      }}
      onClose={onClose}
    >
      <div className="columns">
        <TextField
          name="cron"
          label="Cron line"
          className="input mono"
          value={cron}
          onChange={({ target }) => setCron(target.value)}
        />
        <TextField
          name="timeZone"
          label="Time zone"
          list="zones"
          value={timeZone}
          onChange={({ target }) => setTimeZone(target.value)}
        />
      </div>
      <datalist id="zones">
        {Intl.supportedValuesOf('timeZone').map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
      <p className="hint" role="status">
        <NextTicks cron={cron} timeZone={timeZone} />
      </p>
      <InputField label="Input of each run" initial={before?.input} />
      <VariableFields agent={agent} revision={activeRevision} initial={before?.variables} />
      <Checkbox
        name="overlap"
        label="Start even while its last run is open"
        defaultChecked={before?.overlap === 'allow'}
      />
    </FormDialog>
  );
}
