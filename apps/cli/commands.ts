import type { Command } from 'commander';

type AddCommand = (program: Command) => void;

/**
 * Every command by its name, under its heading in the help. Only the one that is run is loaded, so that a start
 * gets no slower as this list grows. The help loads them all, so they reach anything heavy, such as the server or
 * the YAML parser, through `await import()`.
 */
export const COMMANDS: Record<string, Record<string, () => Promise<AddCommand>>> = {
  'Agent files': {
    push: async () => (await import('./commands/push.js')).addPush,
    pull: async () => (await import('./commands/pull.js')).addPull,
    import: async () => (await import('./commands/import.js')).addImport,
  },
  'Look around': {
    agents: async () => (await import('./commands/agents.js')).addAgents,
    show: async () => (await import('./commands/show.js')).addShow,
    revisions: async () => (await import('./commands/revisions.js')).addRevisions,
    versions: async () => (await import('./commands/revisions.js')).addVersions,
    diff: async () => (await import('./commands/diff.js')).addDiff,
    log: async () => (await import('./commands/log.js')).addLog,
  },
  Drafts: {
    fork: async () => (await import('./commands/fork.js')).addFork,
    edit: async () => (await import('./commands/edit.js')).addEdit,
    save: async () => (await import('./commands/save.js')).addSave,
    attach: async () => (await import('./commands/attach.js')).addAttach,
    discard: async () => (await import('./commands/discard.js')).addDiscard,
    abandon: async () => (await import('./commands/abandon.js')).addAbandon,
    test: async () => (await import('./commands/run.js')).addTest,
    replay: async () => (await import('./commands/run.js')).addReplay,
    approve: async () => (await import('./commands/approve.js')).addApprove,
  },
  Production: {
    activate: async () => (await import('./commands/activate.js')).addActivate,
    rollback: async () => (await import('./commands/rollback.js')).addRollback,
    promote: async () => (await import('./commands/promote.js')).addPromote,
    'dry-run': async () => (await import('./commands/switches.js')).addDryRun,
    pause: async () => (await import('./commands/switches.js')).addPause,
    resume: async () => (await import('./commands/switches.js')).addResume,
    stop: async () => (await import('./commands/switches.js')).addStop,
    settings: async () => (await import('./commands/settings.js')).addSettings,
    run: async () => (await import('./commands/run.js')).addRun,
    runs: async () => (await import('./commands/runs.js')).addRuns,
  },
  Evaluations: {
    evals: async () => (await import('./commands/evals.js')).addEvals,
    compare: async () => (await import('./commands/compare.js')).addCompare,
    try: async () => (await import('./commands/try.js')).addTry,
    guard: async () => (await import('./commands/guard.js')).addGuard,
    verdicts: async () => (await import('./commands/verdicts.js')).addVerdicts,
    'derive-criteria': async () => (await import('./commands/derive-criteria.js')).addDeriveCriteria,
  },
  Proposals: {
    revise: async () => (await import('./commands/revise.js')).addRevise,
    proposals: async () => (await import('./commands/proposals.js')).addProposals,
    apply: async () => (await import('./commands/apply.js')).addApply,
    restore: async () => (await import('./commands/apply.js')).addRestore,
  },
  Audit: {
    blame: async () => (await import('./commands/blame.js')).addBlame,
    postmortem: async () => (await import('./commands/postmortem.js')).addPostmortem,
    export: async () => (await import('./commands/export.js')).addExport,
    verify: async () => (await import('./commands/verify.js')).addVerify,
    checkpoint: async () => (await import('./commands/checkpoint.js')).addCheckpoint,
    search: async () => (await import('./commands/search.js')).addSearch,
    erase: async () => (await import('./commands/erase.js')).addErase,
  },
  Scheduling: {
    schedules: async () => (await import('./commands/schedules.js')).addSchedules,
    triggers: async () => (await import('./commands/triggers.js')).addTriggers,
    queues: async () => (await import('./commands/queues.js')).addQueues,
    cases: async () => (await import('./commands/cases.js')).addCases,
    alerts: async () => (await import('./commands/alerts.js')).addAlerts,
  },
  'Tools and staging': {
    tools: async () => (await import('./commands/tools.js')).addTools,
    approvals: async () => (await import('./commands/approvals.js')).addApprovals,
    writes: async () => (await import('./commands/writes.js')).addWrites,
    credentials: async () => (await import('./commands/credentials.js')).addCredentials,
    staging: async () => (await import('./commands/staging.js')).addStaging,
    deploy: async () => (await import('./commands/staging.js')).addDeploy,
  },
  Access: {
    whoami: async () => (await import('./commands/whoami.js')).addWhoami,
    members: async () => (await import('./commands/members.js')).addMembers,
    policy: async () => (await import('./commands/policy.js')).addPolicy,
    workspaces: async () => (await import('./commands/workspaces.js')).addWorkspaces,
  },
  Server: {
    serve: async () => (await import('./commands/serve.js')).addServe,
    backup: async () => (await import('./commands/backup.js')).addBackup,
    rebuild: async () => (await import('./commands/rebuild.js')).addRebuild,
    migrate: async () => (await import('./commands/migrate.js')).addMigrate,
    worker: async () => (await import('./commands/worker.js')).addWorker,
    demo: async () => (await import('./commands/demo.js')).addDemo,
  },
};
