import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import * as api from '#libs/api/routes/reports';
import { faultsOf } from '#libs/configuration/faults';
import { LIMITS } from '#libs/configuration/limits';
import { hashLabels } from '#libs/domain/kernel/labels';
import { refusalOf, Refusal } from '#libs/domain/kernel/refusal';
import { recordReport, type Report } from '#libs/domain/runs/reports';
import { priced, type Prices } from '#libs/prices/prices';
import { command, type Preparation } from '../../platform/bus/endpoint.js';
import { OPERATOR_FILE } from '../../platform/config/node.js';
import { OperatorFile } from '../../platform/config/operator-file.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { fillFromSpans } from './spans.js';

/** Checks one run as it was sent, and does all that needs its text. */
export function prepareReport({ keys }: Pick<Preparation, 'keys'>, sent: unknown, prices: Prices): Report | Refusal {
  const { data, error } = api.Report.safeParse(sent);
  if (error) return refusalOf('invalid', faultsOf(error));
  fillFromSpans(data);
  return Object.assign(data, { usage: priced(data.usage, prices, data.endedAt), labels: hashLabels(keys, data) });
}

function idOf(sent: unknown): string | null {
  const id = (sent as { id?: unknown } | null)?.id;
  return typeof id === 'string' && id.length <= LIMITS.itemNameLength ? id : null;
}

@Handlers()
export class ReportHandlers {
  constructor(@Inject(OPERATOR_FILE) private readonly operatorFile: OperatorFile) {}

  readonly reportRuns = command(routes.reportRuns, {
    permission: ['claim', 'operate'],
    prepare: (preparation, { runs }) => runs.map((sent) => prepareReport(preparation, sent, this.operatorFile.prices)),
    *decide(context, _input, reports) {
      const results: Omit<api.ReportResult, 'id'>[] = [];
      for (const report of reports) {
        try {
          if (report instanceof Refusal) throw report;
          results.push({ result: yield* recordReport(context, report) });
        } catch (error) {
          if (!(error instanceof Refusal)) throw error;
          results.push({ result: 'refused', code: error.code });
        }
      }
      return results;
    },
    answer: (_context, { runs }, results) => ({
      items: results.map((result, index) => ({ id: idOf(runs[index]), ...result })),
    }),
  });
}
