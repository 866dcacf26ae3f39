import { Group } from '#libs/writer/group';
import { Writer } from '#libs/writer/writer';

function replace(prototype, method, broken) {
  const sound = prototype[method];
  prototype[method] = function (...args) {
    return broken.call(this, sound.bind(this), ...args);
  };
  return () => (prototype[method] = sound);
}

/** Ways to break the writer on purpose, to show that the checker can fail. Each returns a way to mend it. */
export const SABOTAGE = {
  /** Answers one keyed command in ten, and then leaves it out of the write. */
  'drop-commands'() {
    let keyed = 0;
    return replace(Group.prototype, 'add', function (add, submission) {
      const [mark, length] = [this.state.mark(), this.events.length];
      const added = add(submission);
      if (submission.request && ++keyed % 10 === 0) {
        this.state.undoTo(mark);
        this.events.length = length;
      }
      return added;
    });
  },
  'forget-keys': () =>
    replace(Writer.prototype, 'submit', (submit, submission) => submit({ ...submission, request: undefined })),
  'skip-the-head': () =>
    replace(Writer.prototype, 'head', async function () {
      return this.options.tail.length - 1;
    }),
};

// In a node that was started with `--import` of this file.
SABOTAGE[process.env.SABOTAGE]?.();
