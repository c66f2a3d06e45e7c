package redact

// byteSet is a class of bytes. A look-up in it is far cheaper than a regexp.
type byteSet [256]bool

const (
	digits       = "0123456789"
	lowerLetters = "abcdefghijklmnopqrstuvwxyz"
	upperLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

var (
	alphanumeric = setOf(digits + lowerLetters + upperLetters)
	wordByte     = setOf(digits + lowerLetters + upperLetters + "_")
	nameByte     = setOf(digits + lowerLetters + upperLetters + "_-")
	tokenByte    = setOf(digits + lowerLetters + upperLetters + "_-+/=.~")
	blank        = setOf(" \t")
	notSpace     = allBut(" \t\r\n")
	linkByte     = allBut(" \t\r\n\"<")
	hostByte     = allBut(" \t\r\n\"</?#")
)

func setOf(members string) (set byteSet) {
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

func allBut(others string) byteSet {
	set := setOf(others)
	for i := range set {
		set[i] = !set[i]
	}
	return set
}

// span returns where the run of the set's bytes that starts at an offset ends.
func (set *byteSet) span(text string, at int) int {
	for at < len(text) && set[text[at]] {
		at++
	}
	return at
}
