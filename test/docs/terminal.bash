# The shell in which a page's commands are played. The first that fails ends it.
set -euo pipefail
# The latest first, so that a server outlives its clients.
trap 'for pid in $(jobs -pr | tac); do kill "$pid" || true; wait "$pid" || true; done' EXIT
trap 'exit 1' TERM

# What a user would leave running in another terminal. Returns once it has printed the pattern.
elsewhere() {
  local ready=$1 && shift
  screen=$(mktemp screen.XXXX)
  "$NODE" "$CLI" "$@" > "$screen" 2>&1 &
  until grep -q "$ready" "$screen"; do
    kill -0 $! || { cat "$screen" >&2 && return 1; }
    sleep 0.1
  done
}

revline() {
  echo "\$ revline $*" >&2
  case " $* " in
    ' serve '*)
      elsewhere 'is listening on' "$@" --port 0
      REVLINE_URL=$(sed -n 's/.*is listening on //p' "$screen") && export REVLINE_URL
      ;;
    ' worker '*) elsewhere 'Waiting for runs' "$@" ;;
    *' --follow '*) elsewhere 'Revision' "$@" ;;
    *) "$NODE" "$CLI" "$@" ;;
  esac
}

# For a command that a page says will fail.
exits_1() {
  local code=0
  "$@" 2>&1 | tee exits_1.txt || code=$?
  [ "$code" = 1 ] || { cat exits_1.txt >&2 && return 1; }
}

curl() {
  command curl --silent --show-error --fail --noproxy '*' "${@/#http:\/\/127.0.0.1:7450/$REVLINE_URL}"
}
