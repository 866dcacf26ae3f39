import type { CallToolRequest, CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { All, Controller, Inject, Req, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Logger } from 'pino';
import { faultsOf } from '#libs/configuration/faults';
import { assistantOf } from '#libs/domain/access/assistants';
import { Refusal, refusalOf } from '#libs/domain/kernel/refusal';
import type { Call } from '../../platform/bus/endpoint.js';
import { Endpoints } from '../../platform/bus/endpoints.js';
import { openSession, type Session } from '../../platform/bus/session.js';
import { LOGGER, OPERATOR_FILE } from '../../platform/config/node.js';
import { OperatorFile } from '../../platform/config/operator-file.js';
import { McpEndpoint, said } from '../../platform/http/mcp.js';
import { ASSISTANT_PATH } from '../../platform/http/mcp-origin.js';
import { asRefusal, sendProblem } from '../../platform/http/problems.js';
import { baseUrlOf, bearerToken, type Request, workspaceOf } from '../../platform/http/request.js';
import { Workspaces } from '../../platform/workspaces/workspaces.js';
import { AssistantTools } from './tools.js';

const OUT_OF_REACH = ' An assistant reaches only the agents whose assistant access an operator has turned on.';

/** The access is looked at again in each command's turn, so turning it off stops what still waits. */
function asAssistant(member: Session): Session {
  return {
    ...member,
    caller: assistantOf(member.workspace.writer.state, member.caller),
    callerIn: (state) => assistantOf(state, member.callerIn(state)),
  };
}

/** The MCP server through which a member's own assistant works. Its tools go over the same buses as HTTP. */
@Controller()
export class AssistantController {
  private readonly endpoint = new McpEndpoint((error) => this.explain(error));

  constructor(
    @Inject(Workspaces) private readonly workspaces: Workspaces,
    @Inject(AssistantTools) private readonly tools: AssistantTools,
    @Inject(LOGGER) private readonly logger: Logger,
    @Inject(OPERATOR_FILE) private readonly operatorFile: OperatorFile,
    @Inject(Endpoints) private readonly endpoints: Endpoints,
  ) {}

  @All(ASSISTANT_PATH)
  async respond(@Req() request: Request, @Res() reply: FastifyReply): Promise<void> {
    let member: Session | undefined;
    try {
      member = await openSession(this.workspaces, workspaceOf(request), bearerToken(request));
      member.workspace.usage.hold();
      const session = asAssistant(member);
      const { caller, workspace } = session;
      reply.header('cache-control', 'no-store');
      await this.endpoint.respond(
        {
          caller: `${workspace.name} ${caller.name}`,
          listTools: () => Promise.resolve(this.tools.describe(caller, workspace.content.hidesSource)),
          callTool: (params) => this.call(session, params, request).catch((error) => this.refuse(session, error)),
          refuseCall: (refusal) => this.refuse(session, refusal),
        },
        request,
        reply,
      );
    } catch (error) {
      if (this.workspaces.stopping.aborted) reply.header('connection', 'close');
      sendProblem(reply, this.explain(error));
    } finally {
      member?.workspace.usage.release();
    }
  }

  private async call(session: Session, params: CallToolRequest['params'], request: Request): Promise<CallToolResult> {
    const tool = this.tools.byName.get(params.name);
    if (!tool)
      throw new Refusal(
        'invalid',
        'Assistants have no tool of that name. List the tools to see which they have. A person can do the rest in the console.',
      );
    const { endpoint } = tool;
    const call: Call = {
      session,
      route: endpoint.route,
      input() {
        const { data, error } = tool.input.safeParse(params.arguments ?? {});
        if (error) throw refusalOf('invalid', faultsOf(error));
        return data;
      },
      bytes: request.body?.length,
      origin: () => baseUrlOf(request, this.operatorFile.serve.publicUrl),
    };
    const { answer } = await this.endpoints.execute(endpoint, call);
    return said(typeof answer === 'string' ? answer : JSON.stringify(answer), false);
  }

  /** A refusal is a result, so that the assistant's model reads it. */
  private async refuse({ workspace }: Session, error: unknown): Promise<CallToolResult> {
    const { code, message, details } = workspace.views.explain(error) ?? this.explain(error);
    const detail = code === 'not-found' ? message + OUT_OF_REACH : message;
    return said(JSON.stringify({ code, detail, ...(await workspace.content.open<object>(details)) }), true);
  }

  private explain(error: unknown): Refusal {
    return asRefusal(error, this.logger);
  }
}
