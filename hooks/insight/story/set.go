package story

import (
	"iter"
	"math/big"
	"math/bits"
)

// set is a set of groups, by their ids. It never changes, and its zero value is empty.
type set struct{ bits *big.Int }

var noBits big.Int

func (s set) int() *big.Int {
	if s.bits == nil {
		return &noBits
	}
	return s.bits
}

func setOf(ids ...int) set {
	s := new(big.Int)
	for _, id := range ids {
		s.SetBit(s, id, 1)
	}
	return set{s}
}

func (s set) empty() bool     { return s.int().Sign() == 0 }
func (s set) has(id int) bool { return s.int().Bit(id) == 1 }
func (s set) with(id int) set { return set{new(big.Int).SetBit(s.int(), id, 1)} }
func (s set) and(o set) set   { return set{new(big.Int).And(s.int(), o.int())} }

func (s set) or(o set) set {
	switch {
	case o.empty():
		return s
	case s.empty():
		return o
	}
	return set{new(big.Int).Or(s.bits, o.bits)}
}

func (s set) minus(o set) set {
	if s.empty() || o.empty() {
		return s
	}
	return set{new(big.Int).AndNot(s.bits, o.bits)}
}

// key is the same for equal sets.
func (s set) key() string { return string(s.int().Bytes()) }

func (s set) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s.int().Bits() {
			for rest := uint(word); rest != 0; rest &= rest - 1 {
				if !yield(i*bits.UintSize + bits.TrailingZeros(rest)) {
					return
				}
			}
		}
	}
}
