-- A scan's batches are cut into DuckDB's chunks of 2048 rows. Every cut must keep nested values,
-- nulls and repeated strings with their rows.
CREATE TEMP TABLE made AS SELECT range AS id,
  CASE WHEN id % 7 > 0 THEN {'inner': CASE WHEN id % 5 > 0 THEN {'n': id, 'ok': id % 2 = 0} END} END AS s,
  CASE WHEN id % 3 > 0 THEN 'one of a few long strings ' || id % 4 END AS few,
  CASE WHEN id % 11 > 0 THEN [CASE WHEN x % 3 > 0 THEN {'t': 'item ' || x % 2} END FOR x IN range(id % 9)] END AS l,
  MAP {id: [id::DECIMAL(9, 1), NULL]} AS m
FROM range(20000);
CREATE TABLE t AS SELECT * FROM made;
SELECT count(*) FROM t JOIN made USING (id)
WHERE t.s IS NOT DISTINCT FROM made.s AND t.few IS NOT DISTINCT FROM made.few
  AND t.l IS NOT DISTINCT FROM made.l AND t.m = made.m;
--> 20000
SELECT count(s.inner.n), sum(s.inner.n - id) FROM t;
--> 13714 | 0

-- Strings outlive the batch that they came from.
CREATE TABLE texts PARTITIONED BY (bucket(8, id)) AS
SELECT range AS id, 'a text that is too long to inline ' || range AS text FROM range(100000);
SELECT count(*), count(DISTINCT text) FROM (SELECT text, lag(text) OVER () AS before FROM texts)
WHERE before IS NULL OR before LIKE 'a text that is too long to inline %';
--> 100000 | 100000
