import Sequencer from '@jest/test-sequencer';

/** Small files that run long. With no timings yet, Jest would start them last, and leave the other cores idle. */
const LONG = /faults.cluster|docs.commands|audit.as-of|proposals.story|browser.views|simulation/;

export default class LongFirst extends Sequencer {
  sort(tests) {
    return super.sort(tests).sort((a, b) => LONG.test(b.path) - LONG.test(a.path));
  }
}
