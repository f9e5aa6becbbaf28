#!/bin/sh
# Runs andon with these arguments, wherever it is installed.
# Without andon a hook still succeeds in silence, except that the first `greet` says how to install it.

state=${XDG_STATE_HOME:-$HOME/.local/state}/andon
[ -z "${ANDON_HOME:-}" ] || state=$ANDON_HOME/state
verb=$1
[ "$verb" != greet ] || set -- hook

# A client that a desktop started has a short PATH, so the usual places are tried too.
for program in andon "${CARGO_HOME:-$HOME/.cargo}/bin/andon" "$HOME/.local/bin/andon" "$state/bin/andon"; do
    if command -v "$program" >/dev/null 2>&1; then
        exec "$program" "$@"
    fi
done

advice='The andon plugin needs the andon program. Install it from the releases of the repository that this plugin came from, or with: cargo install --profile dist --locked --git <that repository>'
if [ "$1" != hook ]; then
    echo "$advice"
    exit 0
fi

# The client reports a hook that leaves its input unread.
cat >/dev/null 2>&1
data=${CLAUDE_PLUGIN_DATA:-${CLAUDE_CONFIG_DIR:-$HOME/.claude}/plugins/data/andon}
# Only one of several sessions that start together can make the directory.
if [ "$verb" = greet ] && mkdir -p "$data" 2>/dev/null && mkdir "$data/advised" 2>/dev/null; then
    printf '{"systemMessage": "%s"}\n' "$advice"
fi
exit 0
