package store

import (
	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
)

// AccountByEmail returns the account that has an address in any letter case, or sql.ErrNoRows.
func AccountByEmail(app core.App, accounts *core.Collection, email string) (*core.Record, error) {
	account := &core.Record{}
	err := app.RecordQuery(accounts).
		AndWhere(dbx.NewExp("email = {:email} COLLATE NOCASE", dbx.Params{"email": email})).
		OrderBy("(email = {:email}) DESC"). // release 1 could make two spellings of one address
		Limit(1).One(account)
	return account, err
}

// ViewersOfOnly returns the accounts that see one source and no other.
func ViewersOfOnly(app core.App, sourceID string) ([]*core.Record, error) {
	return app.FindAllRecords("users",
		dbx.NewExp("json_array_length(sources) = 1 AND sources ->> 0 = {:id}", dbx.Params{"id": sourceID}))
}
