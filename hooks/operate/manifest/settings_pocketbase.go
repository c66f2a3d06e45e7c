package manifest

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	validation "github.com/pocketbase/ozzo-validation/v4"
	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/account"
	"onceover/hooks/operate/backup"
)

const (
	dailyBackup = "0 3 * * *"
	noSchedule  = "off"
)

// pocketBaseValues leaves out a bucket or a mail server that is turned off.
func pocketBaseValues(s *core.Settings) settingValues {
	values := settingValues{
		"backups.schedule":           cmp.Or(s.Backups.Cron, noSchedule),
		"mail.sender_name":           s.Meta.SenderName,
		"mail.sender_address":        s.Meta.SenderAddress,
		"trusted_proxy.headers":      strings.Join(s.TrustedProxy.Headers, listSeparator),
		"trusted_proxy.use_leftmost": flagText(s.TrustedProxy.UseLeftmostIP),
	}
	if s.Backups.CronMaxKeep > 0 {
		values["backups.keep"] = strconv.Itoa(s.Backups.CronMaxKeep)
	}
	if s3 := s.Backups.S3; s3.Enabled {
		values["backups.s3.endpoint"] = s3.Endpoint
		values["backups.s3.bucket"] = s3.Bucket
		values["backups.s3.region"] = s3.Region
		values["backups.s3.access_key"] = s3.AccessKey
		values["backups.s3.secret"] = s3.Secret
		values["backups.s3.path_style"] = flagText(s3.ForcePathStyle)
	}
	if smtp := s.SMTP; smtp.Enabled {
		values["mail.host"] = smtp.Host
		values["mail.port"] = strconv.Itoa(smtp.Port)
		values["mail.tls"] = flagText(smtp.TLS)
		values["mail.username"] = smtp.Username
		values["mail.password"] = smtp.Password
		values["mail.auth_method"] = smtp.AuthMethod
		values["mail.local_name"] = smtp.LocalName
	}
	return values
}

// savePocketBase saves backups, mail and the trusted proxy, by the rules of the dashboard and the backups page.
func (s *settingsRun) savePocketBase() error {
	s.wanted["mail.auth_method"] = strings.ToUpper(s.wanted["mail.auth_method"])
	s.wanted["backups.schedule"] = strings.ToLower(s.wanted["backups.schedule"])
	if !s.differsInAny(backupsGroup, mailGroup, proxyGroup) {
		return nil
	}
	draft, err := s.App.Settings().Clone()
	if err != nil {
		return err
	}
	if s.differsInAny(backupsGroup) {
		draft.Backups = s.backups()
	}
	if s.differsInAny(mailGroup) {
		draft.SMTP = s.mailServer()
		draft.Meta.SenderName = s.wanted["mail.sender_name"]
		draft.Meta.SenderAddress = s.wanted["mail.sender_address"]
	}
	draft.TrustedProxy.Headers = s.wanted.list("trusted_proxy.headers")
	draft.TrustedProxy.UseLeftmostIP = s.wanted["trusted_proxy.use_leftmost"] != ""
	if err := s.checkSecondFactor(); err != nil || len(s.Problems) > 0 {
		return err
	}
	err = s.App.Save(draft)
	if refusals, refused := errors.AsType[validation.Errors](err); refused {
		s.refuseEach("", refusals)
		return nil
	}
	return err
}

// refuseEach follows PocketBase's errors, which are nested as its settings are.
func (s *settingsRun) refuseEach(prefix string, refusals validation.Errors) {
	for _, key := range slices.Sorted(maps.Keys(refusals)) {
		if inner, nested := errors.AsType[validation.Errors](refusals[key]); nested {
			s.refuseEach(prefix+key+".", inner)
			continue
		}
		path := pathOf(prefix + key)
		s.refuseAt(path, path+": "+refusals[key].Error())
	}
}

func (s *settingsRun) backups() core.BackupsConfig {
	w := s.wanted
	config := core.BackupsConfig{CronMaxKeep: w.number("backups.keep"), S3: core.S3Config{
		Endpoint: w["backups.s3.endpoint"], Bucket: w["backups.s3.bucket"], Region: w["backups.s3.region"],
		AccessKey: w["backups.s3.access_key"], Secret: w["backups.s3.secret"],
		ForcePathStyle: w["backups.s3.path_style"] != "",
	}}
	config.S3.Enabled = config.S3 != core.S3Config{}
	if w["backups.schedule"] != noSchedule {
		config.Cron = w["backups.schedule"]
	}
	switch err := backup.CheckSchedule(cmp.Or(config.Cron, dailyBackup), config.CronMaxKeep); {
	case errors.Is(err, backup.ErrSchedule):
		s.refuseAt("backups.schedule", `backups.schedule must be off, or a cron expression such as "0 3 * * *"`)
	case err != nil:
		s.refuseAt("backups.keep", "backups.keep: "+err.Error())
	}
	return config
}

// mailServer is turned on by any of its fields, so that one with no host is refused and not ignored.
func (s *settingsRun) mailServer() core.SMTPConfig {
	w := s.wanted
	isSet := func(f settingField) bool {
		return !strings.HasPrefix(f.path, "mail.sender_") && w[f.path] != f.standard
	}
	return core.SMTPConfig{
		Enabled: slices.ContainsFunc(fieldsUnder(mailGroup), isSet),
		Host:    w["mail.host"], Port: w.number("mail.port"), TLS: w["mail.tls"] != "",
		Username: w["mail.username"], Password: w["mail.password"],
		AuthMethod: w["mail.auth_method"], LocalName: w["mail.local_name"],
	}
}

// checkSecondFactor refuses to turn off the mail server by which people get their sign-in codes.
func (s *settingsRun) checkSecondFactor() error {
	if s.before["mail.host"] == "" || s.wanted["mail.host"] != "" {
		return nil
	}
	for _, name := range []string{account.Admins, account.Viewers} {
		accounts, err := s.App.FindCachedCollectionByNameOrId(name)
		if err != nil {
			return err
		}
		if accounts.MFA.Enabled {
			s.refuseAt("mail.host", "mail.host is needed while the second factor is on, or no sign-in code would arrive")
			return nil
		}
	}
	return nil
}
