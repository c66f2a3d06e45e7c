//go:build ignore

// A receiver of Onceover's standard forwards that acts once on each, however often it arrives.
//
// Copy it to a new folder, run `go mod init receiver && go mod tidy` without the first line, and then:
//
//	ADDR=127.0.0.1:9000 SECRET=whsec_… go run .
package main

import (
	"database/sql"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"os"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	_ "modernc.org/sqlite"
)

func main() {
	verifier, err := webhooks.NewWebhook(os.Getenv("SECRET"))
	check(err)
	db, err := sql.Open("sqlite", "app.db")
	check(err)
	db.SetMaxOpenConns(1)
	_, err = db.Exec(`CREATE TABLE IF NOT EXISTS seen (id TEXT PRIMARY KEY);
		CREATE TABLE IF NOT EXISTS work (event_id TEXT, summary TEXT)`)
	check(err)

	http.HandleFunc("POST /", func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 64<<20))
		if err != nil || verifier.Verify(body, r.Header) != nil {
			http.Error(w, "bad signature", http.StatusUnauthorized)
		} else if err := actOnce(db, r.Header.Get("webhook-id"), body); err != nil {
			log.Print(err)
			http.Error(w, "try again", http.StatusInternalServerError)
		}
	})
	listener, err := net.Listen("tcp", os.Getenv("ADDR"))
	check(err)
	log.Printf("listening=%s", listener.Addr())
	check(http.Serve(listener, nil))
}

func actOnce(db *sql.DB, id string, body []byte) error {
	var event struct {
		ID      string `json:"event_id"`
		Summary string `json:"summary"`
	}
	if err := json.Unmarshal(body, &event); err != nil {
		return err
	}
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback()
	added, err := tx.Exec(`INSERT INTO seen VALUES (?) ON CONFLICT DO NOTHING`, id)
	if err != nil {
		return err
	}
	if n, err := added.RowsAffected(); n == 0 {
		return err // seen before
	}
	if _, err := tx.Exec(`INSERT INTO work VALUES (?, ?)`, event.ID, event.Summary); err != nil {
		return err
	}
	return tx.Commit()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
