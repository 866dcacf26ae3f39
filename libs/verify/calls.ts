import { Fault, must } from './fault.js';
import type { Rules } from './world.js';

export const callRules: Rules = {
  CatalogChanged(world, { data: { connector, tools } }) {
    const reads = tools.filter(({ effect }) => effect === 'read').map(({ name }) => `${connector}.${name}`);
    world.reads.set(connector, reads);
  },
  ConnectorRemoved: (world, { data }) => void world.reads.delete(data.connector),
  ApprovalRequested(world, { data }) {
    (world.running(data.run).approvals ??= new Map()).set(data.approval, { hash: data.hash, granted: false });
  },
  ApprovalGranted(world, { data, actor }) {
    const run = world.running(data.run);
    world.requireApprover(actor, run.agent);
    const asked = run.approvals?.get(data.approval);
    if (!asked) throw new Fault(`Approval ${data.approval} was granted, but was not pending.`);
    asked.granted = true;
  },
  ApprovalDenied: (world, { data }) => void world.running(data.run).approvals?.delete(data.approval),
  ApprovalVoided: (world, { data }) => void world.running(data.run).approvals?.delete(data.approval),
  ToolCalled(world, { data: { run: id, agent, revision, tool, approval = '', hash, handling, effect } }) {
    const run = world.running(id);
    must(agent === run.agent && revision === run.startedOn, "A call names another agent or revision than its run's.");
    const asked = run.approvals?.get(approval);
    run.approvals?.delete(approval);
    if (handling !== 'real') return;
    const isApproved = asked?.granted === true && asked.hash === hash;
    must(
      approval === '' || isApproved,
      'A call was made under an approval that was not granted for it, or was used up.',
    );
    const mayWrite = run.test?.writes === 'supervised' ? isApproved : world.isArmed(run);
    must(mayWrite || (effect === 'read' && world.onlyReads(tool)), 'A run wrote for real that had to stay in dry run.');
  },
};
