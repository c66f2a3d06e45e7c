package datafolder

// Reserve is the free space, in bytes, below which a disk of this size is nearly full.
func Reserve(total uint64) uint64 { return min(total/10, 2e9) }
