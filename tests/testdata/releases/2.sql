-- Made-up data, written by TestWriteADump. The waiting forward's id is msg_c89714f7b6d90209cbeab4da5ba1b96d, and the token is onceover_K6KDTBWB4PLUGNPK2JRXKAOSCD.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE `_migrations` (file VARCHAR(255) PRIMARY KEY NOT NULL, applied INTEGER NOT NULL);
INSERT INTO _migrations VALUES('1640988000_init.go',1798698447010361);
INSERT INTO _migrations VALUES('1717233556_v0.23_migrate.go',1798698447010646);
INSERT INTO _migrations VALUES('1717233557_v0.23_migrate2.go',1798698447011162);
INSERT INTO _migrations VALUES('1717233558_v0.23_migrate3.go',1798698447018319);
INSERT INTO _migrations VALUES('1717233559_v0.23_migrate4.go',1798698447018678);
INSERT INTO _migrations VALUES('1763020353_update_default_auth_alert_templates.go',1798698447019326);
INSERT INTO _migrations VALUES('1778828400_normalize_indexes.go',1798698447023291);
INSERT INTO _migrations VALUES('1798200001_collections.go',1798698447058813);
INSERT INTO _migrations VALUES('1798200002_events.go',1798698447060406);
INSERT INTO _migrations VALUES('1798200003_totals.go',1798698447062112);
INSERT INTO _migrations VALUES('1798200004_summaries.go',1798698447063498);
INSERT INTO _migrations VALUES('1798200005_forwards.go',1798698447065527);
INSERT INTO _migrations VALUES('1798200006_operations.go',1798698447067836);
INSERT INTO _migrations VALUES('1798300001_log.go',1798698447080190);
INSERT INTO _migrations VALUES('1798300002_requests.go',1798698447087116);
INSERT INTO _migrations VALUES('1798300003_search.go',1798698447110681);
INSERT INTO _migrations VALUES('1798300004_lifecycle.go',1798698447113026);
INSERT INTO _migrations VALUES('1798300101_causes.go',1798698447115392);
INSERT INTO _migrations VALUES('1798300102_activity_log.go',1798698447115529);
INSERT INTO _migrations VALUES('1798300201_limits.go',1798698447128576);
INSERT INTO _migrations VALUES('1798300301_held_requests.go',1798698447131267);
INSERT INTO _migrations VALUES('1798300401_routing.go',1798698447217762);
INSERT INTO _migrations VALUES('1798300501_types.go',1798698447218384);
INSERT INTO _migrations VALUES('1798300601_wordings.go',1798698447235820);
INSERT INTO _migrations VALUES('1798300701_references.go',1798698447237130);
INSERT INTO _migrations VALUES('1798300702_saved_searches.go',1798698447237469);
INSERT INTO _migrations VALUES('1798300801_quarters.go',1798698447242098);
INSERT INTO _migrations VALUES('1798300802_attention.go',1798698447279987);
INSERT INTO _migrations VALUES('1798300803_digest.go',1798698447280218);
INSERT INTO _migrations VALUES('1798300804_attention_shared.go',1798698447280362);
INSERT INTO _migrations VALUES('1798300901_programs.go',1798698447280786);
INSERT INTO _migrations VALUES('1798301001_access.go',1798698447341096);
INSERT INTO _migrations VALUES('1798301002_source_changes.go',1798698447343730);
INSERT INTO _migrations VALUES('1798301003_team.go',1798698447348060);
INSERT INTO _migrations VALUES('1640988000_aux_init.go',1798698447394829);
CREATE TABLE `_params` (
			`id`      TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL,
			`value`   JSON DEFAULT NULL,
			`created` TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%fZ')) NOT NULL,
			`updated` TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%fZ')) NOT NULL
		);
