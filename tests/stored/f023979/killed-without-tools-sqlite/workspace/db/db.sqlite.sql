BEGIN TRANSACTION;
CREATE TABLE hw_alerts (
	id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	time TEXT NOT NULL, 
	run TEXT, 
	status TEXT NOT NULL, 
	attempts INTEGER NOT NULL, 
	next_try TEXT NOT NULL, 
	details JSON NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE hw_calls (
	id INTEGER NOT NULL, 
	run TEXT NOT NULL, 
	group_name TEXT NOT NULL, 
	step TEXT NOT NULL, 
	visit INTEGER NOT NULL, 
	item TEXT NOT NULL, 
	time TEXT NOT NULL, 
	model TEXT NOT NULL, 
	status TEXT NOT NULL, 
	input_tokens BIGINT, 
	output_tokens BIGINT, 
	usd DOUBLE, 
	PRIMARY KEY (id)
);
INSERT INTO "hw_calls" VALUES(1,'20261230-012629-df9b74','default','rate',1,'{"id": "1"}','2026-12-30T01:26:32.393Z','compat:fake','answered',100,10,NULL);
INSERT INTO "hw_calls" VALUES(2,'20261230-012629-df9b74','default','rate',1,'{"id": "2"}','2026-12-30T01:26:32.451Z','compat:fake','answered',100,10,NULL);
INSERT INTO "hw_calls" VALUES(3,'20261230-012629-df9b74','default','rate',1,'{"id": "3"}','2026-12-30T01:26:32.462Z','compat:fake','sent',NULL,NULL,NULL);
CREATE TABLE hw_changes (
	id INTEGER NOT NULL, 
	time TEXT NOT NULL, 
	actor TEXT NOT NULL, 
	run TEXT, 
	step TEXT, 
	reason TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "hw_changes" VALUES(1,'2026-12-30T01:26:29.635Z','external',NULL,NULL,'Added outside Hardwon');
INSERT INTO "hw_changes" VALUES(2,'2026-12-30T01:26:32.439Z','step:rate','20261230-012629-df9b74','rate','Step rate [1] passed');
INSERT INTO "hw_changes" VALUES(3,'2026-12-30T01:26:32.459Z','step:rate','20261230-012629-df9b74','rate','Step rate [2] passed');
CREATE TABLE hw_copies (
	path TEXT NOT NULL, 
	version TEXT, 
	hash TEXT, 
	previous_hash TEXT, 
	stamp TEXT, 
	PRIMARY KEY (path)
);
INSERT INTO "hw_copies" VALUES('db/leads.json','0','37517e5f3dc66819f61f5a7bb8ace1921282415f10551d2defa5c3eb0985b570',NULL,NULL);
INSERT INTO "hw_copies" VALUES('db/README.md','f7b42b62231bdb25d025210682be796af6f6cc27bef29e43232bd526744c40b8','e4649dd07687a21bfd1aec1bcd9a8550b90d9f9d83ac95f440695ae60a4e3e18',NULL,NULL);
CREATE TABLE hw_effects (
	id INTEGER NOT NULL, 
	run TEXT NOT NULL, 
	group_name TEXT NOT NULL, 
	step TEXT NOT NULL, 
	visit INTEGER NOT NULL, 
	item TEXT NOT NULL, 
	attempt INTEGER NOT NULL, 
	time TEXT NOT NULL, 
	tool TEXT NOT NULL, 
	mark TEXT NOT NULL, 
	status TEXT NOT NULL, 
	open BOOLEAN NOT NULL, 
	arguments JSON NOT NULL, 
	result JSON, 
	PRIMARY KEY (id)
);
CREATE TABLE hw_file_edits (
	change_id BIGINT NOT NULL, 
	path TEXT NOT NULL, 
	before_hash TEXT, 
	after_hash TEXT, 
	hunks JSON NOT NULL, 
	PRIMARY KEY (change_id, path)
);
INSERT INTO "hw_file_edits" VALUES(1,'db/schema.json',NULL,'a2644033131b23d8f345f7e4a87b55e5e8bf1db8063c02475586ca4179cd6ff7','[[0, [], ["{\"tables\": {\"leads\": {\"key\": [\"id\"]}}}\n"]]]');
INSERT INTO "hw_file_edits" VALUES(1,'planning/plan.json',NULL,'6fa588274cd25be4f4cb5f95c7427f1549277d56f9ecc21a73341a405286d8a1','[[0, [], ["{\"steps\": [{\"id\": \"rate\", \"description\": \"Rate the lead.\", \"for_each\": {\"source\": \"leads.csv\", \"key\": \"id\"}, \"validation_schema\": {\"type\": \"object\", \"properties\": {\"fit\": {\"enum\": [\"good\", \"poor\"]}}, \"required\": [\"fit\"]}, \"save_to\": \"leads\"}]}\n"]]]');
INSERT INTO "hw_file_edits" VALUES(1,'planning/step_config.json',NULL,'471539ce62273a9c96923b7dcb091655a64abeaad85165b5aa7e090cd68b42ad','[[0, [], ["{\"steps\": [{\"step_id\": \"rate\", \"agent_configs\": {\"tools\": []}}]}\n"]]]');
CREATE TABLE hw_files (
	path TEXT NOT NULL, 
	content BLOB, 
	committed_hash TEXT, 
	placed_hash TEXT, 
	unplaced BOOLEAN NOT NULL, 
	stamp TEXT, 
	PRIMARY KEY (path)
);
INSERT INTO "hw_files" VALUES('db/schema.json',X'7B227461626C6573223A207B226C65616473223A207B226B6579223A205B226964225D7D7D7D0A','a2644033131b23d8f345f7e4a87b55e5e8bf1db8063c02475586ca4179cd6ff7','a2644033131b23d8f345f7e4a87b55e5e8bf1db8063c02475586ca4179cd6ff7',0,NULL);
INSERT INTO "hw_files" VALUES('planning/plan.json',X'7B227374657073223A205B7B226964223A202272617465222C20226465736372697074696F6E223A20225261746520746865206C6561642E222C2022666F725F65616368223A207B22736F75726365223A20226C656164732E637376222C20226B6579223A20226964227D2C202276616C69646174696F6E5F736368656D61223A207B2274797065223A20226F626A656374222C202270726F70657274696573223A207B22666974223A207B22656E756D223A205B22676F6F64222C2022706F6F72225D7D7D2C20227265717569726564223A205B22666974225D7D2C2022736176655F746F223A20226C65616473227D5D7D0A','6fa588274cd25be4f4cb5f95c7427f1549277d56f9ecc21a73341a405286d8a1','6fa588274cd25be4f4cb5f95c7427f1549277d56f9ecc21a73341a405286d8a1',0,NULL);
INSERT INTO "hw_files" VALUES('planning/step_config.json',X'7B227374657073223A205B7B22737465705F6964223A202272617465222C20226167656E745F636F6E66696773223A207B22746F6F6C73223A205B5D7D7D5D7D0A','471539ce62273a9c96923b7dcb091655a64abeaad85165b5aa7e090cd68b42ad','471539ce62273a9c96923b7dcb091655a64abeaad85165b5aa7e090cd68b42ad',0,NULL);
CREATE TABLE hw_format (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT hw_format_pkc PRIMARY KEY (version_num)
);
INSERT INTO "hw_format" VALUES('4');
CREATE TABLE hw_imported (
	source TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	PRIMARY KEY (source)
);
CREATE TABLE hw_inbox (
	id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	run TEXT NOT NULL, 
	group_name TEXT NOT NULL, 
	step TEXT NOT NULL, 
	visit INTEGER NOT NULL, 
	item TEXT NOT NULL, 
	asked TEXT NOT NULL, 
	request JSON NOT NULL, 
	answered TEXT, 
	answer JSON, 
	PRIMARY KEY (id)
);
CREATE TABLE hw_jobs (
	id INTEGER NOT NULL, 
	queue TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	status TEXT NOT NULL, 
	time TEXT NOT NULL, 
	run TEXT, 
	group_name TEXT, 
	step TEXT, 
	visit INTEGER, 
	item TEXT, 
	request JSON NOT NULL, 
	result JSON, 
	PRIMARY KEY (id)
);
CREATE TABLE hw_once (
	"key" TEXT NOT NULL, 
	effect BIGINT NOT NULL, 
	PRIMARY KEY ("key")
);
CREATE TABLE hw_passes (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	started TEXT NOT NULL, 
	gate JSON NOT NULL, 
	seen JSON NOT NULL, 
	metrics JSON, 
	PRIMARY KEY (number)
);
CREATE TABLE hw_row_edits (
	change_id BIGINT NOT NULL, 
	position INTEGER NOT NULL, 
	table_name TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	"before" TEXT, 
	"after" TEXT, 
	PRIMARY KEY (change_id, position)
);
INSERT INTO "hw_row_edits" VALUES(2,0,'@saved/leads/rate/default','{"id": "1"}',NULL,'{"data": {"answer": {"fit": "good"}, "by": "model", "instructions": "5b5343f8ae92af6af5f97663", "passed": "d7479293aaa91a4c7b013467", "shown": "37d3c11eec2cdc5e2069403b", "whole": ""}}');
INSERT INTO "hw_row_edits" VALUES(2,1,'leads','{"id": "1"}',NULL,'{"data": {"id": "1", "name": "Ann", "fit": "good"}, "by_step": ["fit", "name"], "origin": {"by": "model", "model": "compat:fake", "run": "20261230-012629-df9b74", "step": "rate", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(3,0,'@saved/leads/rate/default','{"id": "2"}',NULL,'{"data": {"answer": {"fit": "good"}, "by": "model", "instructions": "5b5343f8ae92af6af5f97663", "passed": "d7479293aaa91a4c7b013467", "shown": "c36c7e53094a185b42ba01b4", "whole": ""}}');
INSERT INTO "hw_row_edits" VALUES(3,1,'leads','{"id": "2"}',NULL,'{"data": {"id": "2", "name": "Bob", "fit": "good"}, "by_step": ["fit", "name"], "origin": {"by": "model", "model": "compat:fake", "run": "20261230-012629-df9b74", "step": "rate", "group": "default"}}');
CREATE TABLE hw_rows (
	id INTEGER NOT NULL, 
	table_name TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	data TEXT NOT NULL, 
	marks TEXT NOT NULL, 
	pinned BOOLEAN NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "hw_rows" VALUES(1,'@saved/leads/rate/default','{"id": "1"}','{"answer": {"fit": "good"}, "by": "model", "instructions": "5b5343f8ae92af6af5f97663", "passed": "d7479293aaa91a4c7b013467", "shown": "37d3c11eec2cdc5e2069403b", "whole": ""}','{}',0);
INSERT INTO "hw_rows" VALUES(2,'leads','{"id": "1"}','{"id": "1", "name": "Ann", "fit": "good"}','{"by_step": ["fit", "name"], "origin": {"by": "model", "model": "compat:fake", "run": "20261230-012629-df9b74", "step": "rate", "group": "default"}}',0);
INSERT INTO "hw_rows" VALUES(3,'@saved/leads/rate/default','{"id": "2"}','{"answer": {"fit": "good"}, "by": "model", "instructions": "5b5343f8ae92af6af5f97663", "passed": "d7479293aaa91a4c7b013467", "shown": "c36c7e53094a185b42ba01b4", "whole": ""}','{}',0);
INSERT INTO "hw_rows" VALUES(4,'leads','{"id": "2"}','{"id": "2", "name": "Bob", "fit": "good"}','{"by_step": ["fit", "name"], "origin": {"by": "model", "model": "compat:fake", "run": "20261230-012629-df9b74", "step": "rate", "group": "default"}}',0);
CREATE TABLE hw_runs (
	id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	started TEXT NOT NULL, 
	ended TEXT, 
	segment INTEGER NOT NULL, 
	test BOOLEAN NOT NULL, 
	cancel_requested BOOLEAN NOT NULL, 
	options JSON NOT NULL, 
	snapshot JSON NOT NULL, 
	error TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "hw_runs" VALUES('20261230-012629-df9b74','running','2026-12-30T01:26:29.716Z',NULL,1,0,0,'{"groups": ["default"], "step": null, "variables": {}, "model": null, "test": false, "redo": false, "last_success": {}, "pulse": null, "first_items": [], "turn": null, "shared_segment": null}','{"planning/plan.json": {"steps": [{"id": "rate", "description": "Rate the lead.", "for_each": {"source": "leads.csv", "key": "id"}, "validation_schema": {"type": "object", "properties": {"fit": {"enum": ["good", "poor"]}}, "required": ["fit"]}, "save_to": "leads"}]}, "planning/step_config.json": {"steps": [{"step_id": "rate", "agent_configs": {"tools": []}}]}, "db/schema.json": {"tables": {"leads": {"key": ["id"]}}}}',NULL);
CREATE TABLE hw_slots (
	schedule TEXT NOT NULL, 
	slot TEXT NOT NULL, 
	due TEXT NOT NULL, 
	status TEXT NOT NULL, 
	run TEXT, 
	details JSON NOT NULL, 
	PRIMARY KEY (schedule, slot)
);
CREATE TABLE hw_spend (
	scope TEXT NOT NULL, 
	tokens BIGINT NOT NULL, 
	usd DOUBLE NOT NULL, 
	PRIMARY KEY (scope)
);
INSERT INTO "hw_spend" VALUES('run:20261230-012629-df9b74',410,0.0);
INSERT INTO "hw_spend" VALUES('day:2026-12-30',410,0.0);
CREATE TABLE hw_units (
	id INTEGER NOT NULL, 
	run TEXT NOT NULL, 
	group_name TEXT NOT NULL, 
	step TEXT NOT NULL, 
	visit INTEGER NOT NULL, 
	item TEXT NOT NULL, 
	status TEXT NOT NULL, 
	time TEXT NOT NULL, 
	attempts INTEGER NOT NULL, 
	output JSON, 
	error TEXT, 
	details JSON NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "hw_units" VALUES(1,'20261230-012629-df9b74','default','rate',1,'{"id": "1"}','completed','2026-12-30T01:26:32.438Z',1,'[{"id": "1", "name": "Ann", "fit": "good"}]',NULL,'{"by": "model", "model": "compat:fake", "notices": [], "handed": []}');
INSERT INTO "hw_units" VALUES(2,'20261230-012629-df9b74','default','rate',1,'{"id": "2"}','completed','2026-12-30T01:26:32.459Z',1,'[{"id": "2", "name": "Bob", "fit": "good"}]',NULL,'{"by": "model", "model": "compat:fake", "notices": [], "handed": []}');
CREATE TABLE hw_workers (
	id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	heartbeat DOUBLE NOT NULL, 
	details JSON NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE pulse_decisions (
	id TEXT NOT NULL, 
	issue_id TEXT NOT NULL, 
	question TEXT NOT NULL, 
	options TEXT NOT NULL, 
	status TEXT NOT NULL, 
	answer TEXT, 
	created_at TEXT NOT NULL, 
	answered_at TEXT, 
	PRIMARY KEY (id), 
	CONSTRAINT pulse_decisions_answered CHECK ((status = 'pending' AND answer IS NULL AND answered_at IS NULL) OR (status = 'answered' AND answer IS NOT NULL AND answered_at IS NOT NULL)), 
	FOREIGN KEY(issue_id) REFERENCES pulse_issues (id)
);
CREATE TABLE pulse_issues (
	id TEXT NOT NULL, 
	review_id TEXT, 
	description TEXT NOT NULL, 
	evidence TEXT NOT NULL, 
	status TEXT NOT NULL, 
	action_taken TEXT NOT NULL, 
	created_at TEXT NOT NULL, 
	updated_at TEXT NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT pulse_issues_id CHECK (substr(id, 1, 4) = 'PUL-'), 
	CONSTRAINT pulse_issues_closed_by_an_action CHECK ((status = 'open' AND action_taken = '') OR (status = 'closed' AND trim(action_taken) <> '')), 
	FOREIGN KEY(review_id) REFERENCES pulse_reviews (id)
);
CREATE TABLE pulse_reviews (
	id TEXT NOT NULL, 
	pulse_run_id TEXT NOT NULL, 
	reviewer_type TEXT NOT NULL, 
	status TEXT NOT NULL, 
	summary TEXT NOT NULL, 
	evidence TEXT NOT NULL, 
	created_at TEXT NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT pulse_reviews_reviewer CHECK (reviewer_type IN ('plan_drift_review', 'technical_review', 'architecture_review', 'strategic_review'))
);
CREATE INDEX ix_hw_calls_run ON hw_calls (run);
CREATE INDEX ix_hw_changes_run ON hw_changes (run);
CREATE INDEX ix_hw_file_edits_path ON hw_file_edits (path, change_id);
CREATE INDEX ix_hw_files_unplaced ON hw_files (unplaced);
CREATE INDEX ix_hw_inbox_run ON hw_inbox (run, step);
CREATE INDEX ix_hw_row_edits_table ON hw_row_edits (table_name, change_id);
CREATE UNIQUE INDEX ix_hw_rows_key ON hw_rows (table_name, "key");
CREATE INDEX ix_hw_rows_order ON hw_rows (table_name, id);
CREATE INDEX ix_hw_runs_started ON hw_runs (started);
CREATE UNIQUE INDEX ix_hw_units_key ON hw_units (run, group_name, step, visit, item);
CREATE INDEX ix_hw_units_latest ON hw_units (step, group_name, item, id);
CREATE INDEX ix_hw_jobs_queue ON hw_jobs (status, queue, id);
CREATE INDEX ix_hw_jobs_run ON hw_jobs (run);
CREATE INDEX ix_pulse_reviews_created_at ON pulse_reviews (created_at);
CREATE INDEX ix_pulse_decisions_issue_id ON pulse_decisions (issue_id);
CREATE TRIGGER hw_pulse_issues_insert_0 BEFORE INSERT ON pulse_issues FOR EACH ROW WHEN NEW.review_id IS NOT NULL AND NEW.review_id NOT IN (SELECT id FROM pulse_reviews) BEGIN SELECT RAISE(ABORT, 'an issue names a review that is not there'); END;
CREATE TRIGGER hw_pulse_issues_update_0 BEFORE UPDATE ON pulse_issues FOR EACH ROW WHEN NEW.review_id IS NOT NULL AND NEW.review_id NOT IN (SELECT id FROM pulse_reviews) BEGIN SELECT RAISE(ABORT, 'an issue names a review that is not there'); END;
CREATE TRIGGER hw_pulse_issues_update_1 BEFORE UPDATE ON pulse_issues FOR EACH ROW WHEN NEW.status = 'closed' AND EXISTS (SELECT 1 FROM pulse_decisions WHERE issue_id = NEW.id AND status = 'pending') BEGIN SELECT RAISE(ABORT, 'an issue with a pending decision stays open'); END;
CREATE TRIGGER hw_pulse_issues_delete_2 BEFORE DELETE ON pulse_issues FOR EACH ROW WHEN EXISTS (SELECT 1 FROM pulse_decisions WHERE issue_id = OLD.id) BEGIN SELECT RAISE(ABORT, 'an issue with a decision cannot be deleted'); END;
CREATE TRIGGER hw_pulse_decisions_insert_3 BEFORE INSERT ON pulse_decisions FOR EACH ROW WHEN NOT EXISTS (SELECT 1 FROM pulse_issues WHERE id = NEW.issue_id) BEGIN SELECT RAISE(ABORT, 'a decision belongs to an issue'); END;
CREATE TRIGGER hw_pulse_decisions_update_3 BEFORE UPDATE ON pulse_decisions FOR EACH ROW WHEN NOT EXISTS (SELECT 1 FROM pulse_issues WHERE id = NEW.issue_id) BEGIN SELECT RAISE(ABORT, 'a decision belongs to an issue'); END;
CREATE TRIGGER hw_pulse_decisions_insert_4 BEFORE INSERT ON pulse_decisions FOR EACH ROW WHEN NEW.status = 'pending' AND NOT EXISTS (SELECT 1 FROM pulse_issues WHERE id = NEW.issue_id AND status = 'open') BEGIN SELECT RAISE(ABORT, 'a pending decision belongs to an open issue'); END;
CREATE TRIGGER hw_pulse_decisions_update_4 BEFORE UPDATE ON pulse_decisions FOR EACH ROW WHEN NEW.status = 'pending' AND NOT EXISTS (SELECT 1 FROM pulse_issues WHERE id = NEW.issue_id AND status = 'open') BEGIN SELECT RAISE(ABORT, 'a pending decision belongs to an open issue'); END;
CREATE INDEX ix_hw_effects_unit ON hw_effects (step, group_name, item, open);
CREATE INDEX ix_hw_effects_status ON hw_effects (status, mark);
CREATE INDEX ix_hw_once_effect ON hw_once (effect);
CREATE INDEX ix_hw_slots_due ON hw_slots (due);
CREATE INDEX ix_hw_alerts_run ON hw_alerts (run);
CREATE UNIQUE INDEX ix_hw_alerts_key ON hw_alerts ("key");
CREATE INDEX ix_hw_alerts_due ON hw_alerts (status, next_try);
COMMIT;
