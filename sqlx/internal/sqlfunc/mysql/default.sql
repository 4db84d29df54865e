{trigger} BEFORE INSERT ON {table} FOR EACH ROW
BEGIN
  -- Reserves a millisecond of a free node in the inserting transaction, as a lease reserves a span.
  -- A rollback does not reset user variables, so only the same statement uses the rest of it.
  DECLARE began bigint DEFAULT TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', UTC_TIMESTAMP(6));
  DECLARE this_statement varbinary(255) DEFAULT CONCAT(DATABASE(), '{lease key}', began);
  -- In an expression, MySQL may take a user variable for a constant.
  DECLARE last_statement varbinary(255) DEFAULT @idmint_statement;
  DECLARE made bigint DEFAULT @idmint_made;
  DECLARE final bigint DEFAULT @idmint_final; -- the last ID of the reserved millisecond

  IF COALESCE(NEW.{column}, 0) IN (0, {placeholder}) THEN
    IF last_statement = this_statement AND made < final THEN
      SET made = made + 1;
    ELSE
      BEGIN
        DECLARE milli bigint DEFAULT began DIV 1000;
        DECLARE present bigint DEFAULT (began + TIMESTAMPDIFF(MICROSECOND, NOW(6), SYSDATE(6))) DIV 1000;
        DECLARE made_milli bigint DEFAULT (made >> 19) - 2208988800000;
        DECLARE first_node, node_count, per_milli, first_count, taken bigint;
        DECLARE attempts integer DEFAULT 0;
        DECLARE CONTINUE HANDLER FOR NOT FOUND SET taken = NULL;

        -- Tables of schema version 1 leave the highest node to their counter.
        SELECT 1 << (19 - bits.value), (1 << bits.value) - (version.value = 1) INTO per_milli, node_count
        FROM {lease}idmint_settings AS bits, {lease}idmint_settings AS version
        WHERE bits.name = 'snowflake.node_bits' AND version.name = 'snowflake.schema_version';
        IF per_milli IS NULL THEN
          SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'idmint: the tables of the Snowflake44 lease have no settings';
        ELSEIF @@log_bin AND @@binlog_format = 'STATEMENT' THEN
          SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'idmint: a replica would make other IDs: set binlog_format to ROW or MIXED';
        END IF;

        -- Starting at zero would put a quiet table's rows all in one "id mod n" partition.
        SET first_count = began MOD 1000 * per_milli DIV 1000;
        IF last_statement = this_statement OR made_milli BETWEEN milli AND milli + 2000 THEN
          SET first_count = GREATEST(made MOD per_milli + 1, IF(made_milli = milli, first_count, 0));
          SET milli = made_milli + first_count DIV per_milli;
          SET first_count = first_count MOD per_milli;
        END IF;
        IF milli > present + 1000 THEN
          DO SLEEP(0.001); -- a burst may run one second ahead
        END IF;

        -- A session keeps to the same few nodes, so that a long transaction locks no more.
        SET @idmint_random = COALESCE(@idmint_random, FLOOR(RAND() * 4096));
        SET first_node = @idmint_random MOD node_count;
        WHILE taken IS NULL DO
          -- The row may have changed since the transaction's snapshot, which must not fail the insert.
          /*M!101108 SET STATEMENT innodb_snapshot_isolation = OFF FOR */
          SELECT node INTO taken FROM {lease}idmint_snowflake_nodes
          WHERE node >= first_node AND node < node_count AND reserved_until <= milli ORDER BY node LIMIT 1 FOR UPDATE SKIP LOCKED;
          SET first_node = 0, attempts = attempts + 1;
          IF taken IS NULL AND attempts > 5000 THEN
            SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'idmint: no Snowflake44 node is free';
          ELSEIF taken IS NULL AND attempts > 1 THEN
            DO SLEEP(0.01);
            SET milli = GREATEST(milli + 10, present);
          END IF;
        END WHILE;
        /*M!101108 SET STATEMENT innodb_snapshot_isolation = OFF FOR */
        UPDATE {lease}idmint_snowflake_nodes SET reserved_until = milli + 1 WHERE node = taken;

        SET made = (milli + 2208988800000) << 19 | taken * per_milli | first_count;
        SET @idmint_statement = this_statement, @idmint_final = made | (per_milli - 1);
      END;
    END IF;
    SET @idmint_made = made, NEW.{column} = made;
  END IF;
END
