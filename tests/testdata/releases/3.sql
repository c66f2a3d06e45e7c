-- Made-up data, written by TestWriteADump. The waiting forward's id is msg_dfe56a767f66f9f61da31bb1a880c3e0, and the token is onceover_2NI2UN77YGYNCVKYYNRFEEOZJ6.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE `_migrations` (file VARCHAR(255) PRIMARY KEY NOT NULL, applied INTEGER NOT NULL);
INSERT INTO _migrations VALUES('1640988000_init.go',1798765385961274);
INSERT INTO _migrations VALUES('1717233556_v0.23_migrate.go',1798765385961456);
INSERT INTO _migrations VALUES('1717233557_v0.23_migrate2.go',1798765385961656);
INSERT INTO _migrations VALUES('1717233558_v0.23_migrate3.go',1798765385963729);
INSERT INTO _migrations VALUES('1717233559_v0.23_migrate4.go',1798765385963832);
INSERT INTO _migrations VALUES('1763020353_update_default_auth_alert_templates.go',1798765385964127);
INSERT INTO _migrations VALUES('1778828400_normalize_indexes.go',1798765385967132);
INSERT INTO _migrations VALUES('1798200001_collections.go',1798765385986834);
INSERT INTO _migrations VALUES('1798200002_events.go',1798765385987855);
INSERT INTO _migrations VALUES('1798200003_totals.go',1798765385988828);
INSERT INTO _migrations VALUES('1798200004_summaries.go',1798765385989708);
INSERT INTO _migrations VALUES('1798200005_forwards.go',1798765385990899);
INSERT INTO _migrations VALUES('1798200006_operations.go',1798765385991812);
INSERT INTO _migrations VALUES('1798300001_log.go',1798765385999078);
INSERT INTO _migrations VALUES('1798300002_requests.go',1798765386003768);
INSERT INTO _migrations VALUES('1798300003_search.go',1798765386021296);
INSERT INTO _migrations VALUES('1798300004_lifecycle.go',1798765386023720);
INSERT INTO _migrations VALUES('1798300101_causes.go',1798765386026008);
INSERT INTO _migrations VALUES('1798300102_activity_log.go',1798765386026134);
INSERT INTO _migrations VALUES('1798300201_limits.go',1798765386038679);
INSERT INTO _migrations VALUES('1798300301_held_requests.go',1798765386041402);
INSERT INTO _migrations VALUES('1798300401_routing.go',1798765386110458);
INSERT INTO _migrations VALUES('1798300501_types.go',1798765386111071);
INSERT INTO _migrations VALUES('1798300601_wordings.go',1798765386128561);
INSERT INTO _migrations VALUES('1798300701_references.go',1798765386129984);
INSERT INTO _migrations VALUES('1798300702_saved_searches.go',1798765386130353);
INSERT INTO _migrations VALUES('1798300801_quarters.go',1798765386134937);
INSERT INTO _migrations VALUES('1798300802_attention.go',1798765386163500);
INSERT INTO _migrations VALUES('1798300803_digest.go',1798765386163737);
INSERT INTO _migrations VALUES('1798300804_attention_shared.go',1798765386163887);
INSERT INTO _migrations VALUES('1798300901_programs.go',1798765386164308);
INSERT INTO _migrations VALUES('1798301001_access.go',1798765386213119);
INSERT INTO _migrations VALUES('1798301002_source_changes.go',1798765386215664);
INSERT INTO _migrations VALUES('1798301003_team.go',1798765386219898);
INSERT INTO _migrations VALUES('1798400101_kinds.go',1798765386224570);
INSERT INTO _migrations VALUES('1798400201_link_triggers.go',1798765386224776);
INSERT INTO _migrations VALUES('1798400301_source_triggers.go',1798765386224981);
INSERT INTO _migrations VALUES('1798400302_open.go',1798765386241630);
INSERT INTO _migrations VALUES('1798400401_rewording_runs.go',1798765386243533);
INSERT INTO _migrations VALUES('1798400402_expectation_changes.go',1798765386243702);
INSERT INTO _migrations VALUES('1798400403_attention_waits.go',1798765386247101);
INSERT INTO _migrations VALUES('1798400501_scrub.go',1798765386248807);
INSERT INTO _migrations VALUES('1798400502_removals.go',1798765386252223);
INSERT INTO _migrations VALUES('1798400503_daily_backup.go',1798765386252652);
INSERT INTO _migrations VALUES('1798400601_dead_letters.go',1798765386252933);
INSERT INTO _migrations VALUES('1798400701_barred_addresses.go',1798765386253109);
INSERT INTO _migrations VALUES('1798400801_movements.go',1798765386254858);
INSERT INTO _migrations VALUES('1798400901_beside_erased.go',1798765386255134);
INSERT INTO _migrations VALUES('1798401001_presets.go',1798765386255342);
INSERT INTO _migrations VALUES('1798401101_destination_fields.go',1798765386303696);
INSERT INTO _migrations VALUES('1798401102_keys_and_answers.go',1798765386358489);
INSERT INTO _migrations VALUES('1798401200_catch_up.go',1798765386380600);
INSERT INTO _migrations VALUES('1798401300_operating.go',1798765386387889);
INSERT INTO _migrations VALUES('1640988000_aux_init.go',1798765386439869);
CREATE TABLE `_params` (
			`id`      TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL,
			`value`   JSON DEFAULT NULL,
			`created` TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%fZ')) NOT NULL,
			`updated` TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%fZ')) NOT NULL
		);
INSERT INTO _params VALUES('settings',X'7b22737570657275736572495073223a5b5d2c22736d7470223a7b22656e61626c6564223a66616c73652c22706f7274223a3538372c22686f7374223a22736d74702e6578616d706c652e636f6d222c22757365726e616d65223a22222c2270617373776f7264223a22222c22617574684d6574686f64223a22222c22746c73223a66616c73652c226c6f63616c4e616d65223a22227d2c226261636b757073223a7b2263726f6e223a22302033202a202a202a222c2263726f6e4d61784b656570223a332c227333223a7b22656e61626c6564223a66616c73652c226275636b6574223a22222c22726567696f6e223a22222c22656e64706f696e74223a22222c226163636573734b6579223a22222c22666f726365506174685374796c65223a66616c73657d7d2c227333223a7b22656e61626c6564223a66616c73652c226275636b6574223a22222c22726567696f6e223a22222c22656e64706f696e74223a22222c226163636573734b6579223a22222c22666f726365506174685374796c65223a66616c73657d2c226d657461223a7b22616363656e74436f6c6f72223a2223313035356339222c226170704e616d65223a224f6e63656f766572222c2261707055524c223a22687474703a2f2f6c6f63616c686f73743a38303930222c2273656e6465724e616d65223a22537570706f7274222c2273656e64657241646472657373223a22737570706f7274406578616d706c652e636f6d222c2268696465436f6e74726f6c73223a66616c73657d2c22726174654c696d697473223a7b2272756c6573223a5b7b226c6162656c223a222a3a61757468222c2261756469656e6365223a22222c226475726174696f6e223a332c226d61785265717565737473223a327d2c7b226c6162656c223a222a3a637265617465222c2261756469656e6365223a22222c226475726174696f6e223a352c226d61785265717565737473223a32307d2c7b226c6162656c223a222f6170692f6261746368222c2261756469656e6365223a22222c226475726174696f6e223a312c226d61785265717565737473223a337d2c7b226c6162656c223a222f6170692f222c2261756469656e6365223a22222c226475726174696f6e223a31302c226d61785265717565737473223a3330307d5d2c226578636c75646564495073223a5b5d2c22656e61626c6564223a66616c73657d2c227472757374656450726f7879223a7b2268656164657273223a5b5d2c227573654c6566746d6f73744950223a66616c73657d2c226261746368223a7b22656e61626c6564223a66616c73652c226d61785265717565737473223a35302c2274696d656f7574223a332c226d6178426f647953697a65223a307d2c226c6f6773223a7b226d61784461746153697a65223a302c226d617844617973223a352c226d696e4c6576656c223a302c226c6f674950223a747275652c226c6f67417574684964223a66616c73657d7d','2027-01-01 01:03:05.969Z','2027-01-01 01:03:06.252Z');
CREATE TABLE `_collections` (
				`id`         TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL,
				`system`     BOOLEAN DEFAULT FALSE NOT NULL,
				`type`       TEXT DEFAULT "base" NOT NULL,
				`name`       TEXT UNIQUE NOT NULL,
				`fields`     JSON DEFAULT "[]" NOT NULL,
				`indexes`    JSON DEFAULT "[]" NOT NULL,
				`listRule`   TEXT DEFAULT NULL,
				`viewRule`   TEXT DEFAULT NULL,
				`createRule` TEXT DEFAULT NULL,
				`updateRule` TEXT DEFAULT NULL,
				`deleteRule` TEXT DEFAULT NULL,
				`options`    JSON DEFAULT "{}" NOT NULL,
				`created`    TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%fZ')) NOT NULL,
				`updated`    TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%fZ')) NOT NULL
			);
