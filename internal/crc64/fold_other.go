//go:build !amd64 || purego

package crc64

func checksum(data []byte) uint64 { return updatePortable(0, data) }
