import type { Client } from '#libs/api/client';
import type { LoggedEvent } from '#libs/api/routes/audit/events';
import type { Configuration } from '#libs/configuration/schema';
import { Failure } from '../../base/errors.js';
import { collect } from '../../base/lists.js';

type Filter = Parameters<Client['listEvents']>[0];

function byPosition(left: LoggedEvent, right: LoggedEvent): number {
  return left.entry.position - right.entry.position;
}

/** A run's events in a log of this size, with its configuration, its files, the activation, and their erasures. */
export async function eventsOfRun(client: Client, run: string, size: number, receipt = false): Promise<LoggedEvent[]> {
  const all = (filter: Filter): Promise<LoggedEvent[]> =>
    collect((page) => client.listEvents({ before: size, ...filter, ...page }));
  const last = async (filter: Filter): Promise<LoggedEvent[]> =>
    (await client.listEvents({ ...filter, order: 'desc', limit: 1 })).items;

  const { agent, revision, version, source } = await client.getRun({ run, asOf: size - 1 });
  if (receipt && (source === 'test' || source === 'internal'))
    throw new Failure(
      `Run ${run} is ${source === 'test' ? 'a test' : "Revline's own"}. Only a production run has a receipt.`,
    );
  const firstActivation = async ({ entry }: LoggedEvent): Promise<LoggedEvent[]> => {
    const later = await all({ agent, type: 'RevisionActivated', after: entry.position });
    return later.filter(({ entry: { data } }) => data.revision === revision);
  };
  const events = await all({ run });
  if (revision !== null && version !== null) {
    const { savedAt } = await client.getVersion({ agent, revision, version });
    const then = { agent, since: savedAt, until: savedAt };
    const saves = [
      ...(await all({ ...then, type: 'RevisionSaved' })),
      ...(await all({ ...then, type: 'DraftForked' })),
    ];
    const save = saves.find(({ entry: { data } }) => data.revision === revision && (data.version ?? 1) === version);
    if (!save) throw new Failure(`The log does not hold version ${version} of revision ${revision}.`);
    const before = events.find(({ entry }) => entry.type === 'RunStarted')?.entry.position ?? size;
    const switches =
      // A guard's rollback holds figures of other customers' runs.
      source === 'reported' || receipt
        ? await firstActivation(save)
        : [
            ...(await last({ agent, before, type: 'RevisionActivated' })),
            ...(await last({ agent, before, type: 'RevisionRolledBack' })),
          ];
    events.push(save, ...(source === 'test' ? [] : switches.sort(byPosition).slice(-1)));
    const counted = events.find(({ entry }) => entry.data.rollout)?.entry.data.rollout as { id: string } | undefined;
    const isOfIt = ({ entry: { type, data } }: LoggedEvent): boolean =>
      counted
        ? data.rollout === counted.id
        : source === 'reported' && type === 'RolloutStarted' && data.revision === revision;
    for (const type of ['RolloutStarted', 'RolloutAdvanced'] as const)
      events.push(...(await all({ agent, type, before })).filter(isOfIt));
    for (const file of filesOf(save)) events.push(...(await last({ subject: `file/${file}`, before })));
  }

  // An erasure's own reason may have been erased by a later one, so they are taken oldest first.
  const absent = new Set(events.flatMap(absentSeals));
  for (const erasure of await all({ type: 'ContentErased' })) {
    if (!(erasure.entry.data.seals as string[]).some((seal) => absent.has(seal))) continue;
    events.push(erasure);
    for (const seal of absentSeals(erasure)) absent.add(seal);
  }
  if (receipt) return events.sort(byPosition);

  const descriptions: LoggedEvent[] = [];
  for (const actor of new Set(events.flatMap(({ entry, person }) => (person ? entry.actor : []))))
    descriptions.push(...(await all({ subject: `member/${actor}`, type: 'MemberDescribed' })));
  return withProofOfPeople(events, descriptions).sort(byPosition);
}

/** A person is named only with the event that proves it. That may be erased, or out of a scoped token's reach. */
function withProofOfPeople(events: LoggedEvent[], descriptions: LoggedEvent[]): LoggedEvent[] {
  const proofs = new Set<LoggedEvent>();
  const named = events.map(({ entry, content, person }) => {
    const proof = descriptions.findLast(
      (each) => each.entry.data.member === entry.actor && each.entry.position < entry.position,
    );
    if (!person || !proof?.content.person) return { entry, content };
    proofs.add(proof);
    return { entry, content, person };
  });
  return [...named, ...Array.from(proofs, ({ entry, content }) => ({ entry, content }))];
}

function filesOf({ content }: LoggedEvent): Set<string> {
  const config = content.config?.value as Configuration | undefined;
  return new Set([config, ...(config?.skills ?? [])].flatMap((part) => part?.files ?? []).map(({ file }) => file));
}

function absentSeals({ entry, content }: LoggedEvent): string[] {
  return Object.entries(entry.seals).flatMap(([name, seal]) => (content[name] ? [] : seal));
}
