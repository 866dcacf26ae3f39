import { routes } from '#libs/api/routes';
import { ATTENTION_VIEWS, presentAttention } from '#projections/notices/attention';
import { query } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';

@Handlers()
export class AttentionQueries {
  readonly getAttention = query(routes.getAttention, {
    permission: 'readAgents',
    views: ATTENTION_VIEWS,
    answer: ({ views, caller, workspace }) => presentAttention(views, caller, workspace.content.hidesSource),
  });
}
