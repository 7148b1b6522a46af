CREATE SCHEMA hardwon_8124f71f6f994f77;
CREATE FUNCTION hardwon_8124f71f6f994f77.hw_pulse_decisions_insert_3() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN IF NOT EXISTS (SELECT 1 FROM pulse_issues WHERE id = NEW.issue_id) THEN RAISE integrity_constraint_violation USING MESSAGE = 'a decision belongs to an issue'; END IF; RETURN COALESCE(NEW, OLD); END $$;
CREATE FUNCTION hardwon_8124f71f6f994f77.hw_pulse_decisions_insert_4() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN IF NEW.status = 'pending' AND NOT EXISTS (SELECT 1 FROM pulse_issues WHERE id = NEW.issue_id AND status = 'open') THEN RAISE integrity_constraint_violation USING MESSAGE = 'a pending decision belongs to an open issue'; END IF; RETURN COALESCE(NEW, OLD); END $$;
CREATE FUNCTION hardwon_8124f71f6f994f77.hw_pulse_decisions_update_3() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN IF NOT EXISTS (SELECT 1 FROM pulse_issues WHERE id = NEW.issue_id) THEN RAISE integrity_constraint_violation USING MESSAGE = 'a decision belongs to an issue'; END IF; RETURN COALESCE(NEW, OLD); END $$;
CREATE FUNCTION hardwon_8124f71f6f994f77.hw_pulse_decisions_update_4() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN IF NEW.status = 'pending' AND NOT EXISTS (SELECT 1 FROM pulse_issues WHERE id = NEW.issue_id AND status = 'open') THEN RAISE integrity_constraint_violation USING MESSAGE = 'a pending decision belongs to an open issue'; END IF; RETURN COALESCE(NEW, OLD); END $$;
CREATE FUNCTION hardwon_8124f71f6f994f77.hw_pulse_issues_delete_2() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN IF EXISTS (SELECT 1 FROM pulse_decisions WHERE issue_id = OLD.id) THEN RAISE integrity_constraint_violation USING MESSAGE = 'an issue with a decision cannot be deleted'; END IF; RETURN COALESCE(NEW, OLD); END $$;
CREATE FUNCTION hardwon_8124f71f6f994f77.hw_pulse_issues_insert_0() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN IF NEW.review_id IS NOT NULL AND NEW.review_id NOT IN (SELECT id FROM pulse_reviews) THEN RAISE integrity_constraint_violation USING MESSAGE = 'an issue names a review that is not there'; END IF; RETURN COALESCE(NEW, OLD); END $$;
CREATE FUNCTION hardwon_8124f71f6f994f77.hw_pulse_issues_update_0() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN IF NEW.review_id IS NOT NULL AND NEW.review_id NOT IN (SELECT id FROM pulse_reviews) THEN RAISE integrity_constraint_violation USING MESSAGE = 'an issue names a review that is not there'; END IF; RETURN COALESCE(NEW, OLD); END $$;
CREATE FUNCTION hardwon_8124f71f6f994f77.hw_pulse_issues_update_1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN IF NEW.status = 'closed' AND EXISTS (SELECT 1 FROM pulse_decisions WHERE issue_id = NEW.id AND status = 'pending') THEN RAISE integrity_constraint_violation USING MESSAGE = 'an issue with a pending decision stays open'; END IF; RETURN COALESCE(NEW, OLD); END $$;
CREATE TABLE hardwon_8124f71f6f994f77.hw_alerts (
    id bigint NOT NULL,
    key text NOT NULL,
    "time" text NOT NULL,
    run text,
    status text NOT NULL,
    attempts integer NOT NULL,
    next_try text NOT NULL,
    details json NOT NULL
);
CREATE SEQUENCE hardwon_8124f71f6f994f77.hw_alerts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE hardwon_8124f71f6f994f77.hw_alerts_id_seq OWNED BY hardwon_8124f71f6f994f77.hw_alerts.id;
CREATE TABLE hardwon_8124f71f6f994f77.hw_calls (
    id bigint NOT NULL,
    run text NOT NULL,
    group_name text NOT NULL,
    step text NOT NULL,
    visit integer NOT NULL,
    item text NOT NULL,
    "time" text NOT NULL,
    model text NOT NULL,
    status text NOT NULL,
    input_tokens bigint,
    output_tokens bigint,
    usd double precision
);
CREATE SEQUENCE hardwon_8124f71f6f994f77.hw_calls_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE hardwon_8124f71f6f994f77.hw_calls_id_seq OWNED BY hardwon_8124f71f6f994f77.hw_calls.id;
CREATE TABLE hardwon_8124f71f6f994f77.hw_changes (
    id bigint NOT NULL,
    "time" text NOT NULL,
    actor text NOT NULL,
    run text,
    step text,
    reason text NOT NULL
);
CREATE SEQUENCE hardwon_8124f71f6f994f77.hw_changes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE hardwon_8124f71f6f994f77.hw_changes_id_seq OWNED BY hardwon_8124f71f6f994f77.hw_changes.id;
CREATE TABLE hardwon_8124f71f6f994f77.hw_copies (
    path text NOT NULL,
    version text,
    hash text,
    previous_hash text,
    stamp text
);
CREATE TABLE hardwon_8124f71f6f994f77.hw_effects (
    id bigint NOT NULL,
    run text NOT NULL,
    group_name text NOT NULL,
    step text NOT NULL,
    visit integer NOT NULL,
    item text NOT NULL,
    attempt integer NOT NULL,
    "time" text NOT NULL,
    tool text NOT NULL,
    mark text NOT NULL,
    status text NOT NULL,
    open boolean NOT NULL,
    arguments json NOT NULL,
    result json
);
CREATE SEQUENCE hardwon_8124f71f6f994f77.hw_effects_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE hardwon_8124f71f6f994f77.hw_effects_id_seq OWNED BY hardwon_8124f71f6f994f77.hw_effects.id;
CREATE TABLE hardwon_8124f71f6f994f77.hw_file_edits (
    change_id bigint NOT NULL,
    path text NOT NULL,
    before_hash text,
    after_hash text,
    hunks json NOT NULL
);
CREATE TABLE hardwon_8124f71f6f994f77.hw_files (
    path text NOT NULL,
    content bytea,
    committed_hash text,
    placed_hash text,
    unplaced boolean NOT NULL,
    stamp text
);
CREATE TABLE hardwon_8124f71f6f994f77.hw_format (
    version_num character varying(32) NOT NULL
);
CREATE TABLE hardwon_8124f71f6f994f77.hw_imported (
    source text NOT NULL,
    fingerprint text NOT NULL
);
CREATE TABLE hardwon_8124f71f6f994f77.hw_inbox (
    id bigint NOT NULL,
    kind text NOT NULL,
    run text NOT NULL,
    group_name text NOT NULL,
    step text NOT NULL,
    visit integer NOT NULL,
    item text NOT NULL,
    asked text NOT NULL,
    request json NOT NULL,
    answered text,
    answer json
);
CREATE SEQUENCE hardwon_8124f71f6f994f77.hw_inbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE hardwon_8124f71f6f994f77.hw_inbox_id_seq OWNED BY hardwon_8124f71f6f994f77.hw_inbox.id;
CREATE TABLE hardwon_8124f71f6f994f77.hw_jobs (
    id bigint NOT NULL,
    queue text NOT NULL,
    kind text NOT NULL,
    status text NOT NULL,
    "time" text NOT NULL,
    run text,
    group_name text,
    step text,
    visit integer,
    item text,
    request json NOT NULL,
    result json
);
CREATE SEQUENCE hardwon_8124f71f6f994f77.hw_jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE hardwon_8124f71f6f994f77.hw_jobs_id_seq OWNED BY hardwon_8124f71f6f994f77.hw_jobs.id;
CREATE TABLE hardwon_8124f71f6f994f77.hw_once (
    key text NOT NULL,
    effect bigint NOT NULL
);
CREATE TABLE hardwon_8124f71f6f994f77.hw_passes (
    number bigint NOT NULL,
    id text NOT NULL,
    started text NOT NULL,
    gate json NOT NULL,
    seen json NOT NULL,
    metrics json
);
CREATE SEQUENCE hardwon_8124f71f6f994f77.hw_passes_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE hardwon_8124f71f6f994f77.hw_passes_number_seq OWNED BY hardwon_8124f71f6f994f77.hw_passes.number;
CREATE TABLE hardwon_8124f71f6f994f77.hw_row_edits (
    change_id bigint NOT NULL,
    "position" integer NOT NULL,
    table_name text NOT NULL,
    key text NOT NULL,
    before text,
    after text
);
CREATE TABLE hardwon_8124f71f6f994f77.hw_rows (
    id bigint NOT NULL,
    table_name text NOT NULL,
    key text NOT NULL,
    data text NOT NULL,
    marks text NOT NULL,
    pinned boolean NOT NULL
);
CREATE SEQUENCE hardwon_8124f71f6f994f77.hw_rows_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE hardwon_8124f71f6f994f77.hw_rows_id_seq OWNED BY hardwon_8124f71f6f994f77.hw_rows.id;
CREATE TABLE hardwon_8124f71f6f994f77.hw_runs (
    id text NOT NULL,
    status text NOT NULL,
    started text NOT NULL,
    ended text,
    segment integer NOT NULL,
    test boolean NOT NULL,
    cancel_requested boolean NOT NULL,
    options json NOT NULL,
    snapshot json NOT NULL,
    error text
);
CREATE TABLE hardwon_8124f71f6f994f77.hw_slots (
    schedule text NOT NULL,
    slot text NOT NULL,
    due text NOT NULL,
    status text NOT NULL,
    run text,
    details json NOT NULL
);
CREATE TABLE hardwon_8124f71f6f994f77.hw_spend (
    scope text NOT NULL,
    tokens bigint NOT NULL,
    usd double precision NOT NULL
);
CREATE TABLE hardwon_8124f71f6f994f77.hw_units (
    id bigint NOT NULL,
    run text NOT NULL,
    group_name text NOT NULL,
    step text NOT NULL,
    visit integer NOT NULL,
    item text NOT NULL,
    status text NOT NULL,
    "time" text NOT NULL,
    attempts integer NOT NULL,
    output json,
    error text,
    details json NOT NULL
);
CREATE SEQUENCE hardwon_8124f71f6f994f77.hw_units_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE hardwon_8124f71f6f994f77.hw_units_id_seq OWNED BY hardwon_8124f71f6f994f77.hw_units.id;
CREATE TABLE hardwon_8124f71f6f994f77.hw_workers (
    id text NOT NULL,
    status text NOT NULL,
    heartbeat double precision NOT NULL,
    details json NOT NULL
);
CREATE TABLE hardwon_8124f71f6f994f77.pulse_decisions (
    id text NOT NULL,
    issue_id text NOT NULL,
    question text NOT NULL,
    options text NOT NULL,
    status text NOT NULL,
    answer text,
    created_at text NOT NULL,
    answered_at text,
    CONSTRAINT pulse_decisions_answered CHECK ((((status = 'pending'::text) AND (answer IS NULL) AND (answered_at IS NULL)) OR ((status = 'answered'::text) AND (answer IS NOT NULL) AND (answered_at IS NOT NULL))))
);
CREATE TABLE hardwon_8124f71f6f994f77.pulse_issues (
    id text NOT NULL,
    review_id text,
    description text NOT NULL,
    evidence text NOT NULL,
    status text NOT NULL,
    action_taken text NOT NULL,
    created_at text NOT NULL,
    updated_at text NOT NULL,
    CONSTRAINT pulse_issues_closed_by_an_action CHECK ((((status = 'open'::text) AND (action_taken = ''::text)) OR ((status = 'closed'::text) AND (TRIM(BOTH FROM action_taken) <> ''::text)))),
    CONSTRAINT pulse_issues_id CHECK ((substr(id, 1, 4) = 'PUL-'::text))
);
CREATE TABLE hardwon_8124f71f6f994f77.pulse_reviews (
    id text NOT NULL,
    pulse_run_id text NOT NULL,
    reviewer_type text NOT NULL,
    status text NOT NULL,
    summary text NOT NULL,
    evidence text NOT NULL,
    created_at text NOT NULL,
    CONSTRAINT pulse_reviews_reviewer CHECK ((reviewer_type = ANY (ARRAY['plan_drift_review'::text, 'technical_review'::text, 'architecture_review'::text, 'strategic_review'::text])))
);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_alerts ALTER COLUMN id SET DEFAULT nextval('hardwon_8124f71f6f994f77.hw_alerts_id_seq'::regclass);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_calls ALTER COLUMN id SET DEFAULT nextval('hardwon_8124f71f6f994f77.hw_calls_id_seq'::regclass);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_changes ALTER COLUMN id SET DEFAULT nextval('hardwon_8124f71f6f994f77.hw_changes_id_seq'::regclass);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_effects ALTER COLUMN id SET DEFAULT nextval('hardwon_8124f71f6f994f77.hw_effects_id_seq'::regclass);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_inbox ALTER COLUMN id SET DEFAULT nextval('hardwon_8124f71f6f994f77.hw_inbox_id_seq'::regclass);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_jobs ALTER COLUMN id SET DEFAULT nextval('hardwon_8124f71f6f994f77.hw_jobs_id_seq'::regclass);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_passes ALTER COLUMN number SET DEFAULT nextval('hardwon_8124f71f6f994f77.hw_passes_number_seq'::regclass);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_rows ALTER COLUMN id SET DEFAULT nextval('hardwon_8124f71f6f994f77.hw_rows_id_seq'::regclass);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_units ALTER COLUMN id SET DEFAULT nextval('hardwon_8124f71f6f994f77.hw_units_id_seq'::regclass);
INSERT INTO hardwon_8124f71f6f994f77.hw_calls VALUES (1, '20261230-012724-0d27a2', 'default', 'review', 1, '', '2026-12-30T01:27:27.452Z', 'compat:fake', 'answered', 100, 10, NULL);
INSERT INTO hardwon_8124f71f6f994f77.hw_changes VALUES (1, '2026-12-30T01:27:24.444Z', 'external', NULL, NULL, 'Added outside Hardwon');
INSERT INTO hardwon_8124f71f6f994f77.hw_file_edits VALUES (1, 'planning/plan.json', NULL, 'df647f7d681a9227fafffecac42e5df4a5d17320a117ea6d8dac36ed11fe8191', '[[0, [], ["{\"steps\": [{\"id\": \"review\", \"description\": \"Record the pitfalls.\", \"save_to\": \"registry\", \"validation_schema\": {\"type\": \"object\", \"properties\": {\"pitfalls\": {\"type\": \"array\", \"items\": {\"type\": \"object\"}}}, \"required\": [\"pitfalls\"]}}]}\n"]]]');
INSERT INTO hardwon_8124f71f6f994f77.hw_file_edits VALUES (1, 'planning/step_config.json', NULL, 'dc16682ee9c85927019183c2774d445641371a9f3442adec51d0fb4a58611394', '[[0, [], ["{\"steps\": [{\"step_id\": \"review\", \"agent_configs\": {\"tools\": [], \"registry_access\": \"read-write\"}}]}\n"]]]');
INSERT INTO hardwon_8124f71f6f994f77.hw_file_edits VALUES (1, 'workflow.json', NULL, '3b39adc3ead927c72015a5567f8b19eb7ab618fa7b99068cf0c1e5d10a4ab5d8', '[[0, [], ["{\"registry\": {\"path\": \"../registry\"}}\n"]]]');
INSERT INTO hardwon_8124f71f6f994f77.hw_files VALUES ('planning/plan.json', '\x7b227374657073223a205b7b226964223a2022726576696577222c20226465736372697074696f6e223a20225265636f7264207468652070697466616c6c732e222c2022736176655f746f223a20227265676973747279222c202276616c69646174696f6e5f736368656d61223a207b2274797065223a20226f626a656374222c202270726f70657274696573223a207b2270697466616c6c73223a207b2274797065223a20226172726179222c20226974656d73223a207b2274797065223a20226f626a656374227d7d7d2c20227265717569726564223a205b2270697466616c6c73225d7d7d5d7d0a', 'df647f7d681a9227fafffecac42e5df4a5d17320a117ea6d8dac36ed11fe8191', 'df647f7d681a9227fafffecac42e5df4a5d17320a117ea6d8dac36ed11fe8191', false, NULL);
INSERT INTO hardwon_8124f71f6f994f77.hw_files VALUES ('planning/step_config.json', '\x7b227374657073223a205b7b22737465705f6964223a2022726576696577222c20226167656e745f636f6e66696773223a207b22746f6f6c73223a205b5d2c202272656769737472795f616363657373223a2022726561642d7772697465227d7d5d7d0a', 'dc16682ee9c85927019183c2774d445641371a9f3442adec51d0fb4a58611394', 'dc16682ee9c85927019183c2774d445641371a9f3442adec51d0fb4a58611394', false, NULL);
INSERT INTO hardwon_8124f71f6f994f77.hw_files VALUES ('workflow.json', '\x7b227265676973747279223a207b2270617468223a20222e2e2f7265676973747279227d7d0a', '3b39adc3ead927c72015a5567f8b19eb7ab618fa7b99068cf0c1e5d10a4ab5d8', '3b39adc3ead927c72015a5567f8b19eb7ab618fa7b99068cf0c1e5d10a4ab5d8', false, NULL);
INSERT INTO hardwon_8124f71f6f994f77.hw_format VALUES ('4');
INSERT INTO hardwon_8124f71f6f994f77.hw_runs VALUES ('20261230-012724-0d27a2', 'completed', '2026-12-30T01:27:24.467Z', '2026-12-30T01:27:27.638Z', 1, false, false, '{"groups": ["default"], "step": null, "variables": {}, "model": null, "test": false, "redo": false, "last_success": {}, "pulse": null, "first_items": [], "turn": null, "shared_segment": null}', '{"workflow.json": {"registry": {"path": "../registry"}}, "planning/plan.json": {"steps": [{"id": "review", "description": "Record the pitfalls.", "save_to": "registry", "validation_schema": {"type": "object", "properties": {"pitfalls": {"type": "array", "items": {"type": "object"}}}, "required": ["pitfalls"]}}]}, "planning/step_config.json": {"steps": [{"step_id": "review", "agent_configs": {"tools": [], "registry_access": "read-write"}}]}}', NULL);
INSERT INTO hardwon_8124f71f6f994f77.hw_spend VALUES ('run:20261230-012724-0d27a2', 110, 0);
INSERT INTO hardwon_8124f71f6f994f77.hw_spend VALUES ('day:2026-12-30', 110, 0);
INSERT INTO hardwon_8124f71f6f994f77.hw_units VALUES (1, '20261230-012724-0d27a2', 'default', 'review', 1, '', 'completed', '2026-12-30T01:27:27.566Z', 1, '{"pitfalls": [{"title": "Dates lose their zone", "area": "src/dates.py", "issue": "Naive datetimes"}]}', NULL, '{"by": "model", "model": "compat:fake", "notices": [], "handed": [{"path": "ADR-002", "delivery": "entry", "version": null}], "registry": {"added": ["PF-002"], "repeats": []}}');
SELECT pg_catalog.setval('hardwon_8124f71f6f994f77.hw_alerts_id_seq', 1, false);
SELECT pg_catalog.setval('hardwon_8124f71f6f994f77.hw_calls_id_seq', 1, true);
SELECT pg_catalog.setval('hardwon_8124f71f6f994f77.hw_changes_id_seq', 1, true);
SELECT pg_catalog.setval('hardwon_8124f71f6f994f77.hw_effects_id_seq', 1, false);
SELECT pg_catalog.setval('hardwon_8124f71f6f994f77.hw_inbox_id_seq', 1, false);
SELECT pg_catalog.setval('hardwon_8124f71f6f994f77.hw_jobs_id_seq', 1, false);
SELECT pg_catalog.setval('hardwon_8124f71f6f994f77.hw_passes_number_seq', 1, false);
SELECT pg_catalog.setval('hardwon_8124f71f6f994f77.hw_rows_id_seq', 1, false);
SELECT pg_catalog.setval('hardwon_8124f71f6f994f77.hw_units_id_seq', 1, true);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_alerts
    ADD CONSTRAINT hw_alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_calls
    ADD CONSTRAINT hw_calls_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_changes
    ADD CONSTRAINT hw_changes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_copies
    ADD CONSTRAINT hw_copies_pkey PRIMARY KEY (path);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_effects
    ADD CONSTRAINT hw_effects_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_file_edits
    ADD CONSTRAINT hw_file_edits_pkey PRIMARY KEY (change_id, path);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_files
    ADD CONSTRAINT hw_files_pkey PRIMARY KEY (path);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_format
    ADD CONSTRAINT hw_format_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_imported
    ADD CONSTRAINT hw_imported_pkey PRIMARY KEY (source);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_inbox
    ADD CONSTRAINT hw_inbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_jobs
    ADD CONSTRAINT hw_jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_once
    ADD CONSTRAINT hw_once_pkey PRIMARY KEY (key);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_passes
    ADD CONSTRAINT hw_passes_pkey PRIMARY KEY (number);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_row_edits
    ADD CONSTRAINT hw_row_edits_pkey PRIMARY KEY (change_id, "position");
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_rows
    ADD CONSTRAINT hw_rows_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_runs
    ADD CONSTRAINT hw_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_slots
    ADD CONSTRAINT hw_slots_pkey PRIMARY KEY (schedule, slot);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_spend
    ADD CONSTRAINT hw_spend_pkey PRIMARY KEY (scope);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_units
    ADD CONSTRAINT hw_units_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.hw_workers
    ADD CONSTRAINT hw_workers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.pulse_decisions
    ADD CONSTRAINT pulse_decisions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.pulse_issues
    ADD CONSTRAINT pulse_issues_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.pulse_reviews
    ADD CONSTRAINT pulse_reviews_pkey PRIMARY KEY (id);
