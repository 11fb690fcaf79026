BEGIN TRANSACTION;
CREATE TABLE nbexact_attempt (
	book VARCHAR(32) NOT NULL, 
	student VARCHAR(128) NOT NULL, 
	place INTEGER NOT NULL, 
	data TEXT, 
	PRIMARY KEY (book, student, place)
);
INSERT INTO "nbexact_attempt" VALUES('sample','ada',0,'{"id":"first","student":"ada","time":"2026-01-09T12:00:00","files":"f1","verdict":{"notebooks":{"ps":{"record":{"name":"ps","exercises":[{"name":"sum","variant":3,"parameters":{"n":4},"parts":[{"name":"a","outcome":"wrong","credit":0.0,"message":{"en":"Not right.","fr":"Incorrect."},"hint":{},"mistake":null,"follows":[],"answer":{"en":"7","fr":"7"},"reference":{"en":"8","fr":"8"},"captured":"7","reason":{},"other_variant":null,"cause":null,"slip":"off_by_one","slip_text":{"en":"Off by one","fr":"\u00c9cart de un"}}],"shown":""}],"notes":[],"renamed":"final.ipynb","typed_id":"Ada"},"findings":{"a":{"points":0,"worth":3,"doubt":""},"b":{"points":0,"worth":3,"doubt":""},"why":{"points":null,"worth":4,"doubt":""}},"answers":{"a":"a0","b":"b0","why":"e1"},"untouched":["b"]}},"fingerprint":"","sources":{},"ruling":{"files":{},"numbers":{},"accepted":{}},"team":[],"sandbox":true,"inherited":true,"penalties":null}}');
INSERT INTO "nbexact_attempt" VALUES('sample','ada',1,'{"id":"second","student":"ada","time":"2026-01-14T12:00:00","files":"f2","verdict":{"notebooks":{"ps":{"record":{"name":"ps","exercises":[{"name":"sum","variant":3,"parameters":{"n":4},"parts":[{"name":"a","outcome":"wrong","credit":0.0,"message":{"en":"Not right.","fr":"Incorrect."},"hint":{},"mistake":null,"follows":[],"answer":{"en":"7","fr":"7"},"reference":{"en":"8","fr":"8"},"captured":"7","reason":{},"other_variant":null,"cause":null,"slip":"off_by_one","slip_text":{"en":"Off by one","fr":"\u00c9cart de un"}}],"shown":""}],"notes":[{"level":"review","cause":"group_numbers","text":{"en":"Whose numbers?","fr":"Les nombres de qui ?"},"cell":null,"occasion":"once"}],"renamed":"final.ipynb","typed_id":"Ada"},"findings":{"a":{"points":0,"worth":3,"doubt":""},"b":{"points":null,"worth":3,"doubt":"in_sight"},"why":{"points":null,"worth":4,"doubt":""}},"answers":{"a":"a0","b":"bNone","why":"e2"},"untouched":[]}},"fingerprint":"print","sources":{"solutions/sum.py":"abc"},"ruling":{"files":{"ps":"final.ipynb"},"numbers":{"ps":"bob"},"accepted":{"ps":["a"]}},"team":["ada","bob"],"sandbox":false,"inherited":false,"penalties":null}}');
INSERT INTO "nbexact_attempt" VALUES('sample','cy',0,'{"id":"only","student":"cy","time":null,"files":"f3","verdict":{"notebooks":{"ps":{"record":{"name":"ps","exercises":[],"notes":[],"renamed":"final.ipynb","typed_id":"Ada"},"findings":{"a":{"points":3,"worth":3,"doubt":""},"b":{"points":3,"worth":3,"doubt":""},"why":{"points":null,"worth":4,"doubt":""}},"answers":{"a":"a3","b":"b3","why":"e3"},"untouched":[]}},"fingerprint":"","sources":{},"ruling":{"files":{},"numbers":{},"accepted":{}},"team":[],"sandbox":true,"inherited":false,"penalties":{"by_notebook":{"ps":1.5},"given_for":[0.0,0.0]}}}');
CREATE TABLE nbexact_book (
	book VARCHAR(32) NOT NULL, 
	version INTEGER NOT NULL, 
	PRIMARY KEY (book)
);
INSERT INTO "nbexact_book" VALUES('sample',1);
CREATE TABLE nbexact_decision (
	book VARCHAR(32) NOT NULL, 
	number INTEGER NOT NULL, 
	data TEXT, 
	PRIMARY KEY (book, number)
);
INSERT INTO "nbexact_decision" VALUES('sample',1,'{"number":1,"action":"lms","made":{"by":"marker","at":"2026-01-21T00:00:00Z"},"acts":[{"type":"Teamed","teams":{"ada":{"name":"\u00c9quipe","members":["ada","bob"]}}},{"type":"Extended","student":"bob","source":"lms","until":"2026-01-12T12:00:00"},{"type":"CalledLate","student":"dan","by":"2026-01-20T12:00:00"},{"type":"Retimed","student":"ada","wrong":"2026-01-08T12:00:00"}],"sort":""}');
INSERT INTO "nbexact_decision" VALUES('sample',2,'{"number":2,"action":"formgrader","made":{"by":"marker","at":"2026-01-21T00:00:00Z"},"acts":[{"type":"Extended","student":"cy","source":"staff","seconds":3600.0},{"type":"ExtraCredit","student":"ada","notebook":"ps","cell":"b","points":0.5},{"type":"Commented","student":"ada","notebook":"ps","cell":"a","shown":{"attempt":"second","file":"final.ipynb","answer":"a0"},"text":"Vu.","over":["Gone."]},{"type":"Removed","student":"eve"}],"sort":""}');
INSERT INTO "nbexact_decision" VALUES('sample',3,'{"number":3,"action":"choose","made":{"by":"marker","at":"2026-01-21T00:00:00Z"},"acts":[{"type":"Ruled","student":"ada","attempt":"second","notebook":"ps","what":"files","choice":"final.ipynb"},{"type":"Ruled","student":"ada","attempt":"second","notebook":"ps","what":"numbers","choice":"bob"}],"sort":""}');
INSERT INTO "nbexact_decision" VALUES('sample',4,'{"number":4,"action":"keep","made":{"by":"marker","at":"2026-01-21T00:00:00Z"},"acts":[{"type":"Settled","student":"ada","attempt":"second","notebook":"ps","cause":"group_numbers once"}],"sort":""}');
INSERT INTO "nbexact_decision" VALUES('sample',5,'{"number":5,"action":"rubric","made":{"by":"marker","at":"2026-01-21T00:00:00Z"},"acts":[{"type":"RubricSet","notebook":"ps","cell":"why","rubric":{"items":[{"id":"x","text":"Untidy","points":-1.5}],"from_full":true}}],"sort":"written"}');
INSERT INTO "nbexact_decision" VALUES('sample',6,'{"number":6,"action":"written","made":{"by":"marker","at":"2026-01-21T00:00:00Z"},"acts":[{"type":"Scored","student":"ada","notebook":"ps","cell":"why","shown":{"attempt":"second","file":"final.ipynb","answer":"e2"},"against":[null,4.0],"points":0.5,"comment":"Short.","ticked":["x"]}],"sort":"written"}');
INSERT INTO "nbexact_decision" VALUES('sample',7,'{"number":7,"action":"score","made":{"by":"marker","at":"2026-01-21T00:00:00Z"},"acts":[{"type":"Scored","student":"ada","notebook":"ps","cell":"a","shown":{"attempt":"second","file":"final.ipynb","answer":"a0"},"against":[0.0,3.0],"points":1.0,"comment":"Nearly."},{"type":"Scored","student":"ada","notebook":"ps","cell":"b","shown":{"attempt":"second","file":"final.ipynb","answer":"bNone"},"against":[null,3.0],"points":2.0},{"type":"Scored","student":"cy","notebook":"ps","cell":"a","shown":{"attempt":"only","file":"","answer":""},"against":null,"points":null}],"sort":""}');
INSERT INTO "nbexact_decision" VALUES('sample',8,'{"number":8,"action":"adjust","made":{"by":"marker","at":"2026-01-21T00:00:00Z"},"acts":[{"type":"Adjusted","notebook":"ps","cell":"b","how":"give"}],"sort":""}');
INSERT INTO "nbexact_decision" VALUES('sample',9,'{"number":9,"action":"undo","made":{"by":"marker","at":"2026-01-21T00:00:00Z"},"acts":[{"type":"Undone","number":8}],"sort":""}');
INSERT INTO "nbexact_decision" VALUES('sample',10,'{"number":10,"action":"uphold","made":{"by":"marker","at":"2026-01-21T00:00:00Z"},"acts":[{"type":"Upheld","notebook":"ps","cell":"a","passed":["only"]}],"sort":""}');
CREATE TABLE nbexact_image (
	book VARCHAR(32) NOT NULL, 
	student VARCHAR(128) NOT NULL, 
	data TEXT, 
	PRIMARY KEY (book, student)
);
INSERT INTO "nbexact_image" VALUES('sample','ada','{"timestamp":"2026-01-14T12:00:00","extension":216000.0,"pages":{"ps":{"grades":{"a":[0.0,1.0,null,false],"b":[null,2.0,0.5,false],"why":[null,3.0,null,false]},"comments":{"a":"Vu.\n\nNearly."},"untouched":["b"],"penalty":1.3,"flagged":true}}}');
COMMIT;
