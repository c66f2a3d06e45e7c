package chat

import "slices"

// Email is the format of a destination that gets mail.
const Email = "email"

// Is reports whether a destination of this format gets messages for people.
func Is(format string) bool {
	return slices.Contains([]string{"slack", "discord", "teams", "ntfy", Email}, format)
}
