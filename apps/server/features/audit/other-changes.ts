import type { OtherChange } from '#libs/api/routes/audit/postmortem';
import type { EventType } from '#libs/domain/kernel/event';
import type { ViewContext } from '#libs/projection-runner/query';
import { wordsOf } from '#libs/wording/events';
import { entriesMatching } from '#projections/timeline/entries';

const MOST_OF_A_KIND = 100;

type Kinds = Partial<Record<OtherChange['kind'], EventType[]>>;

const OF_THE_WORKSPACE: Kinds = {
  catalog: ['CatalogChanged', 'ConnectorRemoved'],
  judge: ['DefaultJudgeChanged'],
  credentials: ['CredentialSet', 'CredentialRemoved'],
  downtime: ['DowntimeRecorded', 'ClockSetBack', 'LogRestored'],
};

const OF_THE_AGENT: Kinds = {
  credentials: ['RunAsChanged'],
  wiring: [
    ...(['ScheduleCreated', 'ScheduleChanged', 'ScheduleRemoved', 'SettingsChanged'] as const),
    ...(['TriggerCreated', 'TriggerChanged', 'TriggerDisabled', 'TriggerEnabled', 'TriggerRemoved'] as const),
    ...(['TriggerSecretRotated', 'DestructiveToolsAcknowledged'] as const),
    ...(['AgentPromoted', 'AgentReturnedToDryRun', 'AgentPaused', 'AgentStopped', 'AgentResumed'] as const),
  ],
};

/** What may explain a change in the rates as well as a revision does. A scoped token learns only that the workspace's happened. */
export async function otherChangesIn(
  context: ViewContext,
  { agent, after, before }: { agent: string; after: number; before: number },
): Promise<OtherChange[]> {
  const changes: OtherChange[] = [];
  const slice = { after, before, descending: true, limit: MOST_OF_A_KIND };
  for (const [kinds, owner] of [[OF_THE_WORKSPACE], [OF_THE_AGENT, agent]] as [Kinds, string?][]) {
    const isWithheld = owner === undefined && context.caller.agents !== undefined;
    for (const [kind, type] of Object.entries(kinds) as [OtherChange['kind'], EventType[]][]) {
      for (const entry of await entriesMatching(context, { agent: owner, type }, slice)) {
        const { position, time, actor } = entry;
        const { verb, details } = wordsOf({ entry, content: {} });
        const told = isWithheld ? { actor: null, text: entry.type } : { actor, text: `${verb} ${details}`.trim() };
        changes.push({ position, time, kind, ...told });
      }
    }
  }
  return changes.sort((one, other) => one.position - other.position);
}
