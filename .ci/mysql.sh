# A throw-away MySQL on loopback. MariaDB has RETURNING, which hides faults that
# only the real MySQL shows.

start_mysql() {
	local mysqld=$1 port
	for port in {13307..13399}; do
		(: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null || break
	done
	mysql_dir=$(mktemp -d)
	local options=(--no-defaults --user="$(id -un)" --datadir="$mysql_dir/data" --tmpdir="$mysql_dir" --log-error="$mysql_dir/log.err")
	"$mysqld" "${options[@]}" --initialize-insecure
	"$mysqld" "${options[@]}" --mysqlx=OFF --bind-address=127.0.0.1 --port="$port" --socket="$mysql_dir/socket" &
	mysql_pid=$!

	for _ in {1..600}; do
		if grep -q "ready for connections.*port: $port" "$mysql_dir/log.err"; then
			export IDMINT_MYSQL_DSN="root@tcp(127.0.0.1:$port)/"
			return
		fi
		kill -0 "$mysql_pid" 2>/dev/null || break
		sleep 0.2
	done
	cat "$mysql_dir/log.err" >&2
	return 1
}

stop_mysql() {
	[[ -z ${mysql_pid:-} ]] || { kill "$mysql_pid" && wait "$mysql_pid"; } || true
	[[ -z ${mysql_dir:-} ]] || rm -rf "$mysql_dir"
}
