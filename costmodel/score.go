package costmodel

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"sync"

	"github.com/rdbcost/rdbcost/keyspace"
)

// A packed sorted set holds each score as text, which in turn is packed as an
// integer if it reads as one. Releases differ in how they write that text.

// printfScore is a score as %.17g writes it: 0.1 is 0.10000000000000001.
func printfScore(score float64) keyspace.Text {
	if math.IsInf(score, 0) {
		return keyspace.Text{Len: signLen(score) + int64(len("inf"))}
	}
	var text [32]byte
	return keyspace.TextOf(strconv.AppendFloat(text[:0], score, 'g', 17, 64))
}

// integerOr writes whole scores up to 2^62 as integers, and the rest by format.
func integerOr(format func(float64) keyspace.Text) func(float64) keyspace.Text {
	return func(score float64) keyspace.Text {
		if math.Abs(score) <= 1<<62 && score == math.Trunc(score) {
			return keyspace.IntText(int64(score))
		}
		return format(score)
	}
}

func signLen(score float64) int64 {
	if score < 0 {
		return 1
	}
	return 0
}

// grisuScore is a score in the fewest digits that Grisu2 finds: 0.1, 1.5e-9, 1e+30.
func grisuScore(score float64) keyspace.Text {
	if math.IsInf(score, 0) || math.IsNaN(score) {
		return printfScore(score)
	}
	digits, scale := grisuDigits(math.Abs(score))
	exponent := max(scale+digits-1, -(scale + digits - 1))
	text := keyspace.Text{Len: signLen(score)}
	switch {
	case scale >= 0 && exponent < digits+7:
		text.Len += digits + scale
		text.Int, text.IsInt = int64(score), math.Abs(score) < 1<<63
	case scale < 0 && (scale > -7 || exponent < 4):
		text.Len += max(digits, 1-scale) + int64(len("."))
	default:
		text.Len += digits + min(digits-1, 1) + int64(len("e+")) + keyspace.IntText(exponent).Len
	}
	return text
}

// grisuDigits counts the digits that Grisu2 gives a positive x, which then is
// those digits times 10^scale. strconv cannot stand in: about once in a
// thousand, Grisu2's 64-bit arithmetic misses the shortest form.
//
// It scales the interval that rounds to x by a power of ten, and takes digits
// of the upper end until what is left of it is less than the interval's width.
func grisuDigits(x float64) (digits, scale int64) {
	upper, lower, exponent := roundingInterval(x)
	power := powerFor(exponent)
	upper, lower = mulRounded(upper, power.mantissa)-1, mulRounded(lower, power.mantissa)+1
	width, point := upper-lower, uint(-(exponent + power.binary + 64))
	whole, fraction := upper>>point, upper&(1<<point-1)

	wholeDigits := keyspace.IntText(int64(whole)).Len
	for digits = 1; digits <= wholeDigits; digits++ {
		unit := uint64(math.Pow10(int(wholeDigits - digits)))
		if whole%unit<<point+fraction <= width {
			return digits, wholeDigits - digits - power.decimal
		}
	}
	for ; ; digits++ {
		fraction, width = fraction*10&(1<<point-1), width*10
		if fraction < width {
			return digits, wholeDigits - digits - power.decimal
		}
	}
}

// roundingInterval returns the midpoints between x and its neighbours, as
// multiples of 2^exponent, with the top bit of the upper one set.
func roundingInterval(x float64) (upper, lower uint64, exponent int) {
	const hidden = 1 << 52
	mantissa, biased := math.Float64bits(x)&(hidden-1), int(math.Float64bits(x)>>52)
	if biased > 0 {
		mantissa |= hidden
	}
	upper, lower = mantissa*4+2, mantissa*4-2
	if mantissa == hidden {
		lower++ // the neighbour below a power of two is half as far
	}
	shift := bits.LeadingZeros64(upper)
	return upper << shift, lower << shift, max(biased, 1) - 1075 - 2 - shift
}

func mulRounded(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high + low>>63
}

// powerOfTen is 10^decimal, as mantissa times 2^binary.
type powerOfTen struct {
	mantissa uint64
	binary   int
	decimal  int64
}

const firstPower, powerStep, numPowers = -348, 8, 87

var powersOfTen = sync.OnceValue(func() (powers *[numPowers]powerOfTen) {
	powers = new([numPowers]powerOfTen)
	for i := range powers {
		decimal := firstPower + i*powerStep
		exact, _ := new(big.Rat).SetString("1e" + strconv.Itoa(decimal))
		power := new(big.Float).SetPrec(64).SetRat(exact)
		binary := power.MantExp(power) - 64
		mantissa, _ := power.SetMantExp(power, 64).Uint64()
		powers[i] = powerOfTen{mantissa, binary, int64(decimal)}
	}
	return powers
})

// powerFor returns the power that leaves between 4 and 32 bits before the point.
// Two may do so, and the server takes the one that it meets first from its guess.
func powerFor(exponent int) powerOfTen {
	powers := powersOfTen()
	i := (int(float64(-(exponent+numPowers))*math.Ln2/math.Ln10) - firstPower) / powerStep
	for exponent+powers[i].binary+64 < -60 {
		i++
	}
	for exponent+powers[i].binary+64 > -32 {
		i--
	}
	return powers[i]
}
