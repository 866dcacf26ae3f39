type Entry = [example: string, notes?: string];

/**
 * What the help says below a command's options: an example, and the rules that no flag explains. A group, such as
 * `runs`, shows the examples of its commands.
 */
export const MANUAL: Record<string, Entry> = {
  push: [
    'push refunds.md --activate',
    'An unreadable file or a collision of names stops it before any write. If the server refuses a file, the ' +
      'others still go, and it exits 1. A draft that awaits review exits 0. A guard needs --activate or --live.\n\n' +
      "Names collide even if they differ by case. --name overrides --name-from, and that the file's own name. For " +
      '`.claude/agents/triage.md`, "file" gives `triage`, "folder" gives `agents`, and "path" gives ' +
      '`claude.agents.triage`.',
  ],
  pull: [
    'pull refunds > refunds.md',
    'It prints Markdown with valid YAML front matter, and pushing that file changes nothing. It leaves out ' +
      'criterion ids, and writes instructions that hold CR or NUL as a quoted `instructions` key.',
  ],
  import: [
    'import . agents/',
    'It needs git 2.31 or later, and gives the same result under any git configuration. A version that cannot ' +
      'be read is reported and skipped, and does not fail the import. After an interruption, run it again. It ' +
      'never sends a commit older than one already imported. If a rebase or a shallow clone has lost that commit, ' +
      'author dates decide. --guard applies to the last version that is activated.\n\n' +
      'An agents folder is one named `agents`, `subagents`, `chatmodes` or `.opencode/agent`, at any depth. There ' +
      'it takes `.md` files, and JSON or YAML files with an `instructions` key. A `.agent.md` or `.chatmode.md` ' +
      'file counts as lying in one. Elsewhere it takes `.md` files whose front matter has both `name` and ' +
      '`description`, and it takes every `.agentuse` file.\n\n' +
      'It leaves out symlinks, submodules, `node_modules`, and Markdown such as README, LICENSE, CHANGELOG, ' +
      'CONTRIBUTING, AGENTS, CLAUDE and SKILL. It also leaves out the Markdown, JSON and YAML under `commands`, ' +
      '`skills`, `rules`, `output-styles`, `doc`, `docs`, `vendor` and `ISSUE_TEMPLATE`, except Markdown that ' +
      'both lies in an agents folder and has those two keys.\n\n' +
      "To choose for yourself, add a git pathspec, such as `'prompts/*.md'`. It starts from the folder that you " +
      'name, and must match a file. A file that it names exactly is always taken. What a folder or a wildcard ' +
      'matches counts as lying in an agents folder, and a folder that it spells out is not left out.',
  ],

  agents: ['agents --tool shop.refund'],
  attention: ['attention', 'Each item comes with the command to run next.'],
  show: ['show refunds 3', 'Without a number, it shows the agent with its active revision.'],
  release: ['release refunds', "A worker's token may read it too."],
  revisions: ['revisions refunds --state draft'],
  versions: ['versions refunds 3', 'If there is no draft, it takes the active revision.'],
  diff: ['diff refunds 2 3', 'It also says how the capabilities of the agent change.'],
  log: [
    'log refunds --type RevisionActivated --since 30d',
    "In CSV, a ' leads whatever a spreadsheet would work out, so the actor @server reads '@server.",
  ],

  fork: ["fork refunds --name 'Shorter answers'"],
  edit: [
    'edit refunds --fork --save',
    'It opens your edits, or else the draft, or else the active revision. For a frozen revision it offers a fork. If the text does not parse or the server refuses it, its file is kept, and --file goes on with it.',
  ],
  save: [
    'save refunds 3 refunds.md',
    'A save is stale if somebody else has saved since your edits began or, for a file, since your own last save. It then shows their change and loses nothing. Run `revline rebase` to keep both, or bring their change in and save with --base. Neither a file nor an earlier version is saved over unsaved edits.',
  ],
  attach: ['attach refunds policy.pdf', 'The file goes into your edits if you have some, and else into a new version.'],
  rebase: [
    'rebase refunds --keep mine,theirs',
    'It merges an outdated draft with production, and your stale edits or the file with the draft.',
  ],
  discard: ['discard refunds'],
  abandon: ['abandon refunds 3'],
  approve: ['approve refunds 3', 'It approves the configuration that it shows, or the one that has --hash.'],
  staging: ['staging refunds refunds-staging'],

  test: [
    "test refunds --input 'Order 1001' --wait",
    'The run waits for a worker. If there is no draft, it takes the active revision. A file with no extension, and "-", are read as --input is. Any other that does not end in .json is text.',
  ],
  replay: ['replay 5e0c41d7 3 --fixtures --wait'],
  try: [
    'try refunds --examples examples.yaml --junit report.xml',
    'The runs wait for a worker, unless you give --exec. With --file it never creates an agent. Ctrl-C or SIGTERM ' +
      'cancels the trial, and reports what it has found. So does --timeout under --exec, while a trial that is left ' +
      'to workers goes on after the timeout. --json gives `{verdict, runs, examples: [{name, result}], actions}` ' +
      'and the rest. --markdown cuts long lists short. With --junit, a broken example is a failure and a pending ' +
      'one is an error, and a verdict that no example explains gets a test case of its own.',
  ],
  'trials list': ['trials refunds'],
  'trials show': ['trials show 9b27f3a0 --markdown report.md'],
  'trials cancel': ['trials cancel 9b27f3a0'],
  'examples add': [
    "examples add examples.yaml --run 5e0c41d7 --expected 'Refunded'",
    'A run that the file already holds is not added again. The rest of the file stays as it was typed. In a CSV, ' +
      "the run's id goes in `name`, and missing columns are added. A cell that a spreadsheet would take for a " +
      'formula gets a leading apostrophe, which reading takes off again.',
  ],
  bisect: [
    'bisect refunds --run 5e0c41d7 --good 2',
    'It takes the revisions in the order in which they first were active. It tries the bad one against the good ' +
      'one, and then halves the range with the examples that broke. If nothing broke or a step is incomplete, it ' +
      'exits 1, and `firstBad` in --json is null.',
  ],

  activate: [
    'activate refunds --guard',
    'An outdated draft needs `revline rebase`, or --replaces. A guard is armed in the same commit as the activation.',
  ],
  rollout: [
    'rollout refunds --phases 10:50,50:300 --watch',
    'If there is no draft to roll out, it shows a rollout. Without a number, --watch follows one that runs already. --show, --as-of, --advance, --complete and --stop start nothing: they are about the latest rollout, or that of the revision.',
  ],
  guard: ['guard refunds', 'A rollback that you dismiss leaves the list of `revline attention`.'],
  rollback: [
    "rollback refunds -m 'Refunds too much'",
    'It first shows the issue and failure rates of the latest ten revisions. Within five minutes of another rollback it says whose that was, and needs --to or --replaces. During a rollout it only stops that.',
  ],
  deploy: ['deploy refunds-staging --rollout'],
  promote: ['promote refunds'],
  'dry-run': ['dry-run refunds'],
  settings: [
    'settings refunds concurrency=4',
    'A value is read as JSON, or else as text, so concurrency=null lifts the limit.',
  ],

  run: [
    `run refunds --input '{"order": 1001}' --user customer-7 --wait`,
    'The run waits for a worker. A file with no extension, and "-", are read as --input is. Any other that does not end in .json is text.',
  ],
  'runs list': ['runs refunds --issues critical --ended-since 2h'],
  'runs show': ['runs show 5e0c41d7', 'It shows the tool calls too.'],
  'runs interrupt': ['runs interrupt 5e0c41d7'],
  report: [
    'report runs.jsonl',
    'A JSON list may have up to 128 MiB. It exits 1 if any run is refused, and it is safe to run again.',
  ],
  worker: [
    "worker --agent refunds --exec 'python agent.py'",
    'On SIGTERM or Ctrl-C it claims no more, lets its runs end, even those that wait for approval, and exits 0. ' +
      'A second signal fails them, and it exits 1. It also exits 1 if its token is refused.\n\n' +
      'The program of --exec gets the claim as one line of JSON, and nothing of a run is ever part of the shell ' +
      "line. It may print up to 512 KiB. Its standard error goes to the worker's own, and is not kept. To stop " +
      'it, the worker sends SIGTERM to its process group, and SIGKILL 5 seconds later.\n\n' +
      "It gets the worker's environment, with `REVLINE_URL` and `REVLINE_WORKSPACE` but no other `REVLINE_` " +
      "variable. Variables that hold the worker's token, or that the --config file names as secrets, are left out " +
      'too.',
  ],

  evals: ['evals refunds --since 7d', 'Each rate comes with its interval.'],
  compare: ['compare refunds 2 3 --mode live', 'It compares runs of one mode only.'],
  verdicts: ["verdicts 5e0c41d7 --fail CRITERION_ID -m 'Refunded twice'"],
  score: ['score 5e0c41d7 helpful true'],
  'derive-criteria': ['derive-criteria refunds --model local:qwen3'],

  revise: [
    "revise 5e0c41d7 --model local:qwen3 -m 'It must ask for the order first'",
    'The model asks, proposes or diagnoses, and the command waits for it. On a terminal it is a conversation. It ' +
      'exits 1 if the round fails. In the conversation, type an answer, a request for changes, or /stage, /apply, ' +
      '/accept, /retry or /discard. An empty line leaves the proposal open.',
  ],
  'proposals list': ['proposals refunds'],
  'proposals show': ['proposals show PROPOSAL_ID'],
  'proposals stage': ['proposals stage PROPOSAL_ID'],
  'proposals accept': ['proposals accept PROPOSAL_ID'],
  'proposals discard': ['proposals discard PROPOSAL_ID'],
  'proposals retry': ['proposals retry PROPOSAL_ID'],
  'proposals prompt': ['proposals prompt PROPOSAL_ID > task.md'],
  apply: ['apply PROPOSAL_ID --guard'],
  restore: ["restore PROPOSAL_ID -m 'It asks too often'"],

  pause: ['pause refunds'],
  stop: ['stop refunds'],
  resume: ['resume refunds'],
  blame: ['blame refunds', 'A ? marks a line that may come from an erased version.'],
  recall: ['recall refunds 3 --tool shop.refund --csv > recall.csv'],
  postmortem: [
    'postmortem refunds --revision 3 --html > postmortem.html',
    'It tells of the last revision that was withdrawn in the window, or else the last one released. With ' +
      '--revision, the window is its time in production, and as long again on either side: at least an hour, but ' +
      'not past the next change.',
  ],

  export: [
    'export --out exported',
    "With --run, it writes the run's events, its configuration and files, and the activation or rollout before it. Verify shows that each is in the signed log, and that the run is pinned to that configuration. It cannot show that no event was left out, and takes no --since. Only an admin may give --user. A person's data comes without the agent's source.",
  ],
  verify: [
    'verify exported --key "$(cat trusted/verifier-key)"',
    'It reads one line at a time, and exits 1 at the first fault. It names the position where it can, which is not so for a rewrite that --since or --witness finds. Use a Revline at least as new as the server: an unknown type or version fails, and so does an unknown field that may bear on the rules.',
  ],
  checkpoint: [
    'checkpoint --since january.checkpoint > february.checkpoint',
    'It exits 1, and prints no checkpoint, if the server cannot prove that the log begins with the earlier one. It fetches just a few hashes, so it suits a frequent job. Only an export shows that the events still fit.',
  ],
  'witnesses list': ['witnesses'],
  'witnesses new-origin': [
    'witnesses new-origin',
    'It appends OriginChanged, and works once for each restore on record. The cosignature on the lost events stays in the data folder, as checkpoints/NAME.cosigned-ID.undone-TIME.',
  ],

  search: [
    'search < secret.txt',
    'It ends with a command that erases exactly the pieces that it found, without quoting the text.',
  ],
  erase: ["erase --user customer-7 --reason 'Asked to be forgotten'"],

  'schedules list': ['schedules refunds'],
  'schedules add': ["schedules add refunds '0 9 * * 1-5' --zone Europe/Berlin"],
  'schedules change': [
    "schedules change refunds SCHEDULE_ID --cron '0 8 * * 1-5'",
    'It changes only what the flags name.',
  ],
  'schedules enable': ['schedules enable refunds SCHEDULE_ID'],
  'schedules disable': ['schedules disable refunds SCHEDULE_ID'],
  'schedules remove': ['schedules remove refunds SCHEDULE_ID'],
  'schedules preview': ["schedules preview '0 9 * * 1-5' --zone Europe/Berlin"],
  'triggers list': ['triggers refunds'],
  'triggers add': ['triggers add refunds --queue returns', 'A secret that Revline makes for a webhook is shown once.'],
  'triggers change': ['triggers change refunds TRIGGER_ID --in-dry-run', 'It changes only what the flags name.'],
  'triggers enable': ['triggers enable refunds TRIGGER_ID'],
  'triggers disable': ['triggers disable refunds TRIGGER_ID'],
  'triggers rotate': ['triggers rotate refunds TRIGGER_ID --grace 3600'],
  'triggers remove': ['triggers remove refunds TRIGGER_ID'],
  'queues list': ['queues'],
  'queues create': ['queues create returns'],
  'cases list': ['cases returns --status failed'],
  'cases add': ["cases add returns --input 'Order 1001' --priority 5"],
  'cases show': ['cases show returns CASE_ID'],
  'cases reopen': [
    'cases reopen returns CASE_ID',
    'It shows the real writes that the case made, and asks. If there are any, a script needs --yes.',
  ],
  'cases reopen-revision': [
    'cases reopen-revision refunds 3',
    'It shows the real writes that the cases made, and asks. If there are any, a script needs --yes.',
  ],

  'subscriptions list': ['subscriptions'],
  'subscriptions add': ['subscriptions add revision.rolled-back rollout.stopped --email ops@example.com'],
  'subscriptions test': ['subscriptions test SUBSCRIPTION_ID'],
  'subscriptions remove': ['subscriptions remove SUBSCRIPTION_ID'],
  alerts: [
    'alerts refunds --email ops@example.com',
    'It also lists the latest failed runs, and how far the alert of each has got.',
  ],

  'tools list': ['tools refunds'],
  'tools acknowledge': ['tools acknowledge refunds crm.delete_customer'],
  'tools refresh': ['tools refresh crm'],
  'approvals list': ['approvals refunds'],
  'approvals show': ['approvals show APPROVAL_ID'],
  'approvals approve': ['approvals approve APPROVAL_ID'],
  'approvals deny': ["approvals deny APPROVAL_ID -m 'The order was refunded already'"],
  'writes list': ['writes refunds --unknown'],
  'writes settle': ["writes settle CALL_ID succeeded -m 'The shop lists it'", 'It shows the write first, and asks.'],
  'credentials list': ['credentials'],
  'credentials set': ['credentials set crm < crm-token.txt'],
  'credentials remove': ['credentials remove crm'],
  'credentials run-as': [
    'credentials run-as refunds ops-1',
    'With neither a member nor --owner, it shows whose credentials the agent uses.',
  ],

  login: [
    'login --url https://revline.example.com',
    'Over SSH, forward a port and add --no-browser --port PORT. The session is kept in a private file under ~/.config/revline/logins, and is sent only to the address and workspace that it came from. REVLINE_TOKEN and --data win over it.',
  ],
  logout: ['logout'],
  whoami: ['whoami', "It shows the token's member and role, and the workspace."],
  'members list': ['members'],
  'members add': [
    'members add refunds-worker --role worker --agents refunds --expires 30d',
    'Standard output is the token alone.',
  ],
  'members change': ['members change ops-1 --role operator --all-agents'],
  'members remove': ['members remove ops-1'],
  'members tokens list': ['members tokens ops-1'],
  'members tokens issue': ['members tokens issue ops-1 --expires 30d'],
  'members tokens revoke': ['members tokens revoke ops-1 TOKEN_ID'],
  'members people': ['members people'],
  'members bind': [
    'members bind ops-1 --subject 248289761001',
    'Somebody who is refused for having no matching group is shown their subject. Once a person has signed in as a member, that member can be bound anew only under another issuer. When you change providers, bind each member before they sign in there.',
  ],
  'members readmit': ['members readmit ops-1', 'They come back as a new member, with their old scope.'],
  policy: ['policy requireReview=true requireTrial=true'],
  'workspaces list': ['workspaces'],
  'workspaces create': ['workspaces create finance'],

  demo: ['demo', 'Its worker is scripted. On a terminal it stays up until Ctrl-C. It deletes its data when it ends.'],
  serve: [
    'serve --config revline.yaml',
    'It reads REVLINE_STORE, REVLINE_KEY, REVLINE_ADMIN_TOKEN and REVLINE_LOG_LEVEL, and logs JSON to standard error. On SIGTERM, SIGINT or SIGHUP it takes no new connections, answers the commands that wait, and exits 0. A request that is still being sent or read gets five seconds.',
  ],
  backup: [
    'backup --out backups/monday',
    "It copies each log as of one commit, and checks the copy's structure, each piece against its seal, and the entries against the journal. If anything is changed or missing, it fails and leaves no backup. Entries that the journal does not cover, as after a power cut or before this version's first start, count as unconfirmed. With --with-key, the backup is a whole data folder. After you put a backup back, start once with `revline serve --restored REASON`.",
  ],
  rebuild: [
    'rebuild --data data',
    'It appends nothing. A start rebuilds any view that is missing, damaged or out of date, so this only does the work beforehand. A long log takes several cores, and more memory than serving does.',
  ],
  migrate: [
    'migrate --from data --to postgres://db.example.com/revline',
    'The source is left as it is, and the key is neither needed nor copied. If the copy is cut short, run it again and it goes on: no node starts on an unfinished first copy. It refuses a target that holds other events, a source that is still being written to, and a folder whose journal knows of events that its log has lost. A target in REVLINE_STORE keeps its password out of the process list.',
  ],
};
