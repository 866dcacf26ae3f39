import type { Logger } from 'pino';
import type { Clock } from '#libs/clock/clock';

const WINDOW_MILLISECONDS = 60_000;
const LINES_PER_WINDOW = 100;
const LONGEST_LINE = 2000;

/**
 * What the server's log gets of a connector's standard error. That may quote a call, which no erasure would reach
 * there, so only the level `debug` shows the lines.
 */
export function diagnosticsOf(connector: string, logger: Logger, clock: Clock): (line: () => string) => void {
  let windowEnd = -Infinity;
  let lines = 0;
  return (line) => {
    if (clock.monotonic() >= windowEnd) {
      [windowEnd, lines] = [clock.monotonic() + WINDOW_MILLISECONDS, 0];
      logger.info({ connector }, 'a connector wrote to its standard error, which REVLINE_LOG_LEVEL=debug shows');
    }
    if (!logger.isLevelEnabled('debug')) return;
    if (++lines <= LINES_PER_WINDOW) logger.debug({ connector, line: line().slice(0, LONGEST_LINE) }, 'standard error');
    else if (lines === LINES_PER_WINDOW + 1) logger.debug({ connector }, 'the rest of this minute is left out');
  };
}
