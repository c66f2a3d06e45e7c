package summary

import (
	"regexp"
	"slices"
	"strings"
)

// outcome is a family of words for what has become of something.
type outcome int

const (
	paid outcome = iota
	refunded
	disputed
	cancelled
	shipped
	delivered
	won
	lost
	succeeded
	failed
	pending
	begun
	negated
)

// outcomeWords has each family's words, as patterns, in English, German, Spanish and French.
var outcomeWords = func() (list []*regexp.Regexp) {
	for _, words := range [...]string{
		paid:      `paid|pays|charged|captured|settled|bezahlte?|gezahlt|zahlte?|beglichen|pagad[oa]s?|pagó|cobrad[oa]s?|payée?s?|réglée?s?`,
		refunded:  `refund\pL*|reimburs\pL*|(?:zu)?(?:rück)?erstatt\pL*|reembols\pL*|rembours\pL*`,
		disputed:  `disput\pL*|chargebacks?|angefochten|rückbuchung|contracargo|litige`,
		cancelled: `cancel\pL*|voided|storn\pL*|gekündigt|abgesagt|anulad[oa]s?|annul\pL*`,
		shipped:   `shipped|dispatched|fulfilled|versandt|versendet|verschickt|despachad[oa]s?|expédiée?s?`,
		delivered: `delivered|zugestellt|geliefert|entregad[oa]s?|livrée?s?`,
		won:       `won|gewonnen|ganad[oa]|gagnée?`,
		lost:      `lost|verloren|perdid[oa]|perdue?`,
		succeeded: `succe\pL*|passed|approved|confirmed|completed?|erfolgreich\pL*|bestätigt|eingegangen|exitos[oa]|éxito|` +
			`correctamente|aprobad[oa]|réussie?`,
		failed: `fail\pL*|errors?|errored|declined|denied|rejected|refused|bounced?|unsuccessful|undeliver\pL*|unpaid|overdue|` +
			`fehlgeschlagen\pL*|fehler|abgelehnt|gescheitert|unbezahlt|fall[oó]|fallid[oa]s?|fallado|rechaz\pL*|échec|échouée?|refusée?`,
		pending: `pending|request\pL*|await\pL*|waiting|ask\pL*|wants|due|ausstehend|offen|beantragt|angefordert|pendiente|solicit\pL*|attente|demand\pL*`,
		begun:   `created|placed|opened|authori[sz]ed|upcoming`,
		negated: `not|no|never|t|cannot|nicht|keine?|sin|pas`,
	} {
		list = append(list, regexp.MustCompile(`^(?:`+words+`)$`))
	}
	return list
}()

// outcomesIn returns a text's outcomes, each with a word that says it.
func outcomesIn(text string) map[outcome]string {
	found := map[outcome]string{}
	for word := range strings.FieldsSeq(spaced(text)) {
		if o := slices.IndexFunc(outcomeWords, func(p *regexp.Regexp) bool { return p.MatchString(word) }); o >= 0 {
			found[outcome(o)] = word
		}
	}
	return found
}

// contradiction returns the word with which a line says other than the event does. If the event names no outcome
// that we know, the line may say any.
func (e *evidence) contradiction(line string) string {
	says := outcomesIn(line)
	is := func(o outcome) bool { return e.state[o] != "" }
	mentions := func(o outcome) bool { return is(o) || e.remarks[o] != "" }
	isDenied := says[negated] != "" || says[failed] != ""
	isDone := slices.ContainsFunc([]outcome{paid, refunded, shipped, delivered, succeeded}, is) && !is(failed) &&
		!is(pending)
	switch {
	case len(e.state) == 0:
		return ""
	case isDone && says[failed] != "" && !mentions(failed):
		return says[failed]
	case isDone && !mentions(negated) && !mentions(failed) && denial.MatchString(line):
		for o, word := range outcomesIn(denial.FindString(line)) {
			if o != negated && is(o) {
				return "not " + word
			}
		}
	}
	for o := paid; o <= succeeded; o++ {
		switch {
		case says[o] == "":
		case o == won || o == lost:
			if is(disputed) && !mentions(o) {
				return says[o]
			}
		case isDenied: // "was not paid" claims nothing of the kind
			if (o == refunded || o == disputed) && !mentions(o) {
				return says[o]
			}
		case is(failed) && o != disputed && o != cancelled, is(pending) && says[pending] == "" &&
			(o == paid || o == refunded):
			return says[o]
		case o == paid && (is(refunded) || is(disputed) || is(succeeded)), o == shipped && is(delivered): // it went before
		case o != succeeded && !mentions(o):
			return says[o]
		}
	}
	return ""
}

// denial is a negation with the few words that follow it.
var denial = regexp.MustCompile(`(?i)(?:\b(?:not|never|nicht|no|pas)|n['’]t)(?: \pL+){1,4}`)