INSERT INTO _collections VALUES('pbc_2279338944',1,'base','_mfas','[{"autogeneratePattern":"[a-z0-9]{15}","help":"","hidden":false,"id":"text3208210256","max":15,"min":15,"name":"id","pattern":"^[a-z0-9]+$","presentable":false,"primaryKey":true,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text455797646","max":0,"min":0,"name":"collectionRef","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text127846527","max":0,"min":0,"name":"recordRef","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text1582905952","max":0,"min":0,"name":"method","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"hidden":false,"id":"autodate2990389176","name":"created","onCreate":true,"onUpdate":false,"presentable":false,"system":true,"type":"autodate"},{"hidden":false,"id":"autodate3332085495","name":"updated","onCreate":true,"onUpdate":true,"presentable":false,"system":true,"type":"autodate"}]','["CREATE INDEX `idx_mfas_collectionRef_recordRef` ON `_mfas` (collectionRef,recordRef)"]','@request.auth.id != '''' && recordRef = @request.auth.id && collectionRef = @request.auth.collectionId','@request.auth.id != '''' && recordRef = @request.auth.id && collectionRef = @request.auth.collectionId',NULL,NULL,NULL,'{}','2027-01-01 01:03:05.948Z','2027-01-01 01:03:05.948Z');
INSERT INTO _collections VALUES('pbc_1638494021',1,'base','_otps','[{"autogeneratePattern":"[a-z0-9]{15}","help":"","hidden":false,"id":"text3208210256","max":15,"min":15,"name":"id","pattern":"^[a-z0-9]+$","presentable":false,"primaryKey":true,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text455797646","max":0,"min":0,"name":"collectionRef","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text127846527","max":0,"min":0,"name":"recordRef","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"cost":8,"help":"","hidden":true,"id":"password901924565","max":0,"min":0,"name":"password","pattern":"","presentable":false,"required":true,"system":true,"type":"password"},{"autogeneratePattern":"","help":"","hidden":true,"id":"text3866985172","max":0,"min":0,"name":"sentTo","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"hidden":false,"id":"autodate2990389176","name":"created","onCreate":true,"onUpdate":false,"presentable":false,"system":true,"type":"autodate"},{"hidden":false,"id":"autodate3332085495","name":"updated","onCreate":true,"onUpdate":true,"presentable":false,"system":true,"type":"autodate"}]','["CREATE INDEX `idx_otps_collectionRef_recordRef` ON `_otps` (collectionRef, recordRef)"]','@request.auth.id != '''' && recordRef = @request.auth.id && collectionRef = @request.auth.collectionId','@request.auth.id != '''' && recordRef = @request.auth.id && collectionRef = @request.auth.collectionId',NULL,NULL,NULL,'{}','2027-01-01 01:03:05.950Z','2027-01-01 01:03:05.950Z');
INSERT INTO _collections VALUES('pbc_2281828961',1,'base','_externalAuths','[{"autogeneratePattern":"[a-z0-9]{15}","help":"","hidden":false,"id":"text3208210256","max":15,"min":15,"name":"id","pattern":"^[a-z0-9]+$","presentable":false,"primaryKey":true,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text455797646","max":0,"min":0,"name":"collectionRef","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text127846527","max":0,"min":0,"name":"recordRef","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text2462348188","max":0,"min":0,"name":"provider","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text1044722854","max":0,"min":0,"name":"providerId","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"hidden":false,"id":"autodate2990389176","name":"created","onCreate":true,"onUpdate":false,"presentable":false,"system":true,"type":"autodate"},{"hidden":false,"id":"autodate3332085495","name":"updated","onCreate":true,"onUpdate":true,"presentable":false,"system":true,"type":"autodate"}]','["CREATE UNIQUE INDEX `idx_externalAuths_record_provider` ON `_externalAuths` (collectionRef, recordRef, provider)","CREATE UNIQUE INDEX `idx_externalAuths_collection_provider` ON `_externalAuths` (collectionRef, provider, providerId)"]','@request.auth.id != '''' && recordRef = @request.auth.id && collectionRef = @request.auth.collectionId','@request.auth.id != '''' && recordRef = @request.auth.id && collectionRef = @request.auth.collectionId',NULL,NULL,'@request.auth.id != '''' && recordRef = @request.auth.id && collectionRef = @request.auth.collectionId','{}','2027-01-01 01:03:05.952Z','2027-01-01 01:03:05.952Z');
INSERT INTO _collections VALUES('pbc_4275539003',1,'base','_authOrigins','[{"autogeneratePattern":"[a-z0-9]{15}","help":"","hidden":false,"id":"text3208210256","max":15,"min":15,"name":"id","pattern":"^[a-z0-9]+$","presentable":false,"primaryKey":true,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text455797646","max":0,"min":0,"name":"collectionRef","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text127846527","max":0,"min":0,"name":"recordRef","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text4228609354","max":0,"min":0,"name":"fingerprint","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"hidden":false,"id":"autodate2990389176","name":"created","onCreate":true,"onUpdate":false,"presentable":false,"system":true,"type":"autodate"},{"hidden":false,"id":"autodate3332085495","name":"updated","onCreate":true,"onUpdate":true,"presentable":false,"system":true,"type":"autodate"}]','["CREATE UNIQUE INDEX `idx_authOrigins_unique_pairs` ON `_authOrigins` (collectionRef, recordRef, fingerprint)"]','@request.auth.id != '''' && recordRef = @request.auth.id && collectionRef = @request.auth.collectionId','@request.auth.id != '''' && recordRef = @request.auth.id && collectionRef = @request.auth.collectionId',NULL,NULL,'@request.auth.id != '''' && recordRef = @request.auth.id && collectionRef = @request.auth.collectionId','{}','2027-01-01 01:03:05.954Z','2027-01-01 01:03:05.954Z');
INSERT INTO _collections VALUES('pbc_3142635823',1,'auth','_superusers','[{"autogeneratePattern":"[a-z0-9]{15}","help":"","hidden":false,"id":"text3208210256","max":15,"min":15,"name":"id","pattern":"^[a-z0-9]+$","presentable":false,"primaryKey":true,"required":true,"system":true,"type":"text"},{"cost":0,"help":"","hidden":true,"id":"password901924565","max":0,"min":8,"name":"password","pattern":"","presentable":false,"required":true,"system":true,"type":"password"},{"autogeneratePattern":"[a-zA-Z0-9]{50}","help":"","hidden":true,"id":"text2504183744","max":60,"min":30,"name":"tokenKey","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"exceptDomains":[],"help":"","hidden":false,"id":"email3885137012","name":"email","onlyDomains":[],"presentable":false,"required":true,"system":true,"type":"email"},{"help":"","hidden":false,"id":"bool1547992806","name":"emailVisibility","presentable":false,"required":false,"system":true,"type":"bool"},{"help":"","hidden":false,"id":"bool256245529","name":"verified","presentable":false,"required":false,"system":true,"type":"bool"},{"hidden":false,"id":"autodate2990389176","name":"created","onCreate":true,"onUpdate":false,"presentable":false,"system":true,"type":"autodate"},{"hidden":false,"id":"autodate3332085495","name":"updated","onCreate":true,"onUpdate":true,"presentable":false,"system":true,"type":"autodate"}]','["CREATE UNIQUE INDEX `idx_tokenKey_pbc_3142635823` ON `_superusers` (`tokenKey`)","CREATE UNIQUE INDEX `idx_email_pbc_3142635823` ON `_superusers` (`email`) WHERE `email` != ''''"]',NULL,NULL,NULL,NULL,NULL,'{"authRule":"","manageRule":null,"authAlert":{"enabled":false,"emailTemplate":{"subject":"Login from a new location","body":"<p>Hello,</p>\n<p>We noticed a login to your {APP_NAME} account from a new location:</p>\n<p><em>{ALERT_INFO}</em></p>\n<p><strong>If this wasn''t you, you should immediately change your {APP_NAME} account password to revoke access from all other locations.</strong></p>\n<p>If this was you, you may disregard this email.</p>\n<p>\n  Thanks,<br/>\n  {APP_NAME} team\n</p>"}},"oauth2":{"providers":[],"mappedFields":{"id":"","name":"","username":"","avatarURL":""},"enabled":false},"passwordAuth":{"enabled":true,"identityFields":["email"]},"mfa":{"enabled":false,"duration":600,"rule":""},"otp":{"enabled":false,"duration":180,"length":8,"emailTemplate":{"subject":"OTP for {APP_NAME}","body":"<p>Hello,</p>\n<p>Your one-time password is: <strong>{OTP}</strong></p>\n<p><i>If you didn''t ask for the one-time password, you can ignore this email.</i></p>\n<p>\n  Thanks,<br/>\n  {APP_NAME} team\n</p>"}},"authToken":{"secret":"hU1gtfEgmWhg5BclX5rtz1RH3OhCPo3s2LkeVpUM4qi7VTmqZR","duration":86400},"passwordResetToken":{"secret":"9nldpDoFs3IARgofN9z7bHpJQqeNle7Jt6PSn7RAlvtQLP0uT4","duration":1800},"emailChangeToken":{"secret":"OeFlWZauCtc76dy9hpgEUPNYAshD0nDsT90V2s32NxCGWbNJON","duration":1800},"verificationToken":{"secret":"JXL85t9WR0IWMJSRd8bZ6Fef58GYsdGGVSA5JRGOdJ09SCwf4L","duration":86400},"fileToken":{"secret":"QxTat2rfKhdIqslROnTLgQyhL02ivWdzWSk1QAQaesrzL208gf","duration":180},"verificationTemplate":{"subject":"Verify your {APP_NAME} email","body":"<p>Hello,</p>\n<p>Thank you for joining us at {APP_NAME}.</p>\n<p>Click on the button below to verify your email address.</p>\n<p>\n  <a class=\"btn\" href=\"{APP_URL}/_/#/auth/confirm-verification/{TOKEN}\" target=\"_blank\" rel=\"noopener\">Verify</a>\n</p>\n<p><i>If you didn''t recently register, please ignore this email.</i></p>\n<p>\n  Thanks,<br/>\n  {APP_NAME} team\n</p>"},"resetPasswordTemplate":{"subject":"Reset your {APP_NAME} password","body":"<p>Hello,</p>\n<p>Click on the button below to reset your password.</p>\n<p>\n  <a class=\"btn\" href=\"{APP_URL}/_/#/auth/confirm-password-reset/{TOKEN}\" target=\"_blank\" rel=\"noopener\">Reset password</a>\n</p>\n<p><i>If you didn''t ask to reset your password, please ignore this email.</i></p>\n<p>\n  Thanks,<br/>\n  {APP_NAME} team\n</p>"},"confirmEmailChangeTemplate":{"subject":"Confirm your {APP_NAME} new email address","body":"<p>Hello,</p>\n<p>Click on the button below to confirm your new email address.</p>\n<p>\n  <a class=\"btn\" href=\"{APP_URL}/_/#/auth/confirm-email-change/{TOKEN}\" target=\"_blank\" rel=\"noopener\">Confirm new email</a>\n</p>\n<p><i>If you didn''t ask to change your email address, please ignore this email.</i></p>\n<p>\n  Thanks,<br/>\n  {APP_NAME} team\n</p>"}}','2027-01-01 01:03:05.956Z','2027-01-01 01:03:05.984Z');
INSERT INTO _collections VALUES('_pb_users_auth_',0,'auth','users','[{"autogeneratePattern":"[a-z0-9]{15}","help":"","hidden":false,"id":"text3208210256","max":15,"min":15,"name":"id","pattern":"^[a-z0-9]+$","presentable":false,"primaryKey":true,"required":true,"system":true,"type":"text"},{"cost":0,"help":"","hidden":true,"id":"password901924565","max":0,"min":8,"name":"password","pattern":"","presentable":false,"required":true,"system":true,"type":"password"},{"autogeneratePattern":"[a-zA-Z0-9]{50}","help":"","hidden":true,"id":"text2504183744","max":60,"min":30,"name":"tokenKey","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"exceptDomains":[],"help":"","hidden":false,"id":"email3885137012","name":"email","onlyDomains":[],"presentable":false,"required":true,"system":true,"type":"email"},{"help":"","hidden":false,"id":"bool1547992806","name":"emailVisibility","presentable":false,"required":false,"system":true,"type":"bool"},{"help":"","hidden":false,"id":"bool256245529","name":"verified","presentable":false,"required":false,"system":true,"type":"bool"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text1579384326","max":255,"min":0,"name":"name","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":false,"type":"text"},{"hidden":false,"id":"autodate2990389176","name":"created","onCreate":true,"onUpdate":false,"presentable":false,"system":true,"type":"autodate"},{"hidden":false,"id":"autodate3332085495","name":"updated","onCreate":true,"onUpdate":true,"presentable":false,"system":true,"type":"autodate"},{"help":"","hidden":true,"id":"onceover_role","maxSelect":1,"name":"role","presentable":false,"required":false,"system":true,"type":"select","values":["viewer","support"]},{"cascadeDelete":false,"collectionId":"pbc_1124997656","help":"","hidden":true,"id":"onceover_sources","maxSelect":9999,"minSelect":0,"name":"sources","presentable":false,"required":false,"system":true,"type":"relation"}]','["CREATE UNIQUE INDEX `idx_tokenKey__pb_users_auth_` ON `users` (`tokenKey`)","CREATE UNIQUE INDEX `idx_email__pb_users_auth_` ON `users` (`email`) WHERE `email` != ''''"]',NULL,NULL,NULL,NULL,NULL,'{"authRule":"","manageRule":null,"authAlert":{"enabled":false,"emailTemplate":{"subject":"Login from a new location","body":"<p>Hello,</p>\n<p>We noticed a login to your {APP_NAME} account from a new location:</p>\n<p><em>{ALERT_INFO}</em></p>\n<p><strong>If this wasn''t you, you should immediately change your {APP_NAME} account password to revoke access from all other locations.</strong></p>\n<p>If this was you, you may disregard this email.</p>\n<p>\n  Thanks,<br/>\n  {APP_NAME} team\n</p>"}},"oauth2":{"providers":[],"mappedFields":{"id":"","name":"name","username":"","avatarURL":""},"enabled":false},"passwordAuth":{"enabled":true,"identityFields":["email"]},"mfa":{"enabled":false,"duration":600,"rule":""},"otp":{"enabled":false,"duration":180,"length":8,"emailTemplate":{"subject":"OTP for {APP_NAME}","body":"<p>Hello,</p>\n<p>Your one-time password is: <strong>{OTP}</strong></p>\n<p><i>If you didn''t ask for the one-time password, you can ignore this email.</i></p>\n<p>\n  Thanks,<br/>\n  {APP_NAME} team\n</p>"}},"authToken":{"secret":"cgxjKhJGHtyJxZZR3LYACCMq1ERO4rP17UmeYaylKh7ICrpB9r","duration":432000},"passwordResetToken":{"secret":"uBDZvLIlbepNOrm8kofRpwztaYBhn8KrkAjkDBpyGYaA6mV7BB","duration":1800},"emailChangeToken":{"secret":"ZRKVFk4D3vZFT9PudplnuftvH5baec7CtXX1D0r3e4FN7R6FA2","duration":1800},"verificationToken":{"secret":"voFnwOKvtkhscjYPgIGY0eMh5J94I7kprEKMYgSm3LRsCbigwZ","duration":86400},"fileToken":{"secret":"bmkrJCe19mWG0kz0CG0QSwT9II2kQxSwFERkdMBm285nAZkgLd","duration":180},"verificationTemplate":{"subject":"Verify your {APP_NAME} email","body":"<p>Hello,</p>\n<p>Thank you for joining us at {APP_NAME}.</p>\n<p>Click on the button below to verify your email address.</p>\n<p>\n  <a class=\"btn\" href=\"{APP_URL}/_/#/auth/confirm-verification/{TOKEN}\" target=\"_blank\" rel=\"noopener\">Verify</a>\n</p>\n<p><i>If you didn''t recently register, please ignore this email.</i></p>\n<p>\n  Thanks,<br/>\n  {APP_NAME} team\n</p>"},"resetPasswordTemplate":{"subject":"Reset your {APP_NAME} password","body":"<p>Hello,</p>\n<p>Click on the button below to reset your password.</p>\n<p>\n  <a class=\"btn\" href=\"{APP_URL}/_/#/auth/confirm-password-reset/{TOKEN}\" target=\"_blank\" rel=\"noopener\">Reset password</a>\n</p>\n<p><i>If you didn''t ask to reset your password, please ignore this email.</i></p>\n<p>\n  Thanks,<br/>\n  {APP_NAME} team\n</p>"},"confirmEmailChangeTemplate":{"subject":"Confirm your {APP_NAME} new email address","body":"<p>Hello,</p>\n<p>Click on the button below to confirm your new email address.</p>\n<p>\n  <a class=\"btn\" href=\"{APP_URL}/_/#/auth/confirm-email-change/{TOKEN}\" target=\"_blank\" rel=\"noopener\">Confirm new email</a>\n</p>\n<p><i>If you didn''t ask to change your email address, please ignore this email.</i></p>\n<p>\n  Thanks,<br/>\n  {APP_NAME} team\n</p>"}}','2027-01-01 01:03:05.958Z','2027-01-01 01:03:06.249Z');
INSERT INTO _collections VALUES('pbc_1124997656',0,'base','sources','[{"autogeneratePattern":"[a-z0-9]{15}","help":"","hidden":false,"id":"text3208210256","max":15,"min":15,"name":"id","pattern":"^[a-z0-9]+$","presentable":false,"primaryKey":true,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text2560465762","max":64,"min":0,"name":"slug","pattern":"","presentable":true,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text1579384326","max":80,"min":0,"name":"name","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text744481842","max":0,"min":0,"name":"preset","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":true,"id":"text1554180325","max":0,"min":0,"name":"secret","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":true,"id":"text2839991371","max":0,"min":0,"name":"previous_secret","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"help":"","hidden":false,"id":"date3620684840","max":"","min":"","name":"previous_secret_expires_at","presentable":false,"required":false,"system":true,"type":"date"},{"help":"","hidden":false,"id":"json3493198471","maxSize":16384,"name":"options","presentable":false,"required":false,"system":true,"type":"json"},{"help":"","hidden":false,"id":"bool4016119241","name":"skip_model","presentable":false,"required":false,"system":true,"type":"bool"},{"help":"","hidden":false,"id":"number3571881088","max":1000000,"min":0,"name":"quiet_minutes","onlyInt":true,"presentable":false,"required":false,"system":true,"type":"number"},{"help":"","hidden":false,"id":"bool1639016958","name":"archived","presentable":false,"required":false,"system":true,"type":"bool"},{"hidden":false,"id":"autodate2341372968","name":"created_at","onCreate":true,"onUpdate":false,"presentable":false,"system":true,"type":"autodate"},{"hidden":false,"id":"autodate1130519967","name":"updated_at","onCreate":true,"onUpdate":true,"presentable":false,"system":true,"type":"autodate"},{"help":"","hidden":false,"id":"number4104920912","max":10000000,"min":0,"name":"max_per_minute","onlyInt":true,"presentable":false,"required":false,"system":true,"type":"number"},{"help":"","hidden":false,"id":"json1735633351","maxSize":65536,"name":"model_types","presentable":false,"required":false,"system":true,"type":"json"},{"help":"","hidden":false,"id":"json3241715355","maxSize":16384,"name":"problem_types","presentable":false,"required":false,"system":true,"type":"json"},{"help":"","hidden":false,"id":"bool4220686974","name":"alert_problems","presentable":false,"required":false,"system":true,"type":"bool"},{"help":"","hidden":false,"id":"bool2758837156","name":"open","presentable":false,"required":false,"system":true,"type":"bool"},{"autogeneratePattern":"","help":"","hidden":true,"id":"text3373460893","max":0,"min":0,"name":"api_key","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"}]','["CREATE UNIQUE INDEX `sources_slug` ON `sources` (slug)"]',NULL,NULL,NULL,NULL,NULL,'{}','2027-01-01 01:03:05.971Z','2027-01-01 01:03:06.358Z');
INSERT INTO _collections VALUES('pbc_1687431684',0,'base','events','[{"autogeneratePattern":"","help":"","hidden":false,"id":"text3208210256","max":32,"min":32,"name":"id","pattern":"^[a-z0-9]+$","presentable":false,"primaryKey":true,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text1912072331","max":512,"min":0,"name":"event_id","pattern":"","presentable":true,"primaryKey":false,"required":true,"system":true,"type":"text"},{"cascadeDelete":false,"collectionId":"pbc_1124997656","help":"","hidden":false,"id":"relation1602912115","maxSelect":1,"minSelect":0,"name":"source","presentable":false,"required":true,"system":true,"type":"relation"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text2363381545","max":300,"min":0,"name":"type","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text3458754147","max":300,"min":0,"name":"summary","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"help":"","hidden":false,"id":"select1326382565","maxSelect":1,"name":"summary_state","presentable":false,"required":true,"system":true,"type":"select","values":["pending","done","failed","skipped"]},{"autogeneratePattern":"","help":"","hidden":false,"id":"text2855297358","max":0,"min":0,"name":"summary_by","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"help":"","hidden":false,"id":"number4078425118","max":null,"min":null,"name":"duplicate_count","onlyInt":true,"presentable":false,"required":false,"system":true,"type":"number"},{"help":"","hidden":false,"id":"number95103190","max":null,"min":null,"name":"replay_count","onlyInt":true,"presentable":false,"required":false,"system":true,"type":"number"},{"help":"","hidden":false,"id":"number1120866042","max":null,"min":null,"name":"differing_count","onlyInt":true,"presentable":false,"required":false,"system":true,"type":"number"},{"hidden":false,"id":"autodate2341372968","name":"created_at","onCreate":true,"onUpdate":false,"presentable":false,"system":true,"type":"autodate"},{"help":"","hidden":false,"id":"date2714691797","max":"","min":"","name":"happened_at","presentable":false,"required":false,"system":true,"type":"date"},{"help":"","hidden":false,"id":"bool3632233996","name":"test","presentable":false,"required":false,"system":true,"type":"bool"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text3522489242","max":0,"min":0,"name":"flag","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text3194813053","max":0,"min":0,"name":"removed","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"help":"","hidden":true,"id":"number2524893523","max":null,"min":null,"name":"seq","onlyInt":true,"presentable":false,"required":false,"system":true,"type":"number"}]','["CREATE UNIQUE INDEX `events_event_id` ON `events` (event_id, source)","CREATE UNIQUE INDEX `events_seq` ON `events` (seq)","CREATE INDEX `events_created_at` ON `events` (created_at)","CREATE INDEX `events_source` ON `events` (source, seq)","CREATE INDEX `events_summary_state` ON `events` (summary_state, seq)","CREATE INDEX `events_repeated` ON `events` (seq) WHERE duplicate_count > 0","CREATE INDEX `events_most_repeated` ON `events` (duplicate_count, seq) WHERE duplicate_count > 0"]','@request.auth.collectionName = "users" && @request.auth.role != "" && (@request.auth.sources:length = 0 || @request.auth.sources:each ?= source)','@request.auth.collectionName = "users" && @request.auth.role != "" && (@request.auth.sources:length = 0 || @request.auth.sources:each ?= source)',NULL,NULL,NULL,'{}','2027-01-01 01:03:05.973Z','2027-01-01 01:03:05.973Z');
INSERT INTO _collections VALUES('pbc_2058028997',0,'base','destinations','[{"autogeneratePattern":"[a-z0-9]{15}","help":"","hidden":false,"id":"text3208210256","max":15,"min":15,"name":"id","pattern":"^[a-z0-9]+$","presentable":false,"primaryKey":true,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text1579384326","max":80,"min":0,"name":"name","pattern":"","presentable":true,"primaryKey":false,"required":false,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text4101391790","max":2000,"min":0,"name":"url","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":true,"id":"text1554180325","max":0,"min":0,"name":"secret","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"cascadeDelete":false,"collectionId":"pbc_1124997656","help":"","hidden":false,"id":"relation1602912115","maxSelect":1,"minSelect":0,"name":"source","presentable":false,"required":false,"system":true,"type":"relation"},{"help":"","hidden":false,"id":"json1496353072","maxSize":16384,"name":"types","presentable":false,"required":false,"system":true,"type":"json"},{"autogeneratePattern":"","help":"","hidden":false,"id":"select3736761055","max":64,"min":0,"name":"format","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"help":"","hidden":false,"id":"number73166205","max":86400,"min":0,"name":"wait_seconds","onlyInt":true,"presentable":false,"required":false,"system":true,"type":"number"},{"help":"","hidden":false,"id":"bool1186025115","name":"paused","presentable":false,"required":false,"system":true,"type":"bool"},{"hidden":false,"id":"autodate2341372968","name":"created_at","onCreate":true,"onUpdate":false,"presentable":false,"system":true,"type":"autodate"},{"hidden":false,"id":"autodate1130519967","name":"updated_at","onCreate":true,"onUpdate":true,"presentable":false,"system":true,"type":"autodate"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text2560465762","max":64,"min":0,"name":"slug","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text602410524","max":10000,"min":0,"name":"when","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text3685223346","max":10000,"min":0,"name":"body","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"help":"","hidden":true,"id":"json4144189317","maxSize":16384,"name":"headers","presentable":false,"required":false,"system":true,"type":"json"},{"help":"","hidden":false,"id":"number4104920912","max":1000000,"min":0,"name":"max_per_minute","onlyInt":true,"presentable":false,"required":false,"system":true,"type":"number"},{"help":"","hidden":false,"id":"number445125448","max":64,"min":0,"name":"concurrency","onlyInt":true,"presentable":false,"required":false,"system":true,"type":"number"},{"help":"","hidden":false,"id":"bool3218902502","name":"in_order","presentable":false,"required":false,"system":true,"type":"bool"},{"help":"","hidden":false,"id":"date3075695607","max":"","min":"","name":"start_at","presentable":false,"required":false,"system":true,"type":"date"},{"help":"","hidden":false,"id":"number3236553840","max":600,"min":0,"name":"timeout_seconds","onlyInt":true,"presentable":false,"required":false,"system":true,"type":"number"},{"help":"","hidden":false,"id":"json1574675032","maxSize":4096,"name":"accept_statuses","presentable":false,"required":false,"system":true,"type":"json"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text901544789","max":65536,"min":0,"name":"ca","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text2324736937","max":4096,"min":0,"name":"key","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"help":"","hidden":false,"id":"number2559652450","max":3600,"min":0,"name":"debounce_seconds","onlyInt":true,"presentable":false,"required":false,"system":true,"type":"number"},{"help":"","hidden":false,"id":"bool1355859462","name":"answers","presentable":false,"required":false,"system":true,"type":"bool"}]','["CREATE UNIQUE INDEX `destinations_slug` ON `destinations` (slug) WHERE slug != ''''"]',NULL,NULL,NULL,NULL,NULL,'{}','2027-01-01 01:03:05.977Z','2027-01-01 01:03:06.304Z');
INSERT INTO _collections VALUES('pbc_864607735',0,'base','wordings','[{"autogeneratePattern":"[a-z0-9]{15}","help":"","hidden":false,"id":"text3208210256","max":15,"min":15,"name":"id","pattern":"^[a-z0-9]+$","presentable":false,"primaryKey":true,"required":true,"system":true,"type":"text"},{"cascadeDelete":true,"collectionId":"pbc_1124997656","help":"","hidden":false,"id":"relation1602912115","maxSelect":1,"minSelect":0,"name":"source","presentable":false,"required":true,"system":true,"type":"relation"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text2363381545","max":301,"min":0,"name":"type","pattern":"","presentable":true,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text2539659139","max":0,"min":0,"name":"template","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"help":"","hidden":false,"id":"select2744374011","maxSelect":1,"name":"state","presentable":false,"required":false,"system":true,"type":"select","values":["proposed","active","rejected"]},{"autogeneratePattern":"","help":"","hidden":false,"id":"text1070322242","max":300,"min":0,"name":"by","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"help":"","hidden":false,"id":"bool338986893","name":"new_only","presentable":false,"required":false,"system":true,"type":"bool"},{"hidden":false,"id":"autodate2341372968","name":"created_at","onCreate":true,"onUpdate":false,"presentable":false,"system":true,"type":"autodate"},{"hidden":false,"id":"autodate1130519967","name":"updated_at","onCreate":true,"onUpdate":true,"presentable":false,"system":true,"type":"autodate"}]','["CREATE INDEX `wordings_type` ON `wordings` (source, type)"]',NULL,NULL,NULL,NULL,NULL,'{}','2027-01-01 01:03:06.123Z','2027-01-01 01:03:06.123Z');
INSERT INTO _collections VALUES('pbc_2257514527',0,'base','expectations','[{"autogeneratePattern":"[a-z0-9]{15}","help":"","hidden":false,"id":"text3208210256","max":15,"min":15,"name":"id","pattern":"^[a-z0-9]+$","presentable":false,"primaryKey":true,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text2560465762","max":64,"min":0,"name":"slug","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text1579384326","max":120,"min":0,"name":"name","pattern":"","presentable":true,"primaryKey":false,"required":false,"system":true,"type":"text"},{"cascadeDelete":false,"collectionId":"pbc_1124997656","help":"","hidden":false,"id":"relation1602912115","maxSelect":1,"minSelect":0,"name":"source","presentable":false,"required":false,"system":true,"type":"relation"},{"help":"","hidden":false,"id":"json1496353072","maxSize":16384,"name":"types","presentable":false,"required":false,"system":true,"type":"json"},{"cascadeDelete":false,"collectionId":"pbc_1124997656","help":"","hidden":false,"id":"relation252503541","maxSelect":1,"minSelect":0,"name":"then_source","presentable":false,"required":false,"system":true,"type":"relation"},{"help":"","hidden":false,"id":"json3671798592","maxSize":16384,"name":"then_types","presentable":false,"required":false,"system":true,"type":"json"},{"help":"","hidden":false,"id":"number309754937","max":null,"min":null,"name":"within_minutes","onlyInt":true,"presentable":false,"required":false,"system":true,"type":"number"},{"help":"","hidden":false,"id":"bool402474689","name":"alert","presentable":false,"required":false,"system":true,"type":"bool"},{"help":"","hidden":false,"id":"bool1186025115","name":"paused","presentable":false,"required":false,"system":true,"type":"bool"},{"hidden":false,"id":"autodate2341372968","name":"created_at","onCreate":true,"onUpdate":false,"presentable":false,"system":true,"type":"autodate"},{"hidden":false,"id":"autodate1130519967","name":"updated_at","onCreate":true,"onUpdate":true,"presentable":false,"system":true,"type":"autodate"}]','["CREATE UNIQUE INDEX `expectations_slug` ON `expectations` (slug)"]',NULL,NULL,NULL,NULL,NULL,'{}','2027-01-01 01:03:06.159Z','2027-01-01 01:03:06.159Z');
CREATE TABLE `_mfas` (`collectionRef` TEXT DEFAULT '' NOT NULL, `created` TEXT DEFAULT '' NOT NULL, `id` TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL, `method` TEXT DEFAULT '' NOT NULL, `recordRef` TEXT DEFAULT '' NOT NULL, `updated` TEXT DEFAULT '' NOT NULL);
ANALYZE sqlite_schema;
INSERT INTO sqlite_stat1 VALUES('_migrations','sqlite_autoindex__migrations_1','1 1');
INSERT INTO sqlite_stat1 VALUES('_params','sqlite_autoindex__params_1','1 1');
INSERT INTO sqlite_stat1 VALUES('_collections','idx__collections_type','9 5');
INSERT INTO sqlite_stat1 VALUES('_collections','sqlite_autoindex__collections_2','9 1');
INSERT INTO sqlite_stat1 VALUES('_collections','sqlite_autoindex__collections_1','9 1');
INSERT INTO sqlite_stat1 VALUES('cursors','cursors','2 1');
INSERT INTO sqlite_stat1 VALUES('search_v1_config','search_v1_config','3 1');
INSERT INTO sqlite_stat1 VALUES('search_config','search_config','5 1');
INSERT INTO sqlite_stat1 VALUES('epochs','epochs_id','1 1');
INSERT INTO sqlite_stat1 VALUES('source_changes','source_changes','1 1');
INSERT INTO sqlite_stat1 VALUES('sources','sources_slug','1 1');
INSERT INTO sqlite_stat1 VALUES('sources','sqlite_autoindex_sources_1','1 1');
ANALYZE sqlite_schema;
CREATE TABLE `_otps` (`collectionRef` TEXT DEFAULT '' NOT NULL, `created` TEXT DEFAULT '' NOT NULL, `id` TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL, `password` TEXT DEFAULT '' NOT NULL, `recordRef` TEXT DEFAULT '' NOT NULL, `sentTo` TEXT DEFAULT '' NOT NULL, `updated` TEXT DEFAULT '' NOT NULL);
CREATE TABLE `_externalAuths` (`collectionRef` TEXT DEFAULT '' NOT NULL, `created` TEXT DEFAULT '' NOT NULL, `id` TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL, `provider` TEXT DEFAULT '' NOT NULL, `providerId` TEXT DEFAULT '' NOT NULL, `recordRef` TEXT DEFAULT '' NOT NULL, `updated` TEXT DEFAULT '' NOT NULL);
CREATE TABLE `_authOrigins` (`collectionRef` TEXT DEFAULT '' NOT NULL, `created` TEXT DEFAULT '' NOT NULL, `fingerprint` TEXT DEFAULT '' NOT NULL, `id` TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL, `recordRef` TEXT DEFAULT '' NOT NULL, `updated` TEXT DEFAULT '' NOT NULL);
CREATE TABLE `_superusers` (`created` TEXT DEFAULT '' NOT NULL, `email` TEXT DEFAULT '' NOT NULL, `emailVisibility` BOOLEAN DEFAULT FALSE NOT NULL, `id` TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL, `password` TEXT DEFAULT '' NOT NULL, `tokenKey` TEXT DEFAULT '' NOT NULL, `updated` TEXT DEFAULT '' NOT NULL, `verified` BOOLEAN DEFAULT FALSE NOT NULL);
INSERT INTO _superusers VALUES('2027-01-01 01:03:06.515Z','admin@example.com',0,'vl9brx8u2r195d2','$2a$10$ldBcnhPXcWZIJDtWibGDZ.9phSdw/mlMrQtOk1cBo.sW3y6OLqHR6','7KIXrfeWeY9pR6JHxlbrej7O3soMtXhb3HYqhTB0okNz8qn1XJ','2027-01-01 01:03:06.515Z',1);
CREATE TABLE `users` (`created` TEXT DEFAULT '' NOT NULL, `email` TEXT DEFAULT '' NOT NULL, `emailVisibility` BOOLEAN DEFAULT FALSE NOT NULL, `id` TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL, `name` TEXT DEFAULT '' NOT NULL, `password` TEXT DEFAULT '' NOT NULL, `tokenKey` TEXT DEFAULT '' NOT NULL, `updated` TEXT DEFAULT '' NOT NULL, `verified` BOOLEAN DEFAULT FALSE NOT NULL, "role" TEXT DEFAULT '' NOT NULL, `sources` JSON DEFAULT '[]' NOT NULL);
INSERT INTO users VALUES('2027-01-01 01:03:07.156Z','support@example.com',0,'8k03btxios0o6jw','','$2a$10$Cf8IPAHmDGsFW6jpKh57uOJ47Dyl1AwUWcxMMJt/tLEisoi5Rsppy','TnjgpDUaoWjC87cXLvqwzv5dRG5yxf53Pjcs20NaXcJ39sfFKw','2027-01-01 01:03:07.156Z',0,'viewer','[]');
CREATE TABLE `sources` (`archived` BOOLEAN DEFAULT FALSE NOT NULL, `created_at` TEXT DEFAULT '' NOT NULL, `id` TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL, `name` TEXT DEFAULT '' NOT NULL, `options` JSON DEFAULT NULL, `preset` TEXT DEFAULT '' NOT NULL, `previous_secret` TEXT DEFAULT '' NOT NULL, `previous_secret_expires_at` TEXT DEFAULT '' NOT NULL, `quiet_minutes` NUMERIC DEFAULT 0 NOT NULL, `secret` TEXT DEFAULT '' NOT NULL, `skip_model` BOOLEAN DEFAULT FALSE NOT NULL, `slug` TEXT DEFAULT '' NOT NULL, `updated_at` TEXT DEFAULT '' NOT NULL, "max_per_minute" NUMERIC DEFAULT 0 NOT NULL, "model_types" JSON DEFAULT NULL, "problem_types" JSON DEFAULT NULL, "alert_problems" BOOLEAN DEFAULT FALSE NOT NULL, "open" BOOLEAN DEFAULT FALSE NOT NULL, "api_key" TEXT DEFAULT '' NOT NULL);
INSERT INTO sources VALUES(0,'2027-01-01 01:03:05.986Z','nlxp0nhty52j464','',NULL,'generic','','',0,'',0,'default','2027-01-01 01:03:05.986Z',0,NULL,NULL,0,0,'');
INSERT INTO sources VALUES(0,'2027-01-01 01:03:07.231Z','01uj9gde69wyqie','','{"answer_status":0}','stripe','whsec_made_up_for_the_shop','2126-12-08 01:03:07.240Z',0,'whsec_newer',1,'stripe','2027-01-01 01:03:07.240Z',0,'[]','[]',0,1,'');
INSERT INTO sources VALUES(0,'2027-01-01 01:03:07.316Z','bfoc2pwklfy5tps','','{"answer_status":0}','generic','','',0,'',1,'shop','2027-01-01 01:03:07.316Z',0,'[]','[]',0,1,'');
INSERT INTO sources VALUES(0,'2027-01-01 01:03:07.538Z','pes021mku1nrswh','','{"answer_status":0}','generic','','',0,'',1,'till','2027-01-01 01:03:07.538Z',0,'[]','[]',0,1,'');
CREATE TABLE `events` (`created_at` TEXT DEFAULT '' NOT NULL, `differing_count` NUMERIC DEFAULT 0 NOT NULL, `duplicate_count` NUMERIC DEFAULT 0 NOT NULL, `event_id` TEXT DEFAULT '' NOT NULL, `flag` TEXT DEFAULT '' NOT NULL, `happened_at` TEXT DEFAULT '' NOT NULL, `id` TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL, `removed` TEXT DEFAULT '' NOT NULL, `replay_count` NUMERIC DEFAULT 0 NOT NULL, `seq` NUMERIC DEFAULT 0 NOT NULL, `source` TEXT DEFAULT '' NOT NULL, `summary` TEXT DEFAULT '' NOT NULL, `summary_asked` NUMERIC DEFAULT 0 NOT NULL, `summary_attempts` NUMERIC DEFAULT 0 NOT NULL, `summary_by` TEXT DEFAULT '' NOT NULL, `summary_due` NUMERIC DEFAULT 0 NOT NULL, `summary_lease` TEXT DEFAULT '' NOT NULL, `summary_state` TEXT DEFAULT '' NOT NULL, `test` BOOLEAN DEFAULT FALSE NOT NULL, `type` TEXT DEFAULT '' NOT NULL);
INSERT INTO events VALUES('2020-01-01 00:00:00.000Z',0,0,'pruned','','','01a2cec59b5574dc8b1671032ad0d9fc','pruned',0,1,'nlxp0nhty52j464','long ago',0,0,'',0,'','skipped',0,'');
INSERT INTO events VALUES('2027-01-01 01:03:06.580Z',0,0,'erased','','','01a2cec59b5576f9bb6d588a877f01f4','erased',0,2,'nlxp0nhty52j464','The content of this event was erased.',0,0,'',0,'','skipped',0,'');
INSERT INTO events VALUES('2027-01-01 01:03:06.580Z',0,0,'skipped','','','01a2cec59b55775da58fae052e715cb9','',0,3,'nlxp0nhty52j464','Cart left',0,0,'',0,'','skipped',0,'cart.left');
INSERT INTO events VALUES('2027-01-01 01:03:07.244Z',0,0,'evt_signed','','2026-03-02 10:15:00.000Z','01a2cec59dec7b89a4cdc6ecf5a4e9d7','',0,4,'01uj9gde69wyqie','Charge of $19.99 succeeded',0,0,'',0,'','skipped',1,'charge.succeeded');
INSERT INTO events VALUES('2027-01-01 01:03:07.245Z',0,0,'sha256:155652593dba06967df062b18465918468c51b2e30f884774f0c55347bc8921d','unreadable','','01a2cec59ded7de7a2e2fda8d6404319','',0,5,'01uj9gde69wyqie','Event received, with a body that could not be read (10 bytes)',0,0,'',0,'','skipped',0,'');
INSERT INTO events VALUES('2027-01-01 01:03:07.323Z',0,0,'placed','','','01a2cec59e3c73298374f26f15d0a850','',0,6,'bfoc2pwklfy5tps','Order created: order 5512, €42.50',0,0,'',0,'','skipped',0,'order.created');
INSERT INTO events VALUES('2027-01-01 01:03:07.325Z',0,0,'declined','','','01a2cec59e3d7b1cadfdfb698f4e0796','',0,7,'bfoc2pwklfy5tps','Payment failed: order 5512',0,0,'',0,'','skipped',0,'payment.failed');
INSERT INTO events VALUES('2027-01-01 01:03:07.325Z',0,0,'cart','','','01a2cec59e3d7b978375d8f42123eccc','',0,8,'bfoc2pwklfy5tps','A cart of 3 items',0,0,'wording',0,'','done',0,'cart.left');
INSERT INTO events VALUES('2027-01-01 01:03:07.540Z',0,0,'paid','','','01a2cec59f147567bd5b71c190d85c8a','',0,9,'pes021mku1nrswh','Payment succeeded: order 7001, €80.00',0,0,'',0,'','skipped',0,'payment.succeeded');
INSERT INTO events VALUES('2027-01-01 01:03:07.540Z',0,0,'refunded','','','01a2cec59f147635a30ba11075cd0a54','',0,10,'pes021mku1nrswh','Refund succeeded: order 7001, €12.50',0,0,'',0,'','skipped',0,'refund.succeeded');
INSERT INTO events VALUES('2027-01-01 01:03:07.606Z',1,2,'done','','','01a2cec59f567bc1ae9c596b4a558807','',1,11,'nlxp0nhty52j464','Model: café order',0,0,'scripted-model',0,'','done',0,'');
INSERT INTO events VALUES('2027-01-01 01:03:07.623Z',0,0,'failed','','','01a2cec59f6772b89b7d6a2a4e1f44ee','',0,12,'nlxp0nhty52j464','Event received',0,0,'',0,'','failed',0,'');
INSERT INTO events VALUES('2027-01-01 01:03:07.635Z',0,0,'pending','','','01a2cec59f737db9a7f7bc798dfbbd92','',0,13,'nlxp0nhty52j464','Event received',0,0,'',0,'','pending',0,'');
CREATE TABLE `destinations` (`created_at` TEXT DEFAULT '' NOT NULL, `format` TEXT DEFAULT '' NOT NULL, `id` TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL, `name` TEXT DEFAULT '' NOT NULL, `paused` BOOLEAN DEFAULT FALSE NOT NULL, `secret` TEXT DEFAULT '' NOT NULL, `source` TEXT DEFAULT '' NOT NULL, `types` JSON DEFAULT NULL, `updated_at` TEXT DEFAULT '' NOT NULL, `url` TEXT DEFAULT '' NOT NULL, `wait_seconds` NUMERIC DEFAULT 0 NOT NULL, "slug" TEXT DEFAULT '' NOT NULL, "when" TEXT DEFAULT '' NOT NULL, "body" TEXT DEFAULT '' NOT NULL, "headers" JSON DEFAULT NULL, "max_per_minute" NUMERIC DEFAULT 0 NOT NULL, "concurrency" NUMERIC DEFAULT 0 NOT NULL, "in_order" BOOLEAN DEFAULT FALSE NOT NULL, "start_at" TEXT DEFAULT '' NOT NULL, "timeout_seconds" NUMERIC DEFAULT 0 NOT NULL, "accept_statuses" JSON DEFAULT NULL, "ca" TEXT DEFAULT '' NOT NULL, "key" TEXT DEFAULT '' NOT NULL, "debounce_seconds" NUMERIC DEFAULT 0 NOT NULL, "answers" BOOLEAN DEFAULT FALSE NOT NULL);
INSERT INTO destinations VALUES('2027-01-01 01:03:07.602Z','standard','nbovwu4543h5co5','',1,'whsec_b25jZW92ZXIgdGVzdCBzZWNyZXQgMDAx','nlxp0nhty52j464','[]','2027-01-01 01:03:07.641Z','http://127.0.0.1:1/',0,'127-0-0-1','','','{}',0,0,0,'',0,'[]','','',0,0);
CREATE TABLE bodies (
			seq          INTEGER PRIMARY KEY,
			fingerprint  INTEGER NOT NULL,
			line         TEXT NOT NULL, -- the built-in summary
			content_type TEXT NOT NULL,
			headers      TEXT NOT NULL,
			body         BLOB NOT NULL
		, size INTEGER, checked INTEGER, envelope INTEGER);
INSERT INTO bodies VALUES(3,-4316626673356407966,'Cart left','application/json','',X'28b52ffd0400590100200a7b226576656e745f6964223a22736b6970706564222c2274797065223a22636172742e6c656674227d23dddef3',41,0,1);
INSERT INTO bodies VALUES(4,8409045695799769782,'Charge of $19.99 succeeded','application/json','',X'28b52ffd44005700b90a00504f5354200a4163636570742d456e636f64696e673a20677a69700a436f6e74656e742d4c656e6774683a203133340a436f6e74656e742d547970653a206170706c69636174696f6e2f6a736f6e0a5374726970652d5369676e61747572653a20743d313739383736353338372c76313d316430386137396135346134363261323030363631353533316363633065393238646632396137353439373635333533343932376132633163383561613766660a557365722d4167656e743a20476f2d687474702d636c69656e742f312e310a7b226964223a226576745f7369676e6564222c2274797065223a226368617267652e737563636565646564222c2263726561746564223a313737323434363530302c226c6976656d6f6465223a66616c73652c2264617461223a7b226f626a656374223a7b22616d6f756e74223a313939392c2263757272656e6379223a22757364227d7d7da4f33e61',134,1,NULL);
INSERT INTO bodies VALUES(5,-8524036978823973338,'Event received, with a body that could not be read (10 bytes)','application/json','',X'28b52ffd0400d10600504f5354200a4163636570742d456e636f64696e673a20677a69700a436f6e74656e742d4c656e6774683a2031300a436f6e74656e742d547970653a206170706c69636174696f6e2f6a736f6e0a5374726970652d5369676e61747572653a20743d313739383736353338372c76313d323338366433623038633061653634613832346538336265646138616436623261343334323730306465343233663361306537363134393866646666306665350a557365722d4167656e743a20476f2d687474702d636c69656e742f312e310a6e6f74204a534f4e20ffb44a5534',10,1,NULL);
INSERT INTO bodies VALUES(6,-1354707117065946360,'Order created: order 5512, €42.50','','',X'28b52ffd04001d0600828d2e2ba08902ffffff3f5ca3aaedfeae9f4af2049024e013294fc7cfed0ff7274f70661b48c8960cbc52baa91afbaa1a719c8043012ab601d2585e49f39e33a2adb205cdc2182c6ff47cfc5518d634bc0e3ab3dd8cabaceb7f7ab665b69b71795b4a7e9575dd9e482eaf83ce7b4bf4524c2e34a2135555d5008b8104fd8cae5846e8b11e125b18c17bc3a82df90fada8a0f8bd1f63cd8680a403c61443ffbc17bcdf63429270e2297e0e5d6cde582fbb35466a87f0fc8994c383c1110154170416d189a9c9df',118,0,NULL);
INSERT INTO bodies VALUES(7,8511063011316512347,'Payment failed: order 5512','','',X'28b52ffd0400090200200a7b226576656e745f6964223a226465636c696e6564222c2274797065223a227061796d656e742e6661696c6564222c226f726465725f6964223a353531327d01c0048d',63,0,7);
INSERT INTO bodies VALUES(8,-7238518308643794339,'A cart of 3 items','','',X'28b52ffd0400910100200a7b226576656e745f6964223a2263617274222c2274797065223a22636172742e6c656674222c226974656d73223a337d2d1923c1',48,0,7);
INSERT INTO bodies VALUES(9,191114475388834077,'Payment succeeded: order 7001, €80.00','','',X'28b52ffd0400a10300200a7b226576656e745f6964223a2270616964222c2274797065223a227061796d656e742e737563636565646564222c227061796d656e745f6964223a227031222c226f726465725f6964223a373030312c22616d6f756e74223a2238302e3030222c2263757272656e6379223a22455552227d5bc5a32b',114,0,9);
INSERT INTO bodies VALUES(10,7872537255491821545,'Refund succeeded: order 7001, €12.50','','',X'28b52ffd0400fd0200a2c5131a704b03c428251ddb304b112f2d55962a20d6904c4328021861088f0d87c2e945ad6636f57d0646804eb3d51405e243e710d29820594ce51bb54a3586e96261df585c2dd13c8d09c2561bdd01080404005465406a809ec358c57402ef54ad05',116,0,9);
INSERT INTO bodies VALUES(11,1907550795992291989,'café order','application/json','',X'28b52ffd0400110500504f5354200a4163636570742d456e636f64696e673a20677a69700a436f6e74656e742d4c656e6774683a2035330a436f6e74656e742d547970653a206170706c69636174696f6e2f6a736f6e0a557365722d4167656e743a20476f2d687474702d636c69656e742f312e310a7b226576656e745f6964223a22646f6e65222c2274657874223a22636166c3a9206f72646572222c226f72646572223a313233347df7c0341e',53,0,NULL);
INSERT INTO bodies VALUES(12,2695826708267774387,'Event received','application/json','',X'28b52ffd0400110400504f5354200a4163636570742d456e636f64696e673a20677a69700a436f6e74656e742d4c656e6774683a2032310a436f6e74656e742d547970653a206170706c69636174696f6e2f6a736f6e0a557365722d4167656e743a20476f2d687474702d636c69656e742f312e310a7b226576656e745f6964223a226661696c6564227dfc7cd549',21,0,NULL);
INSERT INTO bodies VALUES(13,-933632253215826072,'Event received','application/json','',X'28b52ffd0400190400504f5354200a4163636570742d456e636f64696e673a20677a69700a436f6e74656e742d4c656e6774683a2032320a436f6e74656e742d547970653a206170706c69636174696f6e2f6a736f6e0a557365722d4167656e743a20476f2d687474702d636c69656e742f312e310a7b226576656e745f6964223a2270656e64696e67227d22e04e52',22,0,NULL);
CREATE TABLE differing_bodies (
			seq          INTEGER NOT NULL,
			fingerprint  INTEGER NOT NULL,
			number       INTEGER NOT NULL, -- the delivery that first brought it
			content_type TEXT NOT NULL,
			body         BLOB NOT NULL, size INTEGER,
			PRIMARY KEY (seq, fingerprint)
		);
INSERT INTO differing_bodies VALUES(11,7164930206567235912,2,'application/json',X'28b52ffd0400110500504f5354200a4163636570742d456e636f64696e673a20677a69700a436f6e74656e742d4c656e6774683a2035330a436f6e74656e742d547970653a206170706c69636174696f6e2f6a736f6e0a557365722d4167656e743a20476f2d687474702d636c69656e742f312e310a7b226576656e745f6964223a22646f6e65222c2274657874223a22636166c3a9206f72646572222c226f72646572223a313233357d3f13c798',53);
CREATE TABLE deliveries (
			seq         INTEGER NOT NULL,
			slot        INTEGER NOT NULL, -- the number, or 21 for the latest past the first 20
			number      INTEGER NOT NULL,
			received_at INTEGER NOT NULL,
			retry       TEXT NOT NULL DEFAULT '',
			replayed_by TEXT NOT NULL DEFAULT '',
			differs     INTEGER NOT NULL DEFAULT 0,
			answer_ms   INTEGER NOT NULL DEFAULT 0, -- 0 when answered at once
			hung_up     INTEGER NOT NULL DEFAULT 0, held INTEGER NOT NULL DEFAULT 0, fetched TEXT NOT NULL DEFAULT '',
			PRIMARY KEY (seq, slot)
		) WITHOUT ROWID;
INSERT INTO deliveries VALUES(11,2,2,1798765387608,'','',1,0,0,0,'');
INSERT INTO deliveries VALUES(11,3,3,1798765387616,'','admin@example.com',0,0,0,0,'');
PRAGMA writable_schema=ON;
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table','search_v1','search_v1',0,'CREATE VIRTUAL TABLE "search_v1" USING fts5 (
			words, keys, source,
			tokenize = ''porter unicode61 remove_diacritics 2'', columnsize = 0
		)');
CREATE TABLE IF NOT EXISTS "search_v1_data"(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO search_v1_data VALUES(1,X'00000000');
INSERT INTO search_v1_data VALUES(10,X'00000003000000');
CREATE TABLE IF NOT EXISTS "search_v1_idx"(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS "search_v1_content"(id INTEGER PRIMARY KEY, c0, c1, c2);
CREATE TABLE IF NOT EXISTS "search_v1_config"(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO search_v1_config VALUES('secure-delete',0);
INSERT INTO search_v1_config VALUES('usermerge',2);
INSERT INTO search_v1_config VALUES('version',4);
CREATE TABLE search_queue (seq INTEGER PRIMARY KEY);
CREATE TABLE source_totals (
			source           TEXT PRIMARY KEY,
			events           INTEGER NOT NULL DEFAULT 0,
			duplicates       INTEGER NOT NULL DEFAULT 0,
			replays          INTEGER NOT NULL DEFAULT 0,
			differing        INTEGER NOT NULL DEFAULT 0,
			pending          INTEGER NOT NULL DEFAULT 0,
			done             INTEGER NOT NULL DEFAULT 0,
			failed           INTEGER NOT NULL DEFAULT 0,
			skipped          INTEGER NOT NULL DEFAULT 0,
			refusals         INTEGER NOT NULL DEFAULT 0,
			last_delivery_at INTEGER NOT NULL DEFAULT 0,
			last_refusal_at  INTEGER NOT NULL DEFAULT 0,
			previous_secret_used_at INTEGER NOT NULL DEFAULT 0
		, deleted_events INTEGER NOT NULL DEFAULT 0, deleted_duplicates INTEGER NOT NULL DEFAULT 0, last_unheld_at INTEGER NOT NULL DEFAULT 0, secret_used_at INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;
INSERT INTO source_totals VALUES('01uj9gde69wyqie',2,0,0,0,0,0,0,2,1,1798765387245,1798765387246,1798765387244,0,0,0,1798765387245);
INSERT INTO source_totals VALUES('bfoc2pwklfy5tps',3,0,0,0,0,1,0,2,0,1798765387325,0,0,0,0,0,1798765387325);
INSERT INTO source_totals VALUES('nlxp0nhty52j464',6,2,1,1,1,1,1,3,0,1798765387635,0,0,0,0,0,1798765387635);
INSERT INTO source_totals VALUES('pes021mku1nrswh',2,0,0,0,0,0,0,2,0,1798765387540,0,0,0,0,0,1798765387540);
CREATE TABLE hourly_totals (
			hour       INTEGER NOT NULL,
			source     TEXT NOT NULL,
			events     INTEGER NOT NULL DEFAULT 0,
			duplicates INTEGER NOT NULL DEFAULT 0,
			refusals   INTEGER NOT NULL DEFAULT 0, first_seq INTEGER, last_seq INTEGER, duplicates_15 INTEGER NOT NULL DEFAULT 0, duplicates_30 INTEGER NOT NULL DEFAULT 0, duplicates_45 INTEGER NOT NULL DEFAULT 0,
			PRIMARY KEY (hour, source)
		) WITHOUT ROWID;
INSERT INTO hourly_totals VALUES(499657,'01uj9gde69wyqie',2,0,1,4,5,0,0,0);
INSERT INTO hourly_totals VALUES(499657,'bfoc2pwklfy5tps',3,0,0,6,8,0,0,0);
INSERT INTO hourly_totals VALUES(499657,'nlxp0nhty52j464',6,2,0,1,13,0,0,0);
INSERT INTO hourly_totals VALUES(499657,'pes021mku1nrswh',2,0,0,9,10,0,0,0);
CREATE TABLE refusals (
			id         INTEGER PRIMARY KEY,
			source     TEXT NOT NULL,
			refused_at INTEGER NOT NULL,
			status     INTEGER NOT NULL,
			kind       TEXT NOT NULL,
			message    TEXT NOT NULL
		);
INSERT INTO refusals VALUES(1,'01uj9gde69wyqie',1798765387246,401,'signature','the signature in Stripe-Signature does not match; paste the sender''s secret into this source again, and check that no proxy changes the body');
CREATE TABLE summary_tries (
			seq           INTEGER NOT NULL,
			number        INTEGER NOT NULL,
			started_at    INTEGER NOT NULL,
			took_ms       INTEGER NOT NULL,
			model         TEXT NOT NULL,
			input_tokens  INTEGER NOT NULL,
			output_tokens INTEGER NOT NULL,
			problem       TEXT NOT NULL,
			detail        TEXT NOT NULL, line TEXT NOT NULL DEFAULT '',
			PRIMARY KEY (seq, number)
		) WITHOUT ROWID;
INSERT INTO summary_tries VALUES(11,1,1798765387615,1,'scripted-model',100,10,'','','Model: café order');
INSERT INTO summary_tries VALUES(12,1,1798765387629,0,'scripted-model',100,10,'The provider declined to summarise this content.','','');
CREATE TABLE model_usage (
			day    INTEGER PRIMARY KEY,
			calls  INTEGER NOT NULL DEFAULT 0,
			tokens INTEGER NOT NULL DEFAULT 0
		);
INSERT INTO model_usage VALUES(20819,3,220);
CREATE TABLE model_wait (
			id      INTEGER PRIMARY KEY CHECK (id = 1),
			account TEXT NOT NULL,
			until   INTEGER NOT NULL,
			cause   TEXT NOT NULL
		, saved_at INTEGER NOT NULL DEFAULT 0);
CREATE TABLE summary_bodiless (
			source TEXT NOT NULL,
			state  TEXT NOT NULL,
			events INTEGER NOT NULL,
			PRIMARY KEY (source, state)
		) WITHOUT ROWID;
INSERT INTO summary_bodiless VALUES('nlxp0nhty52j464','skipped',2);
CREATE TABLE outboxes (
			id          INTEGER PRIMARY KEY AUTOINCREMENT,
			destination TEXT UNIQUE,

			-- Always equal to the counts over forwards.
			pending   INTEGER NOT NULL DEFAULT 0,
			delivered INTEGER NOT NULL DEFAULT 0,
			failed    INTEGER NOT NULL DEFAULT 0,

			streak        INTEGER NOT NULL DEFAULT 0,
			failing_since INTEGER NOT NULL DEFAULT 0,
			resume_at     INTEGER NOT NULL DEFAULT 0,
			gone          INTEGER NOT NULL DEFAULT 0,
			tried_at      INTEGER NOT NULL DEFAULT 0,
			delivered_at  INTEGER NOT NULL DEFAULT 0,
			answer        TEXT NOT NULL DEFAULT '',

			retry_asked_at INTEGER NOT NULL DEFAULT 0 -- set until every failure before it is due again
		, routed INTEGER NOT NULL DEFAULT 0, expired INTEGER NOT NULL DEFAULT 0, redirect INTEGER NOT NULL DEFAULT 0, ruled INTEGER NOT NULL DEFAULT 0);
INSERT INTO outboxes VALUES(1,'nbovwu4543h5co5',1,2,0,0,0,0,0,1798765387631,1798765387631,'Answered 200 OK.',0,13,0,0,0);
CREATE TABLE forwards (
			seq      INTEGER NOT NULL,
			outbox   INTEGER NOT NULL,
			again    INTEGER NOT NULL DEFAULT 0, -- when an admin asked for it, in microseconds
			state    TEXT NOT NULL DEFAULT 'pending', -- or 'delivered', 'failed', 'cancelled'
			due      INTEGER NOT NULL,
			tries    INTEGER NOT NULL DEFAULT 0,
			failures INTEGER NOT NULL DEFAULT 0, -- its place in the retry schedule
			tried_at INTEGER NOT NULL DEFAULT 0,
			status   INTEGER NOT NULL DEFAULT 0,
			answer   TEXT NOT NULL DEFAULT '', -- in our words
			reply    TEXT NOT NULL DEFAULT '', undecided   INTEGER NOT NULL DEFAULT 0, hastened    INTEGER NOT NULL DEFAULT 0, batch_first INTEGER NOT NULL DEFAULT 0, batch_last  INTEGER NOT NULL DEFAULT 0, key        INTEGER NOT NULL DEFAULT 0, place      INTEGER NOT NULL DEFAULT 0, not_before INTEGER NOT NULL DEFAULT 0, stale_at   INTEGER NOT NULL DEFAULT 0, -- in the destination's, which may quote the event
			PRIMARY KEY (seq, outbox, again)
		) WITHOUT ROWID;
INSERT INTO forwards VALUES(11,1,0,'delivered',0,1,0,1798765387612,200,'Answered 200 OK.','',0,0,0,0,0,0,0,0);
INSERT INTO forwards VALUES(12,1,0,'delivered',0,1,0,1798765387627,200,'Answered 200 OK.','',0,0,0,0,0,0,0,0);
INSERT INTO forwards VALUES(13,1,0,'pending',1798765387637,0,0,0,0,'','',0,0,0,0,0,0,0,0);
CREATE TABLE uptime (
			id         INTEGER PRIMARY KEY,
			started_at INTEGER NOT NULL,
			seen_at    INTEGER NOT NULL,
			ended_by   TEXT NOT NULL DEFAULT '' -- 'stop', 'storage', 'restore', or '' for a kill
		, fault TEXT NOT NULL DEFAULT '', clock_confirmed INTEGER NOT NULL DEFAULT 0);
INSERT INTO uptime VALUES(1,1798765386524,1798765386808,'stop','',0);
INSERT INTO uptime VALUES(2,1798765386870,1798765386870,'','',0);
CREATE TABLE write_probe (filler BLOB NOT NULL);
CREATE TABLE alerts (
			key       TEXT PRIMARY KEY,
			title     TEXT NOT NULL,
			detail    TEXT NOT NULL,
			since     INTEGER NOT NULL,
			relapsed  INTEGER NOT NULL,
			announced INTEGER NOT NULL
		, causes TEXT NOT NULL DEFAULT '') WITHOUT ROWID;
CREATE TABLE alert_messages (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE invitations (
			token_hash TEXT PRIMARY KEY,
			email      TEXT NOT NULL UNIQUE,
			invited_by TEXT NOT NULL,
			expires_at INTEGER NOT NULL
		, role TEXT NOT NULL DEFAULT 'viewer', sources TEXT) WITHOUT ROWID;
INSERT INTO invitations VALUES('f0af603a94f4f32d9d22ad02babfa110c157ace082a0803f871481b4dc27c08f','invited@example.com','admin@example.com',4102444800000,'viewer','null');
CREATE TABLE relayed (
			run  TEXT NOT NULL,
			low  INTEGER NOT NULL,
			high INTEGER NOT NULL,
			PRIMARY KEY (run, low)
		) WITHOUT ROWID;
CREATE TABLE set_aside (
			id        INTEGER PRIMARY KEY AUTOINCREMENT,
			key       TEXT NOT NULL UNIQUE,
			queued_at INTEGER NOT NULL,
			reason    TEXT NOT NULL,
			message   BLOB NOT NULL
		);
CREATE TABLE set_aside_total (count INTEGER NOT NULL);
INSERT INTO set_aside_total VALUES(0);
CREATE TABLE cursors (name TEXT PRIMARY KEY, seq INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO cursors VALUES('attention',8);
INSERT INTO cursors VALUES('attention_past',0);
INSERT INTO cursors VALUES('deleted',0);
INSERT INTO cursors VALUES('release 2',0);
INSERT INTO cursors VALUES('search',13);
INSERT INTO cursors VALUES('triage',13);
INSERT INTO cursors VALUES('types',3);
CREATE TABLE conversion (below INTEGER NOT NULL, total INTEGER NOT NULL, done INTEGER NOT NULL);
INSERT INTO conversion VALUES(0,0,0);
CREATE TABLE envelopes (
			id       INTEGER PRIMARY KEY,
			last_seq INTEGER NOT NULL,
			size     INTEGER NOT NULL,
			body     BLOB NOT NULL, -- packed
			items    TEXT NOT NULL  -- a JSON array with each item's seq, negative for a duplicate
		);
INSERT INTO envelopes VALUES(1,3,13,X'28b52ffd0400d90300504f5354200a4163636570742d456e636f64696e673a20677a69700a436f6e74656e742d4c656e6774683a203132320a436f6e74656e742d547970653a206170706c69636174696f6e2f6a736f6e0a557365722d4167656e743a20476f2d687474702d636c69656e742f312e310a5b0030002c0031002c0032005d64051a77','[1,2,3]');
INSERT INTO envelopes VALUES(7,8,9,X'28b52ffd0400c10200504f5354200a4163636570742d456e636f64696e673a20677a69700a436f6e74656e742d4c656e6774683a203131340a557365722d4167656e743a20476f2d687474702d636c69656e742f312e310a5b0030002c0031005d8b1b75d7','[7,8]');
INSERT INTO envelopes VALUES(9,10,12,X'28b52ffd0400190300504f53542f6e6f7274682f37200a4163636570742d456e636f64696e673a20677a69700a436f6e74656e742d4c656e6774683a203233360a557365722d4167656e743a20476f2d687474702d636c69656e742f312e310a5b0030002c0a09090031005dd5d462c0','[9,10]');
CREATE TABLE search_purge (asked INTEGER NOT NULL, done INTEGER NOT NULL, scrubbed INTEGER NOT NULL DEFAULT 0);
INSERT INTO search_purge VALUES(1,1,1);
CREATE TABLE summary_queue (
		seq      INTEGER PRIMARY KEY,
		asked_at INTEGER NOT NULL DEFAULT 0,  -- when an admin asked for this one event
		run      TEXT NOT NULL DEFAULT '',    -- the run that queued it
		due      INTEGER NOT NULL DEFAULT 0,
		attempts INTEGER NOT NULL DEFAULT 0,
		lease    TEXT NOT NULL DEFAULT ''
	);
INSERT INTO summary_queue VALUES(13,0,'',1798765507637,0,'H66YZUUCYO42MGZNZMXN3G7JXQ');
CREATE TABLE summary_runs (
		state    TEXT PRIMARY KEY,
		asked_at INTEGER NOT NULL,
		up_to    INTEGER NOT NULL, -- the end of the log when it was asked for
		total    INTEGER NOT NULL,
		below    INTEGER NOT NULL, -- the seq at which queueing goes on; 0 when it is over
		queued   INTEGER NOT NULL
	) WITHOUT ROWID;
CREATE TABLE held_requests (
			id          INTEGER PRIMARY KEY AUTOINCREMENT, -- never given twice, so an old link opens no other request
			source      TEXT NOT NULL,
			received_at INTEGER NOT NULL,
			status      INTEGER NOT NULL, -- these three are of its latest refusal
			kind        TEXT NOT NULL,
			message     TEXT NOT NULL,
			needs_check INTEGER NOT NULL, -- its source was not open when it came
			pasted      INTEGER NOT NULL, -- an admin's sample, which never becomes an event
			peer        INTEGER NOT NULL, -- hashes by which the room is shared
			shape       INTEGER NOT NULL,
			weight      INTEGER NOT NULL, -- the bytes that count against the room
			url         TEXT NOT NULL,    -- without the query
			seals       BLOB NOT NULL,    -- salted hashes of the credentials that were dropped
			size        INTEGER NOT NULL,
			body        BLOB NOT NULL     -- head and body, packed as in bodies
		, local INTEGER NOT NULL DEFAULT 0);
INSERT INTO held_requests VALUES(1,'01uj9gde69wyqie',1798765387246,401,'signature','the signature in Stripe-Signature does not match; paste the sender''s secret into this source again, and check that no proxy changes the body',1,0,-6108707259452042939,1962832988248691895,512,'http://127.0.0.1:32843/webhook/stripe',X'7b2273616c74223a22535652615230464253544d3153307848576a5179576c6c6154317056516c497a5744513d227d',134,X'28b52ffd44005700b90a00504f5354200a4163636570742d456e636f64696e673a20677a69700a436f6e74656e742d4c656e6774683a203133340a436f6e74656e742d547970653a206170706c69636174696f6e2f6a736f6e0a5374726970652d5369676e61747572653a20743d313739383736353338372c76313d343065333835333461326433663866383632393738373635336234386266663362646665346466616435316637353363663162316361393535326661356637630a557365722d4167656e743a20476f2d687474702d636c69656e742f312e310a7b226964223a226576745f7369676e6564222c2274797065223a226368617267652e737563636565646564222c2263726561746564223a313737323434363530302c226c6976656d6f6465223a66616c73652c2264617461223a7b226f626a656374223a7b22616d6f756e74223a313939392c2263757272656e6379223a22757364227d7d7deeb9b532',1);
CREATE TABLE forward_tries (
		seq        INTEGER NOT NULL,
		outbox     INTEGER NOT NULL,
		again      INTEGER NOT NULL,
		number     INTEGER NOT NULL,
		started_at INTEGER NOT NULL,
		took       INTEGER NOT NULL,
		status     INTEGER NOT NULL,
		answer     TEXT NOT NULL,
		reply      TEXT NOT NULL,
		head       TEXT NOT NULL,    -- as sent, with secrets hidden
		body       BLOB,             -- what was sent that is not the event's own
		rest       TEXT NOT NULL, delivered INTEGER NOT NULL DEFAULT 0,    -- what followed that: 'payload', 'original', 'cut' or nothing
		PRIMARY KEY (seq, outbox, again, number)
	) WITHOUT ROWID;
INSERT INTO forward_tries VALUES(11,1,0,1,1798765387612,800,200,'Answered 200 OK.','',replace('POST http://127.0.0.1:45989\nContent-Type: application/json\nIdempotency-Key: msg_ad4b1afa257719066bbb29016f477e7c\nUser-Agent: Onceover\nWebhook-Id: msg_ad4b1afa257719066bbb29016f477e7c\nWebhook-Signature: (hidden)\nWebhook-Timestamp: 1798765387\n','\n',char(10)),X'7b226576656e745f6964223a22646f6e65222c22736f75726365223a2264656661756c74222c2274797065223a22222c2273756d6d617279223a22636166c3a9206f72646572222c2272656365697665645f6174223a22323032372d30312d30315430313a30333a30372e3630365a222c2274657374223a66616c73652c226c696e6b223a22687474703a2f2f3132372e302e302e313a33323834332f6576656e74732f3031613263656335396635363762633161653963353936623461353538383037222c227061796c6f6164223a','payload',1);
INSERT INTO forward_tries VALUES(12,1,0,1,1798765387627,3216,200,'Answered 200 OK.','',replace('POST http://127.0.0.1:45989\nContent-Type: application/json\nIdempotency-Key: msg_9de26acb5057433b28d545d25fbec846\nUser-Agent: Onceover\nWebhook-Id: msg_9de26acb5057433b28d545d25fbec846\nWebhook-Signature: (hidden)\nWebhook-Timestamp: 1798765387\n','\n',char(10)),X'7b226576656e745f6964223a226661696c6564222c22736f75726365223a2264656661756c74222c2274797065223a22222c2273756d6d617279223a224576656e74207265636569766564222c2272656365697665645f6174223a22323032372d30312d30315430313a30333a30372e3632335a222c2274657374223a66616c73652c226c696e6b223a22687474703a2f2f3132372e302e302e313a33323834332f6576656e74732f3031613263656335396636373732623839623764366132613465316634346565222c227061796c6f6164223a','payload',1);
CREATE TABLE forward_totals (
		outbox    INTEGER NOT NULL,
		quarter   INTEGER NOT NULL, -- quarter hours since 1970, so that they add up to any zone's days
		delivered INTEGER NOT NULL,
		failures  INTEGER NOT NULL,
		PRIMARY KEY (outbox, quarter)
	) WITHOUT ROWID;
INSERT INTO forward_totals VALUES(1,1998628,2,0);
CREATE TABLE backfills (
		outbox     INTEGER NOT NULL,
		again      INTEGER NOT NULL,
		started_at INTEGER NOT NULL,
		filter     TEXT NOT NULL,              -- JSON
		cursor     INTEGER NOT NULL DEFAULT 0,
		up_to      INTEGER NOT NULL,           -- the end of the log when it was asked for
		total      INTEGER NOT NULL DEFAULT -1, -- until it has been counted
		seen       INTEGER NOT NULL DEFAULT 0, -- of total
		pending    INTEGER NOT NULL DEFAULT 0,
		delivered  INTEGER NOT NULL DEFAULT 0,
		failed     INTEGER NOT NULL DEFAULT 0,
		cancelled  INTEGER NOT NULL DEFAULT 0, skipped INTEGER NOT NULL DEFAULT 0, owed INTEGER NOT NULL DEFAULT 0,
		PRIMARY KEY (outbox, again)
	) WITHOUT ROWID;
CREATE TABLE types (id INTEGER PRIMARY KEY, name TEXT NOT NULL COLLATE NOCASE, source TEXT NOT NULL, UNIQUE (name, source));
INSERT INTO types VALUES(1,'cart.left','nlxp0nhty52j464');
CREATE TABLE event_types (type INTEGER NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (type, seq)) WITHOUT ROWID;
INSERT INTO event_types VALUES(1,3);
CREATE TABLE `wordings` (`by` TEXT DEFAULT '' NOT NULL, `created_at` TEXT DEFAULT '' NOT NULL, `id` TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL, `new_only` BOOLEAN DEFAULT FALSE NOT NULL, `source` TEXT DEFAULT '' NOT NULL, `state` TEXT DEFAULT '' NOT NULL, `template` TEXT DEFAULT '' NOT NULL, `type` TEXT DEFAULT '' NOT NULL, `updated_at` TEXT DEFAULT '' NOT NULL);
INSERT INTO wordings VALUES('admin','2027-01-01 01:03:07.318Z','uowysjtz7r6sf2u',0,'bfoc2pwklfy5tps','active','A cart of {items} items','cart.*','2027-01-01 01:03:07.318Z');
CREATE TABLE rewordings (
		source  TEXT NOT NULL,
		type    TEXT NOT NULL,
		below   INTEGER NOT NULL,
		changed INTEGER NOT NULL DEFAULT 0, restarts INTEGER NOT NULL DEFAULT 0,
		PRIMARY KEY (source, type)
	) WITHOUT ROWID;
CREATE TABLE wording_requests (
		source   TEXT NOT NULL,
		type     TEXT NOT NULL COLLATE NOCASE, -- * for events without one
		events   INTEGER NOT NULL DEFAULT 0,
		asked_at INTEGER NOT NULL DEFAULT 0,   -- when an admin asked
		due      INTEGER NOT NULL DEFAULT 0,
		attempts INTEGER NOT NULL DEFAULT 0,
		open     INTEGER NOT NULL DEFAULT 1,
		cause    TEXT NOT NULL DEFAULT '',     -- why no proposal came of it
		PRIMARY KEY (source, type)
	) WITHOUT ROWID;
INSERT INTO wording_requests VALUES('nlxp0nhty52j464','(none)',2,0,0,0,1,'');
CREATE TABLE summary_ranks (rank INTEGER NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (rank, seq)) WITHOUT ROWID;
INSERT INTO summary_ranks VALUES(2,13);
CREATE TABLE summary_skips (seq INTEGER PRIMARY KEY, reason INTEGER NOT NULL);
CREATE TABLE summary_corrections (seq INTEGER PRIMARY KEY, line TEXT NOT NULL, author TEXT NOT NULL, state TEXT NOT NULL);
CREATE TABLE model_calls (
		day     INTEGER NOT NULL,
		purpose TEXT NOT NULL,
		source  TEXT NOT NULL,
		type    TEXT NOT NULL,
		calls   INTEGER NOT NULL,
		PRIMARY KEY (day, purpose, source, type)
	) WITHOUT ROWID;
INSERT INTO model_calls VALUES(20819,'general','nlxp0nhty52j464','',2);
INSERT INTO model_calls VALUES(20819,'other','nlxp0nhty52j464','',1);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE event_references (seq INTEGER PRIMARY KEY, about TEXT NOT NULL);
INSERT INTO event_references VALUES(6,replace('placed	order	42.50	EUR	\norder	5512	je+','\n',char(10)));
INSERT INTO event_references VALUES(7,replace('payment failed	order			\norder	5512	je','\n',char(10)));
INSERT INTO event_references VALUES(9,replace('paid	order	80.00	EUR	\norder	7001	je\npayment	p1	je','\n',char(10)));
INSERT INTO event_references VALUES(10,replace('refunded	order	12.50	EUR	\norder	7001	je\nrefund	r1	je','\n',char(10)));
INSERT INTO event_references VALUES(11,replace('\norder	1234	je','\n',char(10)));
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table','search','search',0,'CREATE VIRTUAL TABLE search USING fts5 (words, content = '''', contentless_delete = 1, tokenize = ''unicode61 remove_diacritics 2'')');
CREATE TABLE IF NOT EXISTS 'search_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO search_data VALUES(1,X'1d817c');
INSERT INTO search_data VALUES(10,X'00000004ff00000103050000051201010111000001010101121200000202010113130000030301011414000002040101151500000300000000');
INSERT INTO search_data VALUES(137438953473,X'0000019010303031756a396764653639777971696504020201020201023130050211023f353536353235393364626130363936376466303632623138343635393138343638633531623265333066383834373734663063353533343762633839323164050205020937373234343635303004021002013904020c030239390402120102393904020d01016105020a0102626505020f02036f647905020b02047974657305021201066368617267650404070502046f756c6405020d01056576656e7405020703017404020401046a736f6e05021501036e6f7405040e0801026f6604020b01047265616405021003066365697665640502080106736861323536050204020569676e6564040205020875636365656465640404080801047468617405020c01037573640402140104776974680502090102ca9e040e03050508040404010803050f050306616d6f756e7404021603076372656174656404021703046461746104021803066f626a6563740402190308ca9e61313970393904021a050373333604021b0603616e79050217041707440e060707060708090c090a06090907090b0b0a0e090809130b0c090b0d08');
INSERT INTO search_data VALUES(274877906945,X'0000014f02303308040c050102343206040d070102353006040e07020335313206040c0601040c04010161080209010f62666f633270776b6c667935747073060202010202010202010463617274080604040602067265617465640604070501086465636c696e6564070204010365757206021501066661696c65640704070501056974656d7308020d01046c65667408020701026f6608020b020472646572060606050401020b01077061796d656e740704060502056c616365640602040102ca9e060e03040509040504010a0304050704010a030405080403026964060217010210040474656d7308021103056f726465720602180102110305746f74616c0602190307ca9e613432703506021a050c6f6f72646572ca9e3535313206021b010212050e726570333861746537797137766e06021d0102140505733833363406021c0603616e79070213010212040708080d061a0b0c0d080c0a09070e0d0a1b0a090d0a0c14160a');
INSERT INTO search_data VALUES(412316860417,X'000001690330303009040e09010231320a040d09010235300a040e0901043730303109040c0801040c080102383009040d09010365757209021701021701056f7264657209020b01020b0102703109021002036169640902040305796d656e7409040605020e65733032316d6b75316e72737768090202010202010272310a021002056566756e640a040605070265640a0204010973756363656564656409040705010407050102ca9e09100304050904040504011003040509040405040306616d6f756e740902190102190302696409021a01021a03056f7264657209021b01021b03077061796d656e7409021c0306726566756e640a021c0307ca9e61313270350a021d060338307009021d050c6f6f72646572ca9e3730303109021e01021e050e72676273796b686d6e7668336e680a0221060d6a63643476713576387937766e090220010220060d7973326e337a367079313067370902210505733833363409021f01021f040808080e080b0d07080b16070b0713180e0a0d0c0b0c0814131512');
INSERT INTO search_data VALUES(549755813889,X'000000cd0530313233340b020d0401350b020f0104636166650b0407050104646f6e650b020401056576656e740c020601020601066661696c65640c020401056d6f64656c0b0206010f6e6c7870306e68747935326a3436340b020201020201020201056f726465720b040805010770656e64696e670d0204010872656365697665640c02070102070102ca9e0b0c0304060504040106030405010603040503056f726465720b02110310ca9e723065703665676770796637766e0b0213050473616e790b02120102090102090409060a090d0b0a1a0b0c10160a15');
INSERT INTO search_data VALUES(2473901162497,X'0000004d0530636172740304060501046c65667403040705010f6e6c7870306e68747935326a3436340302020107736b69707065640302040102ca9e0308030405050306ca9e73616e7903020c040a0a140c0a');
CREATE TABLE IF NOT EXISTS 'search_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
INSERT INTO search_idx VALUES(1,X'',2);
INSERT INTO search_idx VALUES(2,X'',2);
INSERT INTO search_idx VALUES(3,X'',2);
INSERT INTO search_idx VALUES(4,X'',2);
INSERT INTO search_idx VALUES(18,X'',2);
CREATE TABLE IF NOT EXISTS 'search_docsize'(id INTEGER PRIMARY KEY, sz BLOB, origin INTEGER);
INSERT INTO search_docsize VALUES(3,X'0b',1);
INSERT INTO search_docsize VALUES(4,X'1a',18);
INSERT INTO search_docsize VALUES(5,X'16',18);
INSERT INTO search_docsize VALUES(6,X'1c',19);
INSERT INTO search_docsize VALUES(7,X'13',19);
INSERT INTO search_docsize VALUES(8,X'11',19);
INSERT INTO search_docsize VALUES(9,X'20',20);
INSERT INTO search_docsize VALUES(10,X'20',20);
INSERT INTO search_docsize VALUES(11,X'12',21);
INSERT INTO search_docsize VALUES(12,X'08',21);
INSERT INTO search_docsize VALUES(13,X'08',21);
CREATE TABLE IF NOT EXISTS 'search_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO search_config VALUES('automerge',0);
INSERT INTO search_config VALUES('crisismerge',32);
INSERT INTO search_config VALUES('deletemerge',25);
INSERT INTO search_config VALUES('usermerge',12);
INSERT INTO search_config VALUES('version',4);
CREATE TABLE search_rules (source TEXT PRIMARY KEY, rules TEXT NOT NULL, below INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO search_rules VALUES('01uj9gde69wyqie','stripe [] []',0);
INSERT INTO search_rules VALUES('bfoc2pwklfy5tps','generic [] []',0);
INSERT INTO search_rules VALUES('nlxp0nhty52j464','generic [] []',0);
INSERT INTO search_rules VALUES('pes021mku1nrswh','generic [] []',0);
CREATE TABLE saved_searches (
			account TEXT NOT NULL, -- an admin's or a viewer's record id
			name    TEXT NOT NULL COLLATE NOCASE,
			id      TEXT NOT NULL,
			query   TEXT NOT NULL,
			PRIMARY KEY (account, name)
		) WITHOUT ROWID;
CREATE TABLE `expectations` (`alert` BOOLEAN DEFAULT FALSE NOT NULL, `created_at` TEXT DEFAULT '' NOT NULL, `id` TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL, `name` TEXT DEFAULT '' NOT NULL, `paused` BOOLEAN DEFAULT FALSE NOT NULL, `slug` TEXT DEFAULT '' NOT NULL, `source` TEXT DEFAULT '' NOT NULL, `then_source` TEXT DEFAULT '' NOT NULL, `then_types` JSON DEFAULT NULL, `types` JSON DEFAULT NULL, `updated_at` TEXT DEFAULT '' NOT NULL, `within_minutes` NUMERIC DEFAULT 0 NOT NULL);
INSERT INTO expectations VALUES(0,'2027-01-01 01:03:07.321Z','xwo18jauuyncofo','Shipped in time',0,'shipped-in-time','','','["order.shipped"]','["order.created"]','2027-01-01 01:03:07.321Z',60);
CREATE TABLE attention (
		seq        INTEGER NOT NULL,
		kind       TEXT NOT NULL,              -- 'problem', 'expectation' or 'forward'
		about      TEXT NOT NULL DEFAULT '',   -- the expectation's id, or the outbox's
		source     TEXT NOT NULL,
		state      TEXT NOT NULL,              -- 'waiting', 'open', 'handled' or 'settled'
		opened_at  INTEGER NOT NULL DEFAULT 0,
		check_at   INTEGER NOT NULL DEFAULT 0, -- when its story is next read; 1 for at once, 0 for never
		settled_by INTEGER NOT NULL DEFAULT 0, -- the seq of that event
		announce   INTEGER NOT NULL DEFAULT 0, since INTEGER NOT NULL DEFAULT 0, unchecked INTEGER NOT NULL DEFAULT 0, -- an alert is owed
		PRIMARY KEY (seq, kind, about)
	) WITHOUT ROWID;
INSERT INTO attention VALUES(6,'expectation','xwo18jauuyncofo','bfoc2pwklfy5tps','waiting',0,1798768987323,0,0,1798765387323,0);
INSERT INTO attention VALUES(7,'problem','','bfoc2pwklfy5tps','open',1798765387407,1798765392408,0,0,0,0);
CREATE TABLE expectation_totals (expectation TEXT PRIMARY KEY, met INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE notes (
		id         INTEGER PRIMARY KEY AUTOINCREMENT,
		seq        INTEGER NOT NULL,
		mark       TEXT NOT NULL, -- 'handled', 'reopened', or '' for a note alone
		account    TEXT NOT NULL,
		author     TEXT NOT NULL, -- the name at that time, which outlives the account
		written_at INTEGER NOT NULL,
		text       TEXT NOT NULL
	);
INSERT INTO notes VALUES(1,7,'','vl9brx8u2r195d2','admin@example.com',1798765387489,'Sent a new link');
CREATE TABLE digest (
			destination TEXT NOT NULL DEFAULT '',      -- a chat or e-mail destination's id
			mailto      TEXT NOT NULL DEFAULT '',      -- or addresses of its own; with neither it is off
			minute      INTEGER NOT NULL DEFAULT 480,  -- of the day
			zone        TEXT NOT NULL DEFAULT '',
			set_at      INTEGER NOT NULL DEFAULT 0,
			sent_day    TEXT NOT NULL DEFAULT '',      -- the day that the last one was about
			sent_at     INTEGER NOT NULL DEFAULT 0,
			failure     TEXT NOT NULL DEFAULT ''
		);
INSERT INTO digest VALUES('','',480,'',0,'',0,'');
CREATE TABLE tokens (
			id         TEXT PRIMARY KEY,
			hash       TEXT NOT NULL UNIQUE,
			name       TEXT NOT NULL,
			admin      INTEGER NOT NULL,
			bodies     INTEGER NOT NULL,
			sources    TEXT NOT NULL, -- ids as JSON, or null for all. A relation would turn a deleted source into all
			created_by TEXT NOT NULL,
			created_at INTEGER NOT NULL,
			expires_at INTEGER NOT NULL,
			used_at    INTEGER NOT NULL,
			revoked_at INTEGER NOT NULL
		) WITHOUT ROWID;
INSERT INTO tokens VALUES('y5ycwtxniceu3o3','0021bba84a911a81a4d9bbc5acc4b38a20f7e99ee36346b7fc919028e528345f','laptop',0,0,'["bfoc2pwklfy5tps"]','',1798765387533,0,0,0);
CREATE TABLE epochs (
			after    INTEGER PRIMARY KEY,
			id       INTEGER NOT NULL, -- when it began, in Unix microseconds
			restored INTEGER NOT NULL  -- later events were lost just before it
		);
INSERT INTO epochs VALUES(0,1798765386524116,0);
INSERT INTO epochs VALUES(3,1798765386870347,0);
CREATE TABLE source_changes (
			source      TEXT PRIMARY KEY,
			settings_at TEXT NOT NULL DEFAULT '', -- the last change to how requests are checked or read
			moved_at    TEXT NOT NULL DEFAULT '',
			former_slug TEXT NOT NULL DEFAULT ''
		) WITHOUT ROWID;
INSERT INTO source_changes VALUES('01uj9gde69wyqie','2027-01-01 01:03:07.240Z','','');
INSERT INTO source_changes VALUES('nlxp0nhty52j464','2027-01-01 01:03:05.986Z','','');
CREATE TABLE provider_rules (
			id      INTEGER PRIMARY KEY CHECK (id = 1),
			domains TEXT,
			role    TEXT NOT NULL DEFAULT 'viewer',
			sources TEXT,
			admins  INTEGER NOT NULL DEFAULT 0
		);
INSERT INTO provider_rules VALUES(1,NULL,'viewer',NULL,0);
CREATE TABLE ended_sessions (
			token_hash TEXT PRIMARY KEY,
			expires_at INTEGER NOT NULL
		) WITHOUT ROWID;
CREATE TABLE checklist (id INTEGER PRIMARY KEY CHECK (id = 1), hidden INTEGER NOT NULL);
INSERT INTO checklist VALUES(1,1);
CREATE TABLE audit (
			id      TEXT PRIMARY KEY,
			at      INTEGER NOT NULL,
			who     TEXT NOT NULL,
			via     TEXT NOT NULL,
			address TEXT NOT NULL,
			kind    TEXT NOT NULL,
			action  TEXT NOT NULL,
			subject TEXT NOT NULL,
			link    TEXT NOT NULL,
			detail  TEXT NOT NULL
		) WITHOUT ROWID;
INSERT INTO audit VALUES('01a2cec5-9cea-78b2-9337-c652e21adab3',1798765386986,'admin@example.com','page','127.0.0.1','sign-in','Signed in with a password','','','');
INSERT INTO audit VALUES('01a2cec5-9cf6-70d9-aba7-5212deac2b3a',1798765386998,'admin@example.com','page','127.0.0.1','erase','Erased the event','01a2cec59b5576f9bb6d588a877f01f4 from default','/events/01a2cec59b5576f9bb6d588a877f01f4','');
INSERT INTO audit VALUES('01a2cec5-9d49-7afd-b739-4a019142f191',1798765387081,'admin@example.com','page','127.0.0.1','sign-in','Signed in with a password','','','');
INSERT INTO audit VALUES('01a2cec5-9d4d-7356-a484-770a3f573594',1798765387085,'admin@example.com','page','127.0.0.1','access','Invited','support@example.com','','role: viewer · Every source');
INSERT INTO audit VALUES('01a2cec5-9d95-7463-89d6-0710faf50d18',1798765387157,'support@example.com','page','127.0.0.1','access','Added the account','support@example.com','/viewers/8k03btxios0o6jw','role: viewer');
INSERT INTO audit VALUES('01a2cec5-9dd9-739d-a28c-9dd1f9ea3da1',1798765387225,'support@example.com','page','127.0.0.1','sign-in','Signed in with a password','','','');
INSERT INTO audit VALUES('01a2cec5-9ddd-7249-b4eb-4bf04c53b7c7',1798765387229,'admin@example.com','page','127.0.0.1','access','Invited','invited@example.com','','role: viewer · Every source');
INSERT INTO audit VALUES('01a2cec5-9de1-75e6-b92b-93a949361c5c',1798765387233,'admin@example.com','page','127.0.0.1','change','Added the source','stripe','/sources/01uj9gde69wyqie','slug: stripe · preset: stripe · skip_model: true · open: true');
INSERT INTO audit VALUES('01a2cec5-9de9-7c55-b682-535c643d6d96',1798765387241,'admin@example.com','page','127.0.0.1','change','Changed the source','stripe','/sources/01uj9gde69wyqie','secret · previous_secret · previous_secret_expires_at: empty → 2126-12-08 01:03:07.240Z');
INSERT INTO audit VALUES('01a2cec5-9e32-7a1d-b4ca-d7856897f489',1798765387314,'admin@example.com','API','127.0.0.1','sign-in','Signed in with a password','','','');
INSERT INTO audit VALUES('01a2cec5-9e35-7813-b2a2-6dcc76b6e13e',1798765387317,'admin@example.com','API','127.0.0.1','change','Added the source','shop','/sources/bfoc2pwklfy5tps','slug: shop · preset: generic · skip_model: true · open: true');
INSERT INTO audit VALUES('01a2cec5-9e37-7ea0-866b-7f096863efab',1798765387319,'admin@example.com','API','127.0.0.1','change','Added the wording','cart.* of shop','/wordings/uowysjtz7r6sf2u','source: shop · type: cart.* · state: active · by: admin');
INSERT INTO audit VALUES('01a2cec5-9e39-7cbd-93d6-41dd004f0226',1798765387321,'admin@example.com','API','127.0.0.1','change','Added the expectation','Shipped in time','/expectations/xwo18jauuyncofo/edit','name: Shipped in time · slug: shipped-in-time · types: ["order.created"] · then_types: ["order.shipped"] · within_minutes: 60');
INSERT INTO audit VALUES('01a2cec5-9eda-71b1-973d-d5b2f985a1fc',1798765387482,'admin@example.com','page','127.0.0.1','sign-in','Signed in with a password','','','');
INSERT INTO audit VALUES('01a2cec5-9ee2-711b-b735-a7170cdcd02c',1798765387490,'admin@example.com','page','127.0.0.1','change','Wrote a note on the event','01a2cec59e3d7b1cadfdfb698f4e0796 from shop','/events/01a2cec59e3d7b1cadfdfb698f4e0796','');
INSERT INTO audit VALUES('01a2cec5-9f0e-79dd-aa0b-ec0172a13611',1798765387534,'','command','','access','Made the token','laptop','','scope: read · sources: shop');
INSERT INTO audit VALUES('01a2cec5-9f13-7542-b9e0-d7dc0b9000fd',1798765387539,'admin@example.com','API','127.0.0.1','change','Added the source','till','/sources/pes021mku1nrswh','slug: till · preset: generic · skip_model: true · open: true');
INSERT INTO audit VALUES('01a2cec5-9f55-7b09-a477-ce06ef045f2d',1798765387605,'admin@example.com','API','127.0.0.1','change','Added the destination','127-0-0-1','/destinations/nbovwu4543h5co5','source: default · format: standard · slug: 127-0-0-1');
INSERT INTO audit VALUES('01a2cec5-9f60-7c73-806e-7dccd0686ae9',1798765387616,'admin@example.com','page','127.0.0.1','forward','Replayed','the event 01a2cec59f567bc1ae9c596b4a558807','','');
INSERT INTO audit VALUES('01a2cec5-9f7a-7710-b6bd-eebf8f5c4bad',1798765387642,'admin@example.com','page','127.0.0.1','change','Changed the destination','127-0-0-1','/destinations/nbovwu4543h5co5','paused: false → true');
INSERT INTO audit VALUES('01a2cec5-9fc4-77b5-af88-2bdff4c5f4d5',1798765387716,'admin@example.com','page','127.0.0.1','sign-in','Signed in with a password','','','');
INSERT INTO audit VALUES('01a2cec5-9fd0-7433-9fe6-326a500f1758',1798765387728,'admin@example.com','page','127.0.0.1','export','Downloaded the body of the event','01a2cec59b55775da58fae052e715cb9 from default','/events/01a2cec59b55775da58fae052e715cb9','');
INSERT INTO audit VALUES('01a2cec5-9fd4-73f8-b7e0-039b2bbaea82',1798765387732,'admin@example.com','page','127.0.0.1','export','Downloaded the body of the event','01a2cec59dec7b89a4cdc6ecf5a4e9d7 from stripe','/events/01a2cec59dec7b89a4cdc6ecf5a4e9d7','');
INSERT INTO audit VALUES('01a2cec5-9fd8-760b-ac8b-74ef9f5d72f6',1798765387736,'admin@example.com','page','127.0.0.1','export','Downloaded the body of the event','01a2cec59ded7de7a2e2fda8d6404319 from stripe','/events/01a2cec59ded7de7a2e2fda8d6404319','');
INSERT INTO audit VALUES('01a2cec5-9fdc-7c00-8db5-34773429ef70',1798765387740,'admin@example.com','page','127.0.0.1','export','Downloaded the body of the event','01a2cec59e3c73298374f26f15d0a850 from shop','/events/01a2cec59e3c73298374f26f15d0a850','');
INSERT INTO audit VALUES('01a2cec5-9fe0-7e54-bd01-1ab382dcbbd2',1798765387744,'admin@example.com','page','127.0.0.1','export','Downloaded the body of the event','01a2cec59e3d7b1cadfdfb698f4e0796 from shop','/events/01a2cec59e3d7b1cadfdfb698f4e0796','');
INSERT INTO audit VALUES('01a2cec5-9fe4-7dc5-a515-692b1f96a916',1798765387748,'admin@example.com','page','127.0.0.1','export','Downloaded the body of the event','01a2cec59e3d7b978375d8f42123eccc from shop','/events/01a2cec59e3d7b978375d8f42123eccc','');
INSERT INTO audit VALUES('01a2cec5-9fe8-7ea8-a378-6424a86b3a93',1798765387752,'admin@example.com','page','127.0.0.1','export','Downloaded the body of the event','01a2cec59f147567bd5b71c190d85c8a from till','/events/01a2cec59f147567bd5b71c190d85c8a','');
INSERT INTO audit VALUES('01a2cec5-9fed-7176-a7dd-1155f91363eb',1798765387757,'admin@example.com','page','127.0.0.1','export','Downloaded the body of the event','01a2cec59f147635a30ba11075cd0a54 from till','/events/01a2cec59f147635a30ba11075cd0a54','');
INSERT INTO audit VALUES('01a2cec5-9ff0-7ac4-b462-692609f0a18d',1798765387760,'admin@example.com','page','127.0.0.1','export','Downloaded the body of the event','01a2cec59f567bc1ae9c596b4a558807 from default','/events/01a2cec59f567bc1ae9c596b4a558807','');
INSERT INTO audit VALUES('01a2cec5-9ff4-73f5-aa0f-ff86cd4aa7cb',1798765387764,'admin@example.com','page','127.0.0.1','export','Downloaded the body of the event','01a2cec59f6772b89b7d6a2a4e1f44ee from default','/events/01a2cec59f6772b89b7d6a2a4e1f44ee','');
INSERT INTO audit VALUES('01a2cec5-9ff7-7d0e-8d3b-5b5856b16c97',1798765387767,'admin@example.com','page','127.0.0.1','export','Downloaded the body of the event','01a2cec59f737db9a7f7bc798dfbbd92 from default','/events/01a2cec59f737db9a7f7bc798dfbbd92','');
CREATE TABLE removals (
		kind     TEXT NOT NULL, -- the table that lost a row, or 'erased', 'version' or 'unrecorded'
		key      TEXT NOT NULL,
		source   TEXT NOT NULL DEFAULT '', -- of an event
		event_id TEXT NOT NULL DEFAULT '', -- of an erased event, until it is deleted
		up_to    INTEGER NOT NULL DEFAULT 0,
		PRIMARY KEY (kind, key)
	) WITHOUT ROWID;
INSERT INTO removals VALUES('invitations','a214b5bda14067ffc6c8d5499fa5190e811a4831e10bcfd1b55b9febd6e895c1','','',0);
CREATE TABLE default_backup_schedule (cron TEXT NOT NULL);
INSERT INTO default_backup_schedule VALUES('0 3 * * *');
CREATE TABLE dead_letters (
			seq   INTEGER NOT NULL,
			job   TEXT NOT NULL,
			cause TEXT NOT NULL,
			state TEXT NOT NULL, -- open, retrying or dismissed
			at    INTEGER NOT NULL,
			PRIMARY KEY (seq, job)
		) WITHOUT ROWID;
CREATE TABLE barred_addresses (email TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE money_reports (
			id         INTEGER PRIMARY KEY AUTOINCREMENT,
			seq        INTEGER NOT NULL,
			source     TEXT NOT NULL,
			account    INTEGER NOT NULL DEFAULT 0,
			at         INTEGER NOT NULL,
			twin       INTEGER NOT NULL,
			claim      TEXT NOT NULL,
			object     TEXT NOT NULL,
			order_name TEXT NOT NULL
		);
INSERT INTO money_reports VALUES(1,4,'01uj9gde69wyqie',1,1772446500000,0,'{"state":"paid","units":199900,"currency":"USD","test":true}','','');
INSERT INTO money_reports VALUES(2,6,'bfoc2pwklfy5tps',2,1798765387323,0,'{"state":"paid","form":1,"currency":"EUR","ids":[2088527189326539120],"untimed":true}','order 5512','5512');
INSERT INTO money_reports VALUES(3,9,'pes021mku1nrswh',3,1798765387540,0,'{"state":"paid","units":800000,"currency":"EUR","ids":[4766574873362118034],"of":[1702266651093586807],"untimed":true}','payment p1','7001');
INSERT INTO money_reports VALUES(4,10,'pes021mku1nrswh',4,1798765387540,0,'{"state":"refunded","units":125000,"currency":"EUR","ids":[7325656051447222818],"of":[5543445355121335953],"untimed":true}','refund r1','7001');
CREATE TABLE money_keys (key INTEGER PRIMARY KEY, account INTEGER NOT NULL);
INSERT INTO money_keys VALUES(1702266651093586807,3);
INSERT INTO money_keys VALUES(2088527189326539120,2);
INSERT INTO money_keys VALUES(4766574873362118034,3);
INSERT INTO money_keys VALUES(5543445355121335953,4);
INSERT INTO money_keys VALUES(7325656051447222818,4);
CREATE TABLE money_queue (account INTEGER PRIMARY KEY);
CREATE TABLE movements (
			report     INTEGER PRIMARY KEY,
			account    INTEGER NOT NULL,
			source     TEXT NOT NULL,
			kind       TEXT NOT NULL,
			state      TEXT NOT NULL,
			amount     INTEGER NOT NULL,
			currency   TEXT NOT NULL,
			at         INTEGER NOT NULL,
			changed_at INTEGER NOT NULL,
			doubt      TEXT NOT NULL,
			test       INTEGER NOT NULL,
			tally      TEXT NOT NULL
		);
INSERT INTO movements VALUES(1,1,'01uj9gde69wyqie','paid','paid',199900,'USD',1772446500000,1772446500000,'',1,'');
INSERT INTO movements VALUES(3,3,'pes021mku1nrswh','paid','paid',800000,'EUR',1798765387540,1798765387540,'',0,'counted');
INSERT INTO movements VALUES(4,4,'pes021mku1nrswh','refunded','refunded',125000,'EUR',1798765387540,1798765387540,'',0,'counted');
CREATE TABLE money_totals (
			span INTEGER, start INTEGER, source TEXT, kind TEXT, currency TEXT, tally TEXT,
			major INTEGER NOT NULL, minor INTEGER NOT NULL, count INTEGER NOT NULL,
			PRIMARY KEY (span, start, source, kind, currency, tally)
		) WITHOUT ROWID;
INSERT INTO money_totals VALUES(3600000,1798765200000,'pes021mku1nrswh','paid','EUR','counted',80,0,1);
INSERT INTO money_totals VALUES(3600000,1798765200000,'pes021mku1nrswh','refunded','EUR','counted',12,5000,1);
INSERT INTO money_totals VALUES(86400000,1798761600000,'pes021mku1nrswh','paid','EUR','counted',80,0,1);
INSERT INTO money_totals VALUES(86400000,1798761600000,'pes021mku1nrswh','refunded','EUR','counted',12,5000,1);
CREATE TABLE money_gap (until TEXT NOT NULL);
CREATE TABLE beside_erased (seq INTEGER PRIMARY KEY);
CREATE TABLE forward_lines (
		place INTEGER PRIMARY KEY AUTOINCREMENT,
		outbox INTEGER NOT NULL, key INTEGER NOT NULL, seq INTEGER NOT NULL, again INTEGER NOT NULL, due INTEGER NOT NULL
	);
CREATE TABLE forward_latest (
		outbox INTEGER, key INTEGER, seq INTEGER NOT NULL, happened_at INTEGER NOT NULL, since INTEGER NOT NULL,
		PRIMARY KEY (outbox, key)
	) WITHOUT ROWID;
CREATE TABLE questions (
		seq      INTEGER PRIMARY KEY,
		source   TEXT NOT NULL,
		name     TEXT NOT NULL,
		live     INTEGER NOT NULL,
		asked_at INTEGER NOT NULL,
		stale_at INTEGER NOT NULL,
		status   INTEGER NOT NULL DEFAULT 0,
		headers  TEXT NOT NULL DEFAULT 'null',
		body     BLOB
	);
CREATE TABLE catch_ups (
		source        TEXT PRIMARY KEY,
		progress      TEXT NOT NULL DEFAULT '{}',
		request       INTEGER NOT NULL DEFAULT 0, -- counts up; the progress says which was last taken on
		request_since INTEGER NOT NULL DEFAULT 0,
		recovered     INTEGER NOT NULL DEFAULT 0,
		other_version INTEGER NOT NULL DEFAULT 0, -- of the recovered
		unexplained_at INTEGER NOT NULL DEFAULT 0 -- when an event was last found missing that no outage explains
	) WITHOUT ROWID;
CREATE TABLE missing_events (
		source      TEXT NOT NULL,
		event_id    TEXT NOT NULL,
		type        TEXT NOT NULL,
		at          INTEGER NOT NULL,
		ref         TEXT NOT NULL, -- what the sender's API calls it
		unexplained INTEGER NOT NULL,
		due         INTEGER NOT NULL,
		state       TEXT NOT NULL DEFAULT 'wanted', -- or 'given up', or 'dismissed'
		tries       INTEGER NOT NULL DEFAULT 0,
		way         TEXT NOT NULL DEFAULT '',
		reason      TEXT NOT NULL DEFAULT '',
		UNIQUE (source, event_id)
	);
CREATE TABLE api_answers (
			key     BLOB PRIMARY KEY, -- both are hashes
			request BLOB NOT NULL,
			at      INTEGER NOT NULL,
			answer  TEXT NOT NULL DEFAULT '' -- empty until the request has ended
		) WITHOUT ROWID;
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('held_requests',1);
INSERT INTO sqlite_sequence VALUES('money_reports',4);
INSERT INTO sqlite_sequence VALUES('notes',1);
INSERT INTO sqlite_sequence VALUES('outboxes',1);
CREATE INDEX idx__collections_type on `_collections` (`type`);
CREATE INDEX `idx_mfas_collectionRef_recordRef` ON `_mfas` (
  `collectionRef`,
  `recordRef`
);
CREATE INDEX `idx_otps_collectionRef_recordRef` ON `_otps` (
  `collectionRef`,
  `recordRef`
);
CREATE UNIQUE INDEX `idx_externalAuths_record_provider` ON `_externalAuths` (
  `collectionRef`,
  `recordRef`,
  `provider`
);
CREATE UNIQUE INDEX `idx_externalAuths_collection_provider` ON `_externalAuths` (
  `collectionRef`,
  `provider`,
  `providerId`
);
CREATE UNIQUE INDEX `idx_authOrigins_unique_pairs` ON `_authOrigins` (
  `collectionRef`,
  `recordRef`,
  `fingerprint`
);
CREATE UNIQUE INDEX `idx_tokenKey_pbc_3142635823` ON `_superusers` (`tokenKey`);
CREATE UNIQUE INDEX `idx_email_pbc_3142635823` ON `_superusers` (`email`) WHERE `email` != '';
CREATE UNIQUE INDEX `events_event_id` ON `events` (
  `event_id`,
  `source`
);
CREATE UNIQUE INDEX `events_seq` ON `events` (`seq`);
CREATE INDEX `events_created_at` ON `events` (`created_at`);
CREATE INDEX `events_source` ON `events` (
  `source`,
  `seq`
);
CREATE INDEX `events_summary_state` ON `events` (
  `summary_state`,
  `seq`
);
CREATE INDEX `events_repeated` ON `events` (`seq`) WHERE duplicate_count > 0;
CREATE INDEX `events_most_repeated` ON `events` (
  `duplicate_count`,
  `seq`
) WHERE duplicate_count > 0;
CREATE TRIGGER events_delete_deliveries AFTER DELETE ON events BEGIN
			DELETE FROM bodies WHERE seq = old.seq;
			DELETE FROM differing_bodies WHERE seq = old.seq;
			DELETE FROM deliveries WHERE seq = old.seq;
		END;
CREATE INDEX refusals_source ON refusals (source, id);
CREATE TRIGGER events_count_state AFTER UPDATE OF summary_state ON events
		WHEN new.summary_state != old.summary_state BEGIN
			UPDATE source_totals SET
				pending = pending + (new.summary_state = 'pending') - (old.summary_state = 'pending'),
				done    = done    + (new.summary_state = 'done')    - (old.summary_state = 'done'),
				failed  = failed  + (new.summary_state = 'failed')  - (old.summary_state = 'failed'),
				skipped = skipped + (new.summary_state = 'skipped') - (old.summary_state = 'skipped')
			WHERE source = new.source;
		END;
CREATE TRIGGER sources_keep_used BEFORE DELETE ON sources
		WHEN old.slug = 'default' OR EXISTS (SELECT 1 FROM events WHERE source = old.id) BEGIN
			SELECT RAISE(ABORT, 'the default source, and a source that has events, can only be archived');
		END;
CREATE TRIGGER sources_uncount AFTER DELETE ON sources BEGIN
			DELETE FROM source_totals WHERE source = old.id;
			DELETE FROM hourly_totals WHERE source = old.id;
			DELETE FROM refusals WHERE source = old.id;
		END;
CREATE TRIGGER events_count_bodiless AFTER UPDATE OF removed, summary_state ON events
		WHEN new.removed != '' BEGIN
			INSERT INTO summary_bodiless VALUES (old.source, old.summary_state, -(old.removed != '')), (new.source, new.summary_state, 1)
			ON CONFLICT DO UPDATE SET events = events + excluded.events;
		END;
CREATE INDEX forwards_due ON forwards (outbox, due) WHERE state = 'pending';
CREATE INDEX forwards_state ON forwards (outbox, state, seq);
CREATE INDEX forwards_failing ON forwards (outbox, tried_at) WHERE failures > 0;
CREATE TRIGGER destinations_close_outbox AFTER DELETE ON destinations BEGIN
			UPDATE outboxes SET destination = NULL WHERE destination = old.id;
		END;
CREATE TRIGGER forwards_count_state AFTER UPDATE OF state ON forwards
		WHEN new.state != old.state BEGIN
			UPDATE outboxes SET
				pending   = pending   + (new.state = 'pending')   - (old.state = 'pending'),
				delivered = delivered + (new.state = 'delivered') - (old.state = 'delivered'),
				failed    = failed    + (new.state = 'failed')    - (old.state = 'failed')
			WHERE id = new.outbox;
		END;
CREATE TRIGGER events_delete_forwards AFTER DELETE ON events BEGIN
			DELETE FROM forwards WHERE seq = old.seq;
		END;
CREATE TRIGGER set_aside_count AFTER INSERT ON set_aside BEGIN
			UPDATE set_aside_total SET count = count + 1;
		END;
CREATE TRIGGER set_aside_uncount AFTER DELETE ON set_aside BEGIN
			UPDATE set_aside_total SET count = count - 1;
		END;
CREATE TRIGGER forwards_uncount AFTER DELETE ON forwards WHEN old.state IN ('pending', 'failed') BEGIN
		UPDATE outboxes SET pending = pending - (old.state = 'pending'), failed = failed - (old.state = 'failed') WHERE id = old.outbox;
	END;
CREATE TRIGGER events_uncount BEFORE DELETE ON events BEGIN
		UPDATE cursors SET seq = max(seq, old.seq) WHERE name = 'deleted';

		UPDATE source_totals SET
			events     = events - 1,
			duplicates = duplicates - old.duplicate_count,
			replays    = replays - old.replay_count,
			differing  = differing - old.differing_count,
			pending    = pending - (old.summary_state = 'pending'),
			done       = done    - (old.summary_state = 'done'),
			failed     = failed  - (old.summary_state = 'failed'),
			skipped    = skipped - (old.summary_state = 'skipped'),
			deleted_events     = deleted_events + 1,
			deleted_duplicates = deleted_duplicates + old.duplicate_count
		WHERE source = old.source;

		-- Release 1 counted an event in the hour of its seq.
		UPDATE hourly_totals SET events = events - 1
		WHERE hour = iif(old.seq <= 0, old.seq / 3600000000, unixepoch(old.created_at) / 3600) AND source = old.source;

		-- The latest delivery stands for all those that were not kept.
		UPDATE hourly_totals SET duplicates = max(0, duplicates - kept.count)
		FROM (
			SELECT received_at / 3600000 AS hour, sum(number - slot + 1) AS count
			FROM deliveries WHERE seq = old.seq AND slot > 1 GROUP BY 1
		) AS kept
		WHERE hourly_totals.hour = kept.hour AND source = old.source;
	END
;
CREATE TRIGGER bodies_delete_envelope AFTER DELETE ON bodies WHEN old.envelope IS NOT NULL BEGIN
			DELETE FROM envelopes WHERE id = old.envelope
			AND NOT EXISTS (SELECT 1 FROM bodies WHERE seq BETWEEN envelopes.id AND envelopes.last_seq);
		END;
CREATE TRIGGER events_delete_search AFTER DELETE ON events BEGIN
			DELETE FROM search WHERE rowid = old.seq;
			DELETE FROM search_v1 WHERE rowid = old.seq;
			DELETE FROM search_queue WHERE seq = old.seq;
			UPDATE search_purge SET asked = asked + 1;
		END;
CREATE TRIGGER events_delete_summary AFTER DELETE ON events BEGIN
		DELETE FROM summary_tries WHERE seq = old.seq;
		DELETE FROM summary_queue WHERE seq = old.seq;
		UPDATE summary_bodiless SET events = events - 1
		WHERE old.removed != '' AND source = old.source AND state = old.summary_state;
	END;
CREATE INDEX held_requests_source ON held_requests (source, pasted, id);
CREATE INDEX held_requests_room ON held_requests (source, peer, shape, weight) WHERE NOT pasted;
CREATE INDEX held_requests_age ON held_requests (received_at);
CREATE TRIGGER sources_delete_held AFTER DELETE ON sources BEGIN
			DELETE FROM held_requests WHERE source = old.id;
		END;
CREATE TRIGGER forwards_delete_tries AFTER DELETE ON forwards WHEN old.tries > 0 OR old.batch_first > 0 BEGIN
		DELETE FROM forward_tries WHERE seq = old.seq AND outbox = old.outbox AND again = old.again;
	END;
CREATE TRIGGER forwards_count_backfill AFTER UPDATE OF state ON forwards
	WHEN new.again != 0 AND new.state != old.state BEGIN
		UPDATE backfills SET
			pending   = pending   + (new.state = 'pending')   - (old.state = 'pending'),
			delivered = delivered + (new.state = 'delivered') - (old.state = 'delivered'),
			failed    = failed    + (new.state = 'failed')    - (old.state = 'failed')
		WHERE outbox = new.outbox AND again = new.again;
	END;
CREATE TRIGGER forwards_uncount_backfill AFTER DELETE ON forwards WHEN old.again != 0 AND old.state = 'pending' BEGIN
		UPDATE backfills SET pending = pending - 1 WHERE outbox = old.outbox AND again = old.again;
	END;
CREATE TRIGGER event_types_delete_type AFTER DELETE ON event_types BEGIN
			DELETE FROM types WHERE id = old.type AND NOT EXISTS (SELECT 1 FROM event_types WHERE type = old.type);
		END;
CREATE TRIGGER events_delete_type AFTER DELETE ON events BEGIN
			DELETE FROM event_types WHERE seq = old.seq AND type = (SELECT id FROM types WHERE name = old.type AND source = old.source);
		END;
CREATE TRIGGER events_change_type AFTER UPDATE OF type, source ON events
		WHEN (new.type != old.type OR new.source != old.source) AND new.seq <= (SELECT seq FROM cursors WHERE name = 'types') BEGIN
			DELETE FROM event_types WHERE seq = old.seq AND type = (SELECT id FROM types WHERE name = old.type AND source = old.source);
			INSERT INTO types (name, source) SELECT new.type, new.source WHERE new.type != '' ON CONFLICT DO NOTHING;
			INSERT INTO event_types SELECT id, new.seq FROM types WHERE name = new.type AND source = new.source;
		END;
CREATE INDEX `wordings_type` ON `wordings` (
  `source`,
  `type`
);
CREATE INDEX wording_requests_open ON wording_requests (asked_at, events) WHERE open;
CREATE TRIGGER events_delete_triage AFTER DELETE ON events BEGIN
		DELETE FROM summary_ranks WHERE rank IN (1, 2) AND seq = old.seq;
		DELETE FROM summary_skips WHERE seq = old.seq;
		DELETE FROM summary_corrections WHERE seq = old.seq;
	END;
CREATE TRIGGER sources_delete_wordings AFTER DELETE ON sources BEGIN
		DELETE FROM wording_requests WHERE source = old.id;
		DELETE FROM rewordings WHERE source = old.id;
	END;
CREATE TRIGGER events_delete_references AFTER DELETE ON events BEGIN
			DELETE FROM event_references WHERE seq = old.seq;
		END;
CREATE TRIGGER sources_delete_search_rules AFTER DELETE ON sources BEGIN
			DELETE FROM search_rules WHERE source = old.id;
		END;
CREATE TRIGGER users_delete_searches AFTER DELETE ON users BEGIN
			DELETE FROM saved_searches WHERE account = old.id;
		END;
CREATE TRIGGER superusers_delete_searches AFTER DELETE ON _superusers BEGIN
			DELETE FROM saved_searches WHERE account = old.id;
		END;
CREATE UNIQUE INDEX `expectations_slug` ON `expectations` (`slug`);
CREATE INDEX attention_state ON attention (state, seq, source);
CREATE INDEX attention_about ON attention (kind, about, state);
CREATE INDEX attention_check ON attention (check_at) WHERE check_at > 0;
CREATE INDEX attention_announce ON attention (opened_at) WHERE announce AND state = 'open';
CREATE INDEX notes_seq ON notes (seq);
CREATE TRIGGER events_delete_attention AFTER DELETE ON events BEGIN
		DELETE FROM attention WHERE seq = old.seq;
		DELETE FROM notes WHERE seq = old.seq;
	END;
CREATE TRIGGER expectations_delete_attention AFTER DELETE ON expectations BEGIN
		DELETE FROM attention WHERE kind = 'expectation' AND about = old.id;
		DELETE FROM expectation_totals WHERE expectation = old.id;
	END;
CREATE INDEX attention_shared ON attention (state, seq, source) WHERE kind != 'forward';
CREATE INDEX epochs_id ON epochs (id);
CREATE VIEW log_end AS
	SELECT max((SELECT coalesce(max(seq), 0) FROM events), (SELECT seq FROM cursors WHERE name = 'deleted')) AS seq;
CREATE TRIGGER sources_forget_changes AFTER DELETE ON sources BEGIN
			DELETE FROM source_changes WHERE source = old.id;
		END;
CREATE INDEX audit_kind ON audit (kind, id);
CREATE TRIGGER destinations_add_outbox AFTER INSERT ON destinations BEGIN
				INSERT INTO outboxes (destination, routed)
				VALUES (new.id, max((SELECT coalesce(max(seq), 0) FROM events), (SELECT seq FROM cursors WHERE name = 'deleted')));
			END;
CREATE UNIQUE INDEX `idx_tokenKey__pb_users_auth_` ON `users` (`tokenKey`);
CREATE UNIQUE INDEX `idx_email__pb_users_auth_` ON `users` (`email`) WHERE `email` != '';
CREATE TRIGGER events_tombstone AFTER DELETE ON events BEGIN
		REPLACE INTO removals (kind, key, source) VALUES ('events', old.id, old.source);
		REPLACE INTO removals (kind, key, source) SELECT 'erased', old.id, old.source WHERE old.removed = 'erased';
	END;
CREATE TRIGGER notes_tombstone AFTER DELETE ON notes BEGIN
		REPLACE INTO removals (kind, key) VALUES ('notes', old.id || ' ' || old.written_at);
	END;
CREATE TRIGGER notes_text_tombstone AFTER UPDATE OF text ON notes WHEN new.text = '' BEGIN
		REPLACE INTO removals (kind, key) VALUES ('notes', old.id || ' ' || old.written_at);
	END;
CREATE TRIGGER invitations_tombstone AFTER DELETE ON invitations BEGIN
		REPLACE INTO removals (kind, key) VALUES ('invitations', old.token_hash);
	END;
CREATE TRIGGER invitations_replaced_tombstone BEFORE INSERT ON invitations BEGIN
		REPLACE INTO removals (kind, key) SELECT 'invitations', token_hash FROM invitations
		WHERE email = new.email AND token_hash != new.token_hash;
	END;
CREATE TRIGGER external_auths_tombstone AFTER DELETE ON _externalAuths BEGIN
		REPLACE INTO removals (kind, key) VALUES ('_externalAuths', old.id);
	END;
CREATE TRIGGER users_tombstone AFTER DELETE ON users BEGIN
			REPLACE INTO removals (kind, key) VALUES ('users', old.id);
		END;
CREATE TRIGGER users_version_tombstone AFTER UPDATE ON users WHEN new.updated != old.updated BEGIN
			REPLACE INTO removals (kind, key) VALUES ('version', old.id || ' ' || old.updated);
		END;
CREATE TRIGGER _superusers_tombstone AFTER DELETE ON _superusers BEGIN
			REPLACE INTO removals (kind, key) VALUES ('_superusers', old.id);
		END;
CREATE TRIGGER _superusers_version_tombstone AFTER UPDATE ON _superusers WHEN new.updated != old.updated BEGIN
			REPLACE INTO removals (kind, key) VALUES ('version', old.id || ' ' || old.updated);
		END;
CREATE TRIGGER events_delete_dead_letters AFTER DELETE ON events BEGIN
			DELETE FROM dead_letters WHERE seq = old.seq;
		END;
CREATE INDEX money_reports_seq ON money_reports (seq);
CREATE INDEX money_reports_account ON money_reports (account);
CREATE INDEX money_reports_twin ON money_reports (twin, at) WHERE twin != 0;
CREATE INDEX money_keys_account ON money_keys (account);
CREATE INDEX movements_account ON movements (account);
CREATE INDEX movements_at ON movements (at);
CREATE TRIGGER movements_count AFTER INSERT ON movements WHEN new.tally != '' BEGIN
			INSERT INTO money_totals
			SELECT column1, new.at - new.at % column1, new.source, new.kind, new.currency, new.tally,
				new.amount / 10000, new.amount % 10000, 1
			FROM (VALUES (3600000), (86400000)) WHERE true
			ON CONFLICT DO UPDATE SET major = major + excluded.major, minor = minor + excluded.minor, count = count + 1;
		END;
CREATE TRIGGER movements_uncount AFTER DELETE ON movements WHEN old.tally != '' BEGIN
			INSERT INTO money_totals
			SELECT column1, old.at - old.at % column1, old.source, old.kind, old.currency, old.tally,
				old.amount / 10000, old.amount % 10000, 0
			FROM (VALUES (3600000), (86400000)) WHERE true
			ON CONFLICT DO UPDATE SET major = major - excluded.major, minor = minor - excluded.minor, count = count - 1;
		END;
CREATE TRIGGER money_reports_delete AFTER DELETE ON money_reports WHEN old.account != 0 BEGIN
			INSERT OR IGNORE INTO money_queue VALUES (old.account);
			INSERT OR IGNORE INTO money_queue SELECT account FROM money_reports
			WHERE old.twin > 0 AND twin != 0 AND twin = -old.twin AND +account != 0
				AND at BETWEEN old.at - 3600000 AND old.at + 3600000;
		END;
CREATE TRIGGER events_delete_money_reports AFTER DELETE ON events BEGIN
			DELETE FROM money_reports WHERE seq = old.seq;
		END;
CREATE TRIGGER events_delete_beside_erased AFTER DELETE ON events BEGIN
			DELETE FROM beside_erased WHERE seq = old.seq;
		END;
CREATE UNIQUE INDEX `destinations_slug` ON `destinations` (`slug`) WHERE slug != '';
CREATE INDEX forward_lines_key ON forward_lines (outbox, key);
CREATE TRIGGER forwards_leave_line AFTER UPDATE OF state ON forwards
	WHEN old.place != 0 AND new.state NOT IN ('pending', 'failed') BEGIN
		DELETE FROM forward_lines WHERE place = old.place;
	END;
CREATE TRIGGER forwards_delete_line AFTER DELETE ON forwards WHEN old.key != 0 BEGIN
		DELETE FROM forward_lines WHERE place = old.place;
		DELETE FROM forward_latest WHERE outbox = old.outbox AND key = old.key AND seq = old.seq AND old.again = 0;
	END;
CREATE TRIGGER forward_lines_advance AFTER DELETE ON forward_lines BEGIN
		UPDATE forwards SET due = max(not_before, (
			SELECT iif(e.summary_state = 'pending', l.due, 0) FROM forward_lines l, events e
			WHERE l.place = forwards.place AND e.seq = l.seq UNION ALL SELECT 0 LIMIT 1))
		WHERE due < 0 AND (seq, outbox, again) = (
			SELECT seq, outbox, again FROM forward_lines WHERE outbox = old.outbox AND key = old.key ORDER BY place LIMIT 1);
	END;
CREATE INDEX questions_unanswered ON questions (source) WHERE NOT live;
CREATE TRIGGER events_delete_questions AFTER DELETE ON events BEGIN
		DELETE FROM questions WHERE seq = old.seq;
	END;
CREATE UNIQUE INDEX `sources_slug` ON `sources` (`slug`);
CREATE INDEX missing_events_due ON missing_events (source, state, due);
CREATE TRIGGER sources_delete_catch_up AFTER DELETE ON sources BEGIN
		DELETE FROM catch_ups WHERE source = old.id;
		DELETE FROM missing_events WHERE source = old.id;
	END;
CREATE TRIGGER events_tombstone_id AFTER DELETE ON events
	WHEN (SELECT api_key != '' OR preset IN ('github', 'paddle', 'stripe') FROM sources WHERE id = old.source) BEGIN
		REPLACE INTO removals (kind, key, source, event_id) VALUES ('event ids', old.id, old.source, old.event_id);
	END;
CREATE INDEX removals_event_id ON removals (event_id, source) WHERE event_id != '';
CREATE TRIGGER forwards_count_skipped AFTER UPDATE OF state ON forwards
		WHEN new.again != 0 AND (new.state IN ('skipped', 'cancelled')) != (old.state IN ('skipped', 'cancelled')) BEGIN
			UPDATE backfills SET skipped = skipped + iif(new.state IN ('skipped', 'cancelled'), 1, -1)
			WHERE outbox = new.outbox AND again = new.again;
		END;
CREATE TRIGGER destinations_note_rules AFTER UPDATE ON destinations
		WHEN new.source != old.source OR new."when" != old."when"
			OR coalesce(nullif(new.types, 'null'), '[]') != coalesce(nullif(old.types, 'null'), '[]') BEGIN
			UPDATE outboxes SET ruled = (SELECT coalesce(max(seq), 0) FROM events) WHERE destination = new.id;
			-- Other sources' events that came before the change are passed over, as the router would have done.
			UPDATE outboxes SET routed = max(routed, ruled) WHERE destination = new.id AND old.source != ''
				AND NOT EXISTS (SELECT 1 FROM events WHERE source = old.source AND seq > routed);
		END
;
CREATE TRIGGER sources_rename_in_searches AFTER UPDATE OF slug ON sources WHEN new.slug != old.slug BEGIN
			UPDATE saved_searches SET query = trim(replace('&' || query || '&',
				'&source=' || old.slug || '&', '&source=' || new.slug || '&'), '&');
		END;
CREATE TRIGGER destinations_rename_in_searches AFTER UPDATE OF slug ON destinations WHEN new.slug != old.slug BEGIN
			UPDATE saved_searches SET query = trim(replace('&' || query || '&',
				'&destination=' || old.slug || '&', '&destination=' || new.slug || '&'), '&');
		END;
CREATE INDEX api_answers_at ON api_answers (at);
PRAGMA writable_schema=OFF;
COMMIT;
CREATE TABLE sent_bodies (seq INTEGER PRIMARY KEY, body BLOB);
INSERT INTO sent_bodies VALUES (3, X'7b226576656e745f6964223a22736b6970706564222c2274797065223a22636172742e6c656674227d');
INSERT INTO sent_bodies VALUES (4, X'7b226964223a226576745f7369676e6564222c2274797065223a226368617267652e737563636565646564222c2263726561746564223a313737323434363530302c226c6976656d6f6465223a66616c73652c2264617461223a7b226f626a656374223a7b22616d6f756e74223a313939392c2263757272656e6379223a22757364227d7d7d');
INSERT INTO sent_bodies VALUES (5, X'6e6f74204a534f4e20ff');
INSERT INTO sent_bodies VALUES (6, X'1f8b08000000000000ff005d00a2ff7b226576656e745f6964223a22706c61636564222c2274797065223a226f726465722e63726561746564222c226f726465725f6964223a353531322c22746f74616c223a2234322e3530222c2263757272656e6379223a22455552227d03005016645f5d000000');
INSERT INTO sent_bodies VALUES (7, X'7b226576656e745f6964223a226465636c696e6564222c2274797065223a227061796d656e742e6661696c6564222c226f726465725f6964223a353531327d');
INSERT INTO sent_bodies VALUES (8, X'7b226576656e745f6964223a2263617274222c2274797065223a22636172742e6c656674222c226974656d73223a337d');
INSERT INTO sent_bodies VALUES (9, X'7b226576656e745f6964223a2270616964222c2274797065223a227061796d656e742e737563636565646564222c227061796d656e745f6964223a227031222c226f726465725f6964223a373030312c22616d6f756e74223a2238302e3030222c2263757272656e6379223a22455552227d');
INSERT INTO sent_bodies VALUES (10, X'7b226576656e745f6964223a22726566756e646564222c2274797065223a22726566756e642e737563636565646564222c22726566756e645f6964223a227231222c226f726465725f6964223a373030312c22616d6f756e74223a2231322e3530222c2263757272656e6379223a22455552227d');
INSERT INTO sent_bodies VALUES (11, X'7b226576656e745f6964223a22646f6e65222c2274657874223a22636166c3a9206f72646572222c226f72646572223a313233347d');
INSERT INTO sent_bodies VALUES (12, X'7b226576656e745f6964223a226661696c6564227d');
INSERT INTO sent_bodies VALUES (13, X'7b226576656e745f6964223a2270656e64696e67227d');
