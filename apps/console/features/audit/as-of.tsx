import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Sprout } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { lacksSource } from '#libs/configuration/withheld';
import { problemOf } from '../../base/api/problems.js';
import { useSession } from '../../base/api/session.js';
import { revisionAddress, rolloutAddress } from '../../base/ui/addresses.js';
import { Badge, ModeBadge } from '../../base/ui/badges.js';
import { Empty } from '../../base/ui/empty.js';
import { Loaded } from '../../base/ui/loaded.js';
import { Rate } from '../../base/ui/rate.js';
import { Facts } from '../../base/ui/section.js';
import { SOURCE_HIDDEN, Value, Withheld } from '../../base/ui/value.js';

/** The agent at the end of one command. Its parts are read together, so that no two moments are ever mixed. */
export function AsOf({ agent, asOf }: { agent: string; asOf: number | string | undefined }): ReactNode {
  const { client } = useSession();
  const reading = useQuery({
    queryKey: ['asOf', agent, asOf],
    placeholderData: keepPreviousData,
    async queryFn({ signal }) {
      const then = { agent, asOf: (await client.getMoment({ asOf }, { signal })).position };
      const revision = await client.getActiveRevision(then, { signal });
      const [{ mode, paused, candidateRevision }, triggers, schedules, figures] = await Promise.all([
        client.getAgent(then, { signal }),
        client.listTriggers(then, { signal }),
        client.listSchedules(then, { signal }),
        client.getEvaluations({ ...then, revision: revision.number }, { signal }),
      ]);
      const rollout = candidateRevision ? await client.getRollout(then, { signal }) : undefined;
      return { past: asOf !== undefined, revision, rollout, mode, paused, triggers, schedules, figures };
    },
  });
  const off = (enabled: boolean): string => (enabled ? '' : ' (off)');

  if (problemOf(reading.error)?.code === 'not-found')
    return (
      <div className="card">
        <Empty icon={Sprout} title="The agent had no active revision yet" />
      </div>
    );
  return (
    <Loaded reading={reading}>
      {({ past, revision: { number, name, config }, rollout, mode, paused, triggers, schedules, figures }) => (
        <section className={past ? 'card list past' : 'card list'} aria-label="The agent at that moment">
          <div className="row">
            <h2 className="grow wraps">
              Revision {number} {past ? 'was' : 'is'} active
            </h2>
            {paused && <Badge hue="warning">Paused</Badge>}
            <ModeBadge mode={mode} />
          </div>
          <Facts
            facts={{
              Revision: <Link href={revisionAddress(agent, number)}>{name ?? number}</Link>,
              Rollout: rollout && (
                <>
                  <Link href={rolloutAddress(agent, rollout.candidate)}>
                    Revision {rollout.candidate} at {rollout.percent}%
                  </Link>
                  . {rollout.verdict}
                </>
              ),
              Model: [config?.model].flat().join(', '),
              Tools: config?.tools?.join(', '),
              Triggers: triggers.items.map(({ queue, enabled }) => `${queue ?? 'Webhook'}${off(enabled)}`).join(', '),
              Schedules: schedules.items.map(({ cron, enabled }) => `${cron}${off(enabled)}`).join('; '),
              'Issue rate': <Rate rate={figures.issueRate} interval={figures.interval} />,
            }}
          />
          <div>
            {config && !lacksSource(config) ? (
              <Value of={config.instructions} />
            ) : (
              <Withheld>{config ? SOURCE_HIDDEN : 'Its configuration was erased.'}</Withheld>
            )}
          </div>
        </section>
      )}
    </Loaded>
  );
}
