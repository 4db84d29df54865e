DO $remove$
-- Removes idmint's default or trigger from the column, and no other.
DECLARE
  target       CONSTANT regclass := {table}::text;
  column_name  CONSTANT name := {column};
  trigger_name CONSTANT name := {trigger};
  called       regprocedure;
BEGIN
  PERFORM {lock};
  PERFORM FROM pg_attribute JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
  WHERE attrelid = target AND attname = column_name AND pg_get_expr(adbin, adrelid) LIKE '%idmint_snowflake44(%';
  IF FOUND THEN
    EXECUTE format('ALTER TABLE %s ALTER COLUMN %I DROP DEFAULT', target, column_name);
  END IF;

  SELECT tgfoid INTO called FROM pg_trigger WHERE tgrelid = target AND tgname = trigger_name;
  IF FOUND THEN
    EXECUTE format('DROP TRIGGER %I ON %s', trigger_name, target);
    IF NOT EXISTS (SELECT FROM pg_trigger WHERE tgfoid = called) THEN
      EXECUTE format('DROP FUNCTION %s', called);
    END IF;
  END IF;
END
$remove$
