package keyspace

// polynomial is that of CRC-16/XMODEM, without its top term.
const polynomial = 0x1021

// crc16Tables[n][b] is the CRC-16/XMODEM of byte b followed by n zero bytes.
var crc16Tables = func() (tables [8][256]uint16) {
	for b := range 256 {
		crc := uint16(b) << 8
		for n := range tables {
			for range 8 {
				crc = crc<<1 ^ crc>>15*polynomial
			}
			tables[n][b] = crc
		}
	}
	return tables
}()

func tableCRC16(b []byte) (crc uint16) {
	t := &crc16Tables
	for ; len(b) >= 8; b = b[8:] {
		crc = t[7][b[0]^byte(crc>>8)] ^ t[6][b[1]^byte(crc)] ^
			(t[5][b[2]] ^ t[4][b[3]] ^ t[3][b[4]] ^ t[2][b[5]] ^ t[1][b[6]] ^ t[0][b[7]])
	}
	for _, c := range b {
		crc = crc<<8 ^ t[0][c^byte(crc>>8)]
	}
	return crc
}
