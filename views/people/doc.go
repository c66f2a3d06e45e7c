// Package people holds the views of signing in, accounts, tokens and the audit trail.
package people
