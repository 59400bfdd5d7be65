--connection one
CREATE TABLE checking AS SELECT 1 AS id, 100 AS balance;
CREATE TABLE savings AS SELECT 1 AS id, 100 AS balance;

-- No lost update: of two that change one row, the second to commit fails.
BEGIN ISOLATION LEVEL SNAPSHOT;
UPDATE checking SET balance = balance + 10 WHERE id = 1;
--connection two
BEGIN ISOLATION LEVEL SNAPSHOT;
UPDATE checking SET balance = balance + 20 WHERE id = 1;
COMMIT;
--connection one
COMMIT;
--error conflict: was committed meanwhile
SELECT balance FROM checking;
--> 120

-- No dirty read.
BEGIN ISOLATION LEVEL SNAPSHOT;
UPDATE checking SET balance = 0;
--connection two
BEGIN ISOLATION LEVEL SNAPSHOT;
SELECT balance FROM checking;
--> 120
--connection one
ROLLBACK;

-- No fractured read: even a table that is first read later is as it was at BEGIN.
BEGIN ISOLATION LEVEL SNAPSHOT;
UPDATE checking SET balance = balance - 20;
UPDATE savings SET balance = balance + 20;
COMMIT;
--connection two
SELECT checking.balance, savings.balance FROM checking, savings;
--> 120 | 100
COMMIT;
SELECT checking.balance, savings.balance FROM checking, savings;
--> 100 | 120

-- Write skew is allowed: each checks the total, and together they overdraw it.
BEGIN ISOLATION LEVEL SNAPSHOT;
UPDATE checking SET balance = balance - 200 WHERE balance + (SELECT balance FROM savings) >= 200;
--connection one
BEGIN ISOLATION LEVEL SNAPSHOT;
UPDATE savings SET balance = balance - 200 WHERE balance + (SELECT balance FROM checking) >= 200;
COMMIT;
--connection two
COMMIT;
SELECT checking.balance + savings.balance FROM checking, savings;
--> -180

-- Rows that a rival's update made look like the deleted one are not taken for it.
--connection one
CREATE TABLE shifted AS FROM (VALUES (1), (2), (2), (3)) v(id);
BEGIN ISOLATION LEVEL SNAPSHOT;
DELETE FROM shifted WHERE id = 1;
--connection two
UPDATE shifted SET id = id - 1;
--connection one
COMMIT;
--error conflict: was committed meanwhile

-- Rows do not go into a table that was replaced by one with other columns.
CREATE TABLE replaced (id INT, v INT);
BEGIN ISOLATION LEVEL SNAPSHOT;
INSERT INTO replaced VALUES (7, 7);
--connection two
CREATE OR REPLACE TABLE replaced (id INT, w INT);
--connection one
COMMIT;
--error conflict: columns were replaced

-- A transaction whose files were taken for orphans does not commit.
BEGIN ISOLATION LEVEL SNAPSHOT;
INSERT INTO replaced VALUES (8, 8);
--connection two
SELECT count(*) FROM replaced;
--> 0
CALL system.remove_orphan_files('replaced', older_than => TIMESTAMP '2100-01-01', force => true);
--~ .parquet
--connection one
COMMIT;
--error conflict: was removed while it was open
SELECT count(*) FROM replaced;
--> 0
