import { EVENTS } from '#libs/domain/events';
import type { EventType } from '#libs/domain/kernel/event';

/** What comes with each run, tick, alert or keystroke would bury the rest. */
export const CHANGE_TYPES = (Object.keys(EVENTS) as EventType[]).filter((type) => {
  const { subject, data } = EVENTS[type];
  return (
    !('run' in data.shape) && subject !== 'alert' && !['TickSkipped', 'DraftEdited', 'SpansReceived'].includes(type)
  );
});
