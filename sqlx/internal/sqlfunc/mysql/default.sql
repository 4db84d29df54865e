{trigger} BEFORE INSERT ON {table} FOR EACH ROW
BEGIN
  -- Gives the row an ID of the node that all leases share. A ticket of the counter
  -- stands for 16 positions, and a position is a Unix millisecond followed by a count.
  DECLARE now_milli bigint DEFAULT TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', UTC_TIMESTAMP(6)) DIV 1000;
  -- The session's last ID, and its counter. In an expression, MySQL may take a user variable for a constant.
  DECLARE idmint_id bigint DEFAULT @idmint_last;
  DECLARE last_counter varbinary(255) DEFAULT @idmint_counter;

  IF COALESCE(NEW.{column}, 0) = 0 THEN
    IF idmint_id & 15 < 15 AND idmint_id >> 19 >= now_milli + 2208988800000 AND last_counter = CAST(CONCAT(DATABASE(), '{counter key}') AS BINARY) THEN
      SET idmint_id = idmint_id + 1;
      SET @idmint_last = idmint_id;
    ELSE
      BEGIN
        DECLARE one_server boolean DEFAULT FALSE /*M! OR NOT @@GLOBAL.wsrep_on */ /*!80000 OR @@version_comment NOT LIKE '%Cluster%' */;
        DECLARE own_claim bigint DEFAULT 1 + FLOOR(RAND() * (1 << 53));
        DECLARE per_milli, lowest, drawn bigint;
        DECLARE lost boolean;
        DECLARE CONTINUE HANDLER FOR 1062 SET lost = TRUE;

        SELECT 1 << (19 - value) INTO per_milli FROM {lease}idmint_settings WHERE name = 'snowflake.node_bits';
        IF per_milli IS NULL THEN
          SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'idmint: the tables of the Snowflake44 lease have no settings';
        ELSEIF @@log_bin AND @@binlog_format = 'STATEMENT' THEN
          SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'idmint: a replica would make other IDs: set binlog_format to ROW or MIXED';
        END IF;

        -- An explicit value raises AUTO_INCREMENT, and never lowers it.
        SET lowest = now_milli * (per_milli DIV 16);
        INSERT INTO {lease}idmint_snowflake_counter (ticket, claim) VALUES (lowest - 1, own_claim);
        DELETE FROM {lease}idmint_snowflake_counter WHERE ticket = lowest - 1 AND claim = own_claim;
        -- Two nodes of a cluster that draw one ticket conflict on the row with claim 0.
        REPEAT
          SET lost = FALSE;
          INSERT INTO {lease}idmint_snowflake_counter (claim) VALUES (0);
        UNTIL NOT lost END REPEAT;
        SET drawn = LAST_INSERT_ID();
        IF drawn < lowest THEN
          SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'idmint: the AUTO_INCREMENT value of idmint_snowflake_counter went back';
        END IF;

        -- A first ID starts anywhere in its ticket, or a quiet table's IDs would all be multiples of 16.
        SET idmint_id = (drawn * 16 DIV per_milli + 2208988800000) << 19 | (524288 - per_milli) | drawn * 16 MOD per_milli
          | IF(idmint_id >> 19 >= now_milli + 2208988800000, 0, own_claim & 15);
        IF drawn * 16 DIV per_milli > now_milli + TIMESTAMPDIFF(MICROSECOND, NOW(6), SYSDATE(6)) DIV 1000 + 1000 THEN
          DO SLEEP(0.001); -- a burst may run one second ahead
        END IF;
        -- On a cluster a rollback frees the ticket, so its row stays and the session keeps no part of it.
        IF one_server THEN
          DELETE FROM {lease}idmint_snowflake_counter WHERE ticket = drawn AND claim = 0;
          SET @idmint_last = idmint_id, @idmint_counter = CAST(CONCAT(DATABASE(), '{counter key}') AS BINARY);
        END IF;
      END;
    END IF;
    SET NEW.{column} = idmint_id;
  END IF;
END
