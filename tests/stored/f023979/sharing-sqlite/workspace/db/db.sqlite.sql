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
INSERT INTO "hw_calls" VALUES(1,'20261230-012720-1b174b','default','review',1,'','2026-12-30T01:27:23.530Z','compat:fake','answered',100,10,NULL);
CREATE TABLE hw_changes (
	id INTEGER NOT NULL, 
	time TEXT NOT NULL, 
	actor TEXT NOT NULL, 
	run TEXT, 
	step TEXT, 
	reason TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "hw_changes" VALUES(1,'2026-12-30T01:27:20.898Z','external',NULL,NULL,'Added outside Hardwon');
CREATE TABLE hw_copies (
	path TEXT NOT NULL, 
	version TEXT, 
	hash TEXT, 
	previous_hash TEXT, 
	stamp TEXT, 
	PRIMARY KEY (path)
);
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
INSERT INTO "hw_file_edits" VALUES(1,'planning/plan.json',NULL,'df647f7d681a9227fafffecac42e5df4a5d17320a117ea6d8dac36ed11fe8191','[[0, [], ["{\"steps\": [{\"id\": \"review\", \"description\": \"Record the pitfalls.\", \"save_to\": \"registry\", \"validation_schema\": {\"type\": \"object\", \"properties\": {\"pitfalls\": {\"type\": \"array\", \"items\": {\"type\": \"object\"}}}, \"required\": [\"pitfalls\"]}}]}\n"]]]');
INSERT INTO "hw_file_edits" VALUES(1,'planning/step_config.json',NULL,'dc16682ee9c85927019183c2774d445641371a9f3442adec51d0fb4a58611394','[[0, [], ["{\"steps\": [{\"step_id\": \"review\", \"agent_configs\": {\"tools\": [], \"registry_access\": \"read-write\"}}]}\n"]]]');
INSERT INTO "hw_file_edits" VALUES(1,'workflow.json',NULL,'3b39adc3ead927c72015a5567f8b19eb7ab618fa7b99068cf0c1e5d10a4ab5d8','[[0, [], ["{\"registry\": {\"path\": \"../registry\"}}\n"]]]');
CREATE TABLE hw_files (
	path TEXT NOT NULL, 
	content BLOB, 
	committed_hash TEXT, 
	placed_hash TEXT, 
	unplaced BOOLEAN NOT NULL, 
	stamp TEXT, 
	PRIMARY KEY (path)
);
INSERT INTO "hw_files" VALUES('planning/plan.json',X'7B227374657073223A205B7B226964223A2022726576696577222C20226465736372697074696F6E223A20225265636F7264207468652070697466616C6C732E222C2022736176655F746F223A20227265676973747279222C202276616C69646174696F6E5F736368656D61223A207B2274797065223A20226F626A656374222C202270726F70657274696573223A207B2270697466616C6C73223A207B2274797065223A20226172726179222C20226974656D73223A207B2274797065223A20226F626A656374227D7D7D2C20227265717569726564223A205B2270697466616C6C73225D7D7D5D7D0A','df647f7d681a9227fafffecac42e5df4a5d17320a117ea6d8dac36ed11fe8191','df647f7d681a9227fafffecac42e5df4a5d17320a117ea6d8dac36ed11fe8191',0,NULL);
INSERT INTO "hw_files" VALUES('planning/step_config.json',X'7B227374657073223A205B7B22737465705F6964223A2022726576696577222C20226167656E745F636F6E66696773223A207B22746F6F6C73223A205B5D2C202272656769737472795F616363657373223A2022726561642D7772697465227D7D5D7D0A','dc16682ee9c85927019183c2774d445641371a9f3442adec51d0fb4a58611394','dc16682ee9c85927019183c2774d445641371a9f3442adec51d0fb4a58611394',0,NULL);
INSERT INTO "hw_files" VALUES('workflow.json',X'7B227265676973747279223A207B2270617468223A20222E2E2F7265676973747279227D7D0A','3b39adc3ead927c72015a5567f8b19eb7ab618fa7b99068cf0c1e5d10a4ab5d8','3b39adc3ead927c72015a5567f8b19eb7ab618fa7b99068cf0c1e5d10a4ab5d8',0,NULL);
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
CREATE TABLE hw_rows (
	id INTEGER NOT NULL, 
	table_name TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	data TEXT NOT NULL, 
	marks TEXT NOT NULL, 
	pinned BOOLEAN NOT NULL, 
	PRIMARY KEY (id)
);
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
INSERT INTO "hw_runs" VALUES('20261230-012720-1b174b','completed','2026-12-30T01:27:20.906Z','2026-12-30T01:27:23.734Z',1,0,0,'{"groups": ["default"], "step": null, "variables": {}, "model": null, "test": false, "redo": false, "last_success": {}, "pulse": null, "first_items": [], "turn": null, "shared_segment": null}','{"workflow.json": {"registry": {"path": "../registry"}}, "planning/plan.json": {"steps": [{"id": "review", "description": "Record the pitfalls.", "save_to": "registry", "validation_schema": {"type": "object", "properties": {"pitfalls": {"type": "array", "items": {"type": "object"}}}, "required": ["pitfalls"]}}]}, "planning/step_config.json": {"steps": [{"step_id": "review", "agent_configs": {"tools": [], "registry_access": "read-write"}}]}}',NULL);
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
INSERT INTO "hw_spend" VALUES('run:20261230-012720-1b174b',110,0.0);
INSERT INTO "hw_spend" VALUES('day:2026-12-30',110,0.0);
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
INSERT INTO "hw_units" VALUES(1,'20261230-012720-1b174b','default','review',1,'','completed','2026-12-30T01:27:23.610Z',1,'{"pitfalls": [{"title": "Dates lose their zone", "area": "src/dates.py", "issue": "Naive datetimes"}]}',NULL,'{"by": "model", "model": "compat:fake", "notices": [], "handed": [{"path": "ADR-002", "delivery": "entry", "version": null}], "registry": {"added": ["PF-002"], "repeats": []}}');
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