CREATE INDEX ix_hw_alerts_due ON hardwon_8124f71f6f994f77.hw_alerts USING btree (status, next_try);
CREATE UNIQUE INDEX ix_hw_alerts_key ON hardwon_8124f71f6f994f77.hw_alerts USING btree (key);
CREATE INDEX ix_hw_alerts_run ON hardwon_8124f71f6f994f77.hw_alerts USING btree (run);
CREATE INDEX ix_hw_calls_run ON hardwon_8124f71f6f994f77.hw_calls USING btree (run);
CREATE INDEX ix_hw_changes_run ON hardwon_8124f71f6f994f77.hw_changes USING btree (run);
CREATE INDEX ix_hw_effects_status ON hardwon_8124f71f6f994f77.hw_effects USING btree (status, mark);
CREATE INDEX ix_hw_effects_unit ON hardwon_8124f71f6f994f77.hw_effects USING btree (step, group_name, item, open);
CREATE INDEX ix_hw_file_edits_path ON hardwon_8124f71f6f994f77.hw_file_edits USING btree (path, change_id);
CREATE INDEX ix_hw_files_unplaced ON hardwon_8124f71f6f994f77.hw_files USING btree (unplaced);
CREATE INDEX ix_hw_inbox_run ON hardwon_8124f71f6f994f77.hw_inbox USING btree (run, step);
CREATE INDEX ix_hw_jobs_queue ON hardwon_8124f71f6f994f77.hw_jobs USING btree (status, queue, id);
CREATE INDEX ix_hw_jobs_run ON hardwon_8124f71f6f994f77.hw_jobs USING btree (run);
CREATE INDEX ix_hw_once_effect ON hardwon_8124f71f6f994f77.hw_once USING btree (effect);
CREATE INDEX ix_hw_row_edits_table ON hardwon_8124f71f6f994f77.hw_row_edits USING btree (table_name, change_id);
CREATE UNIQUE INDEX ix_hw_rows_key ON hardwon_8124f71f6f994f77.hw_rows USING btree (table_name, key);
CREATE INDEX ix_hw_rows_order ON hardwon_8124f71f6f994f77.hw_rows USING btree (table_name, id);
CREATE INDEX ix_hw_runs_started ON hardwon_8124f71f6f994f77.hw_runs USING btree (started);
CREATE INDEX ix_hw_slots_due ON hardwon_8124f71f6f994f77.hw_slots USING btree (due);
CREATE UNIQUE INDEX ix_hw_units_key ON hardwon_8124f71f6f994f77.hw_units USING btree (run, group_name, step, visit, item);
CREATE INDEX ix_hw_units_latest ON hardwon_8124f71f6f994f77.hw_units USING btree (step, group_name, item, id);
CREATE INDEX ix_pulse_decisions_issue_id ON hardwon_8124f71f6f994f77.pulse_decisions USING btree (issue_id);
CREATE INDEX ix_pulse_reviews_created_at ON hardwon_8124f71f6f994f77.pulse_reviews USING btree (created_at);
CREATE TRIGGER hw_pulse_decisions_insert_3 BEFORE INSERT ON hardwon_8124f71f6f994f77.pulse_decisions FOR EACH ROW EXECUTE FUNCTION hardwon_8124f71f6f994f77.hw_pulse_decisions_insert_3();
CREATE TRIGGER hw_pulse_decisions_insert_4 BEFORE INSERT ON hardwon_8124f71f6f994f77.pulse_decisions FOR EACH ROW EXECUTE FUNCTION hardwon_8124f71f6f994f77.hw_pulse_decisions_insert_4();
CREATE TRIGGER hw_pulse_decisions_update_3 BEFORE UPDATE ON hardwon_8124f71f6f994f77.pulse_decisions FOR EACH ROW EXECUTE FUNCTION hardwon_8124f71f6f994f77.hw_pulse_decisions_update_3();
CREATE TRIGGER hw_pulse_decisions_update_4 BEFORE UPDATE ON hardwon_8124f71f6f994f77.pulse_decisions FOR EACH ROW EXECUTE FUNCTION hardwon_8124f71f6f994f77.hw_pulse_decisions_update_4();
CREATE TRIGGER hw_pulse_issues_delete_2 BEFORE DELETE ON hardwon_8124f71f6f994f77.pulse_issues FOR EACH ROW EXECUTE FUNCTION hardwon_8124f71f6f994f77.hw_pulse_issues_delete_2();
CREATE TRIGGER hw_pulse_issues_insert_0 BEFORE INSERT ON hardwon_8124f71f6f994f77.pulse_issues FOR EACH ROW EXECUTE FUNCTION hardwon_8124f71f6f994f77.hw_pulse_issues_insert_0();
CREATE TRIGGER hw_pulse_issues_update_0 BEFORE UPDATE ON hardwon_8124f71f6f994f77.pulse_issues FOR EACH ROW EXECUTE FUNCTION hardwon_8124f71f6f994f77.hw_pulse_issues_update_0();
CREATE TRIGGER hw_pulse_issues_update_1 BEFORE UPDATE ON hardwon_8124f71f6f994f77.pulse_issues FOR EACH ROW EXECUTE FUNCTION hardwon_8124f71f6f994f77.hw_pulse_issues_update_1();
ALTER TABLE ONLY hardwon_8124f71f6f994f77.pulse_decisions
    ADD CONSTRAINT pulse_decisions_issue_id_fkey FOREIGN KEY (issue_id) REFERENCES hardwon_8124f71f6f994f77.pulse_issues(id);
ALTER TABLE ONLY hardwon_8124f71f6f994f77.pulse_issues
    ADD CONSTRAINT pulse_issues_review_id_fkey FOREIGN KEY (review_id) REFERENCES hardwon_8124f71f6f994f77.pulse_reviews(id);
