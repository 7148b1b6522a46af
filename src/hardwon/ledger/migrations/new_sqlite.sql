-- Written by `python tests/ledger/test_new_file.py`, from the migrations.
CREATE TABLE hw_format (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT hw_format_pkc PRIMARY KEY (version_num)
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

CREATE INDEX ix_hw_calls_run ON hw_calls (run);

CREATE TABLE hw_changes (
	id INTEGER NOT NULL,
	time TEXT NOT NULL,
	actor TEXT NOT NULL,
	run TEXT,
	step TEXT,
	reason TEXT NOT NULL,
	PRIMARY KEY (id)
);

CREATE INDEX ix_hw_changes_run ON hw_changes (run);

CREATE TABLE hw_copies (
	path TEXT NOT NULL,
	version TEXT,
	hash TEXT,
	previous_hash TEXT,
	stamp TEXT,
	PRIMARY KEY (path)
);

CREATE TABLE hw_file_edits (
	change_id BIGINT NOT NULL,
	path TEXT NOT NULL,
	before_hash TEXT,
	after_hash TEXT,
	hunks JSON NOT NULL,
	PRIMARY KEY (change_id, path)
);

CREATE INDEX ix_hw_file_edits_path ON hw_file_edits (path, change_id);

CREATE TABLE hw_files (
	path TEXT NOT NULL,
	content BLOB,
	committed_hash TEXT,
	placed_hash TEXT,
	unplaced BOOLEAN NOT NULL,
	stamp TEXT,
	PRIMARY KEY (path)
);

CREATE INDEX ix_hw_files_unplaced ON hw_files (unplaced);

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

CREATE INDEX ix_hw_inbox_run ON hw_inbox (run, step);

CREATE TABLE hw_row_edits (
	change_id BIGINT NOT NULL,
	position INTEGER NOT NULL,
	table_name TEXT NOT NULL,
	"key" TEXT NOT NULL,
	"before" TEXT,
	"after" TEXT,
	PRIMARY KEY (change_id, position)
);

CREATE INDEX ix_hw_row_edits_table ON hw_row_edits (table_name, change_id);

CREATE TABLE hw_rows (
	id INTEGER NOT NULL,
	table_name TEXT NOT NULL,
	"key" TEXT NOT NULL,
	data TEXT NOT NULL,
	marks TEXT NOT NULL,
	pinned BOOLEAN NOT NULL,
	PRIMARY KEY (id)
);

CREATE UNIQUE INDEX ix_hw_rows_key ON hw_rows (table_name, "key");

CREATE INDEX ix_hw_rows_order ON hw_rows (table_name, id);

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

CREATE INDEX ix_hw_runs_started ON hw_runs (started);

CREATE TABLE hw_spend (
	scope TEXT NOT NULL,
	tokens BIGINT NOT NULL,
	usd DOUBLE NOT NULL,
	PRIMARY KEY (scope)
);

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
	details JSON NOT NULL, segment INTEGER,
	PRIMARY KEY (id)
);

CREATE UNIQUE INDEX ix_hw_units_key ON hw_units (run, group_name, step, visit, item);

CREATE INDEX ix_hw_units_latest ON hw_units (step, group_name, item, id);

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

CREATE INDEX ix_hw_jobs_queue ON hw_jobs (status, queue, id);

CREATE INDEX ix_hw_jobs_run ON hw_jobs (run);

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

CREATE INDEX ix_pulse_reviews_created_at ON pulse_reviews (created_at);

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

CREATE INDEX ix_pulse_decisions_issue_id ON pulse_decisions (issue_id);

CREATE TRIGGER hw_pulse_issues_insert_0 BEFORE INSERT ON pulse_issues FOR EACH ROW WHEN NEW.review_id IS NOT NULL AND NEW.review_id NOT IN (SELECT id FROM pulse_reviews) BEGIN SELECT RAISE(ABORT, 'an issue names a review that is not there'); END;

CREATE TRIGGER hw_pulse_issues_update_0 BEFORE UPDATE ON pulse_issues FOR EACH ROW WHEN NEW.review_id IS NOT NULL AND NEW.review_id NOT IN (SELECT id FROM pulse_reviews) BEGIN SELECT RAISE(ABORT, 'an issue names a review that is not there'); END;

