BEGIN TRANSACTION;
CREATE TABLE memories (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user TEXT NOT NULL, 
	text TEXT NOT NULL
);
INSERT INTO "memories" VALUES(1,'ann','I write for developers');
CREATE TABLE messages (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user TEXT NOT NULL, 
	thread TEXT NOT NULL, 
	role TEXT NOT NULL, 
	text TEXT NOT NULL, 
	time TEXT NOT NULL, 
	details JSON NOT NULL
);
INSERT INTO "messages" VALUES(1,'ann','launch','user','Remember that I write for developers','2026-12-26T09:28:02.247Z','{"status": "done", "chosen": false}');
INSERT INTO "messages" VALUES(2,'ann','launch','assistant','I will remember that in all of your threads.','2026-12-26T09:28:02.289Z','{}');
INSERT INTO "messages" VALUES(3,'ann','launch','user','Jot this down: cold starts fell to 40 ms.','2026-12-26T09:28:02.316Z','{"status": "done", "chosen": false}');
INSERT INTO "messages" VALUES(4,'ann','launch','assistant','Jotted down.','2026-12-26T09:28:04.120Z','{}');
INSERT INTO "messages" VALUES(5,'ann','launch','user','Expand this','2026-12-26T09:28:04.160Z','{"status": "done", "chosen": false}');
INSERT INTO "messages" VALUES(6,'ann','launch','assistant','I expanded it, under your note. 1 claim needs your confirmation: see the open questions.','2026-12-26T09:28:04.755Z','{}');
INSERT INTO "messages" VALUES(7,'ann','launch','user','Go','2026-12-26T09:28:04.797Z','{"status": "done", "chosen": false}');
INSERT INTO "messages" VALUES(8,'ann','launch','assistant','I built the social post, in a new tab.','2026-12-26T09:28:04.896Z','{}');
CREATE TABLE spend (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	day TEXT NOT NULL, 
	usd DOUBLE NOT NULL
);
CREATE TABLE tabs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user TEXT NOT NULL, 
	thread TEXT NOT NULL, 
	artifact JSON NOT NULL
);
INSERT INTO "tabs" VALUES(1,'ann','launch','{"skill_id": "social_post", "title": "Social post", "body": "Faster.\n\nIt takes 40 ms.", "open_questions": [], "version": 2}');
CREATE TABLE threads (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user TEXT NOT NULL, 
	thread TEXT NOT NULL, 
	title TEXT NOT NULL, 
	updated TEXT NOT NULL, 
	summary TEXT NOT NULL, 
	summarized INTEGER NOT NULL
);
INSERT INTO "threads" VALUES(1,'ann','launch','Cold starts fell to 40 ms','2026-12-26T09:28:04.895Z','',0);
CREATE TABLE versions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user TEXT NOT NULL, 
	thread TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	time TEXT NOT NULL, 
	made_by TEXT NOT NULL, 
	pad JSON NOT NULL
);
INSERT INTO "versions" VALUES(1,'ann','launch',1,'2026-12-26T09:28:04.117Z','jot','{"title": "Cold starts fell to 40 ms", "body": "cold starts fell to 40 ms.", "sources": ["cold starts fell to 40 ms."], "open_questions": []}');
INSERT INTO "versions" VALUES(2,'ann','launch',2,'2026-12-26T09:28:04.748Z','expand','{"title": "Cold starts fell to 40 ms", "body": "cold starts fell to 40 ms.\n\nSales rose 35%. [TK: confirm 35%]", "sources": ["cold starts fell to 40 ms."], "open_questions": ["Confirm 35%: \u201cSales rose 35%.\u201d"]}');
CREATE INDEX ix_threads ON threads (user, thread);
CREATE INDEX ix_messages ON messages (user, thread);
CREATE INDEX ix_versions ON versions (user, thread);
CREATE INDEX ix_tabs ON tabs (user, thread);
CREATE INDEX ix_memories ON memories (user);
CREATE INDEX ix_spend ON spend (day);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('threads',1);
INSERT INTO "sqlite_sequence" VALUES('messages',8);
INSERT INTO "sqlite_sequence" VALUES('memories',1);
INSERT INTO "sqlite_sequence" VALUES('versions',2);
INSERT INTO "sqlite_sequence" VALUES('tabs',1);
COMMIT;
PRAGMA user_version = 1;
