package monitor

import "onceover/hooks/platform/sqlite"

// DamageAdvice is what to do about a corrupt database.
const DamageAdvice = "Events that meet the damage get 503, and some stored ones may not be shown. Check the disk, then restore a backup; the damaged file is kept."

// explain words a fault, and what to do about it. Anyone may read the cause, so it names no path.
func explain(kind sqlite.FaultKind) (cause, advice string) {
	switch kind {
	case sqlite.DiskFull:
		return "the disk is full", "Intake resumes by itself once there is room."
	case sqlite.ReadOnly:
		return "the data folder is read-only", "Check how its disk is mounted, and who owns its files."
	case sqlite.CannotOpen:
		return "the database cannot be opened", "Check the limit on open files, and who owns the data folder."
	case sqlite.Locked:
		return "another program has locked the database", "Intake resumes by itself once that program lets go."
	case sqlite.WriterHeld:
		return "a long write is holding the database", "Intake resumes by itself when it ends. A large change in the dashboard is the usual cause."
	case sqlite.FileGone:
		return "the database was deleted, moved or replaced while in use",
			"Move it back, or make and download a backup before you restart: until then, Onceover can still read the old file."
	case sqlite.OutOfMemory:
		return "the database has run out of memory", "Intake resumes by itself once there is some. If this lasts, raise the memory limit and restart."
	case sqlite.WritesFail:
		return "the database refuses to store them", "Onceover's log has the error. Intake resumes by itself once a write works."
	case sqlite.Damaged:
		return "the database is damaged", DamageAdvice
	}
	return "the disk is full or failing", "Check its quota and the system's log."
}
