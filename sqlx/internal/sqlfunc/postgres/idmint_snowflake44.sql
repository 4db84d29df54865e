-- Reserves a short span of a free node in the inserting transaction, as a lease does. The session
-- keeps the span in a setting, which a rollback undoes together with the reservation.
DECLARE
  span       CONSTANT bigint[] := nullif(current_setting('idmint.span_{home key}', true), '');
  count_bits integer := span[1];
  own_node   integer := span[2];
  span_end   bigint := span[3];
  holder     bigint := span[4]; -- the transaction that reserved it
  made       bigint := span[5]; -- the last position: a Unix millisecond followed by a count
  micros     bigint := date_part('epoch', clock_timestamp()) * 1000000;
  node_count integer;
  first_node integer;
  taken      integer;
BEGIN
  IF made >> count_bits > micros / 1000 + 1000 THEN -- the clock has been put back
    own_node := NULL; made := NULL;
  ELSIF made >> count_bits > micros / 1000 THEN
    PERFORM pg_sleep(0.001);
  END IF;

  IF own_node IS NULL OR greatest(micros / 1000, (made + 1) >> count_bits) >= span_end THEN
    -- This ends later than any span that a lease has rolled back, so that lease cannot take it for its own.
    span_end := greatest(micros / 1000, (made + 1) >> count_bits) + 101;
    IF holder = txid_current() THEN -- it holds the row, so a long statement needs no subtransactions
      UPDATE {home}.idmint_snowflake_nodes SET reserved_until = span_end WHERE node = own_node AND reserved_until = span[3] RETURNING node INTO taken;
    END IF;
    IF taken IS NULL THEN
      -- Tables of schema version 1 leave the highest node to their counter.
      count_bits := 19 - coalesce((SELECT value FROM {home}.idmint_settings WHERE name = 'snowflake.node_bits'), {node bits});
      node_count := (1 << (19 - count_bits))
        - (NOT EXISTS (SELECT FROM {home}.idmint_settings WHERE name = 'snowflake.schema_version' AND value > 1))::integer;
    END IF;

    FOR attempt IN 1..5000 LOOP
      EXIT WHEN taken IS NOT NULL;
      IF attempt = 8 AND NOT EXISTS (SELECT FROM {home}.idmint_snowflake_nodes) THEN -- a test suite has emptied every table
        INSERT INTO {home}.idmint_snowflake_nodes SELECT generate_series(0, node_count - 1), 0 ON CONFLICT DO NOTHING;
      ELSIF attempt > 8 THEN
        PERFORM pg_sleep(0.01);
        micros := date_part('epoch', clock_timestamp()) * 1000000;
        span_end := greatest(span_end, micros / 1000 + 101);
      END IF;
      -- The first attempts read one row each, since serializable transactions that read each other's rows fail.
      -- They avoid the shared nodes, so that some are left if a wrong clock has reserved the others for long.
      first_node := coalesce(CASE WHEN attempt = 1 THEN own_node END, floor(random() * (node_count - node_count / 16)));
      BEGIN
        UPDATE {home}.idmint_snowflake_nodes SET reserved_until = span_end WHERE node = (
          SELECT node FROM {home}.idmint_snowflake_nodes
          WHERE node BETWEEN first_node AND CASE WHEN attempt <= 4 THEN first_node ELSE node_count - 1 END AND reserved_until <= micros / 1000
          ORDER BY node LIMIT 1 FOR UPDATE SKIP LOCKED)
        RETURNING node INTO taken;
      EXCEPTION WHEN serialization_failure THEN -- the row has changed since the transaction's snapshot
        IF attempt > 20 THEN RAISE; END IF;
      END;
    END LOOP;
    IF taken IS NULL THEN
      RAISE 'idmint: no Snowflake44 node is free';
    END IF;
    own_node := taken; holder := txid_current();
  END IF;

  -- The count follows the microseconds, so that the IDs of a rolled-back insert do not come again.
  made := greatest(made + 1, (micros / 1000 << count_bits) + ((micros % 1000) << count_bits) / 1000);
  -- An assignment is faster than PERFORM.
  taken := length(set_config('idmint.span_{home key}', ARRAY[count_bits, own_node, span_end, holder, made]::text, false));
  RETURN ((made >> count_bits) + 2208988800000) << 19 | (own_node << count_bits) | made % (1 << count_bits);
END
