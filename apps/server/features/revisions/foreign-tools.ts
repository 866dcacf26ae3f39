import { diffChars } from 'diff/lib/diff/character.js';
import type { Manifest } from '#libs/configuration/candidate';
import { isConnectorTool } from '#libs/configuration/names';
import type { Connectors } from '#libs/connectors/connectors';
import { splitToolName } from '#libs/domain/tools/catalog';

/** A letter changed, or two swapped. */
const TYPO = { ignoreCase: true, maxEditLength: 2 };

/**
 * Other products' tools have dots too, as in `microsoft.docs.mcp`. The operator's file says which are ours, since the
 * catalog lacks a connector that has not answered yet. `cmr.refund` is taken for a typo where there is a `crm.refund`.
 */
export function withForeignTools(manifest: Manifest, connectors: Connectors, workspace: string): Manifest {
  const namesConnector = (tool: string): boolean => {
    const { connector: prefix, name } = splitToolName(tool.trim());
    return connectors.serving(workspace).some((connector) => {
      if (connector.name.toLowerCase() === prefix.toLowerCase()) return true;
      const offersIt = connectors.contactWith(connector).tools?.some((each) => each.name === name);
      return offersIt && diffChars(connector.name, prefix, TYPO) !== undefined;
    });
  };
  // A gate holds only in the gateway, so a gated tool is meant to be a connector's.
  const foreignTools = manifest.tools.filter(
    (tool) => isConnectorTool(tool) && !manifest.gates.includes(tool) && !namesConnector(tool),
  );
  return foreignTools.length === 0 ? manifest : { ...manifest, foreignTools };
}