CREATE TRIGGER hw_pulse_issues_update_1 BEFORE UPDATE ON pulse_issues FOR EACH ROW WHEN NEW.status = 'closed' AND EXISTS (SELECT 1 FROM pulse_decisions WHERE issue_id = NEW.id AND status = 'pending') BEGIN SELECT RAISE(ABORT, 'an issue with a pending decision stays open'); END;

CREATE TRIGGER hw_pulse_issues_delete_2 BEFORE DELETE ON pulse_issues FOR EACH ROW WHEN EXISTS (SELECT 1 FROM pulse_decisions WHERE issue_id = OLD.id) BEGIN SELECT RAISE(ABORT, 'an issue with a decision cannot be deleted'); END;

CREATE TRIGGER hw_pulse_decisions_insert_3 BEFORE INSERT ON pulse_decisions FOR EACH ROW WHEN NOT EXISTS (SELECT 1 FROM pulse_issues WHERE id = NEW.issue_id) BEGIN SELECT RAISE(ABORT, 'a decision belongs to an issue'); END;

CREATE TRIGGER hw_pulse_decisions_update_3 BEFORE UPDATE ON pulse_decisions FOR EACH ROW WHEN NOT EXISTS (SELECT 1 FROM pulse_issues WHERE id = NEW.issue_id) BEGIN SELECT RAISE(ABORT, 'a decision belongs to an issue'); END;

CREATE TRIGGER hw_pulse_decisions_insert_4 BEFORE INSERT ON pulse_decisions FOR EACH ROW WHEN NEW.status = 'pending' AND NOT EXISTS (SELECT 1 FROM pulse_issues WHERE id = NEW.issue_id AND status = 'open') BEGIN SELECT RAISE(ABORT, 'a pending decision belongs to an open issue'); END;

CREATE TRIGGER hw_pulse_decisions_update_4 BEFORE UPDATE ON pulse_decisions FOR EACH ROW WHEN NEW.status = 'pending' AND NOT EXISTS (SELECT 1 FROM pulse_issues WHERE id = NEW.issue_id AND status = 'open') BEGIN SELECT RAISE(ABORT, 'a pending decision belongs to an open issue'); END;

CREATE TABLE hw_passes (
	number INTEGER NOT NULL,
	id TEXT NOT NULL,
	started TEXT NOT NULL,
	gate JSON NOT NULL,
	seen JSON NOT NULL,
	metrics JSON,
	PRIMARY KEY (number)
);

CREATE TABLE hw_imported (
	source TEXT NOT NULL,
	fingerprint TEXT NOT NULL,
	PRIMARY KEY (source)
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

CREATE INDEX ix_hw_effects_unit ON hw_effects (step, group_name, item, open);

CREATE INDEX ix_hw_effects_status ON hw_effects (status, mark);

CREATE TABLE hw_once (
	"key" TEXT NOT NULL,
	effect BIGINT NOT NULL,
	PRIMARY KEY ("key")
);

CREATE INDEX ix_hw_once_effect ON hw_once (effect);

CREATE TABLE hw_slots (
	schedule TEXT NOT NULL,
	slot TEXT NOT NULL,
	due TEXT NOT NULL,
	status TEXT NOT NULL,
	run TEXT,
	details JSON NOT NULL,
	PRIMARY KEY (schedule, slot)
);

CREATE INDEX ix_hw_slots_due ON hw_slots (due);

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

CREATE INDEX ix_hw_alerts_run ON hw_alerts (run);

CREATE UNIQUE INDEX ix_hw_alerts_key ON hw_alerts ("key");

CREATE INDEX ix_hw_alerts_due ON hw_alerts (status, next_try);

CREATE TABLE hw_workers (
	id TEXT NOT NULL,
	status TEXT NOT NULL,
	heartbeat DOUBLE NOT NULL,
	details JSON NOT NULL,
	PRIMARY KEY (id)
);

CREATE TABLE hw_journal (
	run TEXT NOT NULL,
	group_name TEXT NOT NULL,
	step TEXT NOT NULL,
	visit INTEGER NOT NULL,
	item TEXT NOT NULL,
	position INTEGER NOT NULL,
	name TEXT NOT NULL,
	outcome JSON NOT NULL,
	is_kept BOOLEAN NOT NULL,
	PRIMARY KEY (run, group_name, step, visit, item, position)
);

CREATE TABLE hw_claims (
	name TEXT NOT NULL,
	holder TEXT NOT NULL,
	run TEXT,
	PRIMARY KEY (name)
);

INSERT INTO hw_format VALUES ('5');
