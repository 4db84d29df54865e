DO $install$
-- Gives a Snowflake44 to each new row that has none in the column.
DECLARE
  target       CONSTANT regclass := {table}::text;
  column_name  CONSTANT name := {column};
  trigger_name CONSTANT name := {trigger};
  counter      CONSTANT regclass := {counter}::text;
  home         CONSTANT regnamespace := (SELECT relnamespace FROM pg_class WHERE oid = counter);
  is_key       boolean;
  old_default  text;
  new_id       text;
BEGIN
  PERFORM {lock};
  SELECT EXISTS (SELECT FROM pg_index WHERE indrelid = target AND indisprimary AND attnum = ANY (indkey)), pg_get_expr(adbin, adrelid)
  INTO is_key, old_default
  FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
  WHERE attrelid = target AND attname = column_name AND atttypid = 'bigint'::regtype AND attidentity = '' AND attgenerated = '';
  IF NOT FOUND THEN
    RAISE '% needs a column % that is a plain bigint, and no identity column', target, column_name;
  ELSIF is_key AND old_default LIKE '%idmint_snowflake44(%' OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = target AND tgname = trigger_name) THEN
    RETURN;
  ELSIF NOT is_key AND old_default !~ '^[(]?0([)]::bigint)?$' THEN
    RAISE 'the column % already has the default %: drop that first', column_name, old_default;
  END IF;

  IF to_regprocedure(home || '.idmint_snowflake44(regclass, integer)') IS NULL THEN
    EXECUTE 'CREATE FUNCTION ' || home || $create$.idmint_snowflake44{function}$create$;
  END IF;
  EXECUTE format('SELECT format(%L, $1, $1 || %L, 19 - value) FROM %s.idmint_settings WHERE name = %L',
    '%s.idmint_snowflake44(%L, %s)', '.idmint_snowflake_counter', home, 'snowflake.node_bits') INTO STRICT new_id USING home;

  IF is_key THEN
    EXECUTE format('ALTER TABLE %s ALTER COLUMN %I SET DEFAULT %s', target, column_name, new_id);
    RETURN;
  END IF;
  -- GORM's AutoMigrate drops the default of any column outside the key, but leaves a trigger.
  IF to_regprocedure(format('%s.%I()', home, trigger_name)) IS NULL THEN
    EXECUTE format('CREATE FUNCTION %s.%I() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS %L',
      home, trigger_name, format('BEGIN NEW.%I := %s; RETURN NEW; END', column_name, new_id));
  END IF;
  EXECUTE format('CREATE TRIGGER %1$I BEFORE INSERT ON %2$s FOR EACH ROW WHEN (coalesce(NEW.%3$I, 0) = 0) EXECUTE FUNCTION %4$s.%1$I()',
    trigger_name, target, column_name, home);
END
$install$
