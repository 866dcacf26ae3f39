import type { Manifest } from '#libs/configuration/candidate';
import { isConnectorTool } from '#libs/configuration/names';
import { sameValue } from '#libs/configuration/normalise';
import type { Context, Decision } from '../kernel/decision.js';
import type { DataOf } from '../kernel/event.js';
import type { Fold } from '../kernel/fold.js';
import type { Seal } from '../kernel/sealed.js';
import { type RecordReader, type Records, table } from '../kernel/state.js';
import type { Effect } from './events.js';

export interface ToolDefinition {
  name: string;
  description?: string;
  inputSchema: Record<string, unknown>;
}

/** What one connector offers. Its tools go by their own names here. */
export type Offer = DataOf<'CatalogChanged'> & { definitions: Seal };

interface Catalog {
  offers: Offer[];
  /** By `connector.tool`. */
  effects: Record<string, Effect>;
}

export const catalog = table<[], Catalog>('catalog');

function replaceOffer(state: Records, connector: string, offer?: Offer): void {
  const offers = [...offersIn(state).filter((each) => each.connector !== connector), ...(offer ? [offer] : [])];
  offers.sort((left, right) => (left.connector < right.connector ? -1 : 1));
  const effects = offers.flatMap((each) =>
    each.tools.map(({ name, effect }) => [`${each.connector}.${name}`, effect] as const),
  );
  state.put(catalog, [], { offers, effects: Object.fromEntries(effects) });
}

export const catalogFold: Fold = {
  CatalogChanged: (state, { data, seals }) => replaceOffer(state, data.connector, { ...data, ...seals }),
  ConnectorRemoved: (state, { data }) => replaceOffer(state, data.connector),
};

const everOffered = table<[connector: string, name: string], true>('ever_offered');

export const everOfferedFold: Fold = {
  CatalogChanged(state, { data }) {
    for (const { name } of data.tools) state.put(everOffered, [data.connector, name], true);
  },
};

export function wasEverOffered(state: RecordReader, connector: string, name: string): boolean {
  return state.get(everOffered, [connector, name]) ?? false;
}

export function offersIn(state: RecordReader): Offer[] {
  return state.get(catalog, [])?.offers ?? [];
}

export function catalogNames(state: RecordReader): string[] {
  return Object.keys(state.get(catalog, [])?.effects ?? {});
}

export function offerOf(state: RecordReader, connector: string): Offer | undefined {
  return offersIn(state).find((offer) => offer.connector === connector);
}

export function splitToolName(tool: string): { connector: string; name: string } {
  const dot = tool.indexOf('.');
  return { connector: tool.slice(0, dot), name: tool.slice(dot + 1) };
}

/** Undefined for a tool that is not in the catalog. */
export function effectIn(state: RecordReader, tool: string): Effect | undefined {
  return isConnectorTool(tool) ? state.get(catalog, [])?.effects[tool] : undefined;
}

export function isUnknownTool(state: RecordReader, { foreignTools }: Manifest, tool: string): boolean {
  return isConnectorTool(tool) && effectIn(state, tool) === undefined && !foreignTools?.includes(tool);
}

/** The tools that are the worker's own business: dry run and gates cannot hold them back. */
export function unenforcedAmong(state: RecordReader, { tools, foreignTools }: Manifest): string[] {
  return tools.filter((tool) => !isConnectorTool(tool) || (foreignTools?.includes(tool) && !effectIn(state, tool)));
}

/** Without `definitions`, the connector is down and keeps those that it has. */
export function* recordOffer(
  { state, seal }: Context,
  data: DataOf<'CatalogChanged'>,
  definitions?: ToolDefinition[],
): Decision {
  const known = offerOf(state, data.connector);
  if (known && sameValue(known, { ...data, definitions: known.definitions })) return;
  const kept = known?.hash === data.hash ? known.definitions : undefined;
  yield { type: 'CatalogChanged', data, seals: { definitions: kept ?? seal(definitions) } };
}

export function* keepOnlyConnectors({ state }: Context, names: string[]): Decision {
  for (const { connector } of offersIn(state)) {
    if (!names.includes(connector)) yield { type: 'ConnectorRemoved', data: { connector } };
  }
}
