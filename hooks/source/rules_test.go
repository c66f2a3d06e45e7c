package source_test

import (
	"errors"
	"testing"

	"onceover/hooks/event/preset"
	"onceover/hooks/source"
	"onceover/hooks/store/record"
)

func TestASavedSourceIsNormalised(t *testing.T) {
	in := newInbox(t)
	id := in.mustSave("", fields{"slug": " Shop ", "name": " The\nshop ", "preset": "Shopify", "secret": " abc\r\n"})
	in.mustSave(id, fields{"secret": record.Hidden})
	if s := in.Source(id); s.Slug != "shop" || s.Name != "The shop" || s.PresetName != "shopify" || s.Secret != "abc" {
		t.Errorf("saved %+v", s.Source)
	}
}

func TestASourceThatCannotWorkIsRefusedAtItsField(t *testing.T) {
	in := newInbox(t)
	used := in.mustSave("", fields{"slug": "used", "name": "Shop", "preset": "generic"})
	in.deliver(used, false)
	for _, c := range []struct {
		id, field string
		changes   fields
	}{
		{"", "slug", fields{"slug": "a/b", "preset": "generic"}},
		{"", "slug", fields{"slug": "USED", "preset": "generic"}},
		{"", "name", fields{"slug": "shop", "preset": "generic"}},
		{"", "preset", fields{"slug": "new", "preset": "nobody"}},
		{"", "secret", fields{"slug": "new", "preset": "generic", "secret": record.Hidden}},
		{"", "secret", fields{"slug": "new", "preset": "generic", "secret": "two\nlines"}},
		{"", "options", fields{"slug": "new", "preset": "custom", "options": `{"id_path":"id"}`}},
		{used, "preset", fields{"preset": "custom"}},
		{in.DefaultSource, "slug", fields{"slug": "other"}},
		{in.DefaultSource, "preset", fields{"preset": "custom"}},
	} {
		if _, err := in.save(c.id, c.changes); refusedField(err) != c.field {
			t.Errorf("%v: got %v, want a problem with %s", c.changes, err, c.field)
		}
	}
	in.ExpectRows(2, "sources")
}

func TestARefusedOptionIsNamedBesideItsField(t *testing.T) {
	in := newInbox(t)
	_, err := in.save("", fields{"slug": "new", "preset": "custom", "options": `{"check":"hmac"}`})
	if bad, ok := errors.AsType[*preset.OptionError](err); !ok || bad.Option != "header" || refusedField(err) != "options" {
		t.Errorf("got %v", err)
	}
}

func TestOnlyASourceWithoutEventsIsDeleted(t *testing.T) {
	in := newInbox(t)
	used, unused := in.NewSource("used"), in.NewSource("unused")
	in.deliver(used, false)
	for id, deleted := range map[string]bool{in.DefaultSource: false, used: false, unused: true} {
		if err := source.Delete(in.App, id); (err == nil) != deleted || (in.Source(id) == nil) != deleted {
			t.Errorf("deleting gave %v, and left %v", err, in.Source(id))
		}
	}
	in.Must(source.Archive(t.Context(), in.App, used))
	in.ExpectRows(1, "sources WHERE archived AND slug = 'used'")
	in.Must(source.Restore(t.Context(), in.App, used))
	in.ExpectRows(0, "sources WHERE archived")
}

func TestOnlyAChangeThatCanEndRefusalsIsDated(t *testing.T) {
	in := newInbox(t)
	id := in.mustSave("", fields{"slug": "shop", "preset": "custom"})
	for _, c := range []struct {
		changes fields
		dated   bool
	}{
		{fields{"name": "Shop", "quiet_minutes": 5}, false},
		{fields{"options": `{"dedupe":"off","secret_keys":["pin"]}`}, false},
		{fields{"options": `{"id_paths":["id"]}`}, true},
		{fields{"secret": "new"}, true},
		{fields{"previous_secret": "old"}, true},
		{fields{"previous_secret": ""}, false},
		{fields{"max_per_minute": 3}, true},
		{fields{"archived": true}, true},
		{fields{"slug": "store"}, false},
	} {
		in.Run(`REPLACE INTO source_changes (source, settings_at) VALUES ('` + id + `', '2020-01-01 00:00:00.000Z')`)
		in.mustSave(id, c.changes)
		if s := in.Source(id); s.SettingsAt.Equal(s.UpdatedAt) != c.dated {
			t.Errorf("%v: the settings date from %v", c.changes, s.SettingsAt)
		}
	}
	if s := in.Source(id); s.FormerSlug != "shop" || !s.MovedAt.Equal(s.UpdatedAt) {
		t.Errorf("moved from %q at %v", s.FormerSlug, s.MovedAt)
	}
}

func TestASaveThatCannotBeNotedIsUndone(t *testing.T) {
	in := newInbox(t)
	in.Run(`CREATE TRIGGER fail BEFORE UPDATE ON source_changes BEGIN SELECT RAISE(ABORT, 'no'); END`)
	if _, err := in.save(in.DefaultSource, fields{"secret": "new"}); err == nil || in.Source(in.DefaultSource).Secret != "" {
		t.Errorf("the secret was saved: %v", err)
	}
}

func TestOnlyTheFirstOfferedKeyIsTaken(t *testing.T) {
	in := newInbox(t)
	id, offer := in.mustSave("", fields{"slug": "tasks", "preset": "asana"}), source.SaveOfferedKey(in.App)
	in.Must(offer(id, "first"))
	if err := offer(id, "second"); err == nil || in.Source(id).Secret != "first" {
		t.Errorf("the secret is %q: %v", in.Source(id).Secret, err)
	}
}
