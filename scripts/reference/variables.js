/** A test holds that every variable that the code reads is here. */
export const VARIABLES = {
  REVLINE_KEY: "The deployment's key, of 32 characters or more. By default the server reads the data folder's `key`.",
  REVLINE_ADMIN_TOKEN:
    "The admin's token, which is read at the first start and with `--reset-admin-token`. By default a new one is made.",
  REVLINE_STORE:
    'The URL of a shared store for the logs. By default they are in SQLite, in the data folder. No message or log line quotes it.',
  REVLINE_LOG_LEVEL:
    "The server logs at `info` by default, with no content and no token. `debug` adds a line for each request, and connectors' standard error, which may hold content.",
  REVLINE_URL: 'The server that the command line and the SDKs call. It is `http://127.0.0.1:7450` by default.',
  REVLINE_WORKSPACE: 'The workspace that they use. It is `default` by default.',
  REVLINE_TOKEN: 'The token that they send.',
  REVLINE_STATE_DIR: 'The folder in which an SDK keeps releases, and runs that it has yet to report.',
  XDG_STATE_HOME: 'Without `REVLINE_STATE_DIR`, an SDK uses `revline-sdk` in this folder, or in `~/.local/state`.',
  XDG_CONFIG_HOME: '`revline login` keeps its session under this folder, or under `~/.config`.',
  HTTP_PROXY:
    "The proxy for all HTTP that a `revline` command sends. The lower-case names work too, and win. A password in it is kept out of the server's log, a provider's reason and the reviser's prompt.",
  HTTPS_PROXY: 'The proxy for `https` addresses, if it is another.',
  NO_PROXY:
    'The hosts to reach directly, with their subdomains, separated by commas. `*` is all of them, and address ranges do not work. Loopback addresses and `localhost` are always reached directly.',
  VISUAL: 'The editor that `revline edit` opens.',
  EDITOR: 'The editor, if `VISUAL` names none.',
  BROWSER: 'The program with which `revline login` opens its page.',
  NO_COLOR: 'The command line prints no colour if this is set.',
  TERM: 'It prints none either if this is `dumb`.',
};
