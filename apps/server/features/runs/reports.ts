import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import * as api from '#libs/api/routes/reports';
import { faultsOf } from '#libs/configuration/faults';
import { LIMITS } from '#libs/configuration/limits';
import { hashLabels } from '#libs/domain/kernel/labels';
import { type ProblemCode, Refusal, refusalOf } from '#libs/domain/kernel/refusal';
import { isDuplicate, recordReport, type Report } from '#libs/domain/runs/reports';
import { priced, type Prices } from '#libs/prices/prices';
import { tellingOf } from '#libs/transcripts/telling';
import { type AnswerContext, command, type Preparation } from '../../platform/bus/endpoint.js';
import { OPERATOR_FILE } from '../../platform/config/node.js';
import { OperatorFile } from '../../platform/config/operator-file.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { Unkept } from '../../platform/http/batch-body.js';
import { codeOf } from '../../platform/http/request.js';
import { fillFromSpans } from './spans.js';

function parseReport(sent: unknown): api.Report | Refusal {
  if (sent instanceof Unkept) return new Refusal('invalid', sent.why);
  const { data, error } = api.Report.safeParse(sent);
  return error ? refusalOf(codeOf(error), faultsOf(error)) : data;
}

/** Checks one run as it was sent, and does all that needs its text. */
function prepareReport({ keys }: Pick<Preparation, 'keys'>, sent: unknown, prices: Prices): Report | Refusal {
  const data = parseReport(sent);
  if (data instanceof Refusal) return data;
  fillFromSpans(data);
  return Object.assign(data, {
    usage: priced(data.usage, prices, data.endedAt),
    labels: hashLabels(keys, data),
    telling: data.steps && tellingOf(keys, data.steps),
  });
}

function idOf(sent: unknown): string | null {
  const id = (sent as { id?: unknown } | null)?.id;
  return typeof id === 'string' && id.length <= LIMITS.itemNameLength ? id : null;
}

/** Found again for the answer, since it may quote what was sent, and an outcome goes on the log. */
function whyRefused({ state, caller }: AnswerContext, sent: unknown): string | undefined {
  const report = parseReport(sent);
  if (report instanceof Refusal) return report.message;
  try {
    isDuplicate(state, caller, report);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return error.message;
  }
}

@Handlers()
export class ReportHandlers {
  constructor(@Inject(OPERATOR_FILE) private readonly operatorFile: OperatorFile) {}

  readonly reportRuns = command(routes.reportRuns, {
    permission: ['claim', 'operate'],
    prepare: (preparation, { runs }) => runs.map((sent) => prepareReport(preparation, sent, this.operatorFile.prices)),
    *decide(context, _input, reports) {
      const unrecorded: Partial<Record<number, 'duplicate' | ProblemCode>> = {};
      for (const [index, report] of reports.entries()) {
        try {
          if (report instanceof Refusal) throw report;
          if ((yield* recordReport(context, report)) === 'duplicate') unrecorded[index] = 'duplicate';
        } catch (error) {
          if (!(error instanceof Refusal)) throw error;
          unrecorded[index] = error.code;
        }
      }
      return unrecorded;
    },
    answer: (context, { runs }, unrecorded) => ({
      items: runs.map((sent, index): api.ReportResult => {
        const [id, code] = [idOf(sent), unrecorded[index]];
        if (code === undefined || code === 'duplicate') return { id, result: code ?? 'recorded' };
        return { id, result: 'refused', code, detail: whyRefused(context, sent) };
      }),
    }),
  });
}
