BEGIN TRANSACTION;
CREATE TABLE nbexact_site_account (
	id VARCHAR(128) NOT NULL,
	staff BOOLEAN NOT NULL,
	token VARCHAR(64) NOT NULL,
	PRIMARY KEY (id),
	UNIQUE (token)
);
INSERT INTO "nbexact_site_account" VALUES('s1',0,'aaaa');
INSERT INTO "nbexact_site_account" VALUES('teacher',1,'bbbb');
CREATE TABLE nbexact_site_check (
	assignment VARCHAR(128) NOT NULL,
	student VARCHAR(128) NOT NULL,
	revision INTEGER NOT NULL,
	place INTEGER NOT NULL,
	data TEXT NOT NULL,
	PRIMARY KEY (assignment, student, revision, place)
);
INSERT INTO "nbexact_site_check" VALUES('hw','s1',2,0,'{"field":"hw/slope","answer":"42","time":"2027-01-04T09:02:00","spends":true,"settles":true,"shown":{"hw/slope":{"en":{"outcome":"wrong","credit":0.0},"fr":{"outcome":"wrong","credit":0.0}}}}');
CREATE TABLE nbexact_site_lti_activity (
	column_url VARCHAR(1000) NOT NULL,
	assignment TEXT NOT NULL,
	PRIMARY KEY (column_url)
);
INSERT INTO "nbexact_site_lti_activity" VALUES('https://lms.example.org/mod/lti/services.php/2/lineitems/2/lineitem?type_id=1','hw');
CREATE TABLE nbexact_site_lti_delivery (
	column_url VARCHAR(1000) NOT NULL,
	lms_user VARCHAR(255) NOT NULL,
	data TEXT NOT NULL,
	PRIMARY KEY (column_url, lms_user)
);
INSERT INTO "nbexact_site_lti_delivery" VALUES('https://lms.example.org/mod/lti/services.php/2/lineitems/2/lineitem?type_id=1','5','{"share":0.5,"arrived":true,"reason":"","detail":"","failures":0,"due":0.0,"held":0.5,"sent":[0.25],"insist":false}');
CREATE TABLE nbexact_site_lti_invitation (
	digest VARCHAR(64) NOT NULL,
	expires FLOAT NOT NULL,
	PRIMARY KEY (digest)
);
CREATE TABLE nbexact_site_lti_member (
	lms_user VARCHAR(255) NOT NULL,
	data TEXT NOT NULL,
	PRIMARY KEY (lms_user)
);
INSERT INTO "nbexact_site_lti_member" VALUES('5','{"profile":{"user":"5","number":"5","role":"student","first_name":"","last_name":"","email":"s1@example.org","login":"s1","sourced_id":""},"person":"s1","candidates":[],"staff":false,"teaches":false,"added":true}');
CREATE TABLE nbexact_site_lti_nonce (
	nonce VARCHAR(64) NOT NULL,
	expires FLOAT NOT NULL,
	PRIMARY KEY (nonce)
);
CREATE TABLE nbexact_site_lti_turn (
	name VARCHAR(16) NOT NULL,
	holder VARCHAR(32) NOT NULL,
	until FLOAT NOT NULL,
	PRIMARY KEY (name)
);
CREATE TABLE nbexact_site_mark (
	assignment VARCHAR(128) NOT NULL,
	student VARCHAR(128) NOT NULL,
	data TEXT NOT NULL,
	PRIMARY KEY (assignment, student)
);
CREATE TABLE nbexact_site_round (
	assignment VARCHAR(128) NOT NULL,
	basis VARCHAR(64) NOT NULL,
	decisions INTEGER NOT NULL,
	trouble TEXT NOT NULL,
	PRIMARY KEY (assignment)
);
CREATE TABLE nbexact_site_save (
	assignment VARCHAR(128) NOT NULL,
	student VARCHAR(128) NOT NULL,
	revision INTEGER NOT NULL,
	field VARCHAR(300) NOT NULL,
	continued BOOLEAN NOT NULL,
	data TEXT NOT NULL,
	PRIMARY KEY (assignment, student, revision, field)
);
INSERT INTO "nbexact_site_save" VALUES('hw','s1',1,'hw/slope',1,'{"field":"hw/slope","answer":"4","time":"2027-01-04T09:01:00","typed":"2027-01-04T09:01:00","tab":"one","count":1,"counts":true}');
INSERT INTO "nbexact_site_save" VALUES('hw','s1',2,'hw/slope',0,'{"field":"hw/slope","answer":"42","time":"2027-01-04T09:02:00","typed":"2027-01-04T09:02:00","tab":"one","count":2,"counts":true}');
INSERT INTO "nbexact_site_save" VALUES('hw','s1',2,'hw/shape',0,'{"field":"hw/shape","answer":["a","c"],"time":"2027-01-04T09:02:00","typed":"2027-01-04T09:02:00","tab":"one","count":3,"counts":true}');
INSERT INTO "nbexact_site_save" VALUES('hw','s1',3,'hw/slope',0,'{"field":"hw/slope","answer":"43","time":"2027-01-04T09:05:00","typed":"2027-01-04T09:04:00","tab":"two","count":1,"counts":false}');
CREATE TABLE nbexact_site_setting (
	name VARCHAR(128) NOT NULL,
	value TEXT NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "nbexact_site_setting" VALUES('version','1');
INSERT INTO "nbexact_site_setting" VALUES('url','https://site.example.org/');
INSERT INTO "nbexact_site_setting" VALUES('secret','a sample, which signs nothing');
INSERT INTO "nbexact_site_setting" VALUES('lti platform','{"course": {"site": "https://lms.example.org", "number": 2, "is_canvas": false}, "registration": {"issuer": "https://lms.example.org", "client_id": "client", "deployment_id": "1", "login_url": "https://lms.example.org/mod/lti/auth.php", "keys_url": "https://lms.example.org/mod/lti/certs.php", "token_url": "https://lms.example.org/mod/lti/token.php"}}');
CREATE TABLE nbexact_site_sitting (
	assignment VARCHAR(128) NOT NULL,
	student VARCHAR(128) NOT NULL,
	started DATETIME,
	finished DATETIME,
	revision INTEGER NOT NULL,
	changed DATETIME,
	PRIMARY KEY (assignment, student)
);
INSERT INTO "nbexact_site_sitting" VALUES('hw','s1','2027-01-04 09:01:00.000000','2027-01-04 09:06:00.000000',3,'2027-01-04 09:02:00.000000');
CREATE TABLE nbexact_site_upload (
	assignment VARCHAR(128) NOT NULL,
	student VARCHAR(128) NOT NULL,
	stored DATETIME NOT NULL,
	data TEXT NOT NULL,
	PRIMARY KEY (assignment, student, stored)
);
INSERT INTO "nbexact_site_upload" VALUES('hw','s1','2027-01-04 09:03:00.000000','{"time":"2027-01-04T09:03:00","sender":"s1","files":{"hw.ipynb":876},"remarks":[{"en":"One answer is empty.","fr":"Une r\u00e9ponse est vide."}]}');
CREATE INDEX ix_nbexact_site_lti_nonce_expires ON nbexact_site_lti_nonce (expires);
COMMIT;
