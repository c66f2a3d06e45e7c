package payload

import "unsafe"

// Offset returns where part begins in text, if it is a slice of it and not a copy.
func Offset(text, part []byte) (offset int, ok bool) {
	offset = int(uintptr(unsafe.Pointer(unsafe.SliceData(part))) - uintptr(unsafe.Pointer(unsafe.SliceData(text))))
	return offset, offset >= 0 && offset <= len(text)-len(part)
}
