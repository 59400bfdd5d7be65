CREATE TABLE orders (id INT, amount INT);
SELECT * FROM ordrs;
--error not found: Did you mean
--error-has at line 1, column 15
--error-has orders
SELECT id,
       amont FROM orders;
--error not found: Did you mean 'amount'?
--error-has at line 2, column 8
--error-has            ^
SELECT 'é' FROM orders o WHERE o.amont = 1;
--error not found: Did you mean 'amount'?
--error-has column 32
SELECT 'éé', /* a note */ * FROM orders WHERE id = = 1;
--error invalid argument: syntax error
--error-has column 52
SELECT * FROM orders.snapshot;
--error not found: Did you mean 'snapshots'?
SELECT * FROM a.b.c.d.e;
--error not found: a.b.c.d
SELECT absent(id) FROM orders;
--error not found: column 8
SELEC 1;
--error invalid argument: column 1
CREATE TABLE t (id BIGNT);
--error invalid argument: Did you mean 'bigint'?
--error-has column 20
CREATE TABLE t (id INT) PARTITION BY (id);
--error invalid argument: expected USING, PARTITIONED BY
CREATE TABLE t (id INT) PARTITIONED BY (days(id));
--error invalid argument: id
CREATE TABLE t (id INT PRIMARY KEY);
--error unsupported: IDENTIFIER FIELDS
CREATE TABLE t (id INT, id INT);
--error invalid argument: id
CREATE TABLE t AS SELECT INTERVAL 1 DAY AS gap;
--error unsupported: 'gap'
INSERT INTO orders VALUES (1, (2);
--error invalid argument: expected ')'
INSERT INTO orders.snapshots VALUES (1);
--error invalid argument: needs a table
SET spark.wap.idd = 1;
--error not found: Did you mean 'spark.wap.id'?
SET arrow_large_buffer_size = true;
--error unsupported: relies on it

-- Extensions are never fetched or loaded unasked.
SELECT current_setting('autoinstall_known_extensions'), current_setting('autoload_known_extensions');
--> false | false

SHOW TABLES;
--> default | orders | false
