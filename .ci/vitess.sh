# A sharded Vitess on loopback: one mysqld, and one vtcombo, which is vtgate and the
# tablets in one process. Source tools.sh and mysql.sh first.

readonly vitess_version=v0.24.4 vitess_mysql_version=8.4
readonly vitess_home=$tools/vitess-$vitess_version

# vtcombo is built in a module of its own, so that users' go.sum gains nothing.
# Without optimisation it builds in much less time.
install_vitess() (
	[[ -x $vitess_home/mysql/bin/mysqld ]] ||
		micromamba create -y -q -p "$vitess_home/mysql" -c conda-forge "mysql-server=$vitess_mysql_version"
	[[ ! -x $vitess_home/vtcombo ]] || exit 0
	mkdir -p "$vitess_home/module"
	cd "$vitess_home/module"
	[[ -f go.mod ]] || go mod init vtcombo
	go get "vitess.io/vitess/go/cmd/vtcombo@$vitess_version"
	CGO_ENABLED=0 go build -gcflags='all=-N -l -dwarf=false' -ldflags=-s -o "$vitess_home/" vitess.io/vitess/go/cmd/vtcombo
)

await_vitess_query() {
	for _ in {1..1500}; do
		mariadb --no-defaults -uroot "$@" &>/dev/null && return
		sleep 0.2
	done
	tail "$vitess_dir"/*.log >&2
	return 1
}

# The keyspace shop has two shards, and ids has one.
start_vitess() {
	local port status_port as_user=()
	port=$(free_port 13407) status_port=$(free_port 13507) vitess_dir=$(mktemp -d)
	mkdir -p "$vitess_dir/schema/shop"
	cp tests/vitess/testdata/vschema.json "$vitess_dir/schema/shop"
	# vtcombo refuses to run as root, and another user cannot read root's cache.
	cp "$vitess_home/vtcombo" "$vitess_dir"
	if [[ $EUID == 0 ]]; then
		as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
		chown -R nobody:nogroup "$vitess_dir"
	fi

	local mysqld=("$vitess_home/mysql/bin/mysqld" --no-defaults --user="$(id -un)" --datadir="$vitess_dir/data"
		--tmpdir="$vitess_dir" --log-error="$vitess_dir/mysqld.log")
	"${mysqld[@]}" --initialize-insecure
	"${mysqld[@]}" --mysqlx=OFF --skip-networking --socket="$vitess_dir/socket" \
		--gtid-mode=ON --enforce-gtid-consistency --max-connections=500 &>/dev/null &
	vitess_pids=($!)
	await_vitess_query -S "$vitess_dir/socket" -e 'CREATE DATABASE `vt_shop_-80`; CREATE DATABASE `vt_shop_80-`; CREATE DATABASE vt_ids_0'

	# vtgate would learn of a new table's columns at some later time, or miss them. So
	# its tracking is off, and the VSchema lists the columns. The dbddl plugin makes
	# CREATE DATABASE add an unsharded keyspace.
	VTDATAROOT=$vitess_dir "${as_user[@]}" "$vitess_dir/vtcombo" \
		--bind-address 127.0.0.1 --port "$status_port" --tablet-hostname 127.0.0.1 \
		--mysql-server-bind-address 127.0.0.1 --mysql-server-port "$port" --mysql-auth-server-impl none \
		--db-socket "$vitess_dir/socket" --db-{app,dba,allprivs,filtered,repl}-user=root \
		--schema-dir "$vitess_dir/schema" --schema-change-signal=false --vschema-ddl-authorized-users % \
		--queryserver-config-transaction-timeout 10m --dbddl-plugin vttest \
		--tablet-refresh-interval 100ms --tablet-types-to-wait primary --proto-topo '
			keyspaces:{name:"shop" shards:{name:"-80"} shards:{name:"80-"} replica_count:1}
			keyspaces:{name:"ids" shards:{name:"0"} replica_count:1} cells:"test"' &>"$vitess_dir/vtcombo.log" &
	vitess_pids+=($!)
	await_vitess_query -h127.0.0.1 -P"$port" -e 'USE shop; SHOW TABLES; USE `shop:-80`; SHOW TABLES; USE `shop:80-`; SHOW TABLES; USE ids; SHOW TABLES'
	export IDMINT_VITESS_DSN="root@tcp(127.0.0.1:$port)/"
}

stop_vitess() {
	[[ -n ${vitess_dir:-} ]] || return 0
	{ kill -KILL "${vitess_pids[@]}" && wait "${vitess_pids[@]}"; } 2>/dev/null || true
	rm -rf "$vitess_dir"
	unset vitess_dir
}
