--connection one
CREATE TABLE checking AS SELECT 1 AS id, 100 AS balance;
CREATE TABLE savings AS SELECT 1 AS id, 100 AS balance;

-- No lost update: of two that change one row, the second to commit fails.
BEGIN ISOLATION LEVEL SERIALIZABLE;
UPDATE checking SET balance = balance + 10 WHERE id = 1;
--connection two
BEGIN ISOLATION LEVEL SERIALIZABLE;
UPDATE checking SET balance = balance + 20 WHERE id = 1;
COMMIT;
--connection one
COMMIT;
--error conflict: was committed meanwhile
SELECT balance FROM checking;
--> 120

-- No dirty read.
BEGIN ISOLATION LEVEL SERIALIZABLE;
UPDATE checking SET balance = 0;
--connection two
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT balance FROM checking;
--> 120
--connection one
ROLLBACK;

-- No fractured read: even a table that is first read later is as it was at BEGIN.
BEGIN ISOLATION LEVEL SERIALIZABLE;
UPDATE checking SET balance = balance - 20;
UPDATE savings SET balance = balance + 20;
COMMIT;
--connection two
SELECT checking.balance, savings.balance FROM checking, savings;
--> 120 | 100
COMMIT;
SELECT checking.balance, savings.balance FROM checking, savings;
--> 100 | 120

-- No write skew: each checks the total, and only one may draw on it.
BEGIN ISOLATION LEVEL SERIALIZABLE;
UPDATE checking SET balance = balance - 200 WHERE balance + (SELECT balance FROM savings) >= 200;
--connection one
BEGIN ISOLATION LEVEL SERIALIZABLE;
UPDATE savings SET balance = balance - 200 WHERE balance + (SELECT balance FROM checking) >= 200;
COMMIT;
--connection two
COMMIT;
--error conflict: was committed meanwhile
--error-has savings
SELECT checking.balance + savings.balance FROM checking, savings;
--> 20