INSERT INTO _params VALUES('settings',X'7b22737570657275736572495073223a5b5d2c22736d7470223a7b22656e61626c6564223a66616c73652c22706f7274223a3538372c22686f7374223a22736d74702e6578616d706c652e636f6d222c22757365726e616d65223a22222c2270617373776f7264223a22222c22617574684d6574686f64223a22222c22746c73223a66616c73652c226c6f63616c4e616d65223a22227d2c226261636b757073223a7b2263726f6e223a22222c2263726f6e4d61784b656570223a332c227333223a7b22656e61626c6564223a66616c73652c226275636b6574223a22222c22726567696f6e223a22222c22656e64706f696e74223a22222c226163636573734b6579223a22222c22666f726365506174685374796c65223a66616c73657d7d2c227333223a7b22656e61626c6564223a66616c73652c226275636b6574223a22222c22726567696f6e223a22222c22656e64706f696e74223a22222c226163636573734b6579223a22222c22666f726365506174685374796c65223a66616c73657d2c226d657461223a7b22616363656e74436f6c6f72223a2223313035356339222c226170704e616d65223a224f6e63656f766572222c2261707055524c223a22687474703a2f2f6c6f63616c686f73743a38303930222c2273656e6465724e616d65223a22537570706f7274222c2273656e64657241646472657373223a22737570706f7274406578616d706c652e636f6d222c2268696465436f6e74726f6c73223a66616c73657d2c22726174654c696d697473223a7b2272756c6573223a5b7b226c6162656c223a222a3a61757468222c2261756469656e6365223a22222c226475726174696f6e223a332c226d61785265717565737473223a327d2c7b226c6162656c223a222a3a637265617465222c2261756469656e6365223a22222c226475726174696f6e223a352c226d61785265717565737473223a32307d2c7b226c6162656c223a222f6170692f6261746368222c2261756469656e6365223a22222c226475726174696f6e223a312c226d61785265717565737473223a337d2c7b226c6162656c223a222f6170692f222c2261756469656e6365223a22222c226475726174696f6e223a31302c226d61785265717565737473223a3330307d5d2c226578636c75646564495073223a5b5d2c22656e61626c6564223a66616c73657d2c227472757374656450726f7879223a7b2268656164657273223a5b5d2c227573654c6566746d6f73744950223a66616c73657d2c226261746368223a7b22656e61626c6564223a66616c73652c226d61785265717565737473223a35302c2274696d656f7574223a332c226d6178426f647953697a65223a307d2c226c6f6773223a7b226d61784461746153697a65223a302c226d617844617973223a352c226d696e4c6576656c223a302c226c6f674950223a747275652c226c6f67417574684964223a66616c73657d7d','2026-12-31 06:27:27.026Z','2026-12-31 06:27:27.058Z');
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
INSERT INTO _collections VALUES('pbc_2279338944',1,'base','_mfas','[{"autogeneratePattern":"[a-z0-9]{15}","help":"","hidden":false,"id":"text3208210256","max":15,"min":15,"name":"id","pattern":"^[a-z0-9]+$","presentable":false,"primaryKey":true,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text455797646","max":0,"min":0,"name":"collectionRef","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text127846527","max":0,"min":0,"name":"recordRef","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text1582905952","max":0,"min":0,"name":"method","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"hidden":false,"id":"autodate2990389176","name":"created","onCreate":true,"onUpdate":false,"presentable":false,"system":true,"type":"autodate"},{"hidden":false,"id":"autodate3332085495","name":"updated","onCreate":true,"onUpdate":true,"presentable":false,"system":true,"type":"autodate"}]','["CREATE INDEX `idx_mfas_collectionRef_recordRef` ON `_mfas` (collectionRef,recordRef)"]','@request.auth.id != '''' && recordRef = @request.auth.id && collectionRef = @request.auth.collectionId','@request.auth.id != '''' && recordRef = @request.auth.id && collectionRef = @request.auth.collectionId',NULL,NULL,NULL,'{}','2026-12-31 06:27:26.992Z','2026-12-31 06:27:26.992Z');
INSERT INTO _collections VALUES('pbc_1638494021',1,'base','_otps','[{"autogeneratePattern":"[a-z0-9]{15}","help":"","hidden":false,"id":"text3208210256","max":15,"min":15,"name":"id","pattern":"^[a-z0-9]+$","presentable":false,"primaryKey":true,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text455797646","max":0,"min":0,"name":"collectionRef","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text127846527","max":0,"min":0,"name":"recordRef","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"cost":8,"help":"","hidden":true,"id":"password901924565","max":0,"min":0,"name":"password","pattern":"","presentable":false,"required":true,"system":true,"type":"password"},{"autogeneratePattern":"","help":"","hidden":true,"id":"text3866985172","max":0,"min":0,"name":"sentTo","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"hidden":false,"id":"autodate2990389176","name":"created","onCreate":true,"onUpdate":false,"presentable":false,"system":true,"type":"autodate"},{"hidden":false,"id":"autodate3332085495","name":"updated","onCreate":true,"onUpdate":true,"presentable":false,"system":true,"type":"autodate"}]','["CREATE INDEX `idx_otps_collectionRef_recordRef` ON `_otps` (collectionRef, recordRef)"]','@request.auth.id != '''' && recordRef = @request.auth.id && collectionRef = @request.auth.collectionId','@request.auth.id != '''' && recordRef = @request.auth.id && collectionRef = @request.auth.collectionId',NULL,NULL,NULL,'{}','2026-12-31 06:27:26.995Z','2026-12-31 06:27:26.995Z');
INSERT INTO _collections VALUES('pbc_2281828961',1,'base','_externalAuths','[{"autogeneratePattern":"[a-z0-9]{15}","help":"","hidden":false,"id":"text3208210256","max":15,"min":15,"name":"id","pattern":"^[a-z0-9]+$","presentable":false,"primaryKey":true,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text455797646","max":0,"min":0,"name":"collectionRef","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text127846527","max":0,"min":0,"name":"recordRef","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text2462348188","max":0,"min":0,"name":"provider","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text1044722854","max":0,"min":0,"name":"providerId","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"hidden":false,"id":"autodate2990389176","name":"created","onCreate":true,"onUpdate":false,"presentable":false,"system":true,"type":"autodate"},{"hidden":false,"id":"autodate3332085495","name":"updated","onCreate":true,"onUpdate":true,"presentable":false,"system":true,"type":"autodate"}]','["CREATE UNIQUE INDEX `idx_externalAuths_record_provider` ON `_externalAuths` (collectionRef, recordRef, provider)","CREATE UNIQUE INDEX `idx_externalAuths_collection_provider` ON `_externalAuths` (collectionRef, provider, providerId)"]','@request.auth.id != '''' && recordRef = @request.auth.id && collectionRef = @request.auth.collectionId','@request.auth.id != '''' && recordRef = @request.auth.id && collectionRef = @request.auth.collectionId',NULL,NULL,'@request.auth.id != '''' && recordRef = @request.auth.id && collectionRef = @request.auth.collectionId','{}','2026-12-31 06:27:26.997Z','2026-12-31 06:27:26.997Z');
INSERT INTO _collections VALUES('pbc_4275539003',1,'base','_authOrigins','[{"autogeneratePattern":"[a-z0-9]{15}","help":"","hidden":false,"id":"text3208210256","max":15,"min":15,"name":"id","pattern":"^[a-z0-9]+$","presentable":false,"primaryKey":true,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text455797646","max":0,"min":0,"name":"collectionRef","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text127846527","max":0,"min":0,"name":"recordRef","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text4228609354","max":0,"min":0,"name":"fingerprint","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"hidden":false,"id":"autodate2990389176","name":"created","onCreate":true,"onUpdate":false,"presentable":false,"system":true,"type":"autodate"},{"hidden":false,"id":"autodate3332085495","name":"updated","onCreate":true,"onUpdate":true,"presentable":false,"system":true,"type":"autodate"}]','["CREATE UNIQUE INDEX `idx_authOrigins_unique_pairs` ON `_authOrigins` (collectionRef, recordRef, fingerprint)"]','@request.auth.id != '''' && recordRef = @request.auth.id && collectionRef = @request.auth.collectionId','@request.auth.id != '''' && recordRef = @request.auth.id && collectionRef = @request.auth.collectionId',NULL,NULL,'@request.auth.id != '''' && recordRef = @request.auth.id && collectionRef = @request.auth.collectionId','{}','2026-12-31 06:27:26.999Z','2026-12-31 06:27:26.999Z');
INSERT INTO _collections VALUES('pbc_3142635823',1,'auth','_superusers','[{"autogeneratePattern":"[a-z0-9]{15}","help":"","hidden":false,"id":"text3208210256","max":15,"min":15,"name":"id","pattern":"^[a-z0-9]+$","presentable":false,"primaryKey":true,"required":true,"system":true,"type":"text"},{"cost":0,"help":"","hidden":true,"id":"password901924565","max":0,"min":8,"name":"password","pattern":"","presentable":false,"required":true,"system":true,"type":"password"},{"autogeneratePattern":"[a-zA-Z0-9]{50}","help":"","hidden":true,"id":"text2504183744","max":60,"min":30,"name":"tokenKey","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"exceptDomains":[],"help":"","hidden":false,"id":"email3885137012","name":"email","onlyDomains":[],"presentable":false,"required":true,"system":true,"type":"email"},{"help":"","hidden":false,"id":"bool1547992806","name":"emailVisibility","presentable":false,"required":false,"system":true,"type":"bool"},{"help":"","hidden":false,"id":"bool256245529","name":"verified","presentable":false,"required":false,"system":true,"type":"bool"},{"hidden":false,"id":"autodate2990389176","name":"created","onCreate":true,"onUpdate":false,"presentable":false,"system":true,"type":"autodate"},{"hidden":false,"id":"autodate3332085495","name":"updated","onCreate":true,"onUpdate":true,"presentable":false,"system":true,"type":"autodate"}]','["CREATE UNIQUE INDEX `idx_tokenKey_pbc_3142635823` ON `_superusers` (`tokenKey`)","CREATE UNIQUE INDEX `idx_email_pbc_3142635823` ON `_superusers` (`email`) WHERE `email` != ''''"]',NULL,NULL,NULL,NULL,NULL,'{"authRule":"","manageRule":null,"authAlert":{"enabled":false,"emailTemplate":{"subject":"Login from a new location","body":"<p>Hello,</p>\n<p>We noticed a login to your {APP_NAME} account from a new location:</p>\n<p><em>{ALERT_INFO}</em></p>\n<p><strong>If this wasn''t you, you should immediately change your {APP_NAME} account password to revoke access from all other locations.</strong></p>\n<p>If this was you, you may disregard this email.</p>\n<p>\n  Thanks,<br/>\n  {APP_NAME} team\n</p>"}},"oauth2":{"providers":[],"mappedFields":{"id":"","name":"","username":"","avatarURL":""},"enabled":false},"passwordAuth":{"enabled":true,"identityFields":["email"]},"mfa":{"enabled":false,"duration":600,"rule":""},"otp":{"enabled":false,"duration":180,"length":8,"emailTemplate":{"subject":"OTP for {APP_NAME}","body":"<p>Hello,</p>\n<p>Your one-time password is: <strong>{OTP}</strong></p>\n<p><i>If you didn''t ask for the one-time password, you can ignore this email.</i></p>\n<p>\n  Thanks,<br/>\n  {APP_NAME} team\n</p>"}},"authToken":{"secret":"gc4IDIkmsOh9wyVh4WyTq88rTA5ou4FM4W9UteKBc3ZoCW5kfn","duration":86400},"passwordResetToken":{"secret":"7UCSWAOOX3emqTsj3hrOcqHpW1UqcGuxqZJfO8qDyVlntPQC8y","duration":1800},"emailChangeToken":{"secret":"mSFJIIUyYPRHv8cY5we0trHIUbQSiYE1Zw6SpDih4T1EpWE2L1","duration":1800},"verificationToken":{"secret":"h0Sz4cNue8z5uf0IzSNovM7KZ5xWx6umVvgOaIDGuRFcwK5fsm","duration":86400},"fileToken":{"secret":"qUsqo7u96rkEVz866ml79tFb5hLJOTou1lVAhTkSjhGlQ1tUKb","duration":180},"verificationTemplate":{"subject":"Verify your {APP_NAME} email","body":"<p>Hello,</p>\n<p>Thank you for joining us at {APP_NAME}.</p>\n<p>Click on the button below to verify your email address.</p>\n<p>\n  <a class=\"btn\" href=\"{APP_URL}/_/#/auth/confirm-verification/{TOKEN}\" target=\"_blank\" rel=\"noopener\">Verify</a>\n</p>\n<p><i>If you didn''t recently register, please ignore this email.</i></p>\n<p>\n  Thanks,<br/>\n  {APP_NAME} team\n</p>"},"resetPasswordTemplate":{"subject":"Reset your {APP_NAME} password","body":"<p>Hello,</p>\n<p>Click on the button below to reset your password.</p>\n<p>\n  <a class=\"btn\" href=\"{APP_URL}/_/#/auth/confirm-password-reset/{TOKEN}\" target=\"_blank\" rel=\"noopener\">Reset password</a>\n</p>\n<p><i>If you didn''t ask to reset your password, please ignore this email.</i></p>\n<p>\n  Thanks,<br/>\n  {APP_NAME} team\n</p>"},"confirmEmailChangeTemplate":{"subject":"Confirm your {APP_NAME} new email address","body":"<p>Hello,</p>\n<p>Click on the button below to confirm your new email address.</p>\n<p>\n  <a class=\"btn\" href=\"{APP_URL}/_/#/auth/confirm-email-change/{TOKEN}\" target=\"_blank\" rel=\"noopener\">Confirm new email</a>\n</p>\n<p><i>If you didn''t ask to change your email address, please ignore this email.</i></p>\n<p>\n  Thanks,<br/>\n  {APP_NAME} team\n</p>"}}','2026-12-31 06:27:27.002Z','2026-12-31 06:27:27.053Z');
INSERT INTO _collections VALUES('_pb_users_auth_',0,'auth','users','[{"autogeneratePattern":"[a-z0-9]{15}","help":"","hidden":false,"id":"text3208210256","max":15,"min":15,"name":"id","pattern":"^[a-z0-9]+$","presentable":false,"primaryKey":true,"required":true,"system":true,"type":"text"},{"cost":0,"help":"","hidden":true,"id":"password901924565","max":0,"min":8,"name":"password","pattern":"","presentable":false,"required":true,"system":true,"type":"password"},{"autogeneratePattern":"[a-zA-Z0-9]{50}","help":"","hidden":true,"id":"text2504183744","max":60,"min":30,"name":"tokenKey","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"exceptDomains":[],"help":"","hidden":false,"id":"email3885137012","name":"email","onlyDomains":[],"presentable":false,"required":true,"system":true,"type":"email"},{"help":"","hidden":false,"id":"bool1547992806","name":"emailVisibility","presentable":false,"required":false,"system":true,"type":"bool"},{"help":"","hidden":false,"id":"bool256245529","name":"verified","presentable":false,"required":false,"system":true,"type":"bool"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text1579384326","max":255,"min":0,"name":"name","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":false,"type":"text"},{"hidden":false,"id":"autodate2990389176","name":"created","onCreate":true,"onUpdate":false,"presentable":false,"system":false,"type":"autodate"},{"hidden":false,"id":"autodate3332085495","name":"updated","onCreate":true,"onUpdate":true,"presentable":false,"system":false,"type":"autodate"},{"help":"","hidden":true,"id":"onceover_role","maxSelect":1,"name":"role","presentable":false,"required":false,"system":true,"type":"select","values":["viewer","support"]},{"cascadeDelete":false,"collectionId":"pbc_1124997656","help":"","hidden":true,"id":"onceover_sources","maxSelect":9999,"minSelect":0,"name":"sources","presentable":false,"required":false,"system":true,"type":"relation"}]','["CREATE UNIQUE INDEX `idx_tokenKey__pb_users_auth_` ON `users` (`tokenKey`)","CREATE UNIQUE INDEX `idx_email__pb_users_auth_` ON `users` (`email`) WHERE `email` != ''''"]',NULL,NULL,NULL,NULL,NULL,'{"authRule":"","manageRule":null,"authAlert":{"enabled":false,"emailTemplate":{"subject":"Login from a new location","body":"<p>Hello,</p>\n<p>We noticed a login to your {APP_NAME} account from a new location:</p>\n<p><em>{ALERT_INFO}</em></p>\n<p><strong>If this wasn''t you, you should immediately change your {APP_NAME} account password to revoke access from all other locations.</strong></p>\n<p>If this was you, you may disregard this email.</p>\n<p>\n  Thanks,<br/>\n  {APP_NAME} team\n</p>"}},"oauth2":{"providers":[],"mappedFields":{"id":"","name":"name","username":"","avatarURL":""},"enabled":false},"passwordAuth":{"enabled":true,"identityFields":["email"]},"mfa":{"enabled":false,"duration":600,"rule":""},"otp":{"enabled":false,"duration":180,"length":8,"emailTemplate":{"subject":"OTP for {APP_NAME}","body":"<p>Hello,</p>\n<p>Your one-time password is: <strong>{OTP}</strong></p>\n<p><i>If you didn''t ask for the one-time password, you can ignore this email.</i></p>\n<p>\n  Thanks,<br/>\n  {APP_NAME} team\n</p>"}},"authToken":{"secret":"kdbuZMlTwjETsXFopfinyNTCR0PW5n65NT8Fz6kh5iNwNOI3jv","duration":432000},"passwordResetToken":{"secret":"X46s2N747FoxBIHRTKujeuGZXvpzWNw8nqxQrsbn7PFSGQ7Oih","duration":1800},"emailChangeToken":{"secret":"UCMbOh4KueJTRCtOni8dz7EwwchDlibKSJKZI3blb9RoenMrqr","duration":1800},"verificationToken":{"secret":"jKCAew4I5Gj7b2nathBHZh4mXTXuQJRiu5Ge1SCcmaffGDRERn","duration":86400},"fileToken":{"secret":"g7sRbkSccW6ckuCNWGRJrpukur6uCFFsF9WLJWbBchVzd9kgrJ","duration":180},"verificationTemplate":{"subject":"Verify your {APP_NAME} email","body":"<p>Hello,</p>\n<p>Thank you for joining us at {APP_NAME}.</p>\n<p>Click on the button below to verify your email address.</p>\n<p>\n  <a class=\"btn\" href=\"{APP_URL}/_/#/auth/confirm-verification/{TOKEN}\" target=\"_blank\" rel=\"noopener\">Verify</a>\n</p>\n<p><i>If you didn''t recently register, please ignore this email.</i></p>\n<p>\n  Thanks,<br/>\n  {APP_NAME} team\n</p>"},"resetPasswordTemplate":{"subject":"Reset your {APP_NAME} password","body":"<p>Hello,</p>\n<p>Click on the button below to reset your password.</p>\n<p>\n  <a class=\"btn\" href=\"{APP_URL}/_/#/auth/confirm-password-reset/{TOKEN}\" target=\"_blank\" rel=\"noopener\">Reset password</a>\n</p>\n<p><i>If you didn''t ask to reset your password, please ignore this email.</i></p>\n<p>\n  Thanks,<br/>\n  {APP_NAME} team\n</p>"},"confirmEmailChangeTemplate":{"subject":"Confirm your {APP_NAME} new email address","body":"<p>Hello,</p>\n<p>Click on the button below to confirm your new email address.</p>\n<p>\n  <a class=\"btn\" href=\"{APP_URL}/_/#/auth/confirm-email-change/{TOKEN}\" target=\"_blank\" rel=\"noopener\">Confirm new email</a>\n</p>\n<p><i>If you didn''t ask to change your email address, please ignore this email.</i></p>\n<p>\n  Thanks,<br/>\n  {APP_NAME} team\n</p>"}}','2026-12-31 06:27:27.006Z','2026-12-31 06:27:27.281Z');
INSERT INTO _collections VALUES('pbc_1124997656',0,'base','sources','[{"autogeneratePattern":"[a-z0-9]{15}","help":"","hidden":false,"id":"text3208210256","max":15,"min":15,"name":"id","pattern":"^[a-z0-9]+$","presentable":false,"primaryKey":true,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text2560465762","max":64,"min":0,"name":"slug","pattern":"","presentable":true,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text1579384326","max":80,"min":0,"name":"name","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text744481842","max":0,"min":0,"name":"preset","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":true,"id":"text1554180325","max":0,"min":0,"name":"secret","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":true,"id":"text2839991371","max":0,"min":0,"name":"previous_secret","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"help":"","hidden":false,"id":"date3620684840","max":"","min":"","name":"previous_secret_expires_at","presentable":false,"required":false,"system":true,"type":"date"},{"help":"","hidden":false,"id":"json3493198471","maxSize":16384,"name":"options","presentable":false,"required":false,"system":true,"type":"json"},{"help":"","hidden":false,"id":"bool4016119241","name":"skip_model","presentable":false,"required":false,"system":true,"type":"bool"},{"help":"","hidden":false,"id":"number3571881088","max":1000000,"min":0,"name":"quiet_minutes","onlyInt":true,"presentable":false,"required":false,"system":true,"type":"number"},{"help":"","hidden":false,"id":"bool1639016958","name":"archived","presentable":false,"required":false,"system":true,"type":"bool"},{"hidden":false,"id":"autodate2341372968","name":"created_at","onCreate":true,"onUpdate":false,"presentable":false,"system":true,"type":"autodate"},{"hidden":false,"id":"autodate1130519967","name":"updated_at","onCreate":true,"onUpdate":true,"presentable":false,"system":true,"type":"autodate"},{"help":"","hidden":false,"id":"number4104920912","max":10000000,"min":0,"name":"max_per_minute","onlyInt":true,"presentable":false,"required":false,"system":true,"type":"number"},{"help":"","hidden":false,"id":"json1735633351","maxSize":65536,"name":"model_types","presentable":false,"required":false,"system":true,"type":"json"},{"help":"","hidden":false,"id":"json3241715355","maxSize":16384,"name":"problem_types","presentable":false,"required":false,"system":true,"type":"json"},{"help":"","hidden":false,"id":"bool4220686974","name":"alert_problems","presentable":false,"required":false,"system":true,"type":"bool"}]','["CREATE UNIQUE INDEX `sources_slug` ON `sources` (slug)"]',NULL,NULL,NULL,NULL,NULL,'{}','2026-12-31 06:27:27.028Z','2026-12-31 06:27:27.242Z');
INSERT INTO _collections VALUES('pbc_1687431684',0,'base','events','[{"autogeneratePattern":"","help":"","hidden":false,"id":"text3208210256","max":32,"min":32,"name":"id","pattern":"^[a-z0-9]+$","presentable":false,"primaryKey":true,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text1912072331","max":512,"min":0,"name":"event_id","pattern":"","presentable":true,"primaryKey":false,"required":true,"system":true,"type":"text"},{"cascadeDelete":false,"collectionId":"pbc_1124997656","help":"","hidden":false,"id":"relation1602912115","maxSelect":1,"minSelect":0,"name":"source","presentable":false,"required":true,"system":true,"type":"relation"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text2363381545","max":300,"min":0,"name":"type","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text3458754147","max":300,"min":0,"name":"summary","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"help":"","hidden":false,"id":"select1326382565","maxSelect":1,"name":"summary_state","presentable":false,"required":true,"system":true,"type":"select","values":["pending","done","failed","skipped"]},{"autogeneratePattern":"","help":"","hidden":false,"id":"text2855297358","max":0,"min":0,"name":"summary_by","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"help":"","hidden":false,"id":"number4078425118","max":null,"min":null,"name":"duplicate_count","onlyInt":true,"presentable":false,"required":false,"system":true,"type":"number"},{"help":"","hidden":false,"id":"number95103190","max":null,"min":null,"name":"replay_count","onlyInt":true,"presentable":false,"required":false,"system":true,"type":"number"},{"help":"","hidden":false,"id":"number1120866042","max":null,"min":null,"name":"differing_count","onlyInt":true,"presentable":false,"required":false,"system":true,"type":"number"},{"hidden":false,"id":"autodate2341372968","name":"created_at","onCreate":true,"onUpdate":false,"presentable":false,"system":true,"type":"autodate"},{"help":"","hidden":false,"id":"date2714691797","max":"","min":"","name":"happened_at","presentable":false,"required":false,"system":true,"type":"date"},{"help":"","hidden":false,"id":"bool3632233996","name":"test","presentable":false,"required":false,"system":true,"type":"bool"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text3522489242","max":0,"min":0,"name":"flag","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text3194813053","max":0,"min":0,"name":"removed","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"help":"","hidden":true,"id":"number2524893523","max":null,"min":null,"name":"seq","onlyInt":true,"presentable":false,"required":false,"system":true,"type":"number"}]','["CREATE UNIQUE INDEX `events_event_id` ON `events` (event_id, source)","CREATE UNIQUE INDEX `events_seq` ON `events` (seq)","CREATE INDEX `events_created_at` ON `events` (created_at)","CREATE INDEX `events_source` ON `events` (source, seq)","CREATE INDEX `events_summary_state` ON `events` (summary_state, seq)","CREATE INDEX `events_repeated` ON `events` (seq) WHERE duplicate_count > 0","CREATE INDEX `events_most_repeated` ON `events` (duplicate_count, seq) WHERE duplicate_count > 0"]','@request.auth.collectionName = "users" && @request.auth.role != "" && (@request.auth.sources:length = 0 || @request.auth.sources:each ?= source)','@request.auth.collectionName = "users" && @request.auth.role != "" && (@request.auth.sources:length = 0 || @request.auth.sources:each ?= source)',NULL,NULL,NULL,'{}','2026-12-31 06:27:27.033Z','2026-12-31 06:27:27.033Z');
INSERT INTO _collections VALUES('pbc_2058028997',0,'base','destinations','[{"autogeneratePattern":"[a-z0-9]{15}","help":"","hidden":false,"id":"text3208210256","max":15,"min":15,"name":"id","pattern":"^[a-z0-9]+$","presentable":false,"primaryKey":true,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text1579384326","max":80,"min":0,"name":"name","pattern":"","presentable":true,"primaryKey":false,"required":false,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text4101391790","max":2000,"min":0,"name":"url","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":true,"id":"text1554180325","max":0,"min":0,"name":"secret","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"cascadeDelete":false,"collectionId":"pbc_1124997656","help":"","hidden":false,"id":"relation1602912115","maxSelect":1,"minSelect":0,"name":"source","presentable":false,"required":false,"system":true,"type":"relation"},{"help":"","hidden":false,"id":"json1496353072","maxSize":16384,"name":"types","presentable":false,"required":false,"system":true,"type":"json"},{"help":"","hidden":false,"id":"select3736761055","maxSelect":1,"name":"format","presentable":false,"required":false,"system":true,"type":"select","values":["standard","slack","original","discord","teams","ntfy","email"]},{"help":"","hidden":false,"id":"number73166205","max":86400,"min":0,"name":"wait_seconds","onlyInt":true,"presentable":false,"required":false,"system":true,"type":"number"},{"help":"","hidden":false,"id":"bool1186025115","name":"paused","presentable":false,"required":false,"system":true,"type":"bool"},{"hidden":false,"id":"autodate2341372968","name":"created_at","onCreate":true,"onUpdate":false,"presentable":false,"system":true,"type":"autodate"},{"hidden":false,"id":"autodate1130519967","name":"updated_at","onCreate":true,"onUpdate":true,"presentable":false,"system":true,"type":"autodate"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text2560465762","max":64,"min":0,"name":"slug","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text602410524","max":10000,"min":0,"name":"when","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text3685223346","max":10000,"min":0,"name":"body","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"help":"","hidden":true,"id":"json4144189317","maxSize":16384,"name":"headers","presentable":false,"required":false,"system":true,"type":"json"},{"help":"","hidden":false,"id":"number4104920912","max":1000000,"min":0,"name":"max_per_minute","onlyInt":true,"presentable":false,"required":false,"system":true,"type":"number"},{"help":"","hidden":false,"id":"number445125448","max":64,"min":0,"name":"concurrency","onlyInt":true,"presentable":false,"required":false,"system":true,"type":"number"},{"help":"","hidden":false,"id":"bool3218902502","name":"in_order","presentable":false,"required":false,"system":true,"type":"bool"},{"help":"","hidden":false,"id":"date3075695607","max":"","min":"","name":"start_at","presentable":false,"required":false,"system":true,"type":"date"}]','["CREATE UNIQUE INDEX `destinations_slug` ON `destinations` (slug) WHERE slug != ''''"]',NULL,NULL,NULL,NULL,NULL,'{}','2026-12-31 06:27:27.040Z','2026-12-31 06:27:27.131Z');
INSERT INTO _collections VALUES('pbc_864607735',0,'base','wordings','[{"autogeneratePattern":"[a-z0-9]{15}","help":"","hidden":false,"id":"text3208210256","max":15,"min":15,"name":"id","pattern":"^[a-z0-9]+$","presentable":false,"primaryKey":true,"required":true,"system":true,"type":"text"},{"cascadeDelete":true,"collectionId":"pbc_1124997656","help":"","hidden":false,"id":"relation1602912115","maxSelect":1,"minSelect":0,"name":"source","presentable":false,"required":true,"system":true,"type":"relation"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text2363381545","max":301,"min":0,"name":"type","pattern":"","presentable":true,"primaryKey":false,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text2539659139","max":0,"min":0,"name":"template","pattern":"","presentable":false,"primaryKey":false,"required":true,"system":true,"type":"text"},{"help":"","hidden":false,"id":"select2744374011","maxSelect":1,"name":"state","presentable":false,"required":false,"system":true,"type":"select","values":["proposed","active","rejected"]},{"autogeneratePattern":"","help":"","hidden":false,"id":"text1070322242","max":300,"min":0,"name":"by","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"help":"","hidden":false,"id":"bool338986893","name":"new_only","presentable":false,"required":false,"system":true,"type":"bool"},{"hidden":false,"id":"autodate2341372968","name":"created_at","onCreate":true,"onUpdate":false,"presentable":false,"system":true,"type":"autodate"},{"hidden":false,"id":"autodate1130519967","name":"updated_at","onCreate":true,"onUpdate":true,"presentable":false,"system":true,"type":"autodate"}]','["CREATE INDEX `wordings_type` ON `wordings` (source, type)"]',NULL,NULL,NULL,NULL,NULL,'{}','2026-12-31 06:27:27.231Z','2026-12-31 06:27:27.231Z');
INSERT INTO _collections VALUES('pbc_2257514527',0,'base','expectations','[{"autogeneratePattern":"[a-z0-9]{15}","help":"","hidden":false,"id":"text3208210256","max":15,"min":15,"name":"id","pattern":"^[a-z0-9]+$","presentable":false,"primaryKey":true,"required":true,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text2560465762","max":64,"min":0,"name":"slug","pattern":"","presentable":false,"primaryKey":false,"required":false,"system":true,"type":"text"},{"autogeneratePattern":"","help":"","hidden":false,"id":"text1579384326","max":120,"min":0,"name":"name","pattern":"","presentable":true,"primaryKey":false,"required":false,"system":true,"type":"text"},{"cascadeDelete":false,"collectionId":"pbc_1124997656","help":"","hidden":false,"id":"relation1602912115","maxSelect":1,"minSelect":0,"name":"source","presentable":false,"required":false,"system":true,"type":"relation"},{"help":"","hidden":false,"id":"json1496353072","maxSize":16384,"name":"types","presentable":false,"required":false,"system":true,"type":"json"},{"cascadeDelete":false,"collectionId":"pbc_1124997656","help":"","hidden":false,"id":"relation252503541","maxSelect":1,"minSelect":0,"name":"then_source","presentable":false,"required":false,"system":true,"type":"relation"},{"help":"","hidden":false,"id":"json3671798592","maxSize":16384,"name":"then_types","presentable":false,"required":false,"system":true,"type":"json"},{"help":"","hidden":false,"id":"number309754937","max":null,"min":null,"name":"within_minutes","onlyInt":true,"presentable":false,"required":false,"system":true,"type":"number"},{"help":"","hidden":false,"id":"bool402474689","name":"alert","presentable":false,"required":false,"system":true,"type":"bool"},{"help":"","hidden":false,"id":"bool1186025115","name":"paused","presentable":false,"required":false,"system":true,"type":"bool"},{"hidden":false,"id":"autodate2341372968","name":"created_at","onCreate":true,"onUpdate":false,"presentable":false,"system":true,"type":"autodate"},{"hidden":false,"id":"autodate1130519967","name":"updated_at","onCreate":true,"onUpdate":true,"presentable":false,"system":true,"type":"autodate"}]','["CREATE UNIQUE INDEX `expectations_slug` ON `expectations` (slug)"]',NULL,NULL,NULL,NULL,NULL,'{}','2026-12-31 06:27:27.275Z','2026-12-31 06:27:27.275Z');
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
INSERT INTO sqlite_stat1 VALUES('sources','sources_slug','1 1');
INSERT INTO sqlite_stat1 VALUES('sources','sqlite_autoindex_sources_1','1 1');
INSERT INTO sqlite_stat1 VALUES('epochs','epochs_id','1 1');
ANALYZE sqlite_schema;
CREATE TABLE `_otps` (`collectionRef` TEXT DEFAULT '' NOT NULL, `created` TEXT DEFAULT '' NOT NULL, `id` TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL, `password` TEXT DEFAULT '' NOT NULL, `recordRef` TEXT DEFAULT '' NOT NULL, `sentTo` TEXT DEFAULT '' NOT NULL, `updated` TEXT DEFAULT '' NOT NULL);
CREATE TABLE `_externalAuths` (`collectionRef` TEXT DEFAULT '' NOT NULL, `created` TEXT DEFAULT '' NOT NULL, `id` TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL, `provider` TEXT DEFAULT '' NOT NULL, `providerId` TEXT DEFAULT '' NOT NULL, `recordRef` TEXT DEFAULT '' NOT NULL, `updated` TEXT DEFAULT '' NOT NULL);
CREATE TABLE `_authOrigins` (`collectionRef` TEXT DEFAULT '' NOT NULL, `created` TEXT DEFAULT '' NOT NULL, `fingerprint` TEXT DEFAULT '' NOT NULL, `id` TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL, `recordRef` TEXT DEFAULT '' NOT NULL, `updated` TEXT DEFAULT '' NOT NULL);
CREATE TABLE `_superusers` (`created` TEXT DEFAULT '' NOT NULL, `email` TEXT DEFAULT '' NOT NULL, `emailVisibility` BOOLEAN DEFAULT FALSE NOT NULL, `id` TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL, `password` TEXT DEFAULT '' NOT NULL, `tokenKey` TEXT DEFAULT '' NOT NULL, `updated` TEXT DEFAULT '' NOT NULL, `verified` BOOLEAN DEFAULT FALSE NOT NULL);
INSERT INTO _superusers VALUES('2026-12-31 06:27:27.471Z','admin@example.com',0,'57nfmp4vfzfl87w','$2a$10$/LuJbgflQdJsnhvHhM6sIO96JfyS66FZ3QPD9XgUuV7AFOY2fhIZa','hJ4EILkWBWCmV7rww8o4dwTSCPY76MfaEwWZ5lYPhO4UNaFK9w','2026-12-31 06:27:27.471Z',1);
CREATE TABLE `users` (`created` TEXT DEFAULT '' NOT NULL, `email` TEXT DEFAULT '' NOT NULL, `emailVisibility` BOOLEAN DEFAULT FALSE NOT NULL, `id` TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL, `name` TEXT DEFAULT '' NOT NULL, `password` TEXT DEFAULT '' NOT NULL, `tokenKey` TEXT DEFAULT '' NOT NULL, `updated` TEXT DEFAULT '' NOT NULL, `verified` BOOLEAN DEFAULT FALSE NOT NULL, "role" TEXT DEFAULT '' NOT NULL, `sources` JSON DEFAULT '[]' NOT NULL);
INSERT INTO users VALUES('2026-12-31 06:27:27.872Z','support@example.com',0,'nz3r3lmwl1nlw64','','$2a$10$ieujr6x6tHLwatCU7oh8XO/9lGxjr/E8bw.1F8p7mvAPs5dyEiyIi','xZBtUO8qBUSsKt7tD12C26kuyQAyKmeHwuLZ20Dfp4WV1FAVyP','2026-12-31 06:27:27.872Z',0,'viewer','[]');
CREATE TABLE `sources` (`archived` BOOLEAN DEFAULT FALSE NOT NULL, `created_at` TEXT DEFAULT '' NOT NULL, `id` TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL, `name` TEXT DEFAULT '' NOT NULL, `options` JSON DEFAULT NULL, `preset` TEXT DEFAULT '' NOT NULL, `previous_secret` TEXT DEFAULT '' NOT NULL, `previous_secret_expires_at` TEXT DEFAULT '' NOT NULL, `quiet_minutes` NUMERIC DEFAULT 0 NOT NULL, `secret` TEXT DEFAULT '' NOT NULL, `skip_model` BOOLEAN DEFAULT FALSE NOT NULL, `slug` TEXT DEFAULT '' NOT NULL, `updated_at` TEXT DEFAULT '' NOT NULL, "max_per_minute" NUMERIC DEFAULT 0 NOT NULL, "model_types" JSON DEFAULT NULL, "problem_types" JSON DEFAULT NULL, "alert_problems" BOOLEAN DEFAULT FALSE NOT NULL);
INSERT INTO sources VALUES(0,'2026-12-31 06:27:27.058Z','yxgmvm1kwubr1x6','',NULL,'generic','','',0,'',0,'default','2026-12-31 06:27:27.058Z',0,NULL,NULL,0);
INSERT INTO sources VALUES(0,'2026-12-31 06:27:27.957Z','zoqjle68nk3sucd','','{"answer_status":0}','stripe','whsec_made_up_for_the_shop','2126-12-07 06:27:27.966Z',0,'whsec_newer',1,'stripe','2026-12-31 06:27:27.966Z',0,'[]','[]',0);
INSERT INTO sources VALUES(0,'2026-12-31 06:27:28.048Z','jxni7kl2sxydx8h','','{"answer_status":0}','generic','','',0,'',1,'shop','2026-12-31 06:27:28.048Z',0,'[]','[]',0);
CREATE TABLE `events` (`created_at` TEXT DEFAULT '' NOT NULL, `differing_count` NUMERIC DEFAULT 0 NOT NULL, `duplicate_count` NUMERIC DEFAULT 0 NOT NULL, `event_id` TEXT DEFAULT '' NOT NULL, `flag` TEXT DEFAULT '' NOT NULL, `happened_at` TEXT DEFAULT '' NOT NULL, `id` TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL, `removed` TEXT DEFAULT '' NOT NULL, `replay_count` NUMERIC DEFAULT 0 NOT NULL, `seq` NUMERIC DEFAULT 0 NOT NULL, `source` TEXT DEFAULT '' NOT NULL, `summary` TEXT DEFAULT '' NOT NULL, `summary_asked` NUMERIC DEFAULT 0 NOT NULL, `summary_attempts` NUMERIC DEFAULT 0 NOT NULL, `summary_by` TEXT DEFAULT '' NOT NULL, `summary_due` NUMERIC DEFAULT 0 NOT NULL, `summary_lease` TEXT DEFAULT '' NOT NULL, `summary_state` TEXT DEFAULT '' NOT NULL, `test` BOOLEAN DEFAULT FALSE NOT NULL, `type` TEXT DEFAULT '' NOT NULL);
INSERT INTO events VALUES('2020-01-01 00:00:00.000Z',0,0,'pruned','','','01a2cac8328b7d0faa9367d2b6806efb','pruned',0,1,'yxgmvm1kwubr1x6','long ago',0,0,'',0,'','skipped',0,'');
INSERT INTO events VALUES('2026-12-31 06:27:27.492Z',0,0,'erased','','','01a2cac8328b7eae99f6cd4c77bce093','erased',0,2,'yxgmvm1kwubr1x6','The content of this event was erased.',0,0,'',0,'','skipped',0,'');
INSERT INTO events VALUES('2026-12-31 06:27:27.492Z',0,0,'skipped','','','01a2cac8328b7f34b28e784db9424f6e','',0,3,'yxgmvm1kwubr1x6','Cart left',0,0,'',0,'','skipped',0,'cart.left');
INSERT INTO events VALUES('2026-12-31 06:27:27.971Z',0,0,'evt_signed','','2026-03-02 10:15:00.000Z','01a2cac83465731a8abecab27265ab53','',0,4,'zoqjle68nk3sucd','Charge of $19.99 succeeded',0,0,'',0,'','skipped',1,'charge.succeeded');
INSERT INTO events VALUES('2026-12-31 06:27:27.974Z',0,0,'sha256:155652593dba06967df062b18465918468c51b2e30f884774f0c55347bc8921d','unreadable','','01a2cac834667d47bae155c496e157ca','',0,5,'zoqjle68nk3sucd','Event received, with a body that could not be read (10 bytes)',0,0,'',0,'','skipped',0,'');
INSERT INTO events VALUES('2026-12-31 06:27:28.054Z',0,0,'placed','','','01a2cac834b67d39b2f88043688ad1a6','',0,6,'jxni7kl2sxydx8h','Order created: order 5512, €42.50',0,0,'',0,'','skipped',0,'order.created');
INSERT INTO events VALUES('2026-12-31 06:27:28.055Z',0,0,'declined','','','01a2cac834b77c51a85f219ea76ce18c','',0,7,'jxni7kl2sxydx8h','Payment failed: order 5512',0,0,'',0,'','skipped',0,'payment.failed');
INSERT INTO events VALUES('2026-12-31 06:27:28.055Z',0,0,'cart','','','01a2cac834b77cc68004827daf824e61','',0,8,'jxni7kl2sxydx8h','A cart of 3 items',0,0,'wording',0,'','done',0,'cart.left');
INSERT INTO events VALUES('2026-12-31 06:27:28.256Z',1,2,'done','','','01a2cac835817067a4dfd674280b2808','',1,9,'yxgmvm1kwubr1x6','Model: café order',0,0,'scripted-model',0,'','done',0,'');
INSERT INTO events VALUES('2026-12-31 06:27:28.271Z',0,0,'failed','','','01a2cac8358f748a8a2cc13e1e91ad1f','',0,10,'yxgmvm1kwubr1x6','Event received',0,0,'',0,'','failed',0,'');
INSERT INTO events VALUES('2026-12-31 06:27:28.282Z',0,0,'pending','','','01a2cac8359a74cd98229a5bccdf0b18','',0,11,'yxgmvm1kwubr1x6','Event received',0,0,'',0,'','pending',0,'');
CREATE TABLE `destinations` (`created_at` TEXT DEFAULT '' NOT NULL, `format` TEXT DEFAULT '' NOT NULL, `id` TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL, `name` TEXT DEFAULT '' NOT NULL, `paused` BOOLEAN DEFAULT FALSE NOT NULL, `secret` TEXT DEFAULT '' NOT NULL, `source` TEXT DEFAULT '' NOT NULL, `types` JSON DEFAULT NULL, `updated_at` TEXT DEFAULT '' NOT NULL, `url` TEXT DEFAULT '' NOT NULL, `wait_seconds` NUMERIC DEFAULT 0 NOT NULL, "slug" TEXT DEFAULT '' NOT NULL, "when" TEXT DEFAULT '' NOT NULL, "body" TEXT DEFAULT '' NOT NULL, "headers" JSON DEFAULT NULL, "max_per_minute" NUMERIC DEFAULT 0 NOT NULL, "concurrency" NUMERIC DEFAULT 0 NOT NULL, "in_order" BOOLEAN DEFAULT FALSE NOT NULL, "start_at" TEXT DEFAULT '' NOT NULL);
INSERT INTO destinations VALUES('2026-12-31 06:27:28.254Z','standard','2z6icxdgp6fz3fn','',1,'whsec_b25jZW92ZXIgdGVzdCBzZWNyZXQgMDAx','yxgmvm1kwubr1x6','[]','2026-12-31 06:27:28.288Z','http://127.0.0.1:1/',0,'127-0-0-1','','','{}',0,0,0,'');
CREATE TABLE bodies (
			seq          INTEGER PRIMARY KEY,
			fingerprint  INTEGER NOT NULL,
			line         TEXT NOT NULL, -- the built-in summary
			content_type TEXT NOT NULL,
			headers      TEXT NOT NULL,
			body         BLOB NOT NULL
		, size INTEGER, checked INTEGER, envelope INTEGER);
INSERT INTO bodies VALUES(3,-4316626673356407966,'Cart left','application/json','',X'28b52ffd0400590100200a7b226576656e745f6964223a22736b6970706564222c2274797065223a22636172742e6c656674227d23dddef3',41,0,1);
INSERT INTO bodies VALUES(4,8409045695799769782,'Charge of $19.99 succeeded','application/json','',X'28b52ffd44005700b90a00504f5354200a4163636570742d456e636f64696e673a20677a69700a436f6e74656e742d4c656e6774683a203133340a436f6e74656e742d547970653a206170706c69636174696f6e2f6a736f6e0a5374726970652d5369676e61747572653a20743d313739383639383434372c76313d323430333466323564633439663636643362613236323762636137623232643364373030393738313961663261353932613734386666613662336563633131620a557365722d4167656e743a20476f2d687474702d636c69656e742f312e310a7b226964223a226576745f7369676e6564222c2274797065223a226368617267652e737563636565646564222c2263726561746564223a313737323434363530302c226c6976656d6f6465223a66616c73652c2264617461223a7b226f626a656374223a7b22616d6f756e74223a313939392c2263757272656e6379223a22757364227d7d7da081e876',134,1,NULL);
INSERT INTO bodies VALUES(5,-8524036978823973338,'Event received, with a body that could not be read (10 bytes)','application/json','',X'28b52ffd0400d10600504f5354200a4163636570742d456e636f64696e673a20677a69700a436f6e74656e742d4c656e6774683a2031300a436f6e74656e742d547970653a206170706c69636174696f6e2f6a736f6e0a5374726970652d5369676e61747572653a20743d313739383639383434372c76313d616364653934636635653463343438666633653932383635373338623765613463626136633462326230383031363836333364346334346638346530336138370a557365722d4167656e743a20476f2d687474702d636c69656e742f312e310a6e6f74204a534f4e20ffe4e9ed2b',10,1,NULL);
INSERT INTO bodies VALUES(6,-1354707117065946360,'Order created: order 5512, €42.50','','',X'28b52ffd04001d0600828d2e2ba08902ffffff3f5ca3aaedfeae9f4af2049024e013294fc7cfed0ff7274f70661b48c8960cbc52baa91afbaa1a719c8043012ab601d2585e49f39e33a2adb205cdc2182c6ff47cfc5518d634bc0e3ab3dd8cabaceb7f7ab665b69b71795b4a7e9575dd9e482eaf83ce7b4bf4524c2e34a2135555d5008b8104fd8cae5846e8b11e125b18c17bc3a82df90fada8a0f8bd1f63cd8680a403c61443ffbc17bcdf63429270e2297e0e5d6cde582fbb35466a87f0fc8994c383c1110154170416d189a9c9df',118,0,NULL);
INSERT INTO bodies VALUES(7,8511063011316512347,'Payment failed: order 5512','','',X'28b52ffd0400090200200a7b226576656e745f6964223a226465636c696e6564222c2274797065223a227061796d656e742e6661696c6564222c226f726465725f6964223a353531327d01c0048d',63,0,7);
INSERT INTO bodies VALUES(8,-7238518308643794339,'A cart of 3 items','','',X'28b52ffd0400910100200a7b226576656e745f6964223a2263617274222c2274797065223a22636172742e6c656674222c226974656d73223a337d2d1923c1',48,0,7);
INSERT INTO bodies VALUES(9,1907550795992291989,'café order','application/json','',X'28b52ffd0400110500504f5354200a4163636570742d456e636f64696e673a20677a69700a436f6e74656e742d4c656e6774683a2035330a436f6e74656e742d547970653a206170706c69636174696f6e2f6a736f6e0a557365722d4167656e743a20476f2d687474702d636c69656e742f312e310a7b226576656e745f6964223a22646f6e65222c2274657874223a22636166c3a9206f72646572222c226f72646572223a313233347df7c0341e',53,0,NULL);
INSERT INTO bodies VALUES(10,2695826708267774387,'Event received','application/json','',X'28b52ffd0400110400504f5354200a4163636570742d456e636f64696e673a20677a69700a436f6e74656e742d4c656e6774683a2032310a436f6e74656e742d547970653a206170706c69636174696f6e2f6a736f6e0a557365722d4167656e743a20476f2d687474702d636c69656e742f312e310a7b226576656e745f6964223a226661696c6564227dfc7cd549',21,0,NULL);
INSERT INTO bodies VALUES(11,-933632253215826072,'Event received','application/json','',X'28b52ffd0400190400504f5354200a4163636570742d456e636f64696e673a20677a69700a436f6e74656e742d4c656e6774683a2032320a436f6e74656e742d547970653a206170706c69636174696f6e2f6a736f6e0a557365722d4167656e743a20476f2d687474702d636c69656e742f312e310a7b226576656e745f6964223a2270656e64696e67227d22e04e52',22,0,NULL);
CREATE TABLE differing_bodies (
			seq          INTEGER NOT NULL,
			fingerprint  INTEGER NOT NULL,
			number       INTEGER NOT NULL, -- the delivery that first brought it
			content_type TEXT NOT NULL,
			body         BLOB NOT NULL, size INTEGER,
			PRIMARY KEY (seq, fingerprint)
		);
INSERT INTO differing_bodies VALUES(9,7164930206567235912,2,'application/json',X'28b52ffd0400110500504f5354200a4163636570742d456e636f64696e673a20677a69700a436f6e74656e742d4c656e6774683a2035330a436f6e74656e742d547970653a206170706c69636174696f6e2f6a736f6e0a557365722d4167656e743a20476f2d687474702d636c69656e742f312e310a7b226576656e745f6964223a22646f6e65222c2274657874223a22636166c3a9206f72646572222c226f72646572223a313233357d3f13c798',53);
CREATE TABLE deliveries (
			seq         INTEGER NOT NULL,
			slot        INTEGER NOT NULL, -- the number, or 21 for the latest past the first 20
			number      INTEGER NOT NULL,
			received_at INTEGER NOT NULL,
			retry       TEXT NOT NULL DEFAULT '',
			replayed_by TEXT NOT NULL DEFAULT '',
			differs     INTEGER NOT NULL DEFAULT 0,
			answer_ms   INTEGER NOT NULL DEFAULT 0, -- 0 when answered at once
			hung_up     INTEGER NOT NULL DEFAULT 0, held INTEGER NOT NULL DEFAULT 0,
			PRIMARY KEY (seq, slot)
		) WITHOUT ROWID;
INSERT INTO deliveries VALUES(9,2,2,1798698448258,'','',1,0,0,0);
INSERT INTO deliveries VALUES(9,3,3,1798698448264,'','admin@example.com',0,0,0,0);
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
INSERT INTO source_totals VALUES('jxni7kl2sxydx8h',3,0,0,0,0,1,0,2,0,1798698448055,0,0,0,0,0,1798698448055);
INSERT INTO source_totals VALUES('yxgmvm1kwubr1x6',6,2,1,1,1,1,1,3,0,1798698448282,0,0,0,0,0,1798698448282);
INSERT INTO source_totals VALUES('zoqjle68nk3sucd',2,0,0,0,0,0,0,2,1,1798698447974,1798698447975,1798698447971,0,0,0,1798698447974);
CREATE TABLE hourly_totals (
			hour       INTEGER NOT NULL,
			source     TEXT NOT NULL,
			events     INTEGER NOT NULL DEFAULT 0,
			duplicates INTEGER NOT NULL DEFAULT 0,
			refusals   INTEGER NOT NULL DEFAULT 0, first_seq INTEGER, last_seq INTEGER, duplicates_15 INTEGER NOT NULL DEFAULT 0, duplicates_30 INTEGER NOT NULL DEFAULT 0, duplicates_45 INTEGER NOT NULL DEFAULT 0,
			PRIMARY KEY (hour, source)
		) WITHOUT ROWID;
INSERT INTO hourly_totals VALUES(499638,'jxni7kl2sxydx8h',3,0,0,6,8,0,0,0);
INSERT INTO hourly_totals VALUES(499638,'yxgmvm1kwubr1x6',6,2,0,1,11,2,0,0);
INSERT INTO hourly_totals VALUES(499638,'zoqjle68nk3sucd',2,0,1,4,5,0,0,0);
CREATE TABLE refusals (
			id         INTEGER PRIMARY KEY,
			source     TEXT NOT NULL,
			refused_at INTEGER NOT NULL,
			status     INTEGER NOT NULL,
			kind       TEXT NOT NULL,
			message    TEXT NOT NULL
		);
INSERT INTO refusals VALUES(1,'zoqjle68nk3sucd',1798698447975,401,'signature','the signature in Stripe-Signature does not match; paste the sender''s secret into this source again, and check that no proxy changes the body');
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
INSERT INTO summary_tries VALUES(9,1,1798698448263,0,'scripted-model',100,10,'','','Model: café order');
INSERT INTO summary_tries VALUES(10,1,1798698448275,0,'scripted-model',100,10,'The provider declined to summarise this content.','','');
CREATE TABLE model_usage (
			day    INTEGER PRIMARY KEY,
			calls  INTEGER NOT NULL DEFAULT 0,
			tokens INTEGER NOT NULL DEFAULT 0
		);
INSERT INTO model_usage VALUES(20818,3,220);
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
INSERT INTO summary_bodiless VALUES('yxgmvm1kwubr1x6','skipped',2);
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
		, routed INTEGER NOT NULL DEFAULT 0, expired INTEGER NOT NULL DEFAULT 0);
INSERT INTO outboxes VALUES(1,'2z6icxdgp6fz3fn',1,2,0,0,0,0,0,1798698448274,1798698448274,'Answered 200 OK.',0,11,0);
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
			reply    TEXT NOT NULL DEFAULT '', undecided   INTEGER NOT NULL DEFAULT 0, hastened    INTEGER NOT NULL DEFAULT 0, batch_first INTEGER NOT NULL DEFAULT 0, batch_last  INTEGER NOT NULL DEFAULT 0, -- in the destination's, which may quote the event
			PRIMARY KEY (seq, outbox, again)
		) WITHOUT ROWID;
INSERT INTO forwards VALUES(9,1,0,'delivered',0,1,0,1798698448258,200,'Answered 200 OK.','',0,0,0,0);
INSERT INTO forwards VALUES(10,1,0,'delivered',0,1,0,1798698448272,200,'Answered 200 OK.','',0,0,0,0);
INSERT INTO forwards VALUES(11,1,0,'pending',1798698448283,0,0,0,0,'','',0,0,0,0);
CREATE TABLE uptime (
			id         INTEGER PRIMARY KEY,
			started_at INTEGER NOT NULL,
			seen_at    INTEGER NOT NULL,
			ended_by   TEXT NOT NULL DEFAULT '' -- 'stop', 'storage', 'restore', or '' for a kill
		, fault TEXT NOT NULL DEFAULT '', clock_confirmed INTEGER NOT NULL DEFAULT 0);
INSERT INTO uptime VALUES(1,1798698447479,1798698447534,'stop','',0);
INSERT INTO uptime VALUES(2,1798698447590,1798698447590,'','',0);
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
INSERT INTO invitations VALUES('dc2a11477a9c7b0d2aceb4b955f6f88524b77e248b917ac97c9ceb2c1bcd1d7f','invited@example.com','admin@example.com',4102444800000,'viewer','null');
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
INSERT INTO cursors VALUES('search',11);
INSERT INTO cursors VALUES('triage',11);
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
CREATE TABLE search_purge (asked INTEGER NOT NULL, done INTEGER NOT NULL);
INSERT INTO search_purge VALUES(1,1);
CREATE TABLE summary_queue (
		seq      INTEGER PRIMARY KEY,
		asked_at INTEGER NOT NULL DEFAULT 0,  -- when an admin asked for this one event
		run      TEXT NOT NULL DEFAULT '',    -- the run that queued it
		due      INTEGER NOT NULL DEFAULT 0,
		attempts INTEGER NOT NULL DEFAULT 0,
		lease    TEXT NOT NULL DEFAULT ''
	);
INSERT INTO summary_queue VALUES(11,0,'',1798698568284,0,'OKG7KSOIJKMHIOXIO3LTYD7GW7');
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
		);
INSERT INTO held_requests VALUES(1,'zoqjle68nk3sucd',1798698447975,401,'signature','the signature in Stripe-Signature does not match; paste the sender''s secret into this source again, and check that no proxy changes the body',1,0,665057314688702129,1962832988248691895,512,'http://127.0.0.1:36107/webhook/stripe',X'7b2273616c74223a22565568615654564a556b4a4452465657525455315630686153445533556c52595156673d227d',134,X'28b52ffd44005700b90a00504f5354200a4163636570742d456e636f64696e673a20677a69700a436f6e74656e742d4c656e6774683a203133340a436f6e74656e742d547970653a206170706c69636174696f6e2f6a736f6e0a5374726970652d5369676e61747572653a20743d313739383639383434372c76313d366436366533633966653333616636613838353038663530636237396365316332653038343034633662633731613062333061623431343561393238306130350a557365722d4167656e743a20476f2d687474702d636c69656e742f312e310a7b226964223a226576745f7369676e6564222c2274797065223a226368617267652e737563636565646564222c2263726561746564223a313737323434363530302c226c6976656d6f6465223a66616c73652c2264617461223a7b226f626a656374223a7b22616d6f756e74223a313939392c2263757272656e6379223a22757364227d7d7decd35d88');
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
		rest       TEXT NOT NULL,    -- what followed that: 'payload', 'original', 'cut' or nothing
		PRIMARY KEY (seq, outbox, again, number)
	) WITHOUT ROWID;
INSERT INTO forward_tries VALUES(9,1,0,1,1798698448258,518,200,'Answered 200 OK.','',replace('POST http://127.0.0.1:34921\nContent-Type: application/json\nIdempotency-Key: msg_4d9b9d33eb6896c3e77a85e4d4aeb943\nUser-Agent: Onceover\nWebhook-Id: msg_4d9b9d33eb6896c3e77a85e4d4aeb943\nWebhook-Signature: (hidden)\nWebhook-Timestamp: 1798698448\n','\n',char(10)),X'7b226576656e745f6964223a22646f6e65222c22736f75726365223a2264656661756c74222c2274797065223a22222c2273756d6d617279223a22636166c3a9206f72646572222c2272656365697665645f6174223a22323032362d31322d33315430363a32373a32382e3235365a222c2274657374223a66616c73652c226c696e6b223a22687474703a2f2f3132372e302e302e313a33363130372f6576656e74732f3031613263616338333538313730363761346466643637343238306232383038222c227061796c6f6164223a','payload');
INSERT INTO forward_tries VALUES(10,1,0,1,1798698448272,1357,200,'Answered 200 OK.','',replace('POST http://127.0.0.1:34921\nContent-Type: application/json\nIdempotency-Key: msg_4c45297d60df6a46c6fcada659cc3dc6\nUser-Agent: Onceover\nWebhook-Id: msg_4c45297d60df6a46c6fcada659cc3dc6\nWebhook-Signature: (hidden)\nWebhook-Timestamp: 1798698448\n','\n',char(10)),X'7b226576656e745f6964223a226661696c6564222c22736f75726365223a2264656661756c74222c2274797065223a22222c2273756d6d617279223a224576656e74207265636569766564222c2272656365697665645f6174223a22323032362d31322d33315430363a32373a32382e3237315a222c2274657374223a66616c73652c226c696e6b223a22687474703a2f2f3132372e302e302e313a33363130372f6576656e74732f3031613263616338333538663734386138613263633133653165393161643166222c227061796c6f6164223a','payload');
CREATE TABLE forward_totals (
		outbox    INTEGER NOT NULL,
		quarter   INTEGER NOT NULL, -- quarter hours since 1970, so that they add up to any zone's days
		delivered INTEGER NOT NULL,
		failures  INTEGER NOT NULL,
		PRIMARY KEY (outbox, quarter)
	) WITHOUT ROWID;
INSERT INTO forward_totals VALUES(1,1998553,2,0);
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
		cancelled  INTEGER NOT NULL DEFAULT 0,
		PRIMARY KEY (outbox, again)
	) WITHOUT ROWID;
CREATE TABLE types (id INTEGER PRIMARY KEY, name TEXT NOT NULL COLLATE NOCASE, source TEXT NOT NULL, UNIQUE (name, source));
INSERT INTO types VALUES(1,'cart.left','yxgmvm1kwubr1x6');
CREATE TABLE event_types (type INTEGER NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (type, seq)) WITHOUT ROWID;
INSERT INTO event_types VALUES(1,3);
CREATE TABLE `wordings` (`by` TEXT DEFAULT '' NOT NULL, `created_at` TEXT DEFAULT '' NOT NULL, `id` TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL, `new_only` BOOLEAN DEFAULT FALSE NOT NULL, `source` TEXT DEFAULT '' NOT NULL, `state` TEXT DEFAULT '' NOT NULL, `template` TEXT DEFAULT '' NOT NULL, `type` TEXT DEFAULT '' NOT NULL, `updated_at` TEXT DEFAULT '' NOT NULL);
INSERT INTO wordings VALUES('admin','2026-12-31 06:27:28.050Z','g92r85ojtdbghn5',0,'jxni7kl2sxydx8h','active','A cart of {items} items','cart.*','2026-12-31 06:27:28.050Z');
CREATE TABLE rewordings (
		source  TEXT NOT NULL,
		type    TEXT NOT NULL,
		below   INTEGER NOT NULL,
		changed INTEGER NOT NULL DEFAULT 0,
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
INSERT INTO wording_requests VALUES('yxgmvm1kwubr1x6','*',2,0,0,0,1,'');
CREATE TABLE summary_ranks (rank INTEGER NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (rank, seq)) WITHOUT ROWID;
INSERT INTO summary_ranks VALUES(2,11);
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
INSERT INTO model_calls VALUES(20818,'general','yxgmvm1kwubr1x6','',2);
INSERT INTO model_calls VALUES(20818,'other','yxgmvm1kwubr1x6','',1);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE event_references (seq INTEGER PRIMARY KEY, about TEXT NOT NULL);
INSERT INTO event_references VALUES(6,replace('placed	order	42.50	EUR	\norder	5512	je+','\n',char(10)));
INSERT INTO event_references VALUES(7,replace('payment failed	order			\norder	5512	je','\n',char(10)));
INSERT INTO event_references VALUES(9,replace('\norder	1234	je','\n',char(10)));
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table','search','search',0,'CREATE VIRTUAL TABLE search USING fts5 (words, content = '''', contentless_delete = 1, tokenize = ''unicode61 remove_diacritics 2'')');
CREATE TABLE IF NOT EXISTS 'search_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO search_data VALUES(1,X'1b813c');
INSERT INTO search_data VALUES(10,X'00000004ff0000010304000004120101011100000101010112120000020201011313000003030101141400000300000000');
INSERT INTO search_data VALUES(137438953473,X'0000019003303130050211023f353536353235393364626130363936376466303632623138343635393138343638633531623265333066383834373734663063353533343762633839323164050205020937373234343635303004021002013904020c030239390402120102393904020d01016105020a0102626505020f02036f647905020b02047974657305021201066368617267650404070502046f756c6405020d01056576656e7405020703017404020401046a736f6e05021501036e6f7405040e0801026f6604020b01047265616405021003066365697665640502080106736861323536050204020569676e6564040205020875636365656465640404080801047468617405020c0103757364040214010477697468050209010f7a6f716a6c6536386e6b33737563640402020102020102ca9e040e03050508040404010803050f050306616d6f756e7404021603076372656174656404021703046461746104021803066f626a6563740402190308ca9e61313970393904021a050373333604021b0603616e790502170407440e060707060708090c090a06090907090b0b0a0e09080917130b0c090b0d08');
INSERT INTO search_data VALUES(274877906945,X'0000014f02303308040c050102343206040d070102353006040e07020335313206040c0601040c04010161080209010463617274080604040602067265617465640604070501086465636c696e6564070204010365757206021501066661696c65640704070501056974656d7308020d010f6a786e69376b6c327378796478386806020201020201020201046c65667408020701026f6608020b020472646572060606050401020b01077061796d656e740704060502056c616365640602040102ca9e060e03040509040504010a0304050704010a030405080403026964060217010210040474656d7308021103056f726465720602180102110305746f74616c0602190307ca9e613432703506021a050c6f6f72646572ca9e3535313206021b010212050e726570333861746537797137766e06021d0102140505733833363406021c0603616e79070213010212040708080d060b0c0d080c0a1a09070e0d0a1b0a090d0a0c14160a');
INSERT INTO search_data VALUES(412316860417,X'000000cd05303132333409020d04013509020f010463616665090407050104646f6e6509020401056576656e740a020601020601066661696c65640a020401056d6f64656c09020601056f7264657209040805010770656e64696e670b0204010872656365697665640a0207010207010f7978676d766d316b777562723178360902020102020102020102ca9e090c0304060504040106030405010603040503056f726465720902110310ca9e723065703665676770796637766e090213050473616e790902120102090102090409060a090d0b0a0b0c101a160a15');
INSERT INTO search_data VALUES(2473901162497,X'0000004d0530636172740304060501046c656674030407050107736b6970706564030204010f7978676d766d316b777562723178360302020102ca9e0308030405050306ca9e73616e7903020c040a0a0c140a');
CREATE TABLE IF NOT EXISTS 'search_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
INSERT INTO search_idx VALUES(1,X'',2);
INSERT INTO search_idx VALUES(2,X'',2);
INSERT INTO search_idx VALUES(3,X'',2);
INSERT INTO search_idx VALUES(18,X'',2);
CREATE TABLE IF NOT EXISTS 'search_docsize'(id INTEGER PRIMARY KEY, sz BLOB, origin INTEGER);
INSERT INTO search_docsize VALUES(3,X'0b',1);
INSERT INTO search_docsize VALUES(4,X'1a',18);
INSERT INTO search_docsize VALUES(5,X'16',18);
INSERT INTO search_docsize VALUES(6,X'1c',19);
INSERT INTO search_docsize VALUES(7,X'13',19);
INSERT INTO search_docsize VALUES(8,X'11',19);
INSERT INTO search_docsize VALUES(9,X'12',20);
INSERT INTO search_docsize VALUES(10,X'08',20);
INSERT INTO search_docsize VALUES(11,X'08',20);
CREATE TABLE IF NOT EXISTS 'search_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO search_config VALUES('automerge',0);
INSERT INTO search_config VALUES('crisismerge',32);
INSERT INTO search_config VALUES('deletemerge',25);
INSERT INTO search_config VALUES('usermerge',12);
INSERT INTO search_config VALUES('version',4);
CREATE TABLE search_rules (source TEXT PRIMARY KEY, rules TEXT NOT NULL, below INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO search_rules VALUES('jxni7kl2sxydx8h','generic [] []',0);
INSERT INTO search_rules VALUES('yxgmvm1kwubr1x6','generic [] []',0);
INSERT INTO search_rules VALUES('zoqjle68nk3sucd','stripe [] []',0);
CREATE TABLE saved_searches (
			account TEXT NOT NULL, -- an admin's or a viewer's record id
			name    TEXT NOT NULL COLLATE NOCASE,
			id      TEXT NOT NULL,
			query   TEXT NOT NULL,
			PRIMARY KEY (account, name)
		) WITHOUT ROWID;
CREATE TABLE `expectations` (`alert` BOOLEAN DEFAULT FALSE NOT NULL, `created_at` TEXT DEFAULT '' NOT NULL, `id` TEXT PRIMARY KEY DEFAULT ('r'||lower(hex(randomblob(7)))) NOT NULL, `name` TEXT DEFAULT '' NOT NULL, `paused` BOOLEAN DEFAULT FALSE NOT NULL, `slug` TEXT DEFAULT '' NOT NULL, `source` TEXT DEFAULT '' NOT NULL, `then_source` TEXT DEFAULT '' NOT NULL, `then_types` JSON DEFAULT NULL, `types` JSON DEFAULT NULL, `updated_at` TEXT DEFAULT '' NOT NULL, `within_minutes` NUMERIC DEFAULT 0 NOT NULL);
INSERT INTO expectations VALUES(0,'2026-12-31 06:27:28.053Z','gyh2yvo6ylmf3bc','Shipped in time',0,'shipped-in-time','','','["order.shipped"]','["order.created"]','2026-12-31 06:27:28.053Z',60);
CREATE TABLE attention (
		seq        INTEGER NOT NULL,
		kind       TEXT NOT NULL,              -- 'problem', 'expectation' or 'forward'
		about      TEXT NOT NULL DEFAULT '',   -- the expectation's id, or the outbox's
		source     TEXT NOT NULL,
		state      TEXT NOT NULL,              -- 'waiting', 'open', 'handled' or 'settled'
		opened_at  INTEGER NOT NULL DEFAULT 0,
		check_at   INTEGER NOT NULL DEFAULT 0, -- when its story is next read; 1 for at once, 0 for never
		settled_by INTEGER NOT NULL DEFAULT 0, -- the seq of that event
		announce   INTEGER NOT NULL DEFAULT 0, -- an alert is owed
		PRIMARY KEY (seq, kind, about)
	) WITHOUT ROWID;
INSERT INTO attention VALUES(6,'expectation','gyh2yvo6ylmf3bc','jxni7kl2sxydx8h','waiting',0,1798702048054,0,0);
INSERT INTO attention VALUES(7,'problem','','jxni7kl2sxydx8h','open',1798698448129,1798698453129,0,0);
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
INSERT INTO notes VALUES(1,7,'','57nfmp4vfzfl87w','admin@example.com',1798698448220,'Sent a new link');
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
INSERT INTO tokens VALUES('npj6rpzcazsulx5','9397a25d8fee3356823db8102f566db59216b8a238a06b006150d4db149b5b56','laptop',0,0,'["jxni7kl2sxydx8h"]','',1798698448247,0,0,0);
CREATE TABLE epochs (
			after    INTEGER PRIMARY KEY,
			id       INTEGER NOT NULL, -- when it began, in Unix microseconds
			restored INTEGER NOT NULL  -- later events were lost just before it
		);
INSERT INTO epochs VALUES(0,1798698447479265,0);
INSERT INTO epochs VALUES(3,1798698447590125,0);
CREATE TABLE source_changes (
			source      TEXT PRIMARY KEY,
			settings_at TEXT NOT NULL DEFAULT '', -- the last change to how requests are checked or read
			moved_at    TEXT NOT NULL DEFAULT '',
			former_slug TEXT NOT NULL DEFAULT ''
		) WITHOUT ROWID;
INSERT INTO source_changes VALUES('yxgmvm1kwubr1x6','2026-12-31 06:27:27.058Z','','');
INSERT INTO source_changes VALUES('zoqjle68nk3sucd','2026-12-31 06:27:27.966Z','','');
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
INSERT INTO checklist VALUES(1,0);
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
INSERT INTO audit VALUES('01a2cac8-335b-70bc-8e4b-83f5fafbeb98',1798698447707,'admin@example.com','page','127.0.0.1','sign-in','Signed in with a password','','','');
INSERT INTO audit VALUES('01a2cac8-3368-7e76-9557-a44ef632513a',1798698447720,'admin@example.com','page','127.0.0.1','erase','Erased the event','01a2cac8328b7eae99f6cd4c77bce093 from default','/events/01a2cac8328b7eae99f6cd4c77bce093','');
INSERT INTO audit VALUES('01a2cac8-33b2-7ed8-8048-a2ba9d579366',1798698447794,'admin@example.com','page','127.0.0.1','sign-in','Signed in with a password','','','');
INSERT INTO audit VALUES('01a2cac8-33b7-7236-aae3-0429dccad756',1798698447799,'admin@example.com','page','127.0.0.1','access','Invited','support@example.com','','role: viewer · Every source');
INSERT INTO audit VALUES('01a2cac8-3449-7e89-b13b-96a341d445bf',1798698447945,'support@example.com','page','127.0.0.1','access','Added the account','support@example.com','/viewers/nz3r3lmwl1nlw64','role: viewer');
INSERT INTO audit VALUES('01a2cac8-344a-70bf-a23b-2a18054169af',1798698447946,'support@example.com','page','127.0.0.1','sign-in','Signed in with a password','','','');
INSERT INTO audit VALUES('01a2cac8-3451-7f38-8267-f88d5878891e',1798698447953,'admin@example.com','page','127.0.0.1','access','Invited','invited@example.com','','role: viewer · Every source');
INSERT INTO audit VALUES('01a2cac8-3456-7582-8258-07383333dc69',1798698447958,'admin@example.com','page','127.0.0.1','change','Added the source','stripe','/sources/zoqjle68nk3sucd','slug: stripe · preset: stripe · skip_model: true');
INSERT INTO audit VALUES('01a2cac8-3460-7b40-bf67-42080bbb5357',1798698447968,'admin@example.com','page','127.0.0.1','change','Changed the source','stripe','/sources/zoqjle68nk3sucd','secret · previous_secret · previous_secret_expires_at');
INSERT INTO audit VALUES('01a2cac8-34ae-7c51-a39f-9d03d5ff343f',1798698448046,'admin@example.com','API','127.0.0.1','sign-in','Signed in with a password','','','');
INSERT INTO audit VALUES('01a2cac8-34b1-77d1-96e0-24a8fef5f709',1798698448049,'admin@example.com','API','127.0.0.1','change','Added the source','shop','/sources/jxni7kl2sxydx8h','slug: shop · preset: generic · skip_model: true');
INSERT INTO audit VALUES('01a2cac8-34b4-7271-a92d-f6b4eefce7e4',1798698448052,'admin@example.com','API','127.0.0.1','change','Added the wording','cart.* of shop','/wordings/g92r85ojtdbghn5','source: shop · type: cart.* · state: active');
INSERT INTO audit VALUES('01a2cac8-34b5-7d14-9c1a-fd49098667d9',1798698448053,'admin@example.com','API','127.0.0.1','change','Added the expectation','Shipped in time','/expectations/gyh2yvo6ylmf3bc/edit','name: Shipped in time · types: ["order.created"] · then_types: ["order.shipped"] · within_minutes: 60');
INSERT INTO audit VALUES('01a2cac8-3553-7037-8d6d-e40c017688e7',1798698448211,'admin@example.com','page','127.0.0.1','sign-in','Signed in with a password','','','');
INSERT INTO audit VALUES('01a2cac8-355e-7142-8a33-9d6dbbb7f227',1798698448222,'admin@example.com','page','127.0.0.1','change','Wrote a note on the event','01a2cac834b77c51a85f219ea76ce18c from shop','/events/01a2cac834b77c51a85f219ea76ce18c','');
INSERT INTO audit VALUES('01a2cac8-3578-7503-8697-dc414df39fdd',1798698448248,'','command','','access','Made the token','laptop','','scope: read · sources: shop');
INSERT INTO audit VALUES('01a2cac8-357f-7c21-a1e0-18aa38f12fe7',1798698448255,'admin@example.com','API','127.0.0.1','change','Added the destination','127-0-0-1','/destinations/2z6icxdgp6fz3fn','source: default · format: standard · slug: 127-0-0-1');
INSERT INTO audit VALUES('01a2cac8-358a-7ab9-8139-6b181e587747',1798698448266,'admin@example.com','page','127.0.0.1','forward','Replayed','the event 01a2cac835817067a4dfd674280b2808','','');
INSERT INTO audit VALUES('01a2cac8-35a1-75c8-be7e-60ff92dbb8a4',1798698448289,'admin@example.com','page','127.0.0.1','change','Changed the destination','127-0-0-1','/destinations/2z6icxdgp6fz3fn','paused: false → true');
INSERT INTO audit VALUES('01a2cac8-35fc-7d82-a2ac-d04f0ac14f7c',1798698448380,'admin@example.com','page','127.0.0.1','sign-in','Signed in with a password','','','');
INSERT INTO audit VALUES('01a2cac8-3606-7d50-a02c-ce1c69dc643b',1798698448390,'admin@example.com','page','127.0.0.1','export','Downloaded the body of the event','01a2cac8328b7f34b28e784db9424f6e from default','/events/01a2cac8328b7f34b28e784db9424f6e','');
INSERT INTO audit VALUES('01a2cac8-360b-725b-afa3-d5ad3e2f790d',1798698448395,'admin@example.com','page','127.0.0.1','export','Downloaded the body of the event','01a2cac83465731a8abecab27265ab53 from stripe','/events/01a2cac83465731a8abecab27265ab53','');
INSERT INTO audit VALUES('01a2cac8-360f-74be-8df2-bd4c5bae4477',1798698448399,'admin@example.com','page','127.0.0.1','export','Downloaded the body of the event','01a2cac834667d47bae155c496e157ca from stripe','/events/01a2cac834667d47bae155c496e157ca','');
INSERT INTO audit VALUES('01a2cac8-3613-7830-ac7d-7d9d241289b1',1798698448403,'admin@example.com','page','127.0.0.1','export','Downloaded the body of the event','01a2cac834b67d39b2f88043688ad1a6 from shop','/events/01a2cac834b67d39b2f88043688ad1a6','');
INSERT INTO audit VALUES('01a2cac8-3617-7aa4-99bc-f28579f3fcf6',1798698448407,'admin@example.com','page','127.0.0.1','export','Downloaded the body of the event','01a2cac834b77c51a85f219ea76ce18c from shop','/events/01a2cac834b77c51a85f219ea76ce18c','');
INSERT INTO audit VALUES('01a2cac8-361b-7b46-a9bd-0505245740a6',1798698448411,'admin@example.com','page','127.0.0.1','export','Downloaded the body of the event','01a2cac834b77cc68004827daf824e61 from shop','/events/01a2cac834b77cc68004827daf824e61','');
INSERT INTO audit VALUES('01a2cac8-361f-7b40-a808-f6953417f089',1798698448415,'admin@example.com','page','127.0.0.1','export','Downloaded the body of the event','01a2cac835817067a4dfd674280b2808 from default','/events/01a2cac835817067a4dfd674280b2808','');
INSERT INTO audit VALUES('01a2cac8-3623-79db-86a9-e200db66a344',1798698448419,'admin@example.com','page','127.0.0.1','export','Downloaded the body of the event','01a2cac8358f748a8a2cc13e1e91ad1f from default','/events/01a2cac8358f748a8a2cc13e1e91ad1f','');
INSERT INTO audit VALUES('01a2cac8-3627-76cb-9ef1-581a3b8b4518',1798698448423,'admin@example.com','page','127.0.0.1','export','Downloaded the body of the event','01a2cac8359a74cd98229a5bccdf0b18 from default','/events/01a2cac8359a74cd98229a5bccdf0b18','');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('held_requests',1);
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
CREATE TRIGGER sources_rotate AFTER UPDATE OF previous_secret ON sources
		WHEN new.previous_secret != old.previous_secret BEGIN
			UPDATE source_totals SET previous_secret_used_at = 0 WHERE source = new.id;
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
CREATE TRIGGER users_withdraw_invitation AFTER DELETE ON users BEGIN
			DELETE FROM invitations WHERE email = lower(old.email);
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
CREATE UNIQUE INDEX `destinations_slug` ON `destinations` (`slug`) WHERE slug != '';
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
CREATE TRIGGER destinations_open_outbox AFTER INSERT ON destinations BEGIN
		INSERT INTO outboxes (destination, routed)
		VALUES (new.id, max((SELECT coalesce(max(seq), 0) FROM events), (SELECT seq FROM cursors WHERE name = 'deleted')));
		INSERT INTO backfills (outbox, again, started_at, filter, up_to)
		SELECT id, -1, CAST(unixepoch(new.created_at, 'subsec') * 1000 AS INTEGER), json_object('From', replace(new.start_at, ' ', 'T')), routed
		FROM outboxes WHERE destination = new.id AND new.start_at != '';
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
CREATE UNIQUE INDEX `sources_slug` ON `sources` (`slug`);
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
CREATE TRIGGER expectations_change_attention AFTER UPDATE ON expectations
	WHEN (new.source, new.types, new.then_source, new.then_types, new.within_minutes, new.paused)
		!= (old.source, old.types, old.then_source, old.then_types, old.within_minutes, old.paused) BEGIN
		UPDATE attention SET check_at = 1 WHERE kind = 'expectation' AND about = new.id AND state IN ('waiting', 'open');
	END;
CREATE TRIGGER forwards_open_attention AFTER UPDATE OF state ON forwards
	WHEN new.state = 'failed' AND old.state != 'failed' BEGIN
		INSERT INTO attention (seq, kind, about, source, state, opened_at)
		SELECT seq, 'forward', new.outbox, source, 'open', CAST(unixepoch('subsec') * 1000 AS INTEGER) FROM events WHERE seq = new.seq
		ON CONFLICT DO UPDATE SET state = 'open', opened_at = excluded.opened_at;
	END;
CREATE TRIGGER forwards_close_attention AFTER UPDATE OF state ON forwards
	WHEN old.state = 'failed' AND new.state != 'failed' OR new.again > 0 AND new.state = 'delivered' BEGIN
		DELETE FROM attention WHERE seq = new.seq AND kind = 'forward' AND about = CAST(new.outbox AS TEXT) AND (new.state = 'delivered'
			OR NOT EXISTS (SELECT 1 FROM forwards WHERE seq = new.seq AND outbox = new.outbox AND +state = 'failed'));
	END;
CREATE TRIGGER forwards_delete_attention AFTER DELETE ON forwards WHEN old.state = 'failed' BEGIN
		DELETE FROM attention WHERE seq = old.seq AND kind = 'forward' AND about = CAST(old.outbox AS TEXT)
			AND NOT EXISTS (SELECT 1 FROM forwards WHERE seq = old.seq AND outbox = old.outbox AND +state = 'failed');
	END;
CREATE INDEX attention_shared ON attention (state, seq, source) WHERE kind != 'forward';
CREATE INDEX epochs_id ON epochs (id);
CREATE VIEW log_end AS
	SELECT max((SELECT coalesce(max(seq), 0) FROM events), (SELECT seq FROM cursors WHERE name = 'deleted')) AS seq;
CREATE UNIQUE INDEX `idx_tokenKey__pb_users_auth_` ON `users` (`tokenKey`);
CREATE UNIQUE INDEX `idx_email__pb_users_auth_` ON `users` (`email`) WHERE `email` != '';
CREATE TRIGGER sources_note_settings AFTER UPDATE ON sources
		WHEN (new.preset, new.secret, new.archived, new.max_per_minute) IS NOT (old.preset, old.secret, old.archived, old.max_per_minute)
			OR new.previous_secret NOT IN ('', old.previous_secret)
			OR json_remove(new.options, '$.dedupe', '$.secret_keys') IS NOT json_remove(old.options, '$.dedupe', '$.secret_keys') BEGIN
			INSERT INTO source_changes (source, settings_at) VALUES (new.id, new.updated_at) ON CONFLICT DO UPDATE SET settings_at = new.updated_at;
		END;
CREATE TRIGGER sources_note_move AFTER UPDATE OF slug ON sources WHEN new.slug != old.slug BEGIN
			INSERT INTO source_changes (source, moved_at, former_slug) VALUES (new.id, new.updated_at, old.slug)
				ON CONFLICT DO UPDATE SET moved_at = new.updated_at, former_slug = old.slug;
		END;
CREATE TRIGGER sources_forget_changes AFTER DELETE ON sources BEGIN
			DELETE FROM source_changes WHERE source = old.id;
		END;
CREATE TRIGGER sources_new_secret AFTER UPDATE OF secret ON sources WHEN new.secret != old.secret BEGIN
			UPDATE source_totals SET secret_used_at = 0 WHERE source = new.id;
		END;
CREATE TRIGGER admins_withdraw_password_links AFTER INSERT ON _superusers BEGIN
			DELETE FROM invitations WHERE email = lower(new.email) AND role = '';
		END;
CREATE TRIGGER admins_withdraw_invitations AFTER DELETE ON _superusers BEGIN
			DELETE FROM invitations WHERE email = lower(old.email) OR invited_by = old.email;
		END;
CREATE INDEX audit_kind ON audit (kind, id);
PRAGMA writable_schema=OFF;
COMMIT;
CREATE TABLE sent_bodies (seq INTEGER PRIMARY KEY, body BLOB);
INSERT INTO sent_bodies VALUES (3, X'7b226576656e745f6964223a22736b6970706564222c2274797065223a22636172742e6c656674227d');
INSERT INTO sent_bodies VALUES (4, X'7b226964223a226576745f7369676e6564222c2274797065223a226368617267652e737563636565646564222c2263726561746564223a313737323434363530302c226c6976656d6f6465223a66616c73652c2264617461223a7b226f626a656374223a7b22616d6f756e74223a313939392c2263757272656e6379223a22757364227d7d7d');
INSERT INTO sent_bodies VALUES (5, X'6e6f74204a534f4e20ff');
INSERT INTO sent_bodies VALUES (6, X'1f8b08000000000000ff005d00a2ff7b226576656e745f6964223a22706c61636564222c2274797065223a226f726465722e63726561746564222c226f726465725f6964223a353531322c22746f74616c223a2234322e3530222c2263757272656e6379223a22455552227d03005016645f5d000000');
INSERT INTO sent_bodies VALUES (7, X'7b226576656e745f6964223a226465636c696e6564222c2274797065223a227061796d656e742e6661696c6564222c226f726465725f6964223a353531327d');
INSERT INTO sent_bodies VALUES (8, X'7b226576656e745f6964223a2263617274222c2274797065223a22636172742e6c656674222c226974656d73223a337d');
INSERT INTO sent_bodies VALUES (9, X'7b226576656e745f6964223a22646f6e65222c2274657874223a22636166c3a9206f72646572222c226f72646572223a313233347d');
INSERT INTO sent_bodies VALUES (10, X'7b226576656e745f6964223a226661696c6564227d');
INSERT INTO sent_bodies VALUES (11, X'7b226576656e745f6964223a2270656e64696e67227d');
