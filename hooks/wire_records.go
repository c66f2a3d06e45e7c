package hooks

import (
	"onceover/hooks/access/account"
	"onceover/hooks/deliver/destination"
	"onceover/hooks/insight/attention"
	"onceover/hooks/insight/summary"
	"onceover/hooks/receive/catchup"
	"onceover/hooks/receive/intake"
	"onceover/hooks/source"
	"onceover/hooks/store/record"
)

// addRecordRules adds each area's rules. They run on every save, so the pages, the dashboard and the
// records API cannot disagree.
func (in *inbox) addRecordRules() {
	record.BindSchemaRules(in.app)
	source.BindRules(in.app)
	catchup.BindRules(in.app)
	account.BindRules(in.app)
	intake.BindRules(in.app)
	destination.BindRules(in.app)
	summary.BindRules(in.app)
	attention.BindRules(in.app)
}
