CREATE TABLE stock (id INT, count INT, status STRING);
INSERT INTO stock VALUES (1, 5, 'ok'), (2, NULL, 'ok'), (3, 7, 'ok'), (4, 1, 'ok'), (5, 0, 'ok');
CREATE TABLE moves AS FROM (VALUES (1, 'delete'), (2, 'increment'), (3, 'increment'), (4, 'other'),
                                   (6, 'increment'), (7, 'delete')) v(id, op);

-- The first clause that applies is taken. One for a row without a partner sees only its own side.
MERGE INTO stock t USING (SELECT * FROM moves) s ON t.id = s.id
WHEN MATCHED AND s.op = 'delete' THEN DELETE
WHEN MATCHED AND t.count IS NULL AND s.op = 'increment' THEN UPDATE SET t.count = 0
WHEN MATCHED AND CASE WHEN op = 'increment' THEN true END THEN UPDATE SET t.count = t.count + 1
WHEN NOT MATCHED AND op <> 'delete' THEN INSERT (id, count) VALUES (id, 1)
WHEN NOT MATCHED BY SOURCE THEN UPDATE SET status = 'invalid ' || id;
--status Merged into default.stock: 1 inserted, 3 updated, 1 deleted
SELECT * FROM stock ORDER BY id;
--> 2 | 0 | ok
--> 3 | 8 | ok
--> 4 | 1 | ok
--> 5 | 0 | invalid 5
--> 6 | 1 | null

-- * goes by name, with assignment casts, and passes over the source's other columns.
MERGE INTO stock USING (VALUES ('new', 'x', '9', 2), ('new', 'x', '1', 8)) AS s(STATUS, extra, count, id)
ON stock.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
SELECT * FROM stock WHERE status = 'new' ORDER BY id;
--> 2 | 9 | new
--> 8 | 1 | new
MERGE INTO stock USING moves ON stock.id = moves.id WHEN NOT MATCHED THEN INSERT *;
--error not found: the source has no 'count'

-- A condition guards the values of its clause.
WITH texts AS (FROM (VALUES (2, '20'), (3, 'n/a'), (9, 'n/a'), (10, '100')) v(id, text))
MERGE INTO stock USING texts ON stock.id = texts.id
WHEN MATCHED AND text <> 'n/a' THEN UPDATE SET count = text
WHEN MATCHED THEN UPDATE SET count = (SELECT max(id) FROM moves WHERE moves.id < stock.id)
WHEN NOT MATCHED BY TARGET AND text = 'n/a' THEN INSERT VALUES (id, DEFAULT, text)
WHEN NOT MATCHED THEN INSERT VALUES (id, text, NULL);
SELECT id, count FROM stock WHERE id IN (2, 3, 9, 10) ORDER BY id;
--> 2 | 20
--> 3 | 2
--> 9 | null
--> 10 | 100

-- Each of these commits nothing.
SELECT count(*) FROM stock.snapshots;
--let snapshots
MERGE INTO stock t USING (VALUES (2, 1), (2, 2), (99, 1)) s(id, n) ON t.id = s.id
WHEN MATCHED THEN UPDATE SET count = n WHEN NOT MATCHED THEN INSERT (id) VALUES (id);
--error invalid argument: more than one source row
MERGE INTO stock t USING (VALUES (2, 1), (2, 2)) s(id, n) ON t.id = s.id
WHEN MATCHED AND n = 1 THEN DELETE;
--error invalid argument: more than one source row
MERGE INTO stock t USING (SELECT if(range < 200000, range, error('halfway')) AS id FROM range(300000)) s
ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id) VALUES (id);
--error invalid argument: halfway
MERGE INTO stock t USING range(300000) s(id) ON t.id = s.id
WHEN NOT MATCHED THEN INSERT (id) VALUES (id * 10000);
--error invalid argument: does not fit the column 'id'
MERGE INTO stock t USING moves s ON t.id = s.id WHEN MATCHED THEN DELETE WHEN MATCHED AND true THEN DELETE;
--error invalid argument: no row can reach this clause
MERGE INTO stock t USING moves s ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id, count) VALUES (1);
--error invalid argument: expected 2 values
MERGE INTO stock t USING moves s ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id) VALUES (t.id);
--error invalid argument: "t" not found
MERGE INTO stock t USING moves s ON t.id = s.id WHEN MATCHED THEN UPDATE SET count = id;
--error invalid argument: Ambiguous
MERGE INTO stock USING stock ON true WHEN MATCHED THEN DELETE;
--error invalid argument: both called 'stock'
MERGE INTO stock t USING (SELECT 2 AS id, 0 AS bergy_row) s ON t.id = s.id WHEN MATCHED THEN DELETE;
--error unsupported: 'bergy_row'
MERGE INTO stock t USING moves s ON t.id = s.id;
--error invalid argument: expected WHEN
SELECT count(*) FROM stock.snapshots;
--> ${snapshots}

-- As in Spark, two matches are no error when all that they can do is delete.
MERGE INTO stock t USING (VALUES (2), (2)) s(id) ON t.id = s.id WHEN MATCHED THEN DELETE;
--status Merged into default.stock: 0 inserted, 0 updated, 1 deleted

-- The source may be the target as it was, a table of the same name, or a file.
SELECT snapshot_id FROM stock.snapshots ORDER BY committed_at LIMIT 1;
--let first
MERGE INTO stock USING stock VERSION AS OF ${first} AS old ON stock.id = old.id
WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT * WHEN NOT MATCHED BY SOURCE THEN DELETE;
SELECT count(*), sum(count) FROM stock;
--> 5 | 13
CREATE NAMESPACE staging;
CREATE TABLE staging.stock AS SELECT 1 AS id, 50 AS count;
MERGE INTO default.stock USING staging.stock ON default.stock.id = staging.stock.id
WHEN MATCHED THEN UPDATE SET count = staging.stock.count;
COPY (SELECT 2 AS key, 60 AS n) TO '${folder}/n.csv';
MERGE INTO stock USING '${folder}/n.csv' ON id = key WHEN MATCHED THEN UPDATE SET count = n;
SELECT count FROM stock WHERE id < 3 ORDER BY id;
--> 50
--> 60

-- Conditions and assignments reach into structs.
CREATE TABLE people AS SELECT 1 AS id, {city: 'Oslo', zip: 150} AS home;
MERGE INTO people t USING (SELECT 1 AS id, {city: 'Bergen'} AS home) s ON t.id = s.id
WHEN MATCHED AND t.home.city <> s.home.city THEN UPDATE SET t.home.city = s.home.city;
SELECT home.city, home.zip FROM people;
--> Bergen | 150
