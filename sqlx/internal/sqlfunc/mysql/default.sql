{trigger} BEFORE INSERT ON {table} FOR EACH ROW
BEGIN
  -- Reserves a millisecond of a free node in the inserting transaction, as a lease reserves a span.
  -- A rollback does not reset user variables, so each statement looks at the node's row again.
  DECLARE began bigint DEFAULT TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', UTC_TIMESTAMP(6));
  DECLARE this_lease varbinary(255) DEFAULT CONCAT(DATABASE(), '{lease key}');
  -- In an expression, MySQL may take a user variable for a constant.
  DECLARE last_lease varbinary(255) DEFAULT @idmint_lease;
  DECLARE last_began bigint DEFAULT @idmint_began;
  DECLARE made bigint DEFAULT @idmint_made;
  DECLARE final bigint DEFAULT @idmint_final; -- the last ID of the reserved millisecond

  IF COALESCE(NEW.{column}, 0) IN (0, {placeholder}) THEN
    IF last_lease = this_lease AND last_began = began AND made < final THEN
      SET made = made + 1;
    ELSE
      BEGIN
        DECLARE milli bigint DEFAULT began DIV 1000;
        DECLARE present bigint DEFAULT (began + TIMESTAMPDIFF(MICROSECOND, NOW(6), SYSDATE(6))) DIV 1000;
        DECLARE made_milli bigint DEFAULT (made >> 19) - 2208988800000;
        DECLARE first_node bigint DEFAULT COALESCE(@idmint_node, FLOOR(RAND() * 1e9));
        DECLARE node_bits, schema_version, node_count, per_milli, first_count, candidate, taken_until bigint;
        DECLARE lock_name varchar(64);
        DECLARE attempts integer DEFAULT 0;

        SELECT MAX(IF(name = 'snowflake.node_bits', value, NULL)), MAX(IF(name = 'snowflake.schema_version', value, NULL))
        INTO node_bits, schema_version FROM {lease}idmint_settings WHERE name IN ('snowflake.node_bits', 'snowflake.schema_version');
        SET node_bits = COALESCE(node_bits, {node bits}), per_milli = 1 << (19 - node_bits);
        -- Tables of schema version 1 leave the highest node to their counter.
        SET node_count = (1 << node_bits) - (COALESCE(schema_version, 1) = 1);
        IF per_milli IS NULL THEN
          SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'idmint: the tables of the Snowflake44 lease have no settings';
        ELSEIF @@log_bin AND @@binlog_format = 'STATEMENT' THEN
          SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'idmint: a replica would make other IDs: set binlog_format to ROW or MIXED';
        END IF;

        -- Starting at zero would put a quiet table's rows all in one "id mod n" partition.
        SET first_count = began MOD 1000 * per_milli DIV 1000;
        IF last_began = began OR made_milli BETWEEN milli AND milli + 2000 THEN
          SET first_count = GREATEST(made MOD per_milli + 1, IF(made_milli = milli, first_count, 0));
          SET milli = made_milli + first_count DIV per_milli;
          SET first_count = first_count MOD per_milli;
        END IF;
        IF milli > present + 1000 THEN
          DO SLEEP(0.001); -- a burst may run one second ahead
        END IF;

        search: LOOP
          -- The shared nodes come last, so that some are left if a wrong clock has reserved the others for long.
          SET candidate = (first_node MOD (node_count - node_count DIV 16) + attempts) MOD node_count, attempts = attempts + 1;
          SET lock_name = CONCAT('idmint_node_', CRC32(this_lease), '_', candidate);
          IF attempts > 64 + node_count + 5000 THEN
            SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'idmint: no Snowflake44 node is free';
          ELSEIF attempts > 64 + node_count THEN
            DO SLEEP(0.01);
            SET milli = GREATEST(milli + 10, present);
          -- A trigger ignores SKIP LOCKED. So that no session waits for another's row, each
          -- keeps a named lock for its node, and others pass over that while nodes are plenty.
          ELSEIF attempts <= 64 AND NOT (IS_USED_LOCK(lock_name) <=> CONNECTION_ID()) THEN
            IF NOT GET_LOCK(lock_name, 0) THEN
              ITERATE search;
            END IF;
          END IF;

          -- The row may have changed since the transaction's snapshot, which must not fail the insert.
          /*M!101108 SET STATEMENT innodb_snapshot_isolation = OFF FOR */
          SELECT MAX(reserved_until) INTO taken_until FROM {lease}idmint_snowflake_nodes WHERE node = candidate FOR UPDATE;
          IF taken_until IS NULL THEN -- a test suite has emptied every table
            INSERT IGNORE INTO {lease}idmint_snowflake_nodes VALUES (candidate, 0);
            SET attempts = attempts - 1;
          ELSEIF taken_until <= milli THEN
            /*M!101108 SET STATEMENT innodb_snapshot_isolation = OFF FOR */
            UPDATE {lease}idmint_snowflake_nodes SET reserved_until = milli + 1 WHERE node = candidate;
            LEAVE search;
          ELSEIF taken_until = milli + 1 AND made_milli = milli AND made MOD 524288 DIV per_milli = candidate
            AND last_lease = this_lease AND attempts <= 64 THEN
            LEAVE search; -- this session's last statement reserved it
          END IF;
        END LOOP;

        SET made = (milli + 2208988800000) << 19 | candidate * per_milli | first_count;
        SET @idmint_lease = this_lease, @idmint_began = began, @idmint_final = made | (per_milli - 1), @idmint_node = first_node;
      END;
    END IF;
    SET @idmint_made = made, NEW.{column} = made;
  END IF;
END
