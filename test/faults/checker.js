/**
 * Holds what clients were told against the log, and lists each broken promise.
 *
 * An attempt is `{ kind, marker, start, end, outcome, position, answer }`. Attempts at one command share its `marker`.
 * `outcome` is 'ok', 'unwritten' (the client was told so) or 'unknown'. The log is a list of `{ entry, content }`.
 */
export function check(attempts, log) {
  const entries = log.map(({ entry }) => entry);
  return [
    ...order(entries),
    ...commands(attempts, log),
    ...reads(attempts, entries),
    ...claims(attempts, entries),
    ...ticks(entries),
  ];
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined)
      groups
        .set(key, groups.get(key) ?? [])
        .get(key)
        .push(item);
  }
  return groups;
}

const DAY = 86_400_000;
const succeeded = ({ outcome }) => outcome === 'ok';
const ofType = (entries, wanted) => entries.filter(({ type }) => type === wanted);

function* order(entries) {
  for (const [index, { position, time }] of entries.entries()) {
    if (position !== index) yield `broken order: position ${position} stands at ${index}`;
    if (time < entries[index - 1]?.time) yield `broken order: time runs backwards at ${position}`;
    if (Date.parse(time) - Date.parse(entries[index - 1]?.time) > DAY) yield `wild time: ${time} at ${position}`;
  }
}

/** Where each kind of command leaves its marker, and what its answer names. */
const MARKED = {
  request: { type: 'RunRequested', id: 'run', marker: (content) => content.input?.value.request },
  delivery: { type: 'RunRequested', id: 'run', marker: (content) => content.input?.value.delivery },
  case: { type: 'CaseAdded', id: 'case', marker: (content) => content.input?.value.case },
  activation: { type: 'RevisionSaved', id: 'revision', marker: (content) => content.config?.value.instructions },
  finish: { type: 'RunFinished', id: 'run', marker: (content) => content.output?.value },
};

function* commands(attempts, log) {
  for (const [kind, { type, id, marker: markerIn }] of Object.entries(MARKED)) {
    const written = groupBy(log, ({ entry, content }) => (entry.type === type ? markerIn(content) : undefined));
    for (const [marker, tries] of groupBy(attempts, (attempt) =>
      attempt.kind === kind ? attempt.marker : undefined,
    )) {
      const found = (written.get(marker) ?? []).map(({ entry }) => entry);
      if (found.length > 1) yield `doubled ${kind}: ${marker} is at ${found.map(({ position }) => position)}`;
      if (found.length > 0 && tries.every(({ outcome }) => outcome === 'unwritten'))
        yield `false refusal: ${kind} ${marker} was said not to be written, yet is at ${found[0].position}`;
      for (const { answer, position } of tries.filter(succeeded)) {
        if (!found.some((entry) => entry.data[id] === answer.id && entry.position <= position))
          yield `lost ${kind}: ${marker} was acknowledged as ${answer.id} by position ${position}`;
      }
    }
  }
}

/** Gives the revision that was active at a position. The histories have one agent. */
function activeAt(entries) {
  let active;
  const revisions = entries.map(
    ({ type, data }) => (active = /^Revision(Activated|RolledBack)$/.test(type) ? data.revision : active),
  );
  return (position) => revisions[position];
}

/** No answer reflects less than one that anybody had been given before its request was sent. */
function* reads(attempts, entries) {
  const revisionAt = activeAt(entries);
  const answered = attempts.filter(succeeded);
  const byEnd = answered.toSorted((a, b) => a.end - b.end);
  let [known, ended] = [0, 0];
  for (const { kind, start, position, answer } of answered.toSorted((a, b) => a.start - b.start)) {
    for (; byEnd[ended].end < start; ended++) known = Math.max(known, byEnd[ended].position);
    if (position < known) yield `stale ${kind}: it reflects position ${position}, after ${known} was acknowledged`;
    if (kind === 'read' && answer.revision !== revisionAt(position))
      yield `wrong read: revision ${answer.revision} at position ${position}, where ${revisionAt(position)} is active`;
  }
}

function* claims(attempts, entries) {
  const revisionAt = activeAt(entries);
  const starts = groupBy(ofType(entries, 'RunStarted'), ({ data }) => data.run);
  for (const [run, [{ position, data }, ...more]] of starts) {
    if (more.length > 0) yield `doubled claim: run ${run} started ${more.length + 1} times`;
    if (data.revision !== revisionAt(position))
      yield `wrong pin: run ${run} has revision ${data.revision}, where ${revisionAt(position)} was active`;
  }
  for (const [id, runs] of groupBy(ofType(entries, 'RunRequested'), ({ data }) => data.case))
    if (runs.length > 1) yield `doubled claim: case ${id} has ${runs.length} runs`;

  const holders = new Map();
  let unsettled = 0;
  for (const [marker, tries] of groupBy(attempts, ({ kind, marker }) => (kind === 'claim' ? marker : undefined))) {
    const given = tries.filter((attempt) => succeeded(attempt) && attempt.answer).map(({ answer }) => answer);
    if (given.length === 0 && tries.some(({ outcome }) => outcome === 'unknown')) unsettled++;
    if (new Set(given.map(({ id }) => id)).size > 1) yield `doubled claim: ${marker} got more than one run`;
    for (const { id, revision } of given) {
      if ((holders.get(id) ?? marker) !== marker) yield `doubled claim: run ${id} went to two workers`;
      holders.set(id, marker);
      if (!starts.has(id)) yield `lost claim: ${marker} got run ${id}, which never started`;
      else if (starts.get(id)[0].data.revision !== revision) yield `wrong pin: ${marker} got revision ${revision}`;
    }
  }
  const unheard = [...starts.keys()].filter((run) => !holders.has(run)).length;
  if (unheard > unsettled) yield `lost claim: ${unheard} runs started for nobody, with ${unsettled} claims unsettled`;
}

/** The histories have one schedule, which ticks each second. Every second is on record once. */
function* ticks(entries) {
  const runs = new Set(ofType(entries, 'RunRequested').flatMap(({ data }) => (data.schedule ? [data.run] : [])));
  let expected;
  for (const { type, data, position } of entries) {
    if (type === 'ScheduleCreated') expected = Date.parse(data.next);
    if (!type.startsWith('Tick')) continue;
    const tick = Date.parse(data.tick ?? data.first);
    if (tick !== expected) yield `${tick < expected ? 'doubled' : 'lost'} tick: at position ${position}`;
    if (type === 'TickFired' && !runs.delete(data.run)) yield `lost tick: the one at position ${position} has no run`;
    expected = tick + (data.count ?? 1) * 1000;
  }
  for (const run of runs) yield `doubled tick: run ${run} belongs to none`;
}
