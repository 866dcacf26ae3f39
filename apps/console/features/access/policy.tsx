import type { ReactNode } from 'react';
import { useRead } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { Status } from '../../base/ui/badges.js';
import { Toggle } from '../../base/ui/button.js';
import { Loaded } from '../../base/ui/loaded.js';
import { Section } from '../../base/ui/section.js';
import { Retention } from './retention.js';

const RULES = [
  ['requireReview', 'Require review', 'A revision needs the approval of a member who saved none of its versions.'],
  [
    'requireSignedInReview',
    'Require signed-in review',
    'A revision needs review between two people, and the approver must have signed in.',
  ],
  ['requireTool', 'Require a tool', 'A saved configuration must list at least one tool.'],
  ['requireTrial', 'Require a trial', 'A release needs a trial that passed against the active revision.'],
] as const;

export function Policy(): ReactNode {
  const administers = useMay('administer');
  return (
    <Section title="Policy">
      <Loaded reading={useRead('getPolicy', {})}>
        {(policy) => (
          <ul className="card list">
            {RULES.map(([rule, label, about]) => (
              <li key={rule} className="row">
                <div className="grow wraps">
                  <p className="row">
                    <b>{label}</b> <Status of={policy[rule] ? 'on' : 'off'} />
                  </p>
                  <p className="hint">{about}</p>
                </div>
                {administers && (
                  <Toggle on={policy[rule]} change={(client, on) => client.changePolicy({ [rule]: on })}>
                    {(on) => (
                      <>
                        Turn {on ? 'on' : 'off'} <span className="unseen">{label}</span>
                      </>
                    )}
                  </Toggle>
                )}
              </li>
            ))}
            <Retention days={policy.retainRunContentDays} />
          </ul>
        )}
      </Loaded>
    </Section>
  );
}
