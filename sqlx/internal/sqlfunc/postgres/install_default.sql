DO $install$
-- Gives a Snowflake44 to each new row that has none in the column.
DECLARE
  target       CONSTANT regclass := {table}::text;
  column_name  CONSTANT name := {column};
  trigger_name CONSTANT name := {trigger};
  nodes        CONSTANT regclass := {nodes}::text;
  home         CONSTANT regnamespace := (SELECT relnamespace FROM pg_class WHERE oid = nodes);
  new_id       CONSTANT text := home || '.idmint_snowflake44()';
  trigger_body CONSTANT text := format('BEGIN NEW.%I := %s; RETURN NEW; END', column_name, new_id);
  definer      CONSTANT text := 'LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp';
  is_key       boolean;
  old_default  text;
  node_bits    text;
BEGIN
  PERFORM {lock};
  SELECT EXISTS (SELECT FROM pg_index WHERE indrelid = target AND indisprimary AND attnum = ANY (indkey)), pg_get_expr(adbin, adrelid)
  INTO is_key, old_default
  FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
  WHERE attrelid = target AND attname = column_name AND atttypid = 'bigint'::regtype AND attidentity = '' AND attgenerated = '';
  IF NOT FOUND THEN
    RAISE '% needs a column % that is a plain bigint, and no identity column', target, column_name;
  ELSIF is_key THEN
    NULL;
  ELSIF old_default !~ '^[(]?0([)]::bigint)?$' THEN
    RAISE 'the column % already has the default %: drop that first', column_name, old_default;
  ELSIF EXISTS (SELECT FROM pg_inherits JOIN pg_class ON oid = inhrelid WHERE inhparent = target AND NOT relispartition) THEN
    RAISE 'a column outside the primary key gets a trigger, and the tables that inherit from % would not', target;
  ELSIF EXISTS (
    -- Each column of a partition key, in an expression or not, has such a dependency on its table.
    SELECT FROM pg_partition_tree(target) JOIN pg_attribute ON attrelid = relid AND attname = column_name
    JOIN pg_depend ON classid = 'pg_class'::regclass AND objid = relid AND objsubid = attnum AND refobjid = relid AND deptype = 'i'
  ) THEN
    RAISE 'a column outside the primary key gets a trigger, which runs after % has chosen a partition by it: add % to the primary key', target, column_name;
  END IF;

  IF to_regprocedure(new_id) IS NULL THEN
    EXECUTE format('SELECT value FROM %s.idmint_settings WHERE name = %L', home, 'snowflake.node_bits') INTO STRICT node_bits;
    EXECUTE format('CREATE FUNCTION %s RETURNS bigint %s AS %L', new_id, definer, replace(replace(replace($function$
{function}
$function$, '{node bits}', node_bits), '{home key}', md5(home::text)), '{home}', home::text));
  END IF;

  IF is_key THEN
    IF coalesce(old_default, '') NOT LIKE '%idmint_snowflake44()' THEN
      EXECUTE format('ALTER TABLE %s ALTER COLUMN %I SET DEFAULT %s', target, column_name, new_id);
    END IF;
    RETURN;
  END IF;
  -- GORM's AutoMigrate drops the default of any column outside the key, but leaves a trigger.
  IF NOT EXISTS (SELECT FROM pg_proc WHERE pronamespace = home AND proname = trigger_name AND prosrc = trigger_body) THEN
    EXECUTE format('CREATE OR REPLACE FUNCTION %s.%I() RETURNS trigger %s AS %L', home, trigger_name, definer, trigger_body);
  END IF;
  IF NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = target AND tgname = trigger_name) THEN
    EXECUTE format('CREATE TRIGGER %1$I BEFORE INSERT ON %2$s FOR EACH ROW WHEN (coalesce(NEW.%3$I, 0) = 0) EXECUTE FUNCTION %4$s.%1$I()',
      trigger_name, target, column_name, home);
  END IF;
END
$install$
