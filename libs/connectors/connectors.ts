import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import type { Logger } from 'pino';
import { Subject } from 'rxjs';
import type { Clock } from '#libs/clock/clock';
import { LIMITS } from '#libs/configuration/limits';
import { serves } from '#libs/configuration/names';
import { Connector } from './connector.js';
import { diagnosticsOf } from './diagnostics.js';
import type { ConnectorsSettings } from './settings.js';

/** A start waits this long for first lists, and then goes on with the catalog that the log has. */
const START_MILLISECONDS = 8000;
const REFRESH_MILLISECONDS = 300_000;
const RETRY_MILLISECONDS = 10_000;

/** What this node last heard from a connector. */
export interface Contact {
  /** Its last list, which outlives a failure. */
  tools?: Tool[];
  problem?: string;
}

/** The operator's connectors, and what each says that it offers. */
export class Connectors {
  /** Fires after each list that was read. */
  readonly listed$ = new Subject<void>();
  private readonly all: Connector[];
  private readonly contacts = new Map<Connector, Contact>();
  private readonly nextRefresh = new Map<Connector, () => void>();
  private readonly closing = new AbortController();

  constructor(
    settings: ConnectorsSettings,
    folder: string,
    private readonly clock: Clock,
    private readonly logger: Logger,
  ) {
    this.all = Object.entries(settings).map(([name, own]) => {
      const connector: Connector = new Connector(name, own, {
        folder,
        env: process.env,
        clock,
        onDiagnostic: diagnosticsOf(name, logger, clock),
        onToolsChanged: () => this.refreshAfter(connector, 0),
      });
      return connector;
    });
  }

  async start(): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    const patience = new Promise((resolve) => (timer = setTimeout(resolve, START_MILLISECONDS)));
    await Promise.race([Promise.all(this.all.map((connector) => this.refresh(connector))), patience]);
    clearTimeout(timer);
  }

  serving(workspace: string): Connector[] {
    return this.all.filter(({ settings }) => serves(settings, workspace));
  }

  find(workspace: string, name: string): Connector | undefined {
    return this.all.find((connector) => connector.name === name && serves(connector.settings, workspace));
  }

  contactWith(connector: Connector): Contact {
    return this.contacts.get(connector) ?? { problem: 'has not answered yet' };
  }

  /** Reads the connector's list again. A failure is kept as its `problem`. */
  async refresh(connector: Connector): Promise<void> {
    const before = this.contacts.get(connector);
    try {
      const listed = await connector.withSession(undefined, this.closing.signal, (session) => session.listTools());
      const fits = ({ name }: Tool): boolean => `${connector.name}.${name}`.length <= LIMITS.itemNameLength;
      const tools = [...new Map(listed.filter(fits).map((tool) => [tool.name, tool])).values()];
      this.contacts.set(connector, { tools });
      this.listed$.next();
      this.refreshAfter(connector, REFRESH_MILLISECONDS);
    } catch (error) {
      if (this.closing.signal.aborted) return;
      const problem = (error as Error).message;
      if (problem !== before?.problem) this.logger.warn({ connector: connector.name, problem }, 'a connector is down');
      this.contacts.set(connector, { tools: before?.tools, problem });
      this.refreshAfter(connector, RETRY_MILLISECONDS);
    }
  }

  async close(): Promise<void> {
    this.closing.abort();
    for (const cancel of this.nextRefresh.values()) cancel();
    await Promise.all(this.all.map((connector) => connector.close()));
  }

  private refreshAfter(connector: Connector, milliseconds: number): void {
    this.nextRefresh.get(connector)?.();
    if (this.closing.signal.aborted) return;
    const refresh = (): void => void this.refresh(connector);
    this.nextRefresh.set(connector, this.clock.after(milliseconds, refresh));
  }
}
