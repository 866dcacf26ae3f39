import type { CallToolResult, Tool } from '@modelcontextprotocol/sdk/types.js';
import { All, Controller, Inject, Req, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Logger } from 'pino';
import { z } from 'zod';
import { bounded, Id, ShortText } from '#libs/api/fields';
import { CALL_KEY, GATEWAY_PATH } from '#libs/api/gateway';
import type * as api from '#libs/api/routes/tools/tools';
import { faultsOf, listFaults } from '#libs/configuration/faults';
import { isConnectorTool } from '#libs/configuration/names';
import { JsonObject } from '#libs/configuration/schema';
import { listedName } from '#libs/configuration/tool-names';
import { Refusal } from '#libs/domain/kernel/refusal';
import type { RecordReader } from '#libs/domain/kernel/state';
import { pinnedManifest } from '#libs/domain/runs/in-flight';
import { isOpen, type Run, runs } from '#libs/domain/runs/state';
import { catalogNames, offersIn } from '#libs/domain/tools/catalog';
import { isSameSecret, type Keys } from '#libs/keys/keys';
import { presentTools } from '#projections/tools/present';
import { LOGGER } from '../../platform/config/node.js';
import { AdmittedBy } from '../../platform/http/admission.js';
import { McpEndpoint, said, type ToolServer } from '../../platform/http/mcp.js';
import { asRefusal, sendProblem } from '../../platform/http/problems.js';
import { bearerToken, type Request, workspaceOf } from '../../platform/http/request.js';
import type { Workspace } from '../../platform/workspaces/workspace.js';
import { Workspaces } from '../../platform/workspaces/workspaces.js';
import { dispatcherOf } from './calls-in-flight.js';

const SentCall = z.object({
  name: ShortText,
  arguments: bounded(JsonObject).default({}),
  _meta: z.object({ [CALL_KEY]: ShortText.optional() }).optional(),
});

/** The MCP server through which a run calls its tools. */
@Controller()
export class GatewayController {
  private readonly endpoint = new McpEndpoint((error) => asRefusal(error, this.logger));

  constructor(
    @Inject(Workspaces) private readonly workspaces: Workspaces,
    @Inject(LOGGER) private readonly logger: Logger,
  ) {}

  @All(GATEWAY_PATH)
  @AdmittedBy((state, keys, request) => openRun(state, keys, request.params.run, bearerToken(request)))
  async respond(@Req() request: Request, @Res() reply: FastifyReply): Promise<void> {
    let workspace: Workspace | undefined;
    try {
      const { params } = request;
      const token = bearerToken(request);
      const entry = await this.workspaces.enter(workspaceOf(request), (state, keys) =>
        openRun(state, keys, params.run, token),
      );
      if (!entry) throw wrongToken();
      workspace = entry.workspace;
      workspace.usage.hold();
      await this.endpoint.respond(toolsOf(workspace, entry.admitted), request, reply);
    } catch (error) {
      if (this.workspaces.stopping.aborted) reply.header('connection', 'close');
      sendProblem(reply, asRefusal(error, this.logger));
    } finally {
      workspace?.usage.release();
    }
  }
}

function wrongToken(): Refusal {
  return new Refusal('unauthenticated', "That is not this run's gateway token. Send the one that its claim gave.");
}

function openRun(state: RecordReader, keys: Keys, sentId: string | undefined, token: string): Run {
  const id = Id.safeParse(sentId).data;
  const run = id === undefined ? undefined : state.get(runs, [id]);
  if (!run?.start || !isSameSecret(token, keys.gatewayToken(run.start.command))) throw wrongToken();
  if (isOpen(run)) return run;
  throw new Refusal('unauthenticated', `Run ${run.id} has ended as ${run.status}, so its gateway is closed.`);
}

function toolsOf(workspace: Workspace, run: Run): ToolServer {
  return {
    caller: run.id,
    async listTools() {
      const { state } = workspace.writer;
      const allowed = new Set<unknown>(pinnedManifest(state, run).tools);
      const tools = offersIn(state).flatMap(presentTools);
      return (await workspace.content.open<api.Tool[]>(tools.filter(({ name }) => allowed.has(name)))).map(asMcpTool);
    },
    async callTool(params, gone) {
      const { data, error } = SentCall.safeParse(params);
      if (error) return refused(`${listFaults(faultsOf(error))}.`);
      const tool = catalogNameOf(workspace.writer.state, run, data.name);
      const request = { run: run.id, tool, arguments: data.arguments, key: data._meta?.[CALL_KEY] };
      return dispatcherOf(workspace).call({ ...request, gone });
    },
    refuseCall: ({ message }) => refused(message),
  };
}

function refused(reason: string): CallToolResult {
  return said(`The call was refused, and not made. ${reason}`, true);
}

/** A call may name its tool as it is listed, or as the catalog does. */
function catalogNameOf(state: RecordReader, run: Run, name: string): string {
  if (isConnectorTool(name)) return name;
  const isMeant = (tool: string): boolean => isConnectorTool(tool) && listedName(tool) === name;
  return pinnedManifest(state, run).tools.find(isMeant) ?? catalogNames(state).find(isMeant) ?? name;
}

/** OpenAI refuses a schema with no `properties`, and llama.cpp reads an empty list of them as "none allowed". */
const ANY_PROPERTIES = { properties: {}, additionalProperties: true };

/** With no output schema: a client would hold a simulated result to it, and reject that. */
function asMcpTool({ name, description, inputSchema, effect }: api.Tool): Tool {
  return {
    name: listedName(name),
    title: name,
    description: description ?? undefined,
    inputSchema: { ...(!inputSchema?.properties && ANY_PROPERTIES), ...inputSchema, type: 'object' },
    annotations: { readOnlyHint: effect === 'read', destructiveHint: effect === 'destructive' },
  };
}
