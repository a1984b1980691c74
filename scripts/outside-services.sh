# shellcheck shell=bash
# Source this file, after outside-env.sh. It starts PostgreSQL on loopback, in
# a temporary folder, exports TOOLROUTE_POSTGRES_URL, and stops it when the
# shell exits. A URL that is already set is left alone.

[ -n "${TOOLROUTE_POSTGRES_URL:-}" ] && return

toolroute_postgres_folder="$(mktemp -d)"

# PostgreSQL refuses to run as root.
toolroute_postgres() {
    local command=("$TOOLROUTE_POSTGRES/bin/$1" "${@:2}")
    [ "$(id -u)" != 0 ] || command=(runuser -u nobody -- "${command[@]}")
    (cd "$toolroute_postgres_folder" && "${command[@]}")
}

toolroute_stop_postgres() {
    toolroute_postgres pg_ctl stop --silent --mode=immediate --pgdata="$toolroute_postgres_folder/data"
    rm -rf "$toolroute_postgres_folder"
}

toolroute_start_postgres() {
    local folder="$toolroute_postgres_folder" port password
    port="$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')"
    password="$(python3 -c 'import secrets; print(secrets.token_hex(16))')"
    echo "$password" >"$folder/password"
    [ "$(id -u)" != 0 ] || chown -R nobody "$folder"
    # `password` saves each connection of a debug build SCRAM's thousands of hashes.
    toolroute_postgres initdb --pgdata="$folder/data" --username=toolroute --pwfile="$folder/password" \
        --auth=password --encoding=UTF8 --no-locale --no-sync >/dev/null || return
    trap toolroute_stop_postgres EXIT
    toolroute_postgres pg_ctl start --silent --wait --pgdata="$folder/data" --log="$folder/log" \
        --options="-c listen_addresses=127.0.0.1 -c port=$port -c unix_socket_directories='' -c max_connections=300" ||
        { cat "$folder/log" >&2; return 1; }
    export TOOLROUTE_POSTGRES_URL="postgres://toolroute:$password@127.0.0.1:$port/postgres"
}

toolroute_start_postgres
