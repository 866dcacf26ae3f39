import { faultAt, listFaults } from '#libs/configuration/faults';
import type { Connector } from '#libs/connectors/connector';
import type { Connectors } from '#libs/connectors/connectors';
import type { RecordReader } from '#libs/domain/kernel/state';
import { offerOf, wasEverOffered } from '#libs/domain/tools/catalog';
import { DEFAULT_WORKSPACE } from '#libs/domain/workspace/state';

const LISTS = ['reads', 'destructive'] as const;

/**
 * The names in one of the operator's lists that the connector has never offered, and so are taken for misspelt.
 * `home` is the state of `default`, which every connector serves. A tool that was dropped is no mistake of the file's.
 */
export function strayNames(
  home: RecordReader,
  connectors: Connectors,
  connector: Connector,
  list: (typeof LISTS)[number],
): string[] {
  const tools = connectors.contactWith(connector).tools ?? offerOf(home, connector.name)?.tools;
  if (!tools) return [];
  return connector.settings[list].filter(
    (name) => !tools.some((tool) => tool.name === name) && !wasEverOffered(home, connector.name, name),
  );
}

/** Undefined if there is none. A connector that has not answered cannot show a name to be wrong. */
export function mistakeIn(home: RecordReader, connectors: Connectors, connector: Connector): string | undefined {
  if (!connectors.contactWith(connector).tools) return undefined;
  const faults = LISTS.flatMap((list) =>
    strayNames(home, connectors, connector, list).map((name) =>
      faultAt(['connectors', connector.name, list], `It has no tool ${JSON.stringify(name)}`),
    ),
  );
  if (faults.length === 0) return undefined;
  return `The operator's file has a mistake. ${listFaults(faults)}. Spell each as the connector does, with no "${connector.name}." before it.`;
}

export function requireNoMistake(home: RecordReader, connectors: Connectors): void {
  const mistakes = connectors.serving(DEFAULT_WORKSPACE).flatMap((each) => mistakeIn(home, connectors, each) ?? []);
  if (mistakes.length > 0) throw new Error(mistakes.join('\n'));
}
