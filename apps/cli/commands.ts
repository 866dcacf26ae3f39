import type { Command } from 'commander';

type AddCommand = (program: Command) => void;

/**
 * Every command by its name, under its heading in the help. Only the one that is run is loaded, so that a start
 * gets no slower as this list grows. The help loads them all, so they reach anything heavy, such as the server or
 * the YAML parser, through `await import()`.
 */
export const COMMANDS: Record<string, Record<string, () => Promise<AddCommand>>> = {
  'Agent files': {
    push: async () => (await import('./features/releases/push.js')).addPush,
    pull: async () => (await import('./features/revisions/pull.js')).addPull,
    import: async () => (await import('./features/releases/import.js')).addImport,
  },
  'Look around': {
    agents: async () => (await import('./features/agents/agents.js')).addAgents,
    attention: async () => (await import('./features/notices/attention.js')).addAttention,
    show: async () => (await import('./features/revisions/show.js')).addShow,
    release: async () => (await import('./features/releases/release.js')).addRelease,
    revisions: async () => (await import('./features/revisions/revisions.js')).addRevisions,
    versions: async () => (await import('./features/revisions/revisions.js')).addVersions,
    diff: async () => (await import('./features/revisions/diff.js')).addDiff,
    log: async () => (await import('./features/audit/log.js')).addLog,
  },
  Drafts: {
    fork: async () => (await import('./features/revisions/fork.js')).addFork,
    edit: async () => (await import('./features/revisions/edit.js')).addEdit,
    save: async () => (await import('./features/revisions/save.js')).addSave,
    attach: async () => (await import('./features/revisions/attach.js')).addAttach,
    rebase: async () => (await import('./features/revisions/rebase.js')).addRebase,
    discard: async () => (await import('./features/revisions/discard.js')).addDiscard,
    abandon: async () => (await import('./features/revisions/abandon.js')).addAbandon,
    approve: async () => (await import('./features/revisions/approve.js')).addApprove,
    staging: async () => (await import('./features/releases/staging.js')).addStaging,
  },
  Trials: {
    test: async () => (await import('./features/runs/run.js')).addTest,
    replay: async () => (await import('./features/runs/run.js')).addReplay,
    try: async () => (await import('./features/trials/try.js')).addTry,
    trials: async () => (await import('./features/trials/trials.js')).addTrials,
    examples: async () => (await import('./features/trials/examples.js')).addExamples,
    bisect: async () => (await import('./features/trials/bisect.js')).addBisect,
  },
  Production: {
    activate: async () => (await import('./features/releases/activate.js')).addActivate,
    rollout: async () => (await import('./features/releases/rollout.js')).addRollout,
    guard: async () => (await import('./features/releases/guard.js')).addGuard,
    rollback: async () => (await import('./features/releases/rollback.js')).addRollback,
    deploy: async () => (await import('./features/releases/staging.js')).addDeploy,
    promote: async () => (await import('./features/releases/promote.js')).addPromote,
    'dry-run': async () => (await import('./features/agents/switches.js')).addDryRun,
    settings: async () => (await import('./features/agents/settings.js')).addSettings,
  },
  Runs: {
    run: async () => (await import('./features/runs/run.js')).addRun,
    runs: async () => (await import('./features/runs/runs.js')).addRuns,
    report: async () => (await import('./features/runs/report.js')).addReport,
    worker: async () => (await import('./features/runs/worker.js')).addWorker,
  },
  Evaluations: {
    evals: async () => (await import('./features/evaluations/evals.js')).addEvals,
    compare: async () => (await import('./features/evaluations/compare.js')).addCompare,
    verdicts: async () => (await import('./features/evaluations/verdicts.js')).addVerdicts,
    score: async () => (await import('./features/evaluations/score.js')).addScore,
    'derive-criteria': async () => (await import('./features/evaluations/derive-criteria.js')).addDeriveCriteria,
  },
  Proposals: {
    revise: async () => (await import('./features/proposals/revise.js')).addRevise,
    proposals: async () => (await import('./features/proposals/proposals.js')).addProposals,
    apply: async () => (await import('./features/proposals/apply.js')).addApply,
    restore: async () => (await import('./features/proposals/apply.js')).addRestore,
  },
  Incidents: {
    pause: async () => (await import('./features/agents/switches.js')).addPause,
    stop: async () => (await import('./features/agents/switches.js')).addStop,
    resume: async () => (await import('./features/agents/switches.js')).addResume,
    blame: async () => (await import('./features/audit/blame.js')).addBlame,
    recall: async () => (await import('./features/audit/recall.js')).addRecall,
    postmortem: async () => (await import('./features/audit/postmortem.js')).addPostmortem,
  },
  Audit: {
    export: async () => (await import('./features/audit/export.js')).addExport,
    verify: async () => (await import('./features/audit/verify.js')).addVerify,
    checkpoint: async () => (await import('./features/audit/checkpoint.js')).addCheckpoint,
    witnesses: async () => (await import('./features/audit/witnesses.js')).addWitnesses,
  },
  Erasure: {
    search: async () => (await import('./features/audit/search.js')).addSearch,
    erase: async () => (await import('./features/audit/erase.js')).addErase,
  },
  Scheduling: {
    schedules: async () => (await import('./features/scheduling/schedules.js')).addSchedules,
    triggers: async () => (await import('./features/scheduling/triggers.js')).addTriggers,
    queues: async () => (await import('./features/scheduling/queues.js')).addQueues,
    cases: async () => (await import('./features/scheduling/cases.js')).addCases,
  },
  Notices: {
    subscriptions: async () => (await import('./features/notices/subscriptions.js')).addSubscriptions,
    alerts: async () => (await import('./features/notices/alerts.js')).addAlerts,
  },
  Tools: {
    tools: async () => (await import('./features/tools/tools.js')).addTools,
    approvals: async () => (await import('./features/tools/approvals.js')).addApprovals,
    writes: async () => (await import('./features/tools/writes.js')).addWrites,
    credentials: async () => (await import('./features/tools/credentials.js')).addCredentials,
  },
  Access: {
    login: async () => (await import('./features/access/login.js')).addLogin,
    logout: async () => (await import('./features/access/login.js')).addLogout,
    whoami: async () => (await import('./features/access/whoami.js')).addWhoami,
    members: async () => (await import('./features/access/members.js')).addMembers,
    policy: async () => (await import('./features/access/policy.js')).addPolicy,
    workspaces: async () => (await import('./features/access/workspaces.js')).addWorkspaces,
  },
  Server: {
    demo: async () => (await import('./demo/demo.js')).addDemo,
    serve: async () => (await import('./server/serve.js')).addServe,
    backup: async () => (await import('./server/backup.js')).addBackup,
    rebuild: async () => (await import('./server/rebuild.js')).addRebuild,
    migrate: async () => (await import('./server/migrate.js')).addMigrate,
  },
};
