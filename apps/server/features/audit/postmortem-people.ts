import type { Entrance, Postmortem } from '#libs/api/routes/audit/postmortem';
import type { Person } from '#libs/api/routes/people';
import { actorName } from '#libs/wording/people';
import { peopleAmong } from '#projections/access/people';
import type { QueryContext } from '../../platform/bus/endpoint.js';

function renamed(report: Postmortem, named: (member: string) => string): Postmortem {
  const moment = <Moment extends { actor: string | null }>(each: Moment): Moment => ({
    ...each,
    actor: each.actor && named(each.actor),
  });
  const entrance = <Each extends Entrance>(each: Each): Each => ({
    ...moment(each),
    savedBy: each.savedBy.map(named),
    approvedBy: each.approvedBy && named(each.approvedBy),
  });
  const { incident } = report;
  return {
    ...report,
    incident: incident && {
      ...incident,
      release: entrance(incident.release),
      end: incident.end && moment(incident.end),
    },
    changes: report.changes.map(entrance),
    rollouts: report.rollouts.map(entrance),
    otherChanges: report.otherChanges.map(moment),
    triggersDisabled: report.triggersDisabled.map(moment),
    timeline: report.timeline.map(moment),
  };
}

/** For a reader: each member who is a person stands with their name. */
export async function withPeople({ views, workspace }: QueryContext, report: Postmortem): Promise<Postmortem> {
  const members: string[] = [];
  renamed(report, (member) => (members.push(member), member));
  const people = await workspace.content.open<Person[]>(peopleAmong(views, members));
  return renamed(report, (actor) => actorName(actor, people.find(({ member }) => member === actor)?.person));
}
