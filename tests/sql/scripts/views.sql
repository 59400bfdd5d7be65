CREATE NAMESPACE shop;
CREATE TABLE orders (id INT, city STRING) PARTITIONED BY (city);
CREATE TABLE shop.orders AS SELECT 100 AS id;
INSERT INTO orders VALUES (1, 'ams'), (2, 'ber'), (3, 'ber');
CREATE VIEW everything AS SELECT * FROM orders;
--status Created view default.everything
CREATE VIEW counts (place COMMENT 'where', n) COMMENT 'by city' TBLPROPERTIES ('a' = 'b') AS
SELECT city, count(*) FROM everything GROUP BY city;
CREATE VIEW renamed (k, c) AS FROM orders;
SELECT * FROM counts ORDER BY place;
--columns place | n
--> ams | 1
--> ber | 2
EXPLAIN SELECT * FROM counts WHERE place = 'ams';
--~ files: 1 read, 1 skipped
SELECT count(*) FROM everything a, everything b WHERE a.city = 'ams' AND b.city = 'ber';
--> 2

-- A view's names mean what they did where it was made, and it keeps its columns.
ALTER TABLE orders ADD COLUMN note STRING FIRST;
USE shop;
WITH orders AS (SELECT 0) SELECT * FROM default.everything JOIN default.renamed ON id = k AND k = 1;
--> 1 | ams | 1 | ams
USE default;

CREATE VIEW everything AS SELECT 1;
--error already exists: everything
CREATE VIEW IF NOT EXISTS everything AS SELECT 1;
CREATE TABLE everything (a INT);
--error already exists: everything
CREATE VIEW broken AS SELECT absent FROM orders;
--error not found: 'absent'
CREATE OR REPLACE VIEW everything AS SELECT * FROM counts;
--error invalid argument: depend on itself
CREATE OR REPLACE VIEW everything AS SELECT * FROM orders WHERE id > 1;
SELECT * FROM counts;
--> ber | 2
INSERT INTO counts VALUES ('x', 1);
--error invalid argument: is a view
SELECT * FROM counts VERSION AS OF 1;
--error invalid argument: view

ALTER VIEW counts SET TBLPROPERTIES ('c' = 'd');
ALTER VIEW counts UNSET TBLPROPERTIES ('a');
SHOW TBLPROPERTIES counts;
--> c | d
--> comment | by city
DESCRIBE counts;
--> place | string | where | true | null
--> n | bigint | null | true | null
SHOW CREATE TABLE counts;
--~ AS SELECT city, count(*) FROM everything GROUP BY city
ALTER VIEW renamed RENAME TO shop.moved;
SHOW VIEWS IN shop;
--> shop | moved | false
SHOW TABLES;
--> default | orders | false

DROP VIEW everything;
SELECT * FROM counts;
--error not found: in the view 'default.counts'
-- Renaming can close a cycle that no definition did.
ALTER VIEW counts RENAME TO everything;
SELECT * FROM everything;
--error invalid argument: depend on itself
DROP VIEW IF EXISTS counts;
DROP VIEW orders;
--error not found: orders
