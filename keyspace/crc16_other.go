//go:build !amd64 || purego

package keyspace

func crc16(b []byte) uint16 { return tableCRC16(b) }
